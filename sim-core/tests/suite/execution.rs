//! Divergence, barriers, memory and faults.

use crate::kernel::{buffer, indices, launch, program, run, try_run, values, zeros};
use sim_core::execute::{Fault, FaultKind, InterpretError, Machine};
use sim_core::launch::{Argument, Element, Fill, Launch};

fn fault(text: &str, launch: &Launch) -> Fault {
    match try_run(text, launch) {
        Err(InterpretError::Fault(fault)) => *fault,
        other => panic!("expected a fault, not {:?}", other.err()),
    }
}

#[test]
fn a_spin_lock_within_a_warp_makes_progress() {
    let text = "__global__ void k(int* lock, int* total) {
        while (atomicCAS(lock, 0, 1) != 0) {}
        __threadfence();
        *total += threadIdx.x;
        __threadfence();
        atomicExch(lock, 0);
    }";
    assert_eq!(values(&run(text, &launch(2, 64, [zeros(1), zeros(1)])), 1), [2.0 * 2016.0]);
}

#[test]
fn lanes_meet_at_a_shuffle_from_both_sides_of_a_branch() {
    let text = "__global__ void k(int* out) {
        int t = threadIdx.x;
        if (t & 1) out[t] = __shfl_xor_sync(~0u, t * 10, 1);
        else out[t] = 1000 + __shfl_xor_sync(~0u, t, 1);
    }";
    assert_eq!(values(&run(text, &launch(1, 32, [zeros(32)])), 0)[..4], [1010.0, 0.0, 1030.0, 2.0]);
}

#[test]
fn paths_join_after_an_uneven_loop() {
    let text = "__global__ void k(int* out) {
        for (int trip = 0; trip < threadIdx.x * 3; ++trip) out[threadIdx.x] += trip ^ out[32 + trip % 4];
        out[threadIdx.x] = __popc(__activemask());
    }";
    assert_eq!(values(&run(text, &launch(1, 32, [zeros(36)])), 0)[..32], [32.0; 32]);
}

#[test]
fn a_barrier_counts_only_threads_that_have_not_returned() {
    let text = "__global__ void k(int* out) {
        if (threadIdx.x >= 40) return;
        out[threadIdx.x] = __syncthreads_count(threadIdx.x % 2);
    }";
    assert_eq!(values(&run(text, &launch(1, 100, [zeros(40)])), 0), [20.0; 40]);
}

#[test]
fn a_deadlock_names_both_lines() {
    let text = "__global__ void k(int* out) {
        if (threadIdx.x < 16) out[threadIdx.x] = __shfl_down_sync(~0u, threadIdx.x, 1);
        __syncthreads();
        out[threadIdx.x] += 1;
    }";
    let fault = fault(text, &launch(1, 32, [zeros(32)]));
    assert_eq!((fault.kind, fault.place.span.line), (FaultKind::Deadlock, 2));
    assert!(fault.message.contains("lane 16") && fault.message.contains("line 3"), "{fault}");
}

#[test]
fn a_fault_names_the_thread_the_array_and_the_index() {
    let message = |text, args: Vec<Argument>| fault(text, &launch(2, 32, args)).to_string();
    assert_eq!(
        message("__global__ void k(int* out) { out[blockIdx.x * 32 + threadIdx.x] = 1; }", vec![zeros(40)]),
        "line 1: thread 8 of block 1 writes out[40], but out has only 40 elements. Check the index against the size first"
    );
    let before = message("__global__ void k(int* a) { a[1] = a[(int)threadIdx.x - 1]; }", vec![zeros(40)]);
    assert!(before.contains("reads a[-1], before the start"), "{before}");
    let shared = message("__global__ void k() { extern __shared__ int s[]; s[threadIdx.x] = 1; }", vec![]);
    assert!(shared.contains("s has only 0 elements") && shared.contains("third value"), "{shared}");
    let null = message("__global__ void k(int* p) { p[3] = 1; }", vec![Argument::Null]);
    assert!(null.contains("null pointer"), "{null}");
    let failed = message("__global__ void k() { assert(threadIdx.x < 5); }", vec![]);
    assert!(failed.contains("thread 5 of block 0") && failed.contains("threadIdx.x < 5"), "{failed}");
}

#[test]
fn one_instruction_can_reach_several_spaces() {
    let text = "__global__ void k(int* out, int* in) {
        __shared__ int staged[32];
        int t = threadIdx.x, own[3] = {100, 101, 102};
        staged[t] = 200 + t;
        int* from = t % 3 == 0 ? in + t : t % 3 == 1 ? staged + t : own + t / 3 % 3;
        out[t] = *from;
    }";
    let machine = run(text, &launch(1, 32, [zeros(32), indices(32)]));
    assert_eq!(values(&machine, 0)[..6], [0.0, 201.0, 100.0, 3.0, 204.0, 101.0]);
}

#[test]
fn printf_writes_in_lane_order() {
    let text = r#"__global__ void k() { printf("%s %d: %.1f\n", "lane", threadIdx.x, threadIdx.x / 2.0f); }"#;
    assert_eq!(run(text, &launch(1, 2, [])).printed(), "lane 0: 0.0\nlane 1: 0.5\n");
}

#[test]
fn printed_text_is_cut_at_the_limit() {
    let text = r#"__global__ void k() { for (int i = 0; i < 100; ++i) printf("%999d\n", i); }"#;
    let machine = run(text, &launch(1, 32, []));
    assert!(machine.printed().len() < 1_050_000 && machine.printed().ends_with("left out.]\n"));
}

#[test]
fn a_huge_buffer_costs_only_what_is_touched() {
    let text = "__global__ void k(long* out, const long* in) { *out = in[(1l << 31) + 5]; }";
    let args = [buffer(Element::I64, 1, Fill::Zero), buffer(Element::I64, 1 << 32, Fill::Index)];
    assert_eq!(values(&run(text, &launch(1, 1, args)), 0), [2_147_483_653.0]);
    let too_much = [zeros(1), zeros(1 << 40)];
    assert!(try_run(text, &launch(1, 1, too_much)).err().unwrap().to_string().contains("limit is 64 GB"));
}

#[test]
fn a_clone_keeps_its_own_memory() {
    let text = "__global__ void k(int* a) { a[threadIdx.x] += 1; }";
    let mut machine = Machine::new(program(text, "k"), &launch(1, 2, [indices(2)]), false).unwrap();
    let mut block = machine.new_block();
    let clones = [0, 1].map(|_| {
        machine.start_block(&mut block, 0);
        while block.can_run(0) {
            machine.step(&mut block, 0, 0).unwrap();
        }
        machine.clone()
    });
    assert_eq!(clones.map(|clone| values(&clone, 0)), [[1.0, 2.0], [2.0, 3.0]]);
}

#[test]
fn arguments_that_do_not_fit_are_refused() {
    let text = "__global__ void k(int* out, int n) { *out = n; }";
    let refusal = |args: Vec<Argument>| try_run(text, &launch(1, 1, args)).err().unwrap().to_string();
    assert_eq!(refusal(vec![zeros(1)]), "k takes 2 arguments (out, n), but the launch gives 1");
    assert!(refusal(vec![zeros(1), zeros(1)]).contains("the parameter n is of type int"));
}

#[test]
fn a_buffer_reads_the_same_before_and_after_its_pages_are_stored() {
    let text = "__global__ void k(int* wrong, const int* in) {
        for (int trip = 0; trip < 600; ++trip) {
            int at = (trip * 997 + threadIdx.x * (trip % 67)) % 9000;
            int4 quad = ((const int4*)in)[at / 4];
            if (in[at] != at || quad.w != (at | 3) || ((const short*)in)[2 * at] != at) *wrong = 1;
        }
    }";
    assert_eq!(values(&run(text, &launch(1, 40, [zeros(1), indices(9000)])), 0), [0.0]);
}

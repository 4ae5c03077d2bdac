//! The checker finds each kind of mistake, whatever order the warps run in, and nothing in correct kernels.

use crate::kernel::{buffer, indices, launch, program, zeros};
use sim_core::execute::FindingKind::{self, *};
use sim_core::execute::{Block, Finding, Machine};
use sim_core::launch::{Argument, Buffer, Element, Fill, Launch};

/// Runs all blocks at once. Order 0 prefers the first warp, 1 the last, and the others are random.
fn run_in_order(mut machine: Machine, launch: &Launch, order: u64) -> Vec<Finding> {
    let mut blocks: Vec<Block> = (0..launch.blocks()).map(|_| machine.new_block()).collect();
    (0..).zip(&mut blocks).for_each(|(index, block)| machine.start_block(block, index));
    let (warps, mut random) = (blocks[0].warps(), order);
    for cycle in 0..5_000_000 {
        let ready: Vec<usize> =
            (0..blocks.len() * warps).filter(|it| blocks[it / warps].can_run(it % warps)).collect();
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let choice = match order {
            _ if ready.is_empty() => return machine.findings().to_vec(),
            // A warp that spins needs the others to run in the end.
            0 if cycle < 5000 => ready[0],
            1 if cycle < 5000 => ready[ready.len() - 1],
            _ => ready[(random >> 33) as usize % ready.len()],
        };
        machine.step(&mut blocks[choice / warps], choice % warps, cycle).unwrap();
    }
    panic!("the kernel did not finish");
}

/// `body` starts on line 1, with `t`, `i`, the buffers `a` and `b`, and the shared `s` at hand.
fn machine(body: &str, launch: &Launch) -> Machine {
    let prologue = "__shared__ int s[128]; int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;";
    let text = format!("__global__ void k(int* a, int* b) {{ {prologue} {body} }}");
    Machine::new(program(&text, "k"), launch, true).unwrap()
}

#[track_caller]
fn expect_of(launch: &Launch, body: &str, expected: &[(FindingKind, u32)]) -> Vec<Finding> {
    let machine = machine(body, launch);
    let runs = (0..5).map(|order| run_in_order(machine.clone(), launch, order));
    let runs: Vec<_> = runs.collect();
    for (order, findings) in runs.iter().enumerate() {
        let mut found: Vec<_> = findings.iter().map(|it| (it.kind, it.place.span.line)).collect();
        found.dedup();
        let messages: Vec<_> = findings.iter().map(|it| &it.message).collect();
        assert_eq!(found, expected, "in order {order}: {body}\n{messages:#?}");
    }
    runs[0].clone()
}

#[track_caller]
fn expect(blocks: u32, threads: u32, body: &str, expected: &[(FindingKind, u32)]) -> Vec<Finding> {
    expect_of(&launch(blocks, threads, [indices(512), zeros(512)]), body, expected)
}

#[test]
fn a_race_names_both_lines_and_both_threads() {
    let findings = expect(1, 64, "s[t] = a[t];\n if (t == 0) b[0] = s[40];", &[(Race, 1)]);
    let (place, other) = (findings[0].place, findings[0].other.unwrap());
    assert_eq!((place.thread[0], place.warp, other.thread[0], other.span.line), (40, 1, 0, 2));
    let message = &findings[0].message;
    assert!(
        message.starts_with("thread 40 of block 0 writes s[40], and thread 0 of block 0 reads it on line 2")
    );
    assert!(message.contains("__syncthreads()"));
}

#[test]
fn races_in_shared_memory() {
    expect(1, 128, "s[t] = a[t];\n b[t] = s[127 - t];", &[(Race, 1)]);
    expect(1, 64, "s[t] = t; __syncthreads(); b[t] = s[63 - t];\n s[t] = a[t];", &[(Race, 2)]);
    expect(1, 32, "s[0] = t; __syncthreads(); b[t] = s[0];", &[(Race, 1)]);
    expect(1, 64, "if (t == 0) s[0] = 0;\n atomicAdd(s, 1);", &[(Race, 1)]);
    expect(1, 64, "s[t] = 0; __syncthreads();\n atomicAdd(&s[t / 8], 1);\n b[t] = s[t];", &[(Race, 2)]);
    expect(1, 64, "if (t < 32) s[0] = 1;\n b[t] = s[0];", &[(Race, 1)]);
    expect(1, 64, "s[t] = t; __syncwarp();\n b[t] = s[t ^ 32];", &[(Race, 1)]);
    expect(1, 32, "s[t] = t; __syncwarp(t < 16 ? 0xffff : 0xffff0000);\n b[t] = s[t ^ 16];", &[(Race, 1)]);
    expect(1, 64, "char* c = (char*)s; c[t] = t;\n b[t] = c[t ^ 1];", &[(Race, 1)]);
}

#[test]
fn races_in_global_memory() {
    expect(4, 32, "if (t == 0) *b += blockIdx.x + 1;", &[(Race, 1)]);
    expect(1, 32, "*b += 1;", &[(Race, 1)]);
    expect(2, 32, "b[t] = i;", &[(Race, 1)]);
    expect(2, 64, "b[i] = i; __syncthreads();\n a[i] = b[127 - i];", &[(Race, 1)]);
    expect(2, 32, "if (t == 0) *(volatile int*)b += 1;", &[(Race, 1)]);
}

#[test]
fn a_volatile_exchange_within_a_warp_races_from_volta_on() {
    let body = "volatile int* v = s; v[t] = a[t]; v[t + 32] = 0; __syncthreads();
        for (int by = 16; by; by /= 2) { int sum = v[t] + v[t + by]; v[t] = sum; }";
    expect(1, 32, body, &[(Race, 2)]);
    let launch = launch(1, 32, [indices(32), zeros(1)]);
    let mut older = machine(body, &launch);
    older.set_lockstep(true);
    assert_eq!(run_in_order(older, &launch, 0), []);
}

#[test]
fn handing_data_over_needs_a_fence() {
    let last_block = |fence: &str| {
        format!(
            "if (t == 0) b[1 + blockIdx.x] = a[i] + 1;\n {fence}
            if (t == 0) s[0] = atomicInc((unsigned*)b, 99) == gridDim.x - 1;
            __syncthreads();
            if (s[0] && t < gridDim.x) a[300 + t] = b[1 + t];
            if (s[0] && t == 0) b[0] = 0;"
        )
    };
    expect(4, 64, &last_block("__threadfence();"), &[]);
    expect(4, 64, &last_block(""), &[(Race, 1)]);
    expect(4, 64, &last_block("__threadfence_block();"), &[(Race, 1)]);
}

#[test]
fn correct_kernels_get_no_finding() {
    let bodies = [
        "b[0] = 7;",
        "s[0] = a[3]; b[i] = s[0];",
        "if (t == 0) s[0] = 0; __syncthreads(); if (a[i] % 3) s[0] = 1; __syncthreads(); b[i] = s[0];",
        "atomicAdd(&b[t % 4], 1); atomicMax(&b[9], i);",
        "if (a[i] > *b) atomicMax(b, a[i]);",
        "int seen = *b, old; do { old = seen; seen = atomicCAS(b, old, old + 2); } while (seen != old);",
        "float* f = (float*)s; f[t] = 0; __syncthreads(); atomicAdd(f + t % 3, 1.0f); __syncthreads(); b[i] = f[t];",
        "((char*)b)[i] = t; ((short*)s)[t] = t; a[i] = ((short*)s)[t] + ((char*)b)[i];",
        "s[t] = t; __syncwarp(); int v = s[t ^ 5]; __syncwarp(); s[t] = v; __syncwarp(); b[i] = s[t ^ 9];",
        "s[t] = t; __syncwarp(0xffu << (t & 24)); b[i] = s[t ^ 7];",
        "s[t] = a[i]; __syncthreads(); for (int n = 32; n; n /= 2) { if (t < n) s[t] += s[t + n]; __syncthreads(); }",
        "s[t] = t; if (t >= 40) return; __syncthreads(); b[i] = s[t + 20];",
        "s[t] = t; for (int n = 64; n > 1; n /= 2) { __syncthreads(); if (t >= n / 2) return; s[t] += s[t + n / 2]; }",
        "if (blockIdx.x == 1) { s[t] = t; __syncthreads(); b[t] = s[63 - t]; } a[i] = 0;",
        "if (t == 0) { while (atomicCAS(b, 0, 1)) {} __threadfence(); b[1] += i; __threadfence(); atomicExch(b, 0); }",
        "volatile int* flag = b; if (blockIdx.x == 2) { b[1 + t] = t; __syncthreads();
             if (t == 0) { __threadfence(); *flag = 1; } }
         else { if (t == 0) while (!*flag) {} __syncthreads(); a[i] = b[1 + t]; }",
        "struct P { double d; int n; }; __shared__ P p[64]; p[t].d = t; p[t].n = a[t]; __syncthreads();
         P q = p[63 - t]; b[i] = q.d + q.n;",
        "float4* v = (float4*)s; if (t < 32) v[t].x = v[t].y = t; __syncthreads(); float4 q = v[t / 2]; b[i] = q.x + q.y;",
        "int own[8]; for (int n = 0; n < 8; ++n) own[n] = a[n]; b[i] = own[t % 8];",
    ];
    for body in bodies {
        expect(3, 64, body, &[]);
    }
}

#[test]
fn divergent_barriers() {
    let findings = expect(1, 64, "if (t < 20) __syncthreads();\n b[t] = t;", &[(DivergentBarrier, 1)]);
    assert_eq!(findings[0].other.map(|other| (other.thread[0], other.span.line)), Some((20, 2)));
    expect(
        2,
        64,
        "if (t < 32) __syncthreads();\n b[i] = t;\n __syncthreads(); a[i] = 0;",
        &[(DivergentBarrier, 1)],
    );
    let uneven_trips =
        "for (int n = t; n < a[100]; n += 64) { b[n] = n; __syncthreads(); }\n b[200 + t] = 0;";
    let launch = launch(1, 64, [indices(512), zeros(512)]);
    let kinds: Vec<_> =
        run_in_order(machine(uneven_trips, &launch), &launch, 2).iter().map(|it| it.kind).collect();
    assert_eq!(kinds, [DivergentBarrier]);
}

#[test]
fn reads_of_memory_never_written() {
    expect(2, 32, "if (t < 8) s[t] = 1; __syncthreads();\n b[i] = s[t];", &[(Uninitialized, 2)]);
    expect(1, 64, "atomicAdd(&s[t % 4], 1); __syncthreads();\n b[t] = s[t % 4];", &[(Uninitialized, 1)]);
    expect(1, 32, "int own[8]; own[t % 8] = 1;\n b[t] = own[a[t] / 4];", &[(Uninitialized, 2)]);
    let last_part =
        "if (t != 3) s[t] = 1; __syncthreads();\n int4 q = *(int4*)s; b[t] = q.x + q.y + q.z + q.w;";
    expect(1, 32, last_part, &[(Uninitialized, 2)]);
    let fresh = launch(2, 32, [indices(64), buffer(Element::I32, 64, Fill::Unwritten)]);
    expect_of(&fresh, "b[i] += a[i];", &[(Uninitialized, 1)]);
    expect_of(&fresh, "b[i] = a[i]; __syncthreads(); a[i] = b[i ^ 1];", &[]);
}

#[test]
fn bad_accesses_are_findings_and_the_run_goes_on() {
    let body = "b[i + 500] = 1;\n a[100 + t] = ((int2*)(a + 1))[t].x + ((int2*)(a + 1))[t].y + (*(long*)(a + 1) > 0);\n s[t * 99] = 0;";
    let findings = expect(1, 32, body, &[(OutOfBounds, 1), (Misaligned, 2), (OutOfBounds, 3)]);
    assert_eq!(findings[0].overrun.map(|it| (it.argument, it.offset_bytes)), Some((1, 531 * 4)));
}

#[test]
fn a_finding_says_when_it_rests_on_assumed_data() {
    let guessed = Argument::Buffer(Buffer { assumed: true, ..Buffer::new(Element::I32, 64, Fill::Index) });
    let launch = launch(1, 64, [guessed, zeros(16)]);
    let through_data =
        expect_of(&launch, "s[t] = a[t]; __syncthreads(); atomicAdd(b + s[63 - t], 1);", &[(OutOfBounds, 1)]);
    assert!(through_data[0].assumed && through_data[0].message.contains("data that was assumed"));
    assert!(!expect_of(&launch, "b[t] = a[t];", &[(OutOfBounds, 1)])[0].assumed);
}

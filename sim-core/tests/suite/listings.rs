//! What the compiler makes of the patterns that a reader looks for in a listing.

use crate::kernel::{indices, launch, program, run, values, zeros};
use sim_core::compile::{Options, compile};
use sim_core::isa::{Instruction, Op, Predicate, Program};
use sim_core::source::Source;

const VECTOR_ADD: &str = "__global__ void k(const float* a, const float* b, float* sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sum[i] = a[i] + b[i];
}";

/// Keeps 48 values live round a loop.
const MANY_LIVE: &str = "k(float* x, int n) {
    float live[48];
    for (int i = 0; i < 48; ++i) live[i] = x[i];
    for (int step = 0; step < n; ++step)
        for (int i = 0; i < 48; ++i) live[i] = live[i] * 0.5f + live[(i + 7) % 48];
    for (int i = 0; i < 48; ++i) x[i] = live[i];
}";

fn with(text: &str, options: Options) -> Program {
    compile(&Source::single("test.cu", text), "k", &options).unwrap()
}

fn kernel(parameters: &str, body: &str) -> Program {
    Program::clone(&program(
        &format!("__global__ void k({parameters}) {{ int t = threadIdx.x; {body} }}"),
        "k",
    ))
}

fn count(program: &Program, prefix: &str) -> usize {
    program.instructions.iter().filter(|instruction| instruction.mnemonic().starts_with(prefix)).count()
}

/// How many instructions with this prefix each loop has, in the order that the loops end.
fn in_loops(program: &Program, prefix: &str) -> Vec<usize> {
    let body = |(index, instruction): (usize, &Instruction)| match instruction.op {
        Op::Bra { target } => program.instructions.get(target as usize..index),
        _ => None,
    };
    let bodies = program.instructions.iter().enumerate().filter_map(body);
    bodies.map(|body| body.iter().filter(|it| it.mnemonic().starts_with(prefix)).count()).collect()
}

#[test]
fn vector_addition_on_two_generations() {
    insta::assert_snapshot!(with(VECTOR_ADD, Options::default()), @r"
     0  LDC R1, c[0x0][0x28]
     1  S2R R0, SR_CTAID.X
     2  S2R R2, SR_TID.X
     3  ULDC UR4, c[0x0][0x0]
     4  ULDC UR5, c[0x0][0x228]
     5  IMAD R0, R0, UR4, R2
     6  ISETP.LT.AND P0, R0, UR5
     7  @!P0 EXIT
     8  LDC.64 R2, c[0x0][0x210]
     9  ULDC.64 UR4, c[0x0][0x208]
    10  LDC.64 R4, c[0x0][0x218]
    11  LDC.64 R6, c[0x0][0x220]
    12  IMAD.WIDE R2, R0, 0x4, R2
    13  IMAD.WIDE R4, R0, 0x4, R4
    14  IMAD.WIDE R6, R0, 0x4, R6
    15  LDG.E R0, desc[UR4][R2.64]
    16  LDG.E R8, desc[UR4][R4.64]
    17  FADD R0, R0, R8
    18  STG.E desc[UR4][R6.64], R0
    19  EXIT
    ");
    insta::assert_snapshot!(with(VECTOR_ADD, Options { compute_capability: 70, ..Options::default() }), @r"
     0  LDC R1, c[0x0][0x28]
     1  S2R R0, SR_CTAID.X
     2  S2R R2, SR_TID.X
     3  IMAD R0, R0, c[0x0][0x0], R2
     4  ISETP.LT.AND P0, R0, c[0x0][0x228]
     5  @!P0 EXIT
     6  LDC.64 R2, c[0x0][0x210]
     7  LDC.64 R4, c[0x0][0x218]
     8  LDC.64 R6, c[0x0][0x220]
     9  IMAD.WIDE R2, R0, 0x4, R2
    10  IMAD.WIDE R4, R0, 0x4, R4
    11  IMAD.WIDE R6, R0, 0x4, R6
    12  LDG.E R0, [R2.64]
    13  LDG.E R8, [R4.64]
    14  FADD R0, R0, R8
    15  STG.E [R6.64], R0
    16  EXIT
    ");
}

#[test]
fn a_divergent_loop_is_bracketed() {
    let program =
        kernel("int* x", "int n = x[t], steps = 0; while (n > 1) { n >>= 1; ++steps; } x[t] = steps;");
    insta::assert_snapshot!(program, @r"
     0  LDC R1, c[0x0][0x28]
     1  S2R R0, SR_TID.X
     2  LDC.64 R2, c[0x0][0x210]
     3  ULDC.64 UR4, c[0x0][0x208]
     4  MOV R4, RZ
     5  IMAD.WIDE R2, R0, 0x4, R2
     6  LDG.E R0, desc[UR4][R2.64]
     7  BSSY 14
     8  ISETP.LT.AND P0, R0, 0x2
     9  @P0 BRA 14
    10  SHF.R.S32.HI R0, RZ, 0x1, R0
    11  IADD3 R4, R4, 0x1, RZ
    12  ISETP.LT.AND P0, R0, 0x2
    13  @!P0 BRA 10
    14  BSYNC
    15  STG.E desc[UR4][R2.64], R4
    16  EXIT
    ");
}

#[test]
fn every_instruction_has_its_line() {
    let program = program(VECTOR_ADD, "k");
    let line = |name: &str| {
        program.instructions.iter().find(|it| it.mnemonic().starts_with(name)).unwrap().span.line
    };
    assert_eq!(["S2R", "ISETP", "LDG", "STG"].map(line), [2, 3, 3, 3]);
    assert!(program.instructions.iter().all(|instruction| instruction.span.line > 0));
}

#[test]
fn short_branches_become_selects_or_guards() {
    let parity = kernel(
        "const float* in, float* out",
        "if (t % 2) out[t] = in[t] * 5.0f; else out[t] = in[t] * 7.0f;",
    );
    assert_eq!(["BRA", "LDG", "STG", "FMUL", "SEL"].map(|name| count(&parity, name)), [0, 1, 1, 1, 1]);
    let guarded = kernel("float* x", "if (t < 4) x[t] = 1.0f; __syncthreads(); x[t + 32] = 2.0f;");
    let is_guarded_store =
        |it: &&Instruction| matches!(it.op, Op::Store { .. }) && it.guard != Predicate::TRUE;
    assert_eq!(
        (count(&guarded, "BRA"), guarded.instructions.iter().filter(is_guarded_store).count()),
        (0, 1)
    );
}

#[test]
fn loops_are_unrolled_as_asked() {
    let sum = |pragma: &str, limit: &str| {
        let body = format!("float s = 0;\n{pragma}\nfor (int i = 0; i < {limit}; ++i) s += x[i]; x[t] = s;");
        in_loops(&kernel("float* x, int n", &body), "LDG")
    };
    assert_eq!(sum("", "n"), [16, 8, 4, 1]);
    assert_eq!(sum("#pragma unroll 1", "n"), [1]);
    assert_eq!(sum("#pragma unroll 3", "n"), [3, 1]);
    assert!(sum("", "20").is_empty());
    assert_eq!(sum("#pragma unroll", "1600000")[0], 16, "past the limit, a pragma is only a hint");
}

#[test]
fn arrays_stay_in_registers_unless_indexed_at_run_time() {
    let body = |index: &str| format!("int a[8]; for (int i = 0; i < 8; ++i) a[i] = x[i]; x[t] = a[{index}];");
    assert_eq!(kernel("int* x", &body("3")).local_bytes, 0);
    assert_eq!(kernel("int* x", &body("t & 7")).local_bytes, 32);
}

#[test]
fn neighbours_merge_only_where_alignment_is_known() {
    let row = |width: u32| {
        let body = format!(
            "__shared__ float s[32][{width}]; s[t][t] = 1; __syncthreads(); x[t] = s[t][0] + s[t][1] + s[t][2] + s[t][3];"
        );
        let program = kernel("float* x", &body);
        (count(&program, "LDS"), count(&program, "LDS.128"))
    };
    assert_eq!([row(32), row(33)], [(1, 1), (4, 0)]);
    assert_eq!(count(&kernel("float* x", "x[t] = x[4 * t] + x[4 * t + 1];"), "LDG"), 2);
}

#[test]
fn restrict_keeps_a_sum_out_of_memory() {
    let accesses = |qualifier: &str| {
        let body = "\n#pragma unroll 1\nfor (int i = 0; i < n; ++i) sum[t] += x[i];";
        let program = kernel(&format!("float* {qualifier} sum, const float* {qualifier} x, int n"), body);
        [in_loops(&program, "LDG"), in_loops(&program, "STG")]
    };
    assert_eq!(accesses(""), [[1], [1]]);
    assert_eq!(accesses("__restrict__"), [[1], [0]]);
}

#[test]
fn independent_loads_start_before_the_first_wait() {
    let program =
        kernel("float* x", "float s = 0; for (int i = 0; i < 8; ++i) s += x[t + 32 * i]; x[t] = s;");
    let first_sum = program.instructions.iter().position(|it| matches!(it.op, Op::Add(_))).unwrap();
    assert_eq!(
        program.instructions[..first_sum].iter().filter(|it| matches!(it.op, Op::Load { .. })).count(),
        8
    );
}

#[test]
fn a_cap_spills() {
    let capped = |bounds: &str, max_registers| {
        let program = with(
            &format!("__global__ void {bounds} {MANY_LIVE}"),
            Options { max_registers, ..Options::default() },
        );
        (program.registers, program.spill_bytes > 0, count(&program, "LDL") > 0)
    };
    assert!(matches!(capped("", None), (51..=64, false, false)));
    assert!(matches!(capped("", Some(40)), (33..=40, true, true)));
    assert!(matches!(capped("", Some(1)), (17..=24, true, true)));
    assert!(matches!(capped("__launch_bounds__(1024, 2)", None), (..=32, true, true)));
}

#[test]
fn lanes_meet_again_after_an_inner_loop() {
    let text = "__global__ void k(int* masks, const int* trips) {
        int outer = 0;
        #pragma unroll 1
        while (outer++ < 3) {
            masks[threadIdx.x] += __popc(__activemask());
            for (int left = trips[threadIdx.x] + 1; left > 0; left /= 2) masks[32 + threadIdx.x] += 1;
        }
    }";
    assert_eq!(values(&run(text, &launch(1, 32, [zeros(64), indices(32)])), 0)[..32], [96.0; 32]);
}

#[test]
fn one_lane_counts_for_its_warp() {
    let text = "__global__ void k(int* count, int* out) { if (threadIdx.x % 3 == 0) out[atomicAdd(count, 2)] = threadIdx.x; }";
    assert_eq!(count(&program(text, "k"), "VOTE"), 1);
    let machine = run(text, &launch(1, 10, [zeros(1), zeros(8)]));
    assert_eq!(
        (values(&machine, 0), values(&machine, 1)),
        (vec![8.0], vec![0.0, 0.0, 3.0, 0.0, 6.0, 0.0, 9.0, 0.0])
    );
}

#[test]
fn shared_floats_are_added_by_compare_and_swap() {
    let text = "__global__ void k(int* out) {
        __shared__ float sum;
        if (threadIdx.x == 0) sum = 0;
        __syncthreads();
        atomicAdd(&sum, threadIdx.x);
        __syncthreads();
        out[0] = sum;
    }";
    assert_eq!(in_loops(&program(text, "k"), "ATOMS.CAS"), [1]);
    assert_eq!(values(&run(text, &launch(1, 64, [zeros(1)])), 0), [2016.0]);
}

#[test]
fn too_much_shared_memory_is_refused() {
    let source =
        Source::single("test.cu", "\n__global__ void k(int i) { __shared__ float s[13000]; s[i] = 1; }");
    let errors = compile(&source, "k", &Options::default()).unwrap_err();
    assert_eq!(errors[0].span.line, 2);
    assert_eq!(
        errors[0].message,
        "this kernel's __shared__ variables take 52000 bytes, and the most that they may take is 49152"
    );
}

//! Launches assumed for a kernel on its own.

use crate::host_code::{drafted, has};
use sim_core::compile::{Options, compile};
use sim_core::execute::{FindingKind, interpret};
use sim_core::launch::discover::Origin;
use sim_core::source::Source;

fn findings(text: &str, values: &[(&str, &str)], expected: &str) -> Vec<FindingKind> {
    let draft = drafted(text, None, values);
    has(&draft, expected);
    let launch = draft.launch.unwrap();
    let program = compile(&Source::single("test.cu", text), &launch.kernel, &Options::default()).unwrap();
    interpret(program.into(), &launch, true).unwrap().findings().iter().map(|finding| finding.kind).collect()
}

#[track_caller]
fn runs_cleanly(text: &str, values: &[(&str, &str)], expected: &str) {
    assert_eq!(findings(text, values, expected), []);
}

const ADD: &str = "__global__ void add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[2 * i];
}";

#[test]
fn sizes_agree_with_the_grid_and_with_what_is_given() {
    runs_cleanly(
        ADD,
        &[],
        "gridDim~256 blockDim~256 n~65536 a.len~65536 b.len~131071 a.fill~uniform c.fill~zero",
    );
    runs_cleanly(ADD, &[("n", "1000")], "gridDim~4 a.len~1000");
    runs_cleanly(ADD, &[("gridDim", "3"), ("blockDim", "100")], "n~300 c.len~300");
    runs_cleanly(ADD, &[("c.len", "500")], "n~500 gridDim~2");
}

#[test]
fn the_block_suits_a_tile_and_the_grid_covers_the_matrix_once() {
    let text = "__global__ void transpose(float* out, const float* in, int width) {
        __shared__ float tile[32][33];
        int x = blockIdx.x * 32, y = blockIdx.y * 32;
        for (int j = 0; j < 32; j += 8) tile[threadIdx.y + j][threadIdx.x] = in[(y + threadIdx.y + j) * width + x + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 32; j += 8) out[(x + threadIdx.y + j) * width + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y + j];
    }";
    runs_cleanly(text, &[], "blockDim~32×8 gridDim~8×8 width~256 out.len~65536");
}

#[test]
fn a_reduction_gets_its_shared_memory_and_its_type() {
    let text = "template <class T> __global__ void sum(const T* in, T* out, unsigned n) {
        extern __shared__ T part[];
        unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
        part[t] = i < n ? in[i] : 0;
        for (unsigned s = blockDim.x / 2; s; s /= 2) { __syncthreads(); if (t < s) part[t] += part[t + s]; }
        if (t == 0) out[blockIdx.x] = part[0];
    }";
    runs_cleanly(text, &[("n", "4096")], "T~float sharedBytes~1024 gridDim~16 out.len~16");
    runs_cleanly(text, &[("n", "4096"), ("T", "double")], "T=double sharedBytes~2048");
}

#[test]
fn whole_numbers_stay_in_range_and_places_do_not_collide() {
    let count =
        "__global__ void count(const int* values, int* bins) { atomicAdd(&bins[values[threadIdx.x]], 1); }";
    runs_cleanly(count, &[("bins.len", "7")], "values.fill~below:7 gridDim~1");
    let scatter =
        "__global__ void scatter(const int* index, float* out) { out[index[threadIdx.x]] = threadIdx.x; }";
    runs_cleanly(scatter, &[], "index.fill~index");
}

#[test]
fn a_real_race_is_not_hidden_by_the_choice_of_launch() {
    let text = "__global__ void total(const float* in, float* out, int n) {
        int i = blockIdx.x * blockDim.x;
        if (threadIdx.x == 0 && i < n) *out += in[i];
    }";
    assert!(findings(text, &[], "blockDim~256").contains(&FindingKind::Race));
}

#[test]
fn one_template_number_is_assumed_and_several_are_asked_for() {
    let text = "template <int TILE> __global__ void one(float* a) { a[blockIdx.x * TILE + threadIdx.x] = 1; }
                template <int A, int B> __global__ void two(float* a) { a[threadIdx.x] = A * B; }";
    runs_cleanly(text, &[], "TILE~32 blockDim~32");
    let draft = drafted(text, Some("two"), &[]);
    assert!(draft.launch.is_err() && draft.fields.iter().all(|field| field.origin == Origin::Unknown));
    has(&drafted(text, Some("two<3>"), &[("B", "4")]), "A=3 B=4");
}

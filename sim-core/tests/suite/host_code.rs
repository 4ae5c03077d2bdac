//! Finding a launch in host code.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sim_core::compile::{Options, compile};
use sim_core::device::Device;
use sim_core::execute::interpret;
use sim_core::launch::discover::{Choices, Draft, Origin, draft};
use sim_core::launch::file::{LaunchFile, read, write};
use sim_core::source::Source;

const KERNEL: &str = "__global__ void k(const float* in, float* out, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) out[i] = in[i]; }\n";

pub fn drafted(text: &str, kernel: Option<&str>, values: &[(&str, &str)]) -> Draft {
    let values = values.iter().map(|&(key, text)| (key.into(), text.into())).collect();
    let choices = Choices { kernel: kernel.map(String::from), values };
    draft(&Source::single("test.cu", text), Device::find("h100").unwrap(), &choices).unwrap()
}

/// `expected` lists `key=text` for what is found or given, and `key~text` for what is assumed.
#[track_caller]
pub fn has(draft: &Draft, expected: &str) {
    let mark = |origin: &Origin| if matches!(origin, Origin::Assumed(_)) { '~' } else { '=' };
    let fields: Vec<_> = draft
        .fields
        .iter()
        .map(|it| format!("{}{}{}", it.key, mark(&it.origin), it.text.replace(' ', "")))
        .collect();
    assert!(draft.launch.is_ok(), "{:?}", draft.launch);
    for field in expected.split_whitespace() {
        assert!(fields.iter().any(|own| own == field), "{field} is not in {fields:?}");
    }
}

#[track_caller]
fn check(host: &str, expected: &str) {
    has(&drafted(&format!("{KERNEL}{host}"), None, &[]), expected);
}

/// `filling` is given `float* h` and `int n`.
#[track_caller]
fn check_data(n: u32, filling: &str, expected: &str) {
    let host = format!(
        "int main() {{ int n = {n}; float* h = (float*)malloc(n * sizeof(float)), *a, *b; {filling}
         cudaMalloc(&a, n * 4); cudaMalloc(&b, n * 4); cudaMemcpy(a, h, n * 4, cudaMemcpyHostToDevice);
         k<<<1, 32>>>(a, b, n); }}"
    );
    check(&host, expected);
}

const WHOLE_FILE: &str = include_str!("../cases/whole_file.cu");

#[test]
fn follows_macros_helpers_and_vectors_and_gives_lines() {
    let draft = drafted(WHOLE_FILE, None, &[]);
    has(
        &draft,
        "T=float gridDim=16×13 blockDim=16×8 m.len=25000 m.fill=constant:1.0 factor=2.0 rows=100 cols=250",
    );
    let line = |key| match draft.fields.iter().find(|field| field.key == key).unwrap().origin {
        Origin::Found(span) => span.line,
        _ => 0,
    };
    assert_eq!(["blockDim", "gridDim", "rows", "m.len", "m.fill"].map(line), [17, 18, 23, 26, 27]);
    let menu: Vec<_> =
        draft.candidates.iter().map(|candidate| (&*candidate.id, candidate.launched)).collect();
    assert_eq!(menu, [("scale_rows<float>", true), ("never_launched", false)]);
    assert!(!draft.launch.unwrap().assumed_sizes);
}

#[test]
fn does_arithmetic_as_cpp_does() {
    let launch = |grid| {
        format!("int main() {{ int n = 1000; float* a; cudaMalloc(&a, 4000); k<<<{grid}, 256>>>(a, a, n); }}")
    };
    check(&launch("ceil(n / 256)"), "gridDim=3");
    check(&launch("(int)std::ceil(n / 256.0f)"), "gridDim=4");
    check(&launch("dim3(-1 < 1u ? 1 : 2, (unsigned char)259, sizeof(float4))"), "gridDim=2×3×16");
    check(&launch("std::min(n >> 3, 1 << 20)"), "gridDim=125 out.len=infrombyte0");
}

#[test]
fn a_pointer_passed_at_an_offset_can_reach_back() {
    let run = |reach: u32| {
        let text = format!(
            "__global__ void k(const float* in, float* out, float* rest) {{
                 int i = threadIdx.x; out[i] = in[i - {reach}] + in[i + 4]; rest[i] = 7; }}
             int main() {{ float h[40], *a, *b; for (int i = 0; i < 40; i++) h[i] = i;
                 cudaMalloc(&a, 160); cudaMalloc(&b, 272); cudaMemcpy(a, h, 160, cudaMemcpyHostToDevice);
                 k<<<1, 32>>>(a + 4, b + 4, b + 36); }}"
        );
        let launch = drafted(&text, None, &[]).launch.unwrap();
        let file = LaunchFile { name: None, source: String::new(), launch, ignored_keys: Vec::new() };
        let launch = read(&write(&file)).unwrap().launch;
        let program = compile(&Source::single("test.cu", &*text), "k", &Options::default()).unwrap();
        interpret(program.into(), &launch, true).unwrap()
    };
    let machine = run(4);
    let out = machine.memory().buffer(1).unwrap();
    assert_eq!(([4, 35, 36].map(|at| out.value(at)), machine.findings()), ([8.0, 70.0, 7.0], &[][..]));
    assert_eq!(run(5).findings().len(), 1);
}

#[test]
fn describes_the_data_that_loops_make() {
    check_data(100, "for (int i = 0; i < n; i++) h[i] = i;", "in.fill=index out.fill=unwritten");
    check_data(100, "for (int i = 0; i < n; i++) h[i] = 2 * i - 5;", "in.fill=ramp:-5:2");
    check_data(100, "int i = 0; while (i < n) { h[i] = i % 3; ++i; }", "in.fill=values:0.0,1.0,2.0");
    check_data(4, "for (int i = 0; i < n; i++) h[i] = i * i;", "in.fill=values:0.0,1.0,4.0,9.0");
    check_data(100, "std::fill(h, h + n, 2.5);", "in.fill=constant:2.5");
    check_data(100, "memset(h, 0, 400);", "in.fill=zero");
}

#[test]
fn assumes_what_is_too_long_or_hidden() {
    check_data(1 << 26, "for (int i = 0; i < n; i++) h[i] = i;", "in.len=67108864 in.fill~index");
    check_data(100, "fread(h, 4, n, file);", "in.fill~uniform");
    check_data(100, "for (int i = 0; i < n; i++) h[i] = mystery(i);", "in.fill~uniform");
    check_data(100, "for (int i = 0; i < n; i++) h[i] = rand() % 1 + 7;", "in.fill~constant:7.0");
    check_data(100, "for (;;) {}", "in.fill~uniform n=100");
}

#[test]
fn follows_structs_classes_lambdas_and_thrust() {
    check(
        "template <class T> struct Array {
             T* data; size_t count;
             explicit Array(size_t n) : count(n) { cudaMallocManaged(&data, bytes()); }
             size_t bytes() const { return count * sizeof(T); }
         };
         enum { THREADS = 64 };
         int main() {
             Array<float> a(96);
             thrust::device_vector<float> b(200, 3.0f);
             auto go = [&](int n) { k<<<(n + THREADS - 1) / THREADS, THREADS>>>(thrust::raw_pointer_cast(b.data()), a.data, n); };
             go(a.count);
         }",
        "gridDim=2 blockDim=64 in.len=200 in.fill=constant:3.0 out.len=96 n=96",
    );
}

#[test]
fn passes_structs_symbols_pitches_and_null() {
    let text = "struct Matrix { int width; size_t pitch; float* cells; };
        __constant__ float weights[3];
        __global__ void k(Matrix m, int* optional) { m.cells[threadIdx.x] = optional ? *optional : weights[threadIdx.x % 3]; }
        int main() {
            float w[] = {1, 2, 4};
            cudaMemcpyToSymbol(weights, w, sizeof w);
            Matrix m;
            m.width = 100;
            cudaMallocPitch(&m.cells, &m.pitch, m.width * sizeof(float), 2);
            k<<<1, 32>>>(m, NULL);
        }";
    has(
        &drafted(text, None, &[]),
        "m.width=100 m.pitch=512 m.cells.len=256 optional.len=null weights.fill=values:1.0,2.0,4.0",
    );
}

#[test]
fn assumes_inputs_and_keeps_the_launch_consistent_with_them() {
    let text = format!(
        "{KERNEL}int main(int argc, char** argv) {{
             if (argc != 2) {{ puts(\"usage\"); return 1; }}
             int count = atoi(argv[1]), threads = 128;
             float *a, *b;
             cudaMalloc(&a, count * 4); cudaMalloc(&b, count * 4);
             k<<<(count + threads - 1) / threads, threads>>>(a, b, count);
         }}"
    );
    has(&drafted(&text, None, &[]), "host.count~65536 gridDim~512 blockDim=128 in.len~65536");
    has(
        &drafted(&text, None, &[("host.count", "1000"), ("host.threads", "100")]),
        "gridDim=10 in.len=1000 n=1000",
    );
}

#[test]
fn runs_a_binding_whose_caller_is_python() {
    check(
        "torch::Tensor copy(torch::Tensor x) {
             TORCH_CHECK(x.is_cuda());
             auto y = torch::empty_like(x);
             const auto n = x.numel();
             k<<<(n + 511) / 512, 512>>>(x.data_ptr<float>(), y.data_ptr<float>(), n);
             return y;
         }
         PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def(\"copy\", &copy); }",
        "gridDim~128 blockDim=512 in.len~65536 in.fill~uniform out.fill~zero",
    );
}

#[test]
fn lists_each_distinct_launch_and_assumes_what_an_earlier_one_wrote() {
    let text = format!(
        "{KERNEL}int main() {{
             float h[64] = {{1, 2}}, *a, *b;
             cudaMalloc(&a, 256); cudaMalloc(&b, 256); cudaMemcpy(a, h, 256, cudaMemcpyDefault);
             for (int round = 0; round < 1000000; round++) k<<<1, 64>>>(a, b, 64);
             auto kernel = k;
             kernel<<<2, 32>>>(b, a, 64);
         }}"
    );
    let draft = drafted(&text, Some("k#2"), &[]);
    has(&draft, "gridDim=2 in.fill~uniform");
    assert_eq!(draft.candidates.len(), 2);
}

#[test]
fn follows_pointers_that_are_kept_in_memory() {
    let text = "struct List { int count; float* items; };
        __constant__ float* results;
        __global__ void k(const List* list) { if (threadIdx.x < list->count) results[threadIdx.x] = 2 * list->items[threadIdx.x]; }
        int main() {
            List list, *copy;
            float h[] = {1, 2, 4}, *out;
            list.count = 3;
            cudaMalloc((void**)&list.items, sizeof h);
            cudaMemcpy(list.items, h, sizeof h, cudaMemcpyHostToDevice);
            cudaMalloc(&copy, sizeof *copy);
            cudaMemcpy(copy, &list, sizeof list, cudaMemcpyHostToDevice);
            cudaMalloc(&out, 3 * sizeof out[0]);
            cudaMemcpyToSymbol(results, &out, sizeof out);
            k<<<1, 32>>>(copy);
        }";
    let draft = drafted(text, None, &[]);
    has(&draft, "list.len=4 list@8.fill=values:1.0,2.0,4.0 results@0.len=3");
    let file = LaunchFile {
        name: None,
        source: String::new(),
        launch: draft.launch.unwrap(),
        ignored_keys: Vec::new(),
    };
    let launch = read(&write(&file)).unwrap().launch;
    let program = compile(&Source::single("test.cu", text), "k", &Options::default()).unwrap();
    let machine = interpret(program.into(), &launch, true).unwrap();
    assert_eq!((machine.memory().buffer(2).unwrap().value(2), machine.findings()), (8.0, &[][..]));
}

#[test]
fn names_types_as_the_template_needs_them() {
    let text = "typedef struct { int a, b; } Pair;
        namespace geometry { struct Point { float x; }; }
        template <class A, class B> __global__ void k(A* a, B* b) { b->x = a->b; }
        int main() { Pair* a; geometry::Point* b; cudaMalloc(&a, 8); cudaMalloc(&b, 4); k<<<1, 1>>>(a, b); }";
    has(&drafted(text, None, &[]), "A=Pair B=geometry::Point");
}

#[test]
fn guesses_a_shape_that_the_host_code_does_not_give() {
    check(
        "void go(Tensor x) { dim3 block(x.sizes()[1]); k<<<8, block>>>(x.data(), x.data(), 100); }",
        "gridDim=8 blockDim~256",
    );
    check("void go(float* a, float* b, int n) { k<<<n >> 20, 64>>>(a, b, n); }", "gridDim~1024 n~65536");
}

#[test]
fn refuses_a_pointer_to_host_memory() {
    let text =
        format!("{KERNEL}int main() {{ float h[32], *d; cudaMalloc(&d, 128); k<<<1, 32>>>(h, d, 32); }}");
    assert!(drafted(&text, None, &[]).launch.unwrap_err()[0].message.contains("`in` points to host memory"));
}

#[test]
fn keeps_and_marks_given_text_that_makes_no_sense() {
    let draft = drafted(WHOLE_FILE, None, &[("rows", "many"), ("colls", "3")]);
    let wrong: Vec<_> =
        draft.fields.iter().filter(|field| field.error.is_some()).map(|field| &*field.text).collect();
    assert_eq!((wrong, draft.launch.unwrap_err().len()), (vec!["many", "3"], 2));
}

#[test]
fn endless_recursion_and_huge_arrays_do_not_hide_the_launch() {
    check(
        "int spin(int x) { return spin(x + 1) + spin(x - 1); }
         struct Node { Node* next; Node self; };
         const int loop = loop + 1;
         int main() {
             spin(loop); Node node; float huge[1 << 30][1 << 30]; huge[1 << 29][5] = 1;
             float* a; cudaMalloc(&a, 128); k<<<1, 32>>>(a, a, 32);
         }",
        "gridDim=1 blockDim=32 n=32",
    );
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(150) })]

    #[test]
    fn mangled_host_code_never_hides_the_kernel(edits in prop::collection::vec((any::<usize>(), 0..12usize), 1..5)) {
        const PIECES: [&str; 12] = ["", "0", "-1", "(1LL << 62)", "*", "&", "m", "host", "rows", ";", "...", "/ 0"];
        let (kernels, host) = WHOLE_FILE.split_at(WHOLE_FILE.find("void scale(").unwrap());
        let mut words: Vec<_> = host.split(' ').collect();
        for (at, piece) in edits {
            let at = at % words.len();
            // An unclosed call of a macro stops the preprocessor, as it does nvcc's.
            if !words[at].contains(')') {
                words[at] = PIECES[piece];
            }
        }
        let draft = drafted(&format!("{kernels}{}", words.join(" ")), Some("scale_rows"), &[]);
        prop_assert!(draft.fields.iter().any(|field| field.key == "rows"), "{:?}", draft.launch);
    }
}

//! Source that is mangled, or past a limit, gets an error: never a panic, a stack overflow or a long wait.

use super::{program, refusal};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use sim_core::compile::{Options, compile};
use sim_core::source::{Source, SourceFile};

/// As small as the browser's.
fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}

#[track_caller]
fn assert_limit(prelude: &str, body: &str, expected: &str) {
    let said = refusal(&program(prelude, body), "test");
    assert!(said.contains(expected), "expected {expected:?} for {prelude:.80} {body:.80}, got {said:.400}");
}

/// A line for each of 1 to `count`, with `@` as its number and `$` as the one before.
fn ladder(rung: &str, count: usize) -> String {
    (1..=count).map(|i| rung.replace('@', &i.to_string()).replace('$', &(i - 1).to_string()) + "\n").collect()
}

#[test]
fn nesting_is_limited() {
    on_small_stack(|| {
        let nests = [
            ("(", "1", ")"),
            ("{", "", "}"),
            ("- ", "1", ""),
            ("if (one) ", "", ""),
            ("one ? 1 : ", "1", ""),
            ("one = ", "1", ""),
            ("(int)", "1", ""),
            ("out[", "0", "]"),
            ("abs(", "1", ")"),
            ("for (;;) ", "", ""),
            ("sizeof(", "1", ")"),
        ];
        for (open, middle, close) in nests {
            assert_limit("", &format!("{}{middle}{};", open.repeat(5000), close.repeat(5000)), "128 levels");
        }
        assert_limit("", &format!("int {}p;", "*".repeat(5000)), "128 levels");
        assert_limit("", &format!("int v[1] = {}{};", "{".repeat(5000), "}".repeat(5000)), "128 levels");
        assert_limit("", &format!("{}{};", "[]{".repeat(500), "}();".repeat(500)), "400 levels");
        assert_limit("", &format!("PUT({}1);", "one + ".repeat(50_000)), "2000 operators");
        assert_limit("", &format!("PUT({}1);", "*out && ".repeat(600)), "400 levels");
        assert_limit("", &format!("out{};", "[0]".repeat(1500)), "400 levels");
    });
}

#[test]
fn templates_and_calls_are_limited() {
    on_small_stack(|| {
        let cases = [
            ("template <int N> __device__ int f() { return f<N + 1>(); }", "f<0>();"),
            ("template <int N> struct S { static const int v = S<N + 1>::v; };", "PUT(S<0>::v);"),
            ("template <int N> struct S : S<N + 1> {};", "S<0> s;"),
            ("template <class T> struct S { S<S<T>> inner; };", "S<int> s;"),
            ("template <int N> struct S { __device__ S(int) { S<N + 1> s = 1; } };", "S<0> s = 1;"),
            (
                "template <int N> struct S { __device__ friend int operator+(S, int) { return S<N + 1>() + 1; } };",
                "S<0>() + 1;",
            ),
            (
                "template <int N> struct S { __device__ operator int() { return S<N + 1>(); } };",
                "int x = S<0>();",
            ),
            (
                "constexpr int f(int n) { for (;;) switch (n) { default: if (n) return f(n + 1); } }",
                "int v[f(1)];",
            ),
            ("typedef A B; typedef B A;", "A a;"),
            ("const int a = b; const int b = a;", "PUT(a);"),
            ("enum E { A = sizeof(E) };", "PUT(A);"),
            ("template <int N> __device__ auto f() -> decltype(f<N + 1>());", "f<0>();"),
            ("__device__ int f(int x = f()) { return x; }", "f();"),
        ];
        for (prelude, body) in cases {
            assert_limit(prelude, body, "400 levels");
        }
        let doubling = ladder("__device__ void f@(double* p) { f$(p); f$(p); }", 40);
        assert_limit(
            &format!("__device__ void f0(double* p) {{ *p += 1; }}\n{doubling}"),
            "f40(out);",
            "200000 operations",
        );
        assert_limit("constexpr int f() { while (true) {} }", "int v[f()];", "1000000 steps");
    });
}

#[test]
fn macros_and_files_are_limited() {
    on_small_stack(|| {
        assert_limit(&ladder("#define M@ M$ M$", 40), "M40", "2000000 tokens");
        assert_limit("#define F(x) x", &format!("{}1{}", "F(".repeat(200), ")".repeat(200)), "64 levels");
        assert_limit(&" ".repeat(3 << 20), "", "past the limit of 2097152");
        assert_limit("#include \"test.cu\"", "", "32 levels");
        let mut source = program("#include \"h20\"", "");
        let headers = (1..=20).map(|i| SourceFile {
            name: format!("h{i}"),
            text: format!("#include \"h{}\"\n", i - 1).repeat(4),
        });
        source.files.extend(headers);
        assert!(refusal(&source, "test").contains("2000000 tokens"));
    });
}

#[test]
fn memory_is_limited() {
    assert_limit("", "float v[1 << 20]; v[one] = 1;", "524288 for a thread");
    assert_limit("__device__ float v[1 << 20][1 << 20];", "v[0][0] = 1;", "1073741824 bytes");
    assert_limit("", "int v[-1];", "has -1");
    let source = Source::single("test.cu", "struct S { int v[9000]; }; __global__ void test(S s) {}");
    assert!(refusal(&source, "test").contains("parameters"));
}

#[test]
fn real_depths_are_within_the_limits() {
    on_small_stack(|| {
        let chain = ladder("if (one == @) PUT(@); else", 100);
        let body = format!(
            "{chain} PUT({}1); PUT({}one{});",
            "one + ".repeat(900),
            "(".repeat(100),
            ")".repeat(100)
        );
        super::check("", &body, &[1, 1]);
    });
}

const SEEDS: [(&str, &str); 4] = [
    (include_str!("../../../../validation/kernels/matmul.cu"), "matmul_tiled<16>"),
    (include_str!("../../../../validation/kernels/reduce.cu"), "sum_shuffle"),
    (include_str!("../../../../validation/kernels/tensor.cu"), "matmul_tensor"),
    (include_str!("everything.cu"), "everything<float, 4>"),
];

const SCRAPS: &str = "( ) { } [ ] < > ; , :: * & = ? : # ## \" ' /* \\ ... . -> 0 -1 1.5f é template struct operator void auto const \
    return case break this sizeof float4 half nullptr __shared__ constexpr \n#if \n#define \n#endif";

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn mangled_source_never_panics(seed in 0..2 * SEEDS.len(), edits in prop::collection::vec(any::<(u8, Index, Index)>(), 1..4)) {
        let (text, kernel) = SEEDS[seed.min(SEEDS.len() - 1)];
        let mut pieces: Vec<_> = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let scraps: Vec<_> = SCRAPS.split_inclusive(' ').collect();
        for (kind, at, other) in edits {
            let at = at.index(pieces.len());
            match kind % 4 {
                0 => pieces[at] = "",
                1 => pieces[at] = pieces[other.index(pieces.len())],
                2 => pieces[at] = scraps[other.index(scraps.len())],
                _ => pieces.insert(at, scraps[other.index(scraps.len())]),
            }
        }
        let source = Source::single("test.cu", pieces.concat());
        if let Err(errors) = compile(&source, kernel, &Options::default()) {
            let said = super::render(&source, &errors);
            prop_assert!(!said.is_empty() && !said.contains("the compiler went wrong"), "{said}");
        }
    }
}

#[test]
fn the_seeds_compile_before_they_are_mangled() {
    for (text, kernel) in SEEDS {
        let source = Source::single("test.cu", text);
        compile(&source, kernel, &Options::default())
            .unwrap_or_else(|errors| panic!("{}", super::render(&source, &errors)));
    }
}

use super::check;
use sim_core::compile::{Options, compile};
use sim_core::isa::ParameterKind;
use sim_core::source::Source;

#[test]
fn arguments_are_given_deduced_or_defaulted() {
    let prelude = "template <class T, int N = sizeof(T)> __device__ int bytes(T) { return N; } template <class T, int N> __device__ int length(const T (&)[N]) { return N; }
        template <class T, int N> struct Pack { T v[N]; __device__ T last() const; template <int I> __device__ T get() { return v[I]; } };
        template <class U, int M> __device__ U Pack<U, M>::last() const { return v[M - 1]; }
        template <class T, int N> __device__ int count(Pack<T, N>&) { return N; } template <class T> using Two = Pack<T, 2>; template <class T> constexpr T third = T(1) / 3;
        template <class T> __device__ void bump(T&& x) { ++x; }";
    let body = "short s[5]; PUT(bytes(1.0)); PUT(bytes<char>(1.0)); PUT(bytes<int, 9>(0)); PUT(length(s)); Two<int> p = {3, 4}; PUT(p.last()); PUT(p.template get<0>()); PUT(count(p));
        Pack<Pack<char, 3>, 2> nested; PUT(sizeof nested); PUT(third<int>); bump(one); bump(3); PUT(one);";
    check(prelude, body, &[8, 1, 9, 5, 4, 3, 2, 6, 0, 2]);
}

#[test]
fn the_most_specialised_version_wins() {
    let prelude = "template <class T> struct Kind { static const int id = 0; }; template <class T> struct Kind<T*> { enum { id = 1 }; }; template <> struct Kind<int*> { static constexpr int id = 2; };
        template <class T> struct Kind<const T> { static constexpr int id = 3; };
        template <class T> __device__ int f(T) { return 0; } template <class T> __device__ int f(T*) { return 1; } template <> __device__ int f<char>(char) { return 2; }
        template <> __device__ int f(short) { return 3; } __device__ int f(float) { return 4; }
        template <int N> struct Factorial { static constexpr int value = N * Factorial<N - 1>::value; }; template <> struct Factorial<0> { static constexpr int value = 1; };
        template <int N> __device__ int sum() { return N + sum<N - 1>(); } template <> __device__ int sum<0>() { return 0; }";
    let body = "PUT(Kind<int>::id); PUT(Kind<char*>::id); PUT(Kind<int*>::id); PUT(Kind<const int>::id); PUT(f(1)); PUT(f(&one)); PUT(f('c')); PUT(f((short)1)); PUT(f(1.f));
        PUT(Factorial<6>::value); PUT(sum<64>());";
    check(prelude, body, &[0, 1, 2, 3, 0, 1, 2, 3, 4, 720, 2080]);
}

#[test]
fn discarded_code_is_not_compiled() {
    let prelude = "template <class T> __device__ auto first(T v) { if constexpr (std::is_same_v<T, float2>) return v.x; else return v; }
        template <class T, std::enable_if_t<std::is_integral<T>::value, int> = 0> __device__ int which(T) { return 1; }
        template <class T> __device__ typename std::enable_if<!std::is_integral<T>::value, int>::type which(T) { return 2; }";
    check(
        prelude,
        "PUT(first(make_float2(3, 4))); PUT(first(5)); PUT(which(1)); PUT(which(1.0));",
        &[3, 5, 1, 2],
    );
}

#[test]
fn a_kernel_is_named_with_its_arguments() {
    let text = "namespace demo { constexpr int WIDE = 8; struct View { const double* data; int shape[2]; };
        template <class T, int N, bool Fast = true> __global__ void __launch_bounds__(N * 32) fill(T* __restrict__ out, View view) { __shared__ T tile[N]; tile[threadIdx.x] = 1; __syncthreads(); *out = tile[view.shape[1]]; } }";
    let source = Source::single("test.cu", text);
    for name in ["demo::fill<unsigned short, 8>", "fill<uint16_t, WIDE, false>"] {
        let program = compile(&source, name, &Options::default()).unwrap();
        assert_eq!((program.max_threads, program.static_shared_bytes), (Some(256), 16));
        assert_eq!(program.parameters[0].type_name, "unsigned short*");
        let ParameterKind::Fields(fields) = &program.parameters[1].kind else {
            panic!("a struct has fields")
        };
        let names: Vec<_> = fields.iter().map(|field| &*field.name).collect();
        assert_eq!(names, ["view.data", "view.shape[0]", "view.shape[1]"]);
    }
}

use super::refusal;
use sim_core::source::Source;

fn transcript(cases: &[&str]) -> String {
    let said = cases.iter().map(|text| refusal(&Source::single("test.cu", *text), "test"));
    said.collect::<Vec<_>>().join("\n\n")
}

#[test]
fn syntax() {
    let cases = [
        "__global__ void test(int* p) {\n    int x = 1\n    p[0] = x;\n}",
        "__global__ void test(int* p) {\n    p[0] = (1 + ;\n    p[1 = 2;\n}",
        "__global__ void test(int* p) {\n    if (p) {\n        p[0] = 1;\n}",
        "__global__ void test(int* p, int n {\n}",
        "__global__ void test(int* p) {\n    ...\n}",
        "__global__ void test(int* p) {\n    p[0] = 2 – 1;\n    printf(“hi”);\n}",
        "__global__ void test(int* p) {\n    for (int i = 0, i < 4, i++) p[i] = 1.2.3;\n}",
        "#define ADD(a, b) a + b\n__global__ void test(int* p) { *p = ADD(1); }",
        "#ifdef X\n__global__ void test() {}",
        "#inclde <stdio.h>",
        "struct S { int x; }\n__global__ void test(S* s) {}",
        "__global__ void test(int n) {\n    switch (n) { case 0: break; { case 1: n++; } }\n}",
        "/* never closed\n__global__ void test() {}",
    ];
    insta::assert_snapshot!(transcript(&cases));
}

#[test]
fn names() {
    let cases = [
        "__global__ void test(float* out) {\n    int i = threadidx.x;\n    out[i] = cuont;\n    __synchthreads();\n    flaot y = 1;\n    out[0] = y;\n}",
        "struct P { float mass; };\n__global__ void test(P* p) {\n    p->mas = 1;\n    p.mass = 2;\n}",
        "#include \"sizes.h\"\n__global__ void test(int* p) { *p = TILE; }",
        "int n = 4;\nfloat twice(float x) { return 2 * x; }\n__global__ void test(float* p) {\n    *p = n;\n    *p = twice(1);\n}",
        "__global__ void tset() {}\n__global__ void other() {}",
        "void test() {}",
        "template <int N> __global__ void test() {}",
        "__device__ int f(int);\n__global__ void test(int* p) { int p = f(1); f(1); }",
    ];
    insta::assert_snapshot!(transcript(&cases));
}

#[test]
fn types() {
    let cases = [
        "__global__ void test(const float* in, float* out, float4* v) {\n    in[0] = 1;\n    int* p = out;\n    out[0] = in[0] % 2;\n    out[in[0]] = 0;\n    v[0] += v[1];\n    out[0][1] = 0;\n}",
        "__global__ void test(int n) {\n    __shared__ float tile[n];\n    __shared__ int total = 0;\n    int few[2] = {1, 2, 3};\n    break;\n    return 1;\n}",
        "__device__ void f(int& x) {}\n__global__ void test(float* p) {\n    f(1, 2);\n    f(*p);\n    sqrtf(p);\n    atomicAdd(*p, 1);\n    __syncthreads;\n}",
        "template <int N> __device__ void f() { static_assert(N % 32 == 0, \"whole warps\"); }\n__global__ void test() { f<48>(); }",
        "struct S { S inner; };\n__global__ void test(S s) {}",
        "__global__ void test() { constexpr int n = 4 / (2 - 2); }",
    ];
    insta::assert_snapshot!(transcript(&cases));
}

#[test]
fn unsupported_features_are_named() {
    let cases = [
        "__global__ void test(int* p) {\n    asm volatile(\"exit;\");\n    goto end;\n    p = new int[4];\n    test<<<1, 1>>>(p);\n    auto [a, b] = *(int2*)p;\n}",
        "__device__ int f(int n) { return n ? n * f(n - 1) : 1; }\n__global__ void test(int* p) { *p = f(*p); }",
        "struct S { __device__ virtual int f(); };\n__global__ void test(S* s) { s->f(); }",
        "struct S { int low : 4; };\n__global__ void test(S* s) { s->low = 1; }",
        "template <class... T> __device__ void f(T... all) {}\n__global__ void test() { f(1); }",
        "__global__ void test(cudaTextureObject_t image) {}",
        "#pragma pack(push, 1)\nstruct S { char c; int i; };\n#pragma pack(pop)\n__global__ void test(S* s) { s->i = 1; }",
        "__global__ void test(int (*f)(int)) {}",
        "__global__ void test() {\n    curandState state;\n    std::vector<int> v;\n    cooperative_groups::this_grid().sync();\n}",
    ];
    insta::assert_snapshot!(transcript(&cases));
}

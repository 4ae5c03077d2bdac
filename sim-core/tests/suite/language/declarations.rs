use super::check;

#[test]
fn arrays_take_lists_with_or_without_inner_braces() {
    let body = r#"int a[4] = {1, 2}; PUT(a[one]); PUT(a[3 * one]); int b[2][3] = {{1}, {4, 5, 6}}; PUT(b[0][one]); PUT(b[one][2]);
        int c[][2] = {1, 2, 3}; PUT(sizeof(c)); PUT(c[one][0]); float z[300] = {}; PUT(z[299 * one]); char s[] = "hi"; PUT(sizeof s); PUT(s[one]);
        int x{}, y(4), w{5}; PUT(x + y + w);"#;
    check("", body, &[2, 0, 0, 6, 16, 3, 0, 3, 105, 9]);
}

#[test]
fn variables_live_in_every_memory() {
    let prelude = "const int N = 4; __constant__ float weights[N] = {1, 2, 3}; __device__ int counter = 40; __device__ int2 pairs[] = {{1, 2}, {3, 4}};
        constexpr int primes[] = {2, 3, 5, 7}; static const float scale = N / 2.0f; __device__ float big[1 << 20];
        __device__ int next() { __shared__ int calls[1]; static int total; return calls[0] = ++total; }";
    let body = "PUT(weights[one]); PUT(weights[3 * one]); counter += 2; PUT(counter); PUT(pairs[one].y); PUT(primes[one + 2]);
        __shared__ volatile int tile[primes[1]][N]; tile[2][3] = 6; PUT(tile[one + 1][3]); PUT(sizeof(tile)); PUT(scale); PUT(big[9]); next(); PUT(next());";
    check(prelude, body, &[2, 0, 42, 4, 7, 6, 48, 2, 0, 2]);
}

#[test]
fn functions_overload_and_take_references_and_defaults() {
    let prelude = "__device__ int kind(int) { return 1; } __device__ int kind(float) { return 2; } __device__ int kind(double) { return 3; }
        __device__ int kind(int*) { return 4; } __device__ int kind(const int*) { return 5; }
        __device__ int later(int a, int b = 7); __device__ int later(int a, int b) { return a * b; }
        __device__ void exchange(int& a, int& b) { int t = a; a = b; b = t; } __device__ int& larger(int& a, int& b) { return a > b ? a : b; }
        __device__ int find(const int v[], int x) { for (int i = 0; i < 3; ++i) if (v[i] == x) return i; return -1; }
        __device__ int corner(int m[][2]) { return m[1][1]; } __device__ float max(float, float) { return 99; } int min(int, int) { return 99; }";
    let body = "int a = one, b = 2, v[] = {4, 5, 6}, m[2][2] = {1, 2, 3, 4}; PUT(kind('c')); PUT(kind(1.f)); PUT(kind(1.)); PUT(kind(v)); PUT(kind((const int*)v));
        PUT(later(2)); exchange(a, b); larger(a, b) = 9; PUT(a); PUT(b); PUT(find(v, 5 * one)); PUT(find(v, one)); PUT(corner(m)); PUT(max(1.f, 2.f)); PUT(max(1, 2)); PUT(min(1, 2));";
    check(prelude, body, &[1, 2, 3, 4, 5, 14, 9, 1, 1, -1, 4, 99, 2, 1]);
}

#[test]
fn constexpr_functions_run_in_the_compiler() {
    let prelude = "constexpr int log_two(int n) { return n < 2 ? 0 : 1 + log_two(n / 2); }
        constexpr int triangle(int n) { int sum = 0; for (int i = 1; i <= n; ++i) sum += i; return sum; }
        struct Table { int at[4]; constexpr Table() : at{} { for (int i = 0; i < 4; ++i) at[i] = i * i; } };
        constexpr Table squares; constexpr Table cubes = Table(); constexpr dim3 block(4, 2);";
    let body = "int a[log_two(1024)]; PUT(sizeof(a)); const int n = triangle(4); char b[n]; PUT(sizeof(b)); PUT(triangle(5 * one)); PUT(log_two(64));
        static_assert(squares.at[3] == 9, \"\"); PUT(cubes.at[2 * one]); char c[block.x * block.y * block.z]; PUT(sizeof c);";
    check(prelude, body, &[40, 10, 15, 6, 4, 8]);
}

#[test]
fn namespaces_enums_and_aliases_are_followed() {
    let prelude = "namespace outer::inner { constexpr int depth = 2; __device__ int get() { return depth; } struct Tag {}; __device__ int found(Tag) { return 8; } }
        namespace outer { constexpr int depth = 1; } namespace { const int hidden = 3; } namespace oi = outer::inner; using oi::get; using namespace std;
        enum Colour { RED, GREEN = RED + 5, BLUE }; enum class Side : char { Left, Right }; typedef enum { OFF, ON } Switch;
        typedef struct Node { int value; struct Node* next; } Node; using Row = float[4]; extern \"C\" { __device__ int plain() { return 4; } }";
    let body = "PUT(get()); PUT(outer::depth); PUT(::hidden); PUT(found(oi::Tag{})); PUT(BLUE); Side s = Side::Right; PUT(s == Side::Right); PUT(sizeof s);
        Switch w = ON; PUT(w + Colour::GREEN); Node a = {7, NULL}, b = {1, &a}; PUT(b.next->value); PUT(sizeof(Row)); PUT(plain()); using namespace outer; PUT(depth); PUT(std::max(one, 3));";
    check(prelude, body, &[2, 1, 3, 8, 6, 1, 1, 6, 7, 16, 4, 1, 3]);
}

#[test]
fn auto_and_decltype_keep_the_type() {
    let body = "int v[2] = {1, 2}; auto copy = v[0]; auto& alias = v[1]; const auto* p = v; copy = 5; alias = 6; PUT(p[0]); PUT(p[1]);
        decltype(one / 2.0f) f = 0.5; PUT(f); PUT(halve(one)); PUT(sizeof(halve(one))); PUT(sizeof(copy++)); PUT(copy);";
    check("__device__ auto halve(int x) { return x / 2.0; }", body, &[1., 6., 0.5, 0.5, 8., 4., 5.]);
}

#[test]
fn lambdas_and_functions_are_values() {
    let prelude = "template <class F> __device__ int twice(F f, int x) { return f(f(x)); } __device__ int triple(int x) { return 3 * x; }
        using Map = int (*)(int); template <Map map> __device__ int fixed() { return map(2); } __device__ int through(int (*f)(int)) { return (*f)(5); }";
    let body = "int n = one; auto by_copy = [=](int x) { return x + n; }; auto by_reference = [&](auto x) { n += x; }; by_reference(9); PUT(n); PUT(twice(by_copy, 0));
        auto counter = [count = 0]() mutable -> float { return ++count; }; counter(); PUT(counter()); PUT(twice(triple, one)); PUT(fixed<triple>()); PUT(through(&triple));";
    check(prelude, body, &[10, 2, 2, 9, 6, 15]);
}

#[test]
fn host_code_never_blocks_the_kernel() {
    let prelude = r#"#include <torch/extension.h>
        #include "not_here.h"
        using namespace at;
        template <class... A> void log(A&&... a) { (std::cout << ... << a); }
        torch::Tensor forward(const torch::Tensor& x, std::map<std::string, std::vector<int>> m = {}) { try { ... } catch (...) { throw 1; } }
        class Timer final : public Base<int> { std::chrono::time_point<clock> t; virtual ~Timer() = default; unsigned bits : 3; };
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", &forward, R"(a "} string)"); }
        ...
        And then we launch it, like so — it's easy
        __device__ int needed() { return 3; }
        dim3 grid(4), threadIdx(2); other<<<grid, 256>>>(a, b);
        __global__ void other() { asm("exit;"); goto end; }
        int main() { if (unclosed) {"#;
    check(prelude, "PUT(needed() + threadIdx.x);", &[3]);
}

// One kernel that reaches most of the language, for the tests to mangle.
#define CLAMP(x, hi) ((x) < (hi) ? (x) : (hi))
namespace cg = cooperative_groups;
enum class Mode { Sum, Peak };
constexpr int steps(int n) { return n < 2 ? 0 : 1 + steps(n / 2); }
__constant__ float weights[2][2] = {{1, 2}, {3, 4}};
struct Base { int count = 0; union { float f; unsigned u; }; };
template <class T, int N> struct Row : Base {
    T at[N];
    __device__ Row(T first) : at{first} { f = first; }
    __device__ T& operator[](int i) { return at[i]; }
    __device__ operator T() const { T sum = 0; for (auto x : at) sum += x; return sum; }
};
template <class F> __device__ auto apply(F f, const float4& v) { return f(v.x) + f(v.w); }
template <class T, int N> __global__ void __launch_bounds__(64) everything(T* out, const float4* in, Mode mode) {
    __shared__ T tile[steps(256)];
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    Row<T, N> row(threadIdx.x);
    int i = CLAMP(threadIdx.x, N - 1);
    row[i] += apply([&](float x) { return x * weights[i & 1][1]; }, in[i]);
    switch (mode) {
    case Mode::Sum: tile[i] = cg::reduce(warp, (T)row, cg::plus<T>()); break;
    default: do { tile[i] = max(row[i--], half(2)); } while (i > 0 && row.u);
    }
    __syncthreads();
    assert(out != nullptr);
    if (!warp.thread_rank()) printf("%f\n", atomicAdd(&out[row.count], *tile));
}

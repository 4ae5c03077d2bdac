// Warp matrix functions on FP16 and BF16.
//
// A fragment is made of 8 x 8 pieces, down and then across; B is held transposed. In each piece a lane holds
// two neighbours of one row, which is how the tensor core's 16 x 8 x 16 product wants them.

namespace nvcuda {
namespace wmma {

struct matrix_a {};
struct matrix_b {};
struct accumulator {};
struct row_major {};
struct col_major {};
namespace precision { struct tf32 { float __value; }; }
enum layout_t { mem_row_major, mem_col_major };

template <class Use, int M, int N, int K, class T, class Layout = void> struct alignas(4) fragment {
    static_assert(K == 16 && M * N == 256 && M >= 8 && N >= 8, "wmma is supported in the shapes 16x16x16, 32x8x16 and 8x32x16");
    static_assert(sizeof(T) == 2 || std::is_same_v<T, float>, "wmma is supported on half and __nv_bfloat16 only");
    typedef T element_type;
    static constexpr int __down = (std::is_same_v<Use, matrix_b> ? N : M) / 8;
    static constexpr int __across = (std::is_same_v<Use, accumulator> ? N : K) / 8;
    static constexpr int num_elements = 2 * __down * __across, num_storage_elements = num_elements;
    static constexpr bool __by_rows = std::is_same_v<Use, matrix_b> != std::is_same_v<Layout, row_major>;
    T x[num_elements];

    uint* __words(int down, int across) const { return (uint*)(x + 2 * (across * __down + down)); }

    // Where a lane's two 16-bit values lie, in a piece that may yet need transposing.
    template <class Pointer> static Pointer __pair_at(Pointer matrix, uint stride, bool by_rows, int piece) {
        int down = piece % __down, across = piece / __down;
        uint lane = __builtin_lane();
        Pointer own = matrix + (lane / 4 * stride + lane % 4 * 2);
        return own + (size_t)stride * (8 * (by_rows ? down : across)) + 8 * (by_rows ? across : down);
    }

    // Where the first of a lane's two FP32 values lies, in a matrix stored by columns.
    template <class Pointer> static Pointer __column_at(Pointer matrix, uint stride, int piece) {
        uint lane = __builtin_lane();
        return matrix + (lane % 4 * 2 * stride + lane / 4) + (size_t)stride * (piece / __down * 8) + piece % __down * 8;
    }

    void __load(const T* matrix, uint stride, bool by_rows) {
#pragma unroll
        for (int piece = 0; piece < num_elements / 2; ++piece) {
            if constexpr (sizeof(T) == 2) {
                uint word = *(const uint*)__pair_at(matrix, stride, by_rows, piece);
                ((uint*)x)[piece] = by_rows ? word : __builtin_shfl_transpose(0xffffffff, word, 0, 32);
            } else if (by_rows) {
                float2 both = *(const float2*)__pair_at(matrix, stride, true, piece);
                x[2 * piece] = both.x;
                x[2 * piece + 1] = both.y;
            } else {
                x[2 * piece] = __column_at(matrix, stride, piece)[0];
                x[2 * piece + 1] = __column_at(matrix, stride, piece)[stride];
            }
        }
    }

    void __store(T* matrix, uint stride, bool by_rows) const {
#pragma unroll
        for (int piece = 0; piece < num_elements / 2; ++piece) {
            if constexpr (sizeof(T) == 2) {
                uint word = ((const uint*)x)[piece];
                *(uint*)__pair_at(matrix, stride, by_rows, piece) =
                    by_rows ? word : __builtin_shfl_transpose(0xffffffff, word, 0, 32);
            } else if (by_rows) {
                *(float2*)__pair_at(matrix, stride, true, piece) = make_float2(x[2 * piece], x[2 * piece + 1]);
            } else {
                __column_at(matrix, stride, piece)[0] = x[2 * piece];
                __column_at(matrix, stride, piece)[stride] = x[2 * piece + 1];
            }
        }
    }
};

template <class Fragment, class T> void fill_fragment(Fragment& fragment, T value) {
#pragma unroll
    for (int i = 0; i < Fragment::num_elements; ++i) fragment.x[i] = value;
}

template <class Fragment, class T> void load_matrix_sync(Fragment& fragment, const T* matrix, uint stride) {
    fragment.__load(matrix, stride, Fragment::__by_rows);
}

template <class Fragment, class T> void load_matrix_sync(Fragment& fragment, const T* matrix, uint stride, layout_t layout) {
    fragment.__load(matrix, stride, layout == mem_row_major);
}

template <class Fragment, class T> void store_matrix_sync(T* matrix, const Fragment& fragment, uint stride, layout_t layout) {
    __syncwarp();
    fragment.__store(matrix, stride, layout == mem_row_major);
}

template <class D, class A, class B> void mma_sync(D& d, const A& a, const B& b, const D& c, bool saturate = false) {
#if __CUDA_ARCH__ < 700
    __builtin_unsupported("wmma on a GPU without tensor cores");
#endif
    typedef typename A::element_type Input;
    typedef typename D::element_type Sum;
    constexpr int words = sizeof(Sum) / 2;
    // Eight rows fill only the upper half of the tensor core's tile.
    constexpr int halves = D::__down > 1 ? 2 : 1;
#pragma unroll
    for (int piece = 0; piece < D::num_elements / 2; piece += halves) {
        int down = piece % D::__down, across = piece / D::__down;
        uint left[4] = {*a.__words(down, 0), halves > 1 ? *a.__words(down + 1, 0) : 0,
                        *a.__words(down, 1), halves > 1 ? *a.__words(down + 1, 1) : 0};
        uint right[2] = {*b.__words(across, 0), *b.__words(across, 1)}, sums[4] = {0, 0, 0, 0};
#pragma unroll
        for (int word = 0; word < halves * words; ++word) sums[word] = c.__words(down, across)[word];
        __builtin_mma<Input, Sum>(sums, left, right, sums);
#pragma unroll
        for (int word = 0; word < halves * words; ++word) d.__words(down, across)[word] = sums[word];
    }
}

}
}

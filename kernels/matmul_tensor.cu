#include <mma.h>
using namespace nvcuda::wmma;

// Each warp works out a 16 x 16 tile.
__global__ void matmul(const half* a,
                       const half* b,
                       float* c, int n, int d) {
  int col = blockIdx.x * 16;
  int row = 16 * (blockIdx.y * blockDim.y +
                  threadIdx.y);
  fragment<matrix_a, 16, 16, 16, half,
           row_major> as;
  fragment<matrix_b, 16, 16, 16, half,
           row_major> bs;
  fragment<accumulator, 16, 16, 16, float> dot;
  fill_fragment(dot, 0.0f);
  for (int k = 0; k < d; k += 16) {
    load_matrix_sync(as, a + row * d + k, d);
    load_matrix_sync(bs, b + k * n + col, n);
    mma_sync(dot, as, bs, dot);
  }
  store_matrix_sync(c + row * n + col, dot, n,
                    mem_row_major);
}

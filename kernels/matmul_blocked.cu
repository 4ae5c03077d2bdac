// Each thread works out 4 x 4 results.
__global__ void matmul(const float* a,
                       const float* b,
                       float* c, int n, int d) {
  __shared__ float as[64][17], bs[16][64];
  int tx = threadIdx.x, ty = threadIdx.y;
  int col = blockIdx.x * 64 + tx;
  int row = blockIdx.y * 64 + ty;
  float dot[4][4] = {};
  for (int at = 0; at < d; at += 16) {
    for (int r = 0; r < 64; r += 16) {
      as[ty + r][tx] =
          a[(row + r) * d + at + tx];
      bs[ty][tx + r] =
          b[(at + ty) * n + col + r];
    }
    __syncthreads();
    #pragma unroll
    for (int k = 0; k < 16; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j)
          dot[i][j] += as[ty + 16 * i][k] *
                       bs[k][tx + 16 * j];
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j)
      c[(row + 16 * i) * n + col + 16 * j] =
          dot[i][j];
}

#define T 16

// c = a * b, one T x T tile at a time.
__global__ void matmul(const float* a,
                       const float* b,
                       float* c, int n, int d) {
  __shared__ float as[T][T], bs[T][T];
  int tx = threadIdx.x, ty = threadIdx.y;
  int col = blockIdx.x * T + tx;
  int row = blockIdx.y * T + ty;
  float dot = 0.0f;
  for (int at = 0; at < d; at += T) {
    as[ty][tx] = a[row * d + at + tx];
    bs[ty][tx] = b[(at + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < T; ++k)
      dot += as[ty][k] * bs[k][tx];
    __syncthreads();
  }
  c[row * n + col] = dot;
}

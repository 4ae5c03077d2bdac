// c (n x n) = a (n x d) * b (d x n).
__global__ void matmul(const float* a,
                       const float* b,
                       float* c, int n, int d) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  float dot = 0.0f;
  for (int k = 0; k < d; ++k)
    dot += a[y * d + k] * b[k * n + x];
  c[y * n + x] = dot;
}

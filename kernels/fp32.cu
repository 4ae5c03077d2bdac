// Two chains of multiply-adds.
__global__ void fp32(float* out,
                     int steps, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = 1e-6f * i, y = 1.0f - x;
  #pragma unroll 16
  for (int k = 0; k < steps; ++k) {
    x = x * x - 0.5f;
    y = y * y - 0.25f;
  }
  if (i < n) out[i] = x + y;
}

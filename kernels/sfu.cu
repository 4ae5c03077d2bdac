// Two chains of fast sines and cosines.
__global__ void sfu(float* out,
                    int steps, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = 1e-6f * i, y = 1.0f - x;
  #pragma unroll 16
  for (int k = 0; k < steps; ++k) {
    x = __cosf(x);
    y = __sinf(y);
  }
  if (i < n) out[i] = x + y;
}

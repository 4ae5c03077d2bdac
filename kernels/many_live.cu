// Keeps 48 values in use at once.
__global__ void many_live(const float* in,
                          float* out,
                          int steps, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float v[48];
  #pragma unroll
  for (int k = 0; k < 48; ++k) v[k] = in[i] + k;
  #pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    #pragma unroll
    for (int k = 0; k < 48; ++k)
      v[k] = 0.5f * v[k] + v[(k + 7) % 48];
  }
  float total = 0.0f;
  #pragma unroll
  for (int k = 0; k < 48; ++k) total += v[k];
  out[i] = total;
}

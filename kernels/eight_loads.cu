// Eight loads are sent before any is used.
__global__ void eight_loads(const float* in,
                            float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int all = gridDim.x * blockDim.x;
  float total = 0.0f, v[8];
  #pragma unroll 1
  for (int at = i; at < n; at += 8 * all) {
    for (int k = 0; k < 8; ++k)
      v[k] = in[at + k * all];
    for (int k = 0; k < 8; ++k)
      total += v[k];
  }
  out[i] = total;
}

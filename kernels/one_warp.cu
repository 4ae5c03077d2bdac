// One block shares out all the elements.
__global__ void one_warp(const float* in,
                         float* out, int n) {
  int step = blockDim.x;
  #pragma unroll 1
  for (int i = threadIdx.x; i < n; i += step) {
    float x = in[i];
    float y = 1.0f - x;
    #pragma unroll
    for (int k = 0; k < 48; ++k) {
      x = x * x - 0.5f;
      y = y * y - 0.25f;
    }
    out[i] = x + y;
  }
}

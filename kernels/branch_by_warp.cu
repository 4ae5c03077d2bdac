// Odd and even warps run different loops.
__global__ void by_warp(float* out,
                        int steps, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = i;
  if (i / 32 % 2 == 0) {
    for (int k = 0; k < steps; ++k)
      x = x * 0.99f + 1.0f;
  } else {
    for (int k = 0; k < steps; ++k)
      x = (x + 2.0f) * 0.98f;
  }
  if (i < n) out[i] = x;
}

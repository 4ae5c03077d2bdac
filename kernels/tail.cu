// Pure arithmetic: memory plays no part.
__global__ void iterate(float* out,
                        int steps, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = 0.001f * threadIdx.x;
  for (int k = 0; k < steps; ++k)
    x = x * x - 0.5f;
  if (i < n) out[i] = x;
}

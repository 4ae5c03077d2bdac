// Every thread does the same short sum.
__global__ void waves(float* out,
                      int steps, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = i;
  for (int k = 0; k < steps; ++k)
    x = 0.5f * x + 1.0f;
  if (i < n) out[i] = x;
}

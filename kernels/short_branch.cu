// Odd and even threads differ by one step.
__global__ void short_branch(float* v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = v[i];
  if (i % 2 == 0)
    x = x * 2.0f;
  else
    x = x + 1.0f;
  v[i] = x;
}

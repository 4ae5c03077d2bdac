// Each thread adds one pair of numbers.
__global__ void vec_add(const float* a,
                        const float* b,
                        float* sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    sum[i] = a[i] + b[i];
}

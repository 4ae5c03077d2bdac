// Each block adds up its part, pair by pair.
__global__ void sum_pairs(const float* in,
                          float* sums) {
  extern __shared__ float part[];
  int t = threadIdx.x, n = blockDim.x;
  part[t] = in[blockIdx.x * n + t];
  __syncthreads();
  for (int gap = 1; gap < n; gap *= 2) {
    if (t % (2 * gap) == 0)
      part[t] += part[t + gap];
    __syncthreads();
  }
  if (t == 0)
    sums[blockIdx.x] = part[0];
}

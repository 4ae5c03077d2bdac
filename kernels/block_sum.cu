// Each block adds up its part, as a tree.
__global__ void block_sum(const float* in,
                          float* sums) {
  extern __shared__ float part[];
  int t = threadIdx.x, n = blockDim.x;
  part[t] = in[blockIdx.x * n + t];
  __syncthreads();
  for (int gap = n / 2; gap > 0; gap /= 2) {
    if (t < gap)
      part[t] += part[t + gap];
    __syncthreads();
  }
  if (t == 0)
    sums[blockIdx.x] = part[0];
}

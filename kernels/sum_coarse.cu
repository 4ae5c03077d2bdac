// Most of the adding needs no cooperation.
__device__ float warp_sum(float x) {
  for (int gap = 16; gap > 0; gap /= 2)
    x += __shfl_down_sync(~0u, x, gap);
  return x;
}

__global__ void sum_coarse(const float* in,
                           float* sums) {
  __shared__ float part[32];
  int t = threadIdx.x, n = blockDim.x;
  float x = 0.0f;
  for (int k = 0; k < 16; ++k)
    x += in[(blockIdx.x * 16 + k) * n + t];
  x = warp_sum(x);
  if (t % 32 == 0) part[t / 32] = x;
  __syncthreads();
  if (t >= 32) return;
  x = warp_sum(t < n / 32 ? part[t] : 0.0f);
  if (t == 0) sums[blockIdx.x] = x;
}

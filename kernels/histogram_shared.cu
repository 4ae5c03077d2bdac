// Each block counts in private first.
__global__ void histogram(const int* values,
                          int* bins, int n) {
  __shared__ int mine[256];
  int t = threadIdx.x, width = blockDim.x;
  for (int k = t; k < 256; k += width)
    mine[k] = 0;
  __syncthreads();
  int i = blockIdx.x * width + t;
  int all = gridDim.x * width;
  for (int at = i; at < n; at += all)
    atomicAdd(&mine[values[at]], 1);
  __syncthreads();
  for (int k = t; k < 256; k += width)
    atomicAdd(&bins[k], mine[k]);
}

// Counts how often each value occurs.
__global__ void histogram(const int* values,
                          int* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int all = gridDim.x * blockDim.x;
  for (int at = i; at < n; at += all)
    atomicAdd(&bins[values[at]], 1);
}

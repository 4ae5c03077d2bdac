// Every thread adds to one total.
__global__ void sum_atomic(const float* in,
                           float* total) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(total, in[i]);
}

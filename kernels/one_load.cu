// Each load is used before the next is sent.
__global__ void one_load(const float* in,
                         float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int all = gridDim.x * blockDim.x;
  float total = 0.0f;
  #pragma unroll 1
  for (int at = i; at < n; at += all)
    total += in[at];
  out[i] = total;
}

// Lanes read a table, `stride` words apart.
__global__ void bank_conflicts(float* out,
                               int stride) {
  __shared__ float table[1024];
  int t = threadIdx.x;
  for (int k = t; k < 1024; k += blockDim.x)
    table[k] = k;
  __syncthreads();
  float total = 0.0f;
  for (int k = 0; k < 64; ++k)
    total += table[(t * stride + k) & 1023];
  out[blockIdx.x * blockDim.x + t] = total;
}

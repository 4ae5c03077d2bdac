// Copies every 16th number.
__global__ void strided(const float* in,
                        float* out,
                        int stride, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = in[i * stride];
}

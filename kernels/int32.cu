// Two chains of shifts and exclusive ors.
__global__ void int32(unsigned* out,
                      int steps, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned x = i, y = ~i;
  #pragma unroll 16
  for (int k = 0; k < steps; ++k) {
    x = ~x ^ (x >> 7);
    y = ~y ^ (y >> 9);
  }
  if (i < n) out[i] = x + y;
}

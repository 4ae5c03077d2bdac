// The FP32 example, in double precision.
__global__ void fp64(double* out,
                     int steps, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double x = 1e-6 * i, y = 1.0 - x;
  #pragma unroll 16
  for (int k = 0; k < steps; ++k) {
    x = x * x - 0.5;
    y = y * y - 0.25;
  }
  if (i < n) out[i] = x + y;
}

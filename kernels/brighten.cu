// Each thread doubles one pixel.
__global__ void brighten(const float* in,
                         float* out,
                         int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < w && y < h)
    out[y * w + x] = 2.0f * in[y * w + x];
}

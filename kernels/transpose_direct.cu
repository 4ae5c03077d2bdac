// Each block moves a 32 x 32 tile.
__global__ void transpose(const float* in,
                          float* out, int n) {
  int x = blockIdx.x * 32 + threadIdx.x;
  int y = blockIdx.y * 32 + threadIdx.y;
  for (int k = 0; k < 32; k += 8) {
    float value = in[(y + k) * n + x];
    out[x * n + y + k] = value;
  }
}

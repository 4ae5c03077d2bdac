// Some pixels escape at once, others never.
__global__ void mandelbrot(int* out,
                           int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  float cr = x * (3.0f / 640) - 2.2f;
  float ci = y * (2.4f / 512) - 1.2f;
  float re = 0.0f, im = 0.0f;
  int k = 0;
  while (k < 64 && re * re + im * im < 4.0f) {
    float next = re * re - im * im + cr;
    im = 2.0f * re * im + ci;
    re = next;
    ++k;
  }
  out[y * w + x] = k;
}

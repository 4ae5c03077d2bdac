// Each lane loops until its x is in range.
__global__ void fork(int* out) {
  int lane = threadIdx.x;
  int x = lane + 1;
  if (lane % 32 < 14) {
    while (x < 15) x = x * 3;
  } else {
    while (x > 3) x = x / 3;
  }
  out[lane] = x;
}

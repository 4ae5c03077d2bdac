// Each row of the tile has one spare word.
__global__ void transpose(const float* in,
                          float* out, int n) {
  __shared__ float tile[32][33];
  int tx = threadIdx.x, ty = threadIdx.y;
  int x = blockIdx.x * 32, y = blockIdx.y * 32;
  for (int k = 0; k < 32; k += 8)
    tile[ty + k][tx] =
        in[(y + ty + k) * n + x + tx];
  __syncthreads();
  for (int k = 0; k < 32; k += 8)
    out[(x + ty + k) * n + y + tx] =
        tile[tx][ty + k];
}

// Each thread cools one cell of a volume.
__global__ void cool(float* heat,
                     int nx, int ny, int nz) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < nx && y < ny && z < nz) {
    int at = (z * ny + y) * nx + x;
    heat[at] = 0.9f * heat[at];
  }
}

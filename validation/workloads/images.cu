// Stencils, filters and pictures.

__constant__ float TAPS[25] = {1, 4, 6, 4, 1, 4, 16, 24, 16, 4, 6, 24, 36, 24, 6, 4, 16, 24, 16, 4, 1, 4, 6, 4, 1};

__global__ void convolve_direct(const float* in, float* out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0.0f;
    for (int dy = -2; dy <= 2; ++dy)
        for (int dx = -2; dx <= 2; ++dx) {
            int u = x + dx, v = y + dy;
            if (u >= 0 && u < width && v >= 0 && v < height) sum += TAPS[(dy + 2) * 5 + dx + 2] * in[v * width + u];
        }
    out[y * width + x] = sum;
}

__global__ void convolve_tiled(const float* in, float* out, int width, int height) {
    __shared__ float tile[20][20];
    for (int i = threadIdx.y * 16 + threadIdx.x; i < 400; i += 256) {
        int u = min(max((int)blockIdx.x * 16 + i % 20 - 2, 0), width - 1);
        int v = min(max((int)blockIdx.y * 16 + i / 20 - 2, 0), height - 1);
        tile[i / 20][i % 20] = in[v * width + u];
    }
    __syncthreads();
    float sum = 0.0f;
    for (int dy = 0; dy < 5; ++dy)
        for (int dx = 0; dx < 5; ++dx) sum += TAPS[dy * 5 + dx] * tile[threadIdx.y + dy][threadIdx.x + dx];
    out[(blockIdx.y * 16 + threadIdx.y) * width + blockIdx.x * 16 + threadIdx.x] = sum;
}

__global__ void heat_volume(const float* in, float* out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
    if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1) return;
    int at = (z * n + y) * n + x;
    out[at] = 0.4f * in[at] + 0.1f * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + in[at - n * n] + in[at + n * n]);
}

__global__ void to_grey(const unsigned char* rgb, unsigned char* grey, int pixels) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < pixels) grey[i] = (54 * rgb[3 * i] + 183 * rgb[3 * i + 1] + 19 * rgb[3 * i + 2]) >> 8;
}

__global__ void game_of_life(const unsigned char* cells, unsigned char* next, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, alive = 0;
    for (int dy = -1; dy <= 1; ++dy)
        for (int dx = -1; dx <= 1; ++dx)
            if (dx || dy) alive += cells[(y + dy + side) % side * side + (x + dx + side) % side];
    next[y * side + x] = alive == 3 || (alive == 2 && cells[y * side + x]);
}

__global__ void mandelbrot(float* out, int side, int limit) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, steps = 0;
    float cr = 3.0f * x / side - 2.0f, ci = 3.0f * y / side - 1.5f, zr = 0.0f, zi = 0.0f;
    while (steps < limit && zr * zr + zi * zi < 4.0f) {
        float next = zr * zr - zi * zi + cr;
        zi = 2.0f * zr * zi + ci;
        zr = next;
        ++steps;
    }
    out[y * side + x] = steps;
}

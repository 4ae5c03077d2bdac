// Dense and sparse products, as they are usually written.

__global__ void matvec_rows(const float* a, const float* x, float* y, int rows, int cols) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float dot = 0.0f;
    for (int col = 0; col < cols; ++col) dot += a[row * cols + col] * x[col];
    y[row] = dot;
}

__global__ void matvec_warp(const float* __restrict__ a, const float* __restrict__ x, float* y, int cols) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x & 31;
    float dot = 0.0f;
    for (int col = lane; col < cols; col += 32) dot += a[row * cols + col] * x[col];
    for (int gap = 16; gap > 0; gap >>= 1) dot += __shfl_xor_sync(0xffffffff, dot, gap);
    if (lane == 0) y[row] = dot;
}

// Every row has `width` entries, stored column by column.
__global__ void sparse_ell(const float* values, const int* columns, const float* x, float* y, int rows, int width) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float dot = 0.0f;
    for (int k = 0; k < width; ++k) dot += values[k * rows + row] * x[columns[k * rows + row]];
    y[row] = dot;
}

// Rows of uneven length, each stored in a run of 32.
__global__ void sparse_rows(const float* values, const int* columns, const int* lengths, const float* x, float* y) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float dot = 0.0f;
    for (int at = row * 32, end = at + lengths[row]; at < end; ++at) dot += values[at] * x[columns[at]];
    y[row] = dot;
}

__global__ void dot_product(const double* a, const double* b, double* partial, int n) {
    __shared__ double sums[256];
    double sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) sum += a[i] * b[i];
    sums[threadIdx.x] = sum;
    __syncthreads();
    for (int live = 128; live > 0; live >>= 1) {
        if (threadIdx.x < live) sums[threadIdx.x] += sums[threadIdx.x + live];
        __syncthreads();
    }
    if (threadIdx.x == 0) partial[blockIdx.x] = sums[0];
}

// 64 x 64 results for each block of 512 threads, eight in a column for each thread.
__global__ void matmul_columns(const float* a, const float* b, float* c, int n) {
    __shared__ float left[64 * 8], right[8 * 64];
    int col = threadIdx.x % 64, row = threadIdx.x / 64;
    a += blockIdx.y * 64 * n;
    b += blockIdx.x * 64;
    float results[8] = {};
    for (int base = 0; base < n; base += 8, a += 8, b += 8 * n) {
        left[threadIdx.x] = a[threadIdx.x / 8 * n + threadIdx.x % 8];
        right[threadIdx.x] = b[row * n + col];
        __syncthreads();
        for (int k = 0; k < 8; ++k) {
            float shared_factor = right[k * 64 + col];
            for (int r = 0; r < 8; ++r) results[r] += left[(row * 8 + r) * 8 + k] * shared_factor;
        }
        __syncthreads();
    }
    for (int r = 0; r < 8; ++r) c[(blockIdx.y * 64 + row * 8 + r) * n + blockIdx.x * 64 + col] = results[r];
}

__global__ void column_sums(const float* a, float* sums, int rows, int cols) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
    for (int row = 0; row < rows; ++row) sum += a[row * cols + col];
    sums[col] = sum;
}

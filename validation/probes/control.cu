// Starting blocks, fetching instructions, branches and barriers.

__global__ void nothing() {}

__global__ void store_only(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }

__global__ void load_then_store(const int* in, int* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i];
}

// Reads every index register and almost never stores.
__global__ void read_indices(int* out, unsigned never) {
    if (threadIdx.x + 3 * threadIdx.y + 5 * threadIdx.z + 7 * blockIdx.x + 11 * blockIdx.y + 13 * blockIdx.z == never) *out = 1;
}

template <int LENGTH>
__global__ void long_code(float* out, int steps) {
    float a = threadIdx.x, b = a + 1, c = a + 2, d = a + 3;
    #pragma unroll 1
    for (int step = 0; step < steps; ++step) {
        #pragma unroll
        for (int k = 0; k < LENGTH / 4; ++k) { a += 1.0f; b += 1.0f; c += 1.0f; d += 1.0f; }
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = a + b + c + d;
}

__global__ void tight_loop(float* out, int steps) {
    float x = threadIdx.x;
    #pragma unroll 1
    for (int step = 0; step < steps; ++step) x += 1.0f;
    out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

// The lanes below `taken` run a short loop that the others jump over.
__global__ void split_and_join(float* out, int taken, int inner, int steps) {
    float x = threadIdx.x;
    #pragma unroll 1
    for (int step = 0; step < steps; ++step) {
        if (threadIdx.x % 32 < taken) {
            #pragma unroll 1
            for (int k = 0; k < inner; ++k) x += 1.0f;
        }
        x *= 0.5f;
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

__global__ void barriers(float* out, int steps) {
    float x = threadIdx.x;
    #pragma unroll 1
    for (int step = 0; step < steps; ++step) {
        #pragma unroll
        for (int k = 0; k < 8; ++k) { x += 1.0f; __syncthreads(); }
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

__global__ void fences(int* out, int steps) {
    #pragma unroll 1
    for (int step = 0; step < steps; ++step) {
        out[blockIdx.x * blockDim.x + threadIdx.x] = step;
        __threadfence();
    }
}

__constant__ float TABLE[8192];

__global__ void constant_walk(float* out, int mask, int steps) {
    float total = threadIdx.x;
    #pragma unroll 8
    for (int step = 0; step < steps; ++step) total += TABLE[step & mask];
    out[blockIdx.x * blockDim.x + threadIdx.x] = total;
}

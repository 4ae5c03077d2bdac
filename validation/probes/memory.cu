// The rates of L1, the crossbar, L2 and DRAM. `mask + 1` elements are touched, and lanes are `stride` elements apart.

__device__ float sum(float x) { return x; }
__device__ float sum(float2 x) { return x.x + x.y; }
__device__ float sum(float4 x) { return (x.x + x.y) + (x.z + x.w); }

// A warp moves on by `advance` elements a step, and each warp starts `apart` from the one before.
template <typename T>
__global__ void read_pattern(const T* data, float* out, unsigned stride, unsigned apart, unsigned advance, unsigned mask, int steps) {
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x, at = id % 32 * stride + id / 32 * apart;
    float total = 0.0f;
    #pragma unroll 1
    for (int step = 0; step < steps; step += 8) {
        #pragma unroll
        for (int k = 0; k < 8; ++k, at += advance) total += sum(data[at & mask]);
    }
    out[id] = total;
}

template <typename T>
__global__ void write_pattern(T* data, unsigned stride, unsigned apart, unsigned advance, unsigned mask, int steps) {
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x, at = id % 32 * stride + id / 32 * apart;
    T value = {};
    #pragma unroll 8
    for (int step = 0; step < steps; ++step, at += advance) data[at & mask] = value;
}

// Each run of `together` lanes reads consecutive words from a place of its own.
__global__ void read_random(const float* data, float* out, unsigned together, unsigned mask, int steps) {
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x, state = id / together * 2654435761u;
    state = (state ^ state >> 15) * 2246822519u;
    float total = 0.0f;
    #pragma unroll 8
    for (int step = 0; step < steps; ++step) {
        state = state * 1664525u + 1013904223u;
        total += data[((state >> 6) * together + id % together) & mask];
    }
    out[id] = total;
}

// Each load follows a store to the same word.
__global__ void store_then_load(int* data, int zero, int advance, int steps) {
    int at = threadIdx.x;
    #pragma unroll 1
    for (int step = 0; step < steps; ++step) {
        data[at] = at + advance;
        at = data[at + zero];
    }
    data[0] = 0;
}

template <typename T>
__global__ void shared_stores(float* out, int stride, int steps) {
    __shared__ T slots[2048];
    T value = {};
    #pragma unroll 8
    for (int step = 0; step < steps; ++step) slots[(threadIdx.x * stride + step * 33) & 2047] = value;
    __syncthreads();
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum(slots[0]);
}

// Lane l reads element (l / group) % distinct: the broadcast patterns of a tiled matrix product.
template <typename T>
__global__ void shared_broadcast(float* out, int group, int distinct, int steps) {
    __shared__ T slots[1024];
    T zero = {};
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) slots[i] = zero;
    __syncthreads();
    int mine = threadIdx.x % 32 / group % distinct;
    float total = 0.0f;
    #pragma unroll 1
    for (int step = 0; step < steps; step += 8) {
        #pragma unroll
        for (int k = 0; k < 8; ++k) total += sum(slots[mine + (step & 512) + 32 * k]);
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = total;
}

// Atomics in L2 and in shared memory, on the bins that `pick` names.

template <typename T>
__global__ void add_global(const int* pick, T* bins, int spacing, int steps) {
    int at = pick[blockIdx.x * blockDim.x + threadIdx.x] * spacing;
    #pragma unroll 4
    for (int step = 0; step < steps; ++step) atomicAdd(&bins[at], T(1));
}

// One lane of each warp adds, and waits for the old value.
__global__ void take_tickets(int* counter, int* out, int steps) {
    int total = 0;
    if (threadIdx.x % 32 == 0) {
        #pragma unroll 1
        for (int step = 0; step < steps; ++step) total |= atomicAdd(counter + (total < 0), 1) >> 31;
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = total;
}

template <typename T>
__global__ void add_shared(const int* pick, T* out, T amount, int steps) {
    __shared__ T bins[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) bins[i] = 0;
    __syncthreads();
    int id = blockIdx.x * blockDim.x + threadIdx.x, at = pick[id] % 1024;
    #pragma unroll 4
    for (int step = 0; step < steps; ++step) atomicAdd(&bins[at], amount);
    __syncthreads();
    out[id] = bins[threadIdx.x];
}

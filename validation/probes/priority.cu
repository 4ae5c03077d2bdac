// Prints when each warp of one scheduler finishes, block by block, in hundreds of cycles.
// On an H100 the oldest block finishes first, and its warps finish together.
//     nvcc -O3 -arch=sm_90 priority.cu -o priority && ./priority
#include <cstdio>

constexpr int BLOCKS = 528, THREADS = 512, WARPS = BLOCKS * THREADS / 32;
__device__ long long finished[WARPS];
__device__ unsigned sm[WARPS];

__global__ void chain(float* out) {
    float x = threadIdx.x;
    #pragma unroll 16
    for (int step = 0; step < 4096; ++step) x = x * 0.999f + 0.5f;
    *out = x;
    int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    finished[warp] = clock64();
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm[warp]));
}

int main() {
    static long long ends[WARPS];
    static unsigned places[WARPS];
    float* out;
    cudaMalloc(&out, sizeof(float));
    chain<<<BLOCKS, THREADS>>>(out);
    cudaMemcpyFromSymbol(ends, finished, sizeof ends);
    if (cudaMemcpyFromSymbol(places, sm, sizeof places)) return 1;
    for (int warp = 0; warp < WARPS; warp += 4)
        if (places[warp] == places[0]) std::printf("block %d, warp %d: %lld\n", warp * 32 / THREADS, warp % (THREADS / 32), (ends[warp] - ends[0]) / 100);
}

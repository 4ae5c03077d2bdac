// What every kernel may use without an include.

typedef unsigned long size_t;
typedef unsigned int uint;

struct uint3 { unsigned x, y, z; };

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

struct alignas(16) float4 { float x, y, z, w; };

constexpr int warpSize = 32;

void __syncthreads() { __builtin_barrier(); }

// Integer type names, vector types, and the functions that act on a whole block.

namespace __standard {
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long int64_t, intptr_t, intmax_t, ptrdiff_t, ssize_t;
typedef unsigned long uint64_t, uintptr_t, uintmax_t, size_t;
}

// What C++ offers both as `name` and as `std::name`.
using namespace __standard;
namespace std { using namespace __standard; }

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;

#define __VECTORS(name, T, pair_alignment, quad_alignment)                          \
    struct name##1 { T x; };                                                        \
    struct alignas(pair_alignment) name##2 { T x, y; };                             \
    struct name##3 { T x, y, z; };                                                  \
    struct alignas(quad_alignment) name##4 { T x, y, z, w; };                       \
    name##1 make_##name##1(T x) { return {x}; }                                     \
    name##2 make_##name##2(T x, T y) { return {x, y}; }                             \
    name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                     \
    name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

__VECTORS(char, signed char, 2, 4)
__VECTORS(uchar, uchar, 2, 4)
__VECTORS(short, short, 4, 8)
__VECTORS(ushort, ushort, 4, 8)
__VECTORS(int, int, 8, 16)
__VECTORS(uint, uint, 8, 16)
__VECTORS(long, long, 16, 16)
__VECTORS(ulong, ulong, 16, 16)
__VECTORS(longlong, long long, 16, 16)
__VECTORS(ulonglong, unsigned long long, 16, 16)
__VECTORS(float, float, 8, 16)
__VECTORS(double, double, 16, 16)

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

constexpr int warpSize = 32;

void __syncthreads() { __builtin_barrier(); }
int __syncthreads_count(int holds) { return __builtin_barrier_count(holds != 0); }
int __syncthreads_and(int holds) { return __syncthreads_count(!holds) == 0; }
int __syncthreads_or(int holds) { return __syncthreads_count(holds) != 0; }

typedef long clock_t;
clock_t clock() { return __builtin_clock(); }
long long clock64() { return __builtin_clock64(); }
void __trap() { __builtin_trap("it called __trap()"); }

// CUDA lets a sleep be as short as no time at all.
void __nanosleep(unsigned nanoseconds) {}

#define __builtin_assume(condition) ((void)0)
#define __builtin_unreachable() ((void)0)
#define __builtin_expect(value, expected) (value)
#define __builtin_assume_aligned(pointer, ...) ((void*)(pointer))

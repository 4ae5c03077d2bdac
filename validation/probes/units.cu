// One operation at a time. One warp with one chain gives its latency; 32 warps with four give its issue rate.
#include <cuda_fp16.h>

#define CHAIN(name, T, first, next)                                          \
    template <int CHAINS> __global__ void name(T* out, T k, int steps) {     \
        T value[CHAINS];                                                     \
        _Pragma("unroll") for (int c = 0; c < CHAINS; ++c) value[c] = first; \
        _Pragma("unroll 1") for (int step = 0; step < steps; ++step) {       \
            _Pragma("unroll") for (int repeat = 0; repeat < 16; ++repeat) {  \
                _Pragma("unroll") for (int c = 0; c < CHAINS; ++c) {         \
                    T x = value[c];                                          \
                    value[c] = next;                                         \
                }                                                            \
            }                                                                \
        }                                                                    \
        T total = 0;                                                         \
        _Pragma("unroll") for (int c = 0; c < CHAINS; ++c) total += value[c]; \
        out[blockIdx.x * blockDim.x + threadIdx.x] = total;                  \
    }

CHAIN(multiply_add, unsigned, threadIdx.x + c, x * x + k)
CHAIN(multiply_high, unsigned, threadIdx.x + c, __umulhi(x, x) + k)
CHAIN(multiply_wide, unsigned long long, threadIdx.x + c, (unsigned long long)(unsigned)x * (unsigned)k + x)
CHAIN(shift_xor, unsigned, threadIdx.x + c, x ^ (x >> k))
CHAIN(across_pipes, unsigned, threadIdx.x + c, (x * x) ^ k)
CHAIN(compare_select, float, threadIdx.x + c, x > k ? x - k : x * k)
CHAIN(minimum, float, threadIdx.x + c, fminf(x + 1.0f, k))
CHAIN(round_down, float, threadIdx.x + c, floorf(x) + k)
CHAIN(through_int, float, threadIdx.x + c, (float)(int)(x + k))
CHAIN(through_double, float, threadIdx.x + c, (float)((double)x + 0.1))
CHAIN(through_half, float, threadIdx.x + c, __half2float(__float2half(x + k)))
CHAIN(count_bits, unsigned, threadIdx.x + c, __popc(x) + k)
CHAIN(divide, float, threadIdx.x + c + 1, k / x + 1.0f)
CHAIN(divide_double, double, threadIdx.x + c + 1, k / x + 1.0)
CHAIN(exp_double, double, threadIdx.x * 0.01 + c, exp(-x) + k)
CHAIN(shuffle, float, threadIdx.x + c, __shfl_xor_sync(0xffffffffu, x, 1) + k)
CHAIN(ballot, unsigned, threadIdx.x + c, __ballot_sync(0xffffffffu, x > k) + threadIdx.x)
CHAIN(reduce, unsigned, threadIdx.x + c, __reduce_add_sync(0xffffffffu, x) + threadIdx.x)

// FP16 and BF16. The scalar types are built in; a pair is a struct that is computed on as one packed word.

template <class Scalar, class Packed> struct alignas(4) __pair {
    Scalar x, y;
    __pair() = default;
    __pair(Scalar x, Scalar y) : x(x), y(y) {}
    Packed __packed() const { return __builtin_bit_cast<Packed>(*this); }
    static __pair __from(Packed word) { return __builtin_bit_cast<__pair>(word); }
    __pair operator+(__pair b) const { return __from(__packed() + b.__packed()); }
    __pair operator-(__pair b) const { return __from(__packed() - b.__packed()); }
    __pair operator*(__pair b) const { return __from(__packed() * b.__packed()); }
    __pair operator/(__pair b) const { return __pair(x / b.x, y / b.y); }
    __pair operator-() const { return __builtin_bit_cast<__pair>(__builtin_bit_cast<uint>(*this) ^ 0x80008000); }
    __pair& operator+=(__pair b) { return *this = *this + b; }
    __pair& operator-=(__pair b) { return *this = *this - b; }
    __pair& operator*=(__pair b) { return *this = *this * b; }
    __pair& operator/=(__pair b) { return *this = *this / b; }
    bool operator==(__pair b) const { return x == b.x && y == b.y; }
    bool operator!=(__pair b) const { return x != b.x && y != b.y; }
};

typedef __half half;
typedef __nv_bfloat16 nv_bfloat16;
typedef __pair<__half, __packed_half> __half2, half2;
typedef __pair<__nv_bfloat16, __packed_bfloat16> __nv_bfloat162, nv_bfloat162;

#define CUDART_INF_FP16 ((__half)INFINITY)
#define CUDART_INF_BF16 ((__nv_bfloat16)INFINITY)

#define __SIXTEEN_BITS(name, T, Pair)                                       \
    __CONVERSIONS(__float2##name, float, T)                                 \
    __CONVERSIONS(__##name##2int, T, int)                                   \
    __BIT_CAST(__##name##_as_short, T, short)                               \
    __BIT_CAST(__##name##_as_ushort, T, ushort)                             \
    __BIT_CAST(__short_as_##name, short, T)                                 \
    __BIT_CAST(__ushort_as_##name, ushort, T)                               \
    T __float2##name(float x) { return x; }                                 \
    T __double2##name(double x) { return x; }                               \
    T __int2##name##_rn(int x) { return x; }                                \
    T __uint2##name##_rn(uint x) { return x; }                              \
    float __##name##2float(T x) { return x; }                               \
    float2 __##name##22float2(Pair p) { return {(float)p.x, (float)p.y}; }  \
    Pair make_##name##2(T x, T y) { return Pair(x, y); }                    \
    Pair __halves2##name##2(T x, T y) { return Pair(x, y); }                \
    Pair __##name##2##name##2(T x) { return Pair(x, x); }                   \
    Pair __float2##name##2_rn(float x) { return Pair(x, x); }               \
    Pair __floats2##name##2_rn(float x, float y) { return Pair(x, y); }     \
    Pair __float22##name##2_rn(float2 v) { return Pair(v.x, v.y); }         \
    Pair __low2##name##2(Pair p) { return Pair(p.x, p.x); }                 \
    Pair __high2##name##2(Pair p) { return Pair(p.y, p.y); }                \
    Pair __lows2##name##2(Pair a, Pair b) { return Pair(a.x, b.x); }        \
    Pair __highs2##name##2(Pair a, Pair b) { return Pair(a.y, b.y); }       \
    T __low2##name(Pair p) { return p.x; }                                  \
    T __high2##name(Pair p) { return p.y; }                                 \
    T __hadd(T a, T b) { return a + b; }                                    \
    T __hsub(T a, T b) { return a - b; }                                    \
    T __hmul(T a, T b) { return a * b; }                                    \
    T __hdiv(T a, T b) { return a / b; }                                    \
    T __hmin(T a, T b) { return __builtin_min(a, b); }                      \
    T __hmax(T a, T b) { return __builtin_max(a, b); }                      \
    T __hfma(T a, T b, T c) { return __builtin_fma(a, b, c); }

__SIXTEEN_BITS(half, __half, __half2)
__SIXTEEN_BITS(bfloat16, __nv_bfloat16, __nv_bfloat162)

template <class T> T __hneg(T x) { return -x; }
template <class T> T __habs(T x) { return __builtin_abs(x); }
template <class T> bool __hisnan(T x) { return x != x; }
template <class T> int __hisinf(T x) { return isinf((float)x) ? (x < T(0) ? -1 : 1) : 0; }

template <class P> float __low2float(P p) { return p.x; }
template <class P> float __high2float(P p) { return p.y; }
template <class P> P __lowhigh2highlow(P p) { return P(p.y, p.x); }
template <class P> P __hadd2(P a, P b) { return a + b; }
template <class P> P __hsub2(P a, P b) { return a - b; }
template <class P> P __hmul2(P a, P b) { return a * b; }
template <class P> P __h2div(P a, P b) { return a / b; }
template <class P> P __hneg2(P p) { return -p; }
template <class P> P __habs2(P p) { return P::__from(__builtin_abs(p.__packed())); }
template <class P> P __hmin2(P a, P b) { return P::__from(__builtin_min(a.__packed(), b.__packed())); }
template <class P> P __hmax2(P a, P b) { return P::__from(__builtin_max(a.__packed(), b.__packed())); }
template <class P> P __hfma2(P a, P b, P c) {
    return P::__from(__builtin_fma(a.__packed(), b.__packed(), c.__packed()));
}

#define __COMPARISON(name, op)                                          \
    template <class T, class U> bool __h##name(T a, U b) { return a op (T)b; } \
    template <class P> P __h##name##2(P a, P b) { return P(a.x op b.x ? 1.0f : 0.0f, a.y op b.y ? 1.0f : 0.0f); }

__COMPARISON(eq, ==) __COMPARISON(ne, !=) __COMPARISON(lt, <) __COMPARISON(le, <=) __COMPARISON(gt, >) __COMPARISON(ge, >=)

// The fast FP32 approximations are more than precise enough for 16 bits.
#define __IN_FLOAT(name, function)                                  \
    template <class T> T h##name(T x) { return function((float)x); } \
    template <class P> P h2##name(P p) { return P(h##name(p.x), h##name(p.y)); }

__IN_FLOAT(exp, __expf) __IN_FLOAT(exp2, __exp2f) __IN_FLOAT(log, __logf) __IN_FLOAT(log2, __log2f)
__IN_FLOAT(sqrt, __builtin_sqrt_approx) __IN_FLOAT(rsqrt, __builtin_rsq) __IN_FLOAT(rcp, __builtin_rcp)
__IN_FLOAT(sin, sinf) __IN_FLOAT(cos, cosf) __IN_FLOAT(tanh, tanhf)
__IN_FLOAT(floor, floorf) __IN_FLOAT(ceil, ceilf) __IN_FLOAT(trunc, truncf) __IN_FLOAT(rint, rintf)

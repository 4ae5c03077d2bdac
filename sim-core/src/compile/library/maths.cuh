// The mathematical library. The commonest FP32 functions are spelt out, with about the instructions that nvcc
// gives them, and their polynomials are minimax fits. The rest are routines that the simulator runs whole.

// x = n ln 2 + rest, and 2^n is built from the low bits of `shifted`.
float __exponential(float x) {
    const float rounder = 12582912.0f + 127.0f, log2e_high = 1.44269502f, log2e_low = 1.92596303e-8f;
    float shifted = __fmaf_rn(__builtin_min(__builtin_max(x, -87.0f), 88.0f), log2e_high, rounder);
    float rest = __fmaf_rn(x, log2e_low, __fmaf_rn(x, log2e_high, -__fadd_rn(shifted, -rounder)));
    return __builtin_ex2(rest) * __uint_as_float(__float_as_uint(shifted) << 23);
}

// x = 2^n (1 + m), with 1 + m within a factor of the square root of 2 from 1.
template <bool Binary> float __logarithm(float x) {
    bool tiny = x < FLT_MIN;
    x = tiny ? x * 8388608.0f : x;
    uint bits = __float_as_uint(x), exponent = (bits - 0x3f3504f3) & 0xff800000;
    float n = __fmaf_rn((float)(int)exponent, FLT_EPSILON, tiny ? -23.0f : 0.0f);
    float m = __uint_as_float(bits - exponent) - 1.0f;
    float p = ((((-0.0782333985f * m + 0.130048186f) * m - 0.132088035f) * m + 0.141634718f) * m - 0.166111499f);
    p = (((p * m + 0.200030148f) * m - 0.250015229f) * m + 0.333333075f) * m - 0.499999881f;
    p = __fmaf_rn(p * m, m, m);
    float result = Binary ? __fmaf_rn(p, 1.44269504f, n) : __fmaf_rn(n, 0.693147181f, p);
    result = bits >= 0x7f800000 ? __fmaf_rn(x, INFINITY, INFINITY) : result;
    return x == 0.0f ? -INFINITY : result;
}

// The sine of x plus that many quarter turns, with pi / 2 in three parts.
template <int Quarters> float __sine(float x) {
    if (__builtin_abs(x) >= 1e5f) return Quarters ? __builtin_call("cos", x, x) : __builtin_call("sin", x, x);
    int quarters = __float2int_rn(x * 0.636619772f);
    float n = quarters;
    float r = __fmaf_rn(n, 1.71512451e-15f, __fmaf_rn(n, 4.37113883e-8f, __fmaf_rn(n, -1.57079637f, x)));
    float s = r * r;
    quarters += Quarters;
    bool cosine = quarters & 1;
    float p = cosine ? 2.4381754e-5f * s - 0.00138866727f : -0.000195104469f;
    p = p * s + (cosine ? 0.0416666195f : 0.00833212864f);
    p = p * s + (cosine ? -0.5f : -0.166666538f);
    float first = cosine ? 1.0f : r;
    float result = __fmaf_rn(p, first * s, first);
    return quarters & 2 ? -result : result;
}

float __with_sign(float size, float sign) {
    return __uint_as_float((__float_as_uint(size) & 0x7fffffff) | (__float_as_uint(sign) & 0x80000000));
}

double __with_sign(double size, double sign) {
    return __hiloint2double((__double2hiint(size) & 0x7fffffff) | (__double2hiint(sign) & 0x80000000), __double2loint(size));
}

float __hyperbolic_tangent(float x) {
    float size = __builtin_abs(x), s = x * x;
    float far = __fmaf_rn(__builtin_rcp(__builtin_ex2(size * 2.88539008f) + 1.0f), -2.0f, 1.0f);
    float p = (((0.0156404711f * s - 0.0522310995f) * s + 0.1331352f) * s - 0.333326221f) * s;
    float near = __fmaf_rn(x, p, x), signed_far = __with_sign(far, x);
    return size >= 0.6f ? signed_far : near;
}

// Near zero a polynomial in x squared; further out one in |x|, for the binary logarithm of 1 - erf.
float __error_function(float x) {
    bool far = __builtin_abs(x) >= 1.0f;
    float t = far ? __builtin_abs(x) : x * x;
    float p = far ? -2.03959407e-5f : 7.88912148e-5f;
    p = p * t + (far ? 0.000508356257f : -0.000802084163f);
    p = p * t + (far ? -0.00543144345f : 0.00518953521f);
    p = p * t + (far ? 0.0346618593f : -0.0268544443f);
    p = p * t + (far ? -0.153718278f : 0.112836003f);
    p = p * t + (far ? -0.916050971f : -0.37612626f);
    p = p * t + (far ? -1.62836587f : 0.128379166f);
    float near = __fmaf_rn(p, x, x), signed_far = __with_sign(1.0f - __builtin_ex2(p * t), x);
    return far ? signed_far : near;
}

// Adding the number just below a half carries exactly the values that round away from zero.
template <class T> T __round_away(T x) {
    T almost_half = sizeof(T) == 4 ? 0.49999997f : 0.49999999999999994;
    return __builtin_convert<T>(__builtin_add_rn(x, __with_sign(almost_half, x)), "rz");
}

// Each function comes as namef for float, as name for float, and as name in double for any other type.
#define __UNARY(name, in_float, in_double)        \
    float name##f(float x) { return in_float; }   \
    float name(float x) { return name##f(x); }    \
    template <class T> double name(T any) { double x = any; return in_double; }
#define __BINARY(name, value)                                   \
    float name##f(float x, float y) { return value; }           \
    float name(float x, float y) { return name##f(x, y); }      \
    template <class A, class B> double name(A a, B b) { double x = a, y = b; return value; }
#define __EITHER(name, value) __UNARY(name, value, value)
#define __SPELT_OUT(name, in_float) __UNARY(name, in_float, __builtin_call(#name, x, x))
#define __ROUTINE(name) __EITHER(name, __builtin_call(#name, x, x))

namespace __standard {

__EITHER(fabs, __builtin_abs(x))
__EITHER(sqrt, __builtin_sqrt(x))
__EITHER(floor, __builtin_convert<decltype(x)>(x, "rd"))
__EITHER(ceil, __builtin_convert<decltype(x)>(x, "ru"))
__EITHER(trunc, __builtin_convert<decltype(x)>(x, "rz"))
__EITHER(rint, __builtin_convert<decltype(x)>(x, "rn"))
__EITHER(nearbyint, rint(x))
__EITHER(round, __round_away(x))
__EITHER(rcbrt, 1 / __builtin_call("cbrt", x, x))
__EITHER(normcdf, __builtin_call("erfc", x * (decltype(x))-M_SQRT1_2, x) / 2)

__SPELT_OUT(exp, __exponential(x))
__SPELT_OUT(exp2, __exp2f(x))
__SPELT_OUT(log, __logarithm<false>(x))
__SPELT_OUT(log2, __logarithm<true>(x))
__SPELT_OUT(log10, __logarithm<false>(x) * 0.434294482f)
__SPELT_OUT(rsqrt, __rsqrtf(x))
__SPELT_OUT(sin, __sine<0>(x))
__SPELT_OUT(cos, __sine<1>(x))
__SPELT_OUT(tanh, __hyperbolic_tangent(x))
__SPELT_OUT(erf, __error_function(x))

__ROUTINE(cbrt) __ROUTINE(exp10) __ROUTINE(expm1) __ROUTINE(log1p)
__ROUTINE(tan) __ROUTINE(sinpi) __ROUTINE(cospi) __ROUTINE(asin) __ROUTINE(acos) __ROUTINE(atan)
__ROUTINE(sinh) __ROUTINE(cosh) __ROUTINE(asinh) __ROUTINE(acosh) __ROUTINE(atanh)
__ROUTINE(erfc) __ROUTINE(lgamma) __ROUTINE(tgamma)

__BINARY(fmin, __builtin_min(x, y))
__BINARY(fmax, __builtin_max(x, y))
__BINARY(fdim, x <= y ? 0 : x - y)
__BINARY(copysign, __with_sign(x, y))
__BINARY(pow, __builtin_call("pow", x, y))
__BINARY(atan2, __builtin_call("atan2", x, y))
__BINARY(hypot, __builtin_call("hypot", x, y))
__BINARY(fmod, __builtin_call("fmod", x, y))
__BINARY(remainder, __builtin_call("remainder", x, y))
float pow(float x, int y) { return powf(x, y); }

float fmaf(float a, float b, float c) { return __builtin_fma(a, b, c); }
template <class A, class B, class C> auto fma(A a, B b, C c) { return __builtin_fma((decltype(a + b + c))a, b, c); }
template <class T> constexpr auto abs(T x) { return __builtin_abs(+x); }
long labs(long x) { return __builtin_abs(x); }
__i64 llabs(__i64 x) { return __builtin_abs(x); }

template <class T> bool isnan(T x) { return x != x; }
template <class T> bool isinf(T x) { return fabs(x) == INFINITY; }
template <class T> bool isfinite(T x) { return fabs(x) < INFINITY; }
bool signbit(float x) { return __float_as_int(x) < 0; }
bool signbit(double x) { return __double2hiint(x) < 0; }
float nanf(const char* payload) { return NAN; }
double nan(const char* payload) { return NAN; }

long lrintf(float x) { return __float2ll_rn(x); }
long lrint(double x) { return __double2ll_rn(x); }
long lroundf(float x) { return roundf(x); }
long lround(double x) { return round(x); }
__i64 llrintf(float x) { return lrintf(x); }
__i64 llrint(double x) { return lrint(x); }
__i64 llroundf(float x) { return lroundf(x); }
__i64 llround(double x) { return lround(x); }

float ldexpf(float x, int exponent) { return __builtin_call("ldexp", x, (float)exponent); }
float ldexp(float x, int exponent) { return ldexpf(x, exponent); }
double ldexp(double x, int exponent) { return __builtin_call("ldexp", x, (double)exponent); }
float scalbnf(float x, int exponent) { return ldexpf(x, exponent); }
double scalbn(double x, int exponent) { return ldexp(x, exponent); }
template <class T> T frexp(T x, int* exponent) {
    *exponent = x == 0 || !isfinite(x) ? 0 : (int)__builtin_call("logb", x, x) + 1;
    return ldexp(x, -*exponent);
}
float frexpf(float x, int* exponent) { return frexp(x, exponent); }
template <class T> T modf(T x, T* whole) { *whole = trunc(x); return copysign(isinf(x) ? 0 : x - *whole, x); }
float modff(float x, float* whole) { return modf(x, whole); }

}

template <class A, class T> void sincos(A x, T* sine, T* cosine) { *sine = sin((T)x); *cosine = cos((T)x); }
template <class A, class T> void sincospi(A x, T* sine, T* cosine) { *sine = sinpi((T)x); *cosine = cospi((T)x); }
void sincosf(float x, float* sine, float* cosine) { sincos(x, sine, cosine); }
void sincospif(float x, float* sine, float* cosine) { sincospi(x, sine, cosine); }
float norm3df(float x, float y, float z) { return hypotf(hypotf(x, y), z); }
float rnorm3df(float x, float y, float z) { return 1 / norm3df(x, y, z); }

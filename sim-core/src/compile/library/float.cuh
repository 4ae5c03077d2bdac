// Floating-point intrinsics: casts of bits, conversions with a stated rounding, and the fast approximations.

#define __BIT_CAST(name, From, To) To name(From x) { return __builtin_bit_cast<To>(x); }

__BIT_CAST(__float_as_int, float, int)
__BIT_CAST(__float_as_uint, float, uint)
__BIT_CAST(__int_as_float, int, float)
__BIT_CAST(__uint_as_float, uint, float)
__BIT_CAST(__double_as_longlong, double, __i64)
__BIT_CAST(__longlong_as_double, __i64, double)

int __double2loint(double x) { return __double_as_longlong(x); }
int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
double __hiloint2double(uint high, uint low) { return __longlong_as_double((__u64)high << 32 | low); }

#define __CONVERSIONS(name, From, To)                                   \
    To name##_rn(From x) { return __builtin_convert<To>(x, "rn"); }     \
    To name##_rz(From x) { return __builtin_convert<To>(x, "rz"); }     \
    To name##_rd(From x) { return __builtin_convert<To>(x, "rd"); }     \
    To name##_ru(From x) { return __builtin_convert<To>(x, "ru"); }

__CONVERSIONS(__float2int, float, int)
__CONVERSIONS(__float2uint, float, uint)
__CONVERSIONS(__float2ll, float, __i64)
__CONVERSIONS(__float2ull, float, __u64)
__CONVERSIONS(__int2float, int, float)
__CONVERSIONS(__uint2float, uint, float)
__CONVERSIONS(__ll2float, __i64, float)
__CONVERSIONS(__ull2float, __u64, float)
__CONVERSIONS(__double2float, double, float)
__CONVERSIONS(__double2int, double, int)
__CONVERSIONS(__double2uint, double, uint)
__CONVERSIONS(__double2ll, double, __i64)
double __int2double_rn(int x) { return x; }
double __uint2double_rn(uint x) { return x; }
double __ll2double_rn(__i64 x) { return x; }

// The compiler never fuses these into one multiply-add.
#define __ROUNDED_ARITHMETIC(prefix, T)                              \
    T prefix##add_rn(T a, T b) { return __builtin_add_rn(a, b); }    \
    T prefix##sub_rn(T a, T b) { return __builtin_add_rn(a, -b); }   \
    T prefix##mul_rn(T a, T b) { return __builtin_mul_rn(a, b); }    \
    T prefix##div_rn(T a, T b) { return a / b; }                     \
    T prefix##rcp_rn(T x) { return 1 / x; }                          \
    T prefix##sqrt_rn(T x) { return __builtin_sqrt(x); }

__ROUNDED_ARITHMETIC(__f, float)
__ROUNDED_ARITHMETIC(__d, double)
float __fmaf_rn(float a, float b, float c) { return __builtin_fma(a, b, c); }
double __fma_rn(double a, double b, double c) { return __builtin_fma(a, b, c); }
float __frsqrt_rn(float x) { return __builtin_call("rsqrt", x, x); }
float __saturatef(float x) { return __builtin_min(__builtin_max(x, 0.0f), 1.0f); }

// A real special-function unit takes subnormal numbers for zero, so compiled code scales them out of its way.
float __exp2f(float x) {
    bool tiny = x < -126.0f;
    float power = __builtin_ex2(tiny ? 0.5f * x : x);
    return tiny ? power * power : power;
}

float __log2f(float x) {
    bool tiny = __builtin_abs(x) < FLT_MIN;
    float exponent = __builtin_lg2(tiny ? x * 16777216.0f : x);
    return tiny ? exponent - 24.0f : exponent;
}

float __rsqrtf(float x) {
    bool tiny = __builtin_abs(x) < FLT_MIN;
    float root = __builtin_rsq(tiny ? x * 16777216.0f : x);
    return tiny ? root * 4096.0f : root;
}

float __fdividef(float a, float b) {
    bool tiny = __builtin_abs(b) < FLT_MIN;
    return (tiny ? a * 16777216.0f : a) * __builtin_rcp(tiny ? b * 16777216.0f : b);
}

float fdividef(float a, float b) { return a / b; }
float __expf(float x) { return __exp2f(x * 1.44269504f); }
float __exp10f(float x) { return __exp2f(x * 3.32192809f); }
float __logf(float x) { return __log2f(x) * 0.693147181f; }
float __log10f(float x) { return __log2f(x) * 0.301029996f; }
float __powf(float x, float y) { return __exp2f(y * __log2f(x)); }

// The unit measures angles in turns.
float __sinf(float x) { return __builtin_sin(x * 0.159154943f); }
float __cosf(float x) { return __builtin_cos(x * 0.159154943f); }
float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
float __tanhf(float x) { return __builtin_tanh(x); }
void __sincosf(float x, float* sine, float* cosine) { *sine = __sinf(x); *cosine = __cosf(x); }

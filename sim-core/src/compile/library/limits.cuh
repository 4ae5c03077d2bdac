// The ranges of the number types, and mathematical constants.

#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define CHAR_MIN (-128)
#define CHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295u
#define LONG_MIN (-LONG_MAX - 1)
#define LONG_MAX 9223372036854775807l
#define ULONG_MAX 18446744073709551615ul
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 9223372036854775807ll
#define ULLONG_MAX 18446744073709551615ull
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX
#define RAND_MAX INT_MAX
#define INT64_C(digits) digits##l
#define UINT64_C(digits) digits##ul
#define UINT32_C(digits) digits##u

#define FLT_MIN 1.17549435e-38f
#define FLT_MAX 3.40282347e38f
#define FLT_EPSILON 1.19209290e-7f
#define DBL_MIN 2.2250738585072014e-308
#define DBL_MAX 1.7976931348623157e308
#define DBL_EPSILON 2.2204460492503131e-16
#define INFINITY __builtin_bit_cast<float>(0x7f800000)
#define NAN __builtin_bit_cast<float>(0x7fffffff)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define CUDART_PI_F 3.14159265f
#define CUDART_INF HUGE_VAL
#define CUDART_NAN ((double)NAN)
#define CUDART_PI M_PI

namespace std {

// Floating-point types are specialised below.
template <class T> struct numeric_limits {
    static constexpr bool is_integer = true, is_signed = T(-1) < T(0), has_infinity = false;
    static constexpr int digits = 8 * sizeof(T) - is_signed;
    static constexpr T max() { return T(ULLONG_MAX >> (64 - digits)); }
    static constexpr T min() { return T(is_signed ? -max() - 1 : 0); }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return 0; }
    static constexpr T infinity() { return 0; }
};

#define __FLOAT_LIMITS(T, precision, smallest, largest, step)                            \
    template <> struct numeric_limits<T> {                                               \
        static constexpr bool is_integer = false, is_signed = true, has_infinity = true; \
        static constexpr int digits = precision;                                         \
        static constexpr T max() { return largest; }                                     \
        static constexpr T min() { return smallest; }                                    \
        static constexpr T lowest() { return -largest; }                                 \
        static constexpr T epsilon() { return step; }                                    \
        static constexpr T infinity() { return INFINITY; }                               \
        static constexpr T quiet_NaN() { return NAN; }                                   \
    };

__FLOAT_LIMITS(float, 24, FLT_MIN, FLT_MAX, FLT_EPSILON)
__FLOAT_LIMITS(double, 53, DBL_MIN, DBL_MAX, DBL_EPSILON)
__FLOAT_LIMITS(__half, 11, 6.103515625e-5f, 65504.0f, 9.765625e-4f)
__FLOAT_LIMITS(__nv_bfloat16, 8, FLT_MIN, 3.38953139e38f, 7.8125e-3f)

}

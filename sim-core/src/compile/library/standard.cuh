// The parts of the C++ standard library that kernels use, apart from mathematics.

namespace __standard {

// Mixed types meet in the type of their sum, as CUDA's overloads have it.
template <class A, class B> constexpr auto min(A a, B b) { return __builtin_min((decltype(a + b))a, b); }
template <class A, class B> constexpr auto max(A a, B b) { return __builtin_max((decltype(a + b))a, b); }

// Bytes, which the optimiser can merge where it knows the alignment.
void* memset(void* to, int value, size_t bytes) {
    for (size_t i = 0; i < bytes; ++i) ((uchar*)to)[i] = value;
    return to;
}

// The pointers' types tell how wide each step may be.
template <class To, class From> void* memcpy(To* to, const From* from, size_t bytes) {
    size_t i = 0;
    if constexpr (!__builtin_is_same<To, void>() && !__builtin_is_same<From, void>()) {
        if constexpr (alignof(To) >= 4 && alignof(From) >= 4) {
            for (; i + 4 <= bytes; i += 4) *(uint*)((uchar*)to + i) = *(const uint*)((const uchar*)from + i);
        }
    }
    for (; i < bytes; ++i) ((uchar*)to)[i] = ((const uchar*)from)[i];
    return to;
}

}

void* malloc(size_t bytes) { __builtin_unsupported("malloc in a kernel"); }

namespace std {

template <class T> constexpr T clamp(T value, T low, T high) { return min(max(value, low), high); }
template <class T> void swap(T& a, T& b) { T held = a; a = b; b = held; }
template <class T> constexpr T move(T value) { return value; }
template <class To, class From> constexpr To bit_cast(From from) { return __builtin_bit_cast<To>(from); }

template <class A, class B> struct pair { A first; B second; };
template <class A, class B> constexpr pair<A, B> make_pair(A a, B b) { return {a, b}; }

template <class T, size_t N> struct array {
    T __items[N];
    constexpr T& operator[](size_t i) { return __items[i]; }
    constexpr const T& operator[](size_t i) const { return __items[i]; }
    static constexpr size_t size() { return N; }
    T* data() { return __items; }
    T* begin() { return __items; }
    T* end() { return __items + N; }
    void fill(T value) { for (size_t i = 0; i < N; ++i) __items[i] = value; }
};

template <class T, T V> struct integral_constant {
    static constexpr T value = V;
    constexpr operator T() const { return V; }
    constexpr T operator()() const { return V; }
};
template <bool V> using bool_constant = integral_constant<bool, V>;
typedef integral_constant<bool, true> true_type;
typedef integral_constant<bool, false> false_type;

template <class A, class B> constexpr bool is_same_v = __builtin_is_same<A, B>();
template <class A, class B> struct is_same : bool_constant<is_same_v<A, B>> {};

#define __TRAIT(name, ...)                                         \
    template <class T> constexpr bool name##_v = (__VA_ARGS__);    \
    template <class T> struct name : bool_constant<name##_v<T>> {};

__TRAIT(is_floating_point, is_same_v<T, float> || is_same_v<T, double>)
__TRAIT(is_unsigned, is_same_v<T, bool> || is_same_v<T, uchar> || is_same_v<T, ushort> || is_same_v<T, uint>
        || is_same_v<T, ulong> || is_same_v<T, unsigned long long>)
__TRAIT(is_signed, is_floating_point_v<T> || is_same_v<T, char> || is_same_v<T, int8_t> || is_same_v<T, short>
        || is_same_v<T, int> || is_same_v<T, long> || is_same_v<T, long long>)
__TRAIT(is_arithmetic, is_signed_v<T> || is_unsigned_v<T>)
__TRAIT(is_integral, is_arithmetic_v<T> && !is_floating_point_v<T>)

template <bool Holds, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool Holds, class T = void> using enable_if_t = typename enable_if<Holds, T>::type;

template <bool Holds, class A, class B> struct conditional { typedef A type; };
template <class A, class B> struct conditional<false, A, B> { typedef B type; };
template <bool Holds, class A, class B> using conditional_t = typename conditional<Holds, A, B>::type;

}

namespace cuda { namespace std = ::std; }

// cuComplex.h.

typedef float2 cuFloatComplex, cuComplex, cufftComplex;
typedef double2 cuDoubleComplex, cufftDoubleComplex;
typedef float cufftReal;
typedef double cufftDoubleReal;

#define __COMPLEX(Complex, T, f)                                                                        \
    Complex make_##Complex(T real, T imaginary) { return {real, imaginary}; }                           \
    T cuCreal##f(Complex z) { return z.x; }                                                             \
    T cuCimag##f(Complex z) { return z.y; }                                                             \
    T cuCabs##f(Complex z) { return hypot(z.x, z.y); }                                                  \
    Complex cuConj##f(Complex z) { return {z.x, -z.y}; }                                                \
    Complex cuCadd##f(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; }                          \
    Complex cuCsub##f(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; }                          \
    Complex cuCmul##f(Complex a, Complex b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }  \
    Complex cuCdiv##f(Complex a, Complex b) {                                                           \
        T scale = 1 / (fabs(b.x) + fabs(b.y));                                                          \
        Complex top = {a.x * scale, a.y * scale}, bottom = {b.x * scale, b.y * scale};                  \
        Complex product = cuCmul##f(top, cuConj##f(bottom));                                            \
        T norm = bottom.x * bottom.x + bottom.y * bottom.y;                                             \
        return {product.x / norm, product.y / norm};                                                    \
    }

__COMPLEX(cuFloatComplex, float, f)
__COMPLEX(cuDoubleComplex, double, )
cuComplex make_cuComplex(float real, float imaginary) { return {real, imaginary}; }

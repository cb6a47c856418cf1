// The overloads that make sqrt(2) and pow(x, 2.0) work under nvcc. NVRTC lacks them, and calls those ambiguous.
#define __KEEL_UNARY(name) \
    template <class __T, class = decltype(__T() % 1)> __device__ inline double name(__T __x) { return name((double)__x); }
#define __KEEL_BINARY(name) \
    template <class __A, class __B, class = decltype((double)__A() + (double)__B())> \
    __device__ inline double name(__A __x, __B __y) { return name((double)__x, (double)__y); }

__KEEL_UNARY(sqrt) __KEEL_UNARY(cbrt) __KEEL_UNARY(fabs) __KEEL_UNARY(erf) __KEEL_UNARY(erfc)
__KEEL_UNARY(exp) __KEEL_UNARY(exp2) __KEEL_UNARY(expm1) __KEEL_UNARY(lgamma) __KEEL_UNARY(tgamma)
__KEEL_UNARY(log) __KEEL_UNARY(log2) __KEEL_UNARY(log10) __KEEL_UNARY(log1p)
__KEEL_UNARY(sin) __KEEL_UNARY(cos) __KEEL_UNARY(tan) __KEEL_UNARY(asin) __KEEL_UNARY(acos) __KEEL_UNARY(atan)
__KEEL_UNARY(sinh) __KEEL_UNARY(cosh) __KEEL_UNARY(tanh) __KEEL_UNARY(asinh) __KEEL_UNARY(acosh) __KEEL_UNARY(atanh)
__KEEL_UNARY(floor) __KEEL_UNARY(ceil) __KEEL_UNARY(trunc) __KEEL_UNARY(round) __KEEL_UNARY(rint) __KEEL_UNARY(nearbyint)
__KEEL_BINARY(pow) __KEEL_BINARY(atan2) __KEEL_BINARY(hypot) __KEEL_BINARY(fmod) __KEEL_BINARY(remainder)
__KEEL_BINARY(fmin) __KEEL_BINARY(fmax) __KEEL_BINARY(copysign)

// The functions are built in; this adds the constants, and the names in std.
#ifndef __KEEL_MATH_H
#define __KEEL_MATH_H

#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_E 2.71828182845904523536
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define CUDART_PI M_PI
#define CUDART_PI_F 3.141592654f
#define CUDART_INF HUGE_VAL
#define CUDART_INF_F INFINITY
#define CUDART_NAN ((double)NAN)
#define CUDART_NAN_F NAN

namespace std {
using ::abs; using ::fabs; using ::fmin; using ::fmax; using ::fma; using ::fmod; using ::remainder; using ::copysign;
using ::floor; using ::ceil; using ::trunc; using ::round; using ::rint; using ::nearbyint;
using ::sqrt; using ::cbrt; using ::hypot; using ::pow; using ::erf; using ::erfc; using ::lgamma; using ::tgamma;
using ::exp; using ::exp2; using ::expm1; using ::log; using ::log2; using ::log10; using ::log1p;
using ::sin; using ::cos; using ::tan; using ::asin; using ::acos; using ::atan; using ::atan2;
using ::sinh; using ::cosh; using ::tanh; using ::asinh; using ::acosh; using ::atanh;
using ::isnan; using ::isinf; using ::isfinite; using ::signbit;
}

#endif

// CUDA's math library, on the host's libm.
#define __KEEL_UNARY_OVERLOADS(name) \
    inline float name(float __x) { return name##f(__x); } \
    template <class __T, class = decltype(__T() % 1)> inline double name(__T __x) { return name((double)__x); }
#define __KEEL_UNARY(name) extern "C" double name(double); extern "C" float name##f(float); __KEEL_UNARY_OVERLOADS(name)
#define __KEEL_BINARY(name) \
    extern "C" double name(double, double); \
    extern "C" float name##f(float, float); \
    inline float name(float __x, float __y) { return name##f(__x, __y); } \
    template <class __A, class __B, class = decltype((double)__A() + (double)__B())> \
    inline double name(__A __x, __B __y) { return name((double)__x, (double)__y); }
#define __KEEL_DERIVED(name, formula) \
    inline double name(double __x) { return formula; } \
    inline float name##f(float __x) { return name((double)__x); } \
    __KEEL_UNARY_OVERLOADS(name)
#define __KEEL_MIXED(name, R, RF, parameters, parametersf, arguments) \
    extern "C" R name parameters; extern "C" RF name##f parametersf; inline RF name parametersf { return name##f arguments; }

__KEEL_UNARY(sqrt) __KEEL_UNARY(cbrt) __KEEL_UNARY(fabs)
__KEEL_UNARY(exp) __KEEL_UNARY(exp2) __KEEL_UNARY(exp10) __KEEL_UNARY(expm1)
__KEEL_UNARY(log) __KEEL_UNARY(log2) __KEEL_UNARY(log10) __KEEL_UNARY(log1p) __KEEL_UNARY(logb)
__KEEL_UNARY(sin) __KEEL_UNARY(cos) __KEEL_UNARY(tan) __KEEL_UNARY(asin) __KEEL_UNARY(acos) __KEEL_UNARY(atan)
__KEEL_UNARY(sinh) __KEEL_UNARY(cosh) __KEEL_UNARY(tanh) __KEEL_UNARY(asinh) __KEEL_UNARY(acosh) __KEEL_UNARY(atanh)
__KEEL_UNARY(floor) __KEEL_UNARY(ceil) __KEEL_UNARY(trunc) __KEEL_UNARY(round) __KEEL_UNARY(rint) __KEEL_UNARY(nearbyint)
__KEEL_UNARY(erf) __KEEL_UNARY(erfc) __KEEL_UNARY(lgamma) __KEEL_UNARY(tgamma)
__KEEL_UNARY(j0) __KEEL_UNARY(j1) __KEEL_UNARY(y0) __KEEL_UNARY(y1)
__KEEL_BINARY(pow) __KEEL_BINARY(atan2) __KEEL_BINARY(hypot) __KEEL_BINARY(fmod) __KEEL_BINARY(remainder)
__KEEL_BINARY(fmin) __KEEL_BINARY(fmax) __KEEL_BINARY(fdim) __KEEL_BINARY(copysign) __KEEL_BINARY(nextafter)
inline float pow(float __x, int __n) { return powf(__x, __n); }

__KEEL_MIXED(fma, double, float, (double, double, double), (float __x, float __y, float __z), (__x, __y, __z))
__KEEL_MIXED(ldexp, double, float, (double, int), (float __x, int __n), (__x, __n))
__KEEL_MIXED(scalbn, double, float, (double, int), (float __x, int __n), (__x, __n))
__KEEL_MIXED(frexp, double, float, (double, int *), (float __x, int *__n), (__x, __n))
__KEEL_MIXED(modf, double, float, (double, double *), (float __x, float *__whole), (__x, __whole))
__KEEL_MIXED(remquo, double, float, (double, double, int *), (float __x, float __y, int *__n), (__x, __y, __n))
__KEEL_MIXED(sincos, void, void, (double, double *, double *), (float __x, float *__s, float *__c), (__x, __s, __c))
__KEEL_MIXED(jn, double, float, (int, double), (int __n, float __x), (__n, __x))
__KEEL_MIXED(yn, double, float, (int, double), (int __n, float __x), (__n, __x))
__KEEL_MIXED(ilogb, int, int, (double), (float __x), (__x))
__KEEL_MIXED(lrint, long, long, (double), (float __x), (__x))
__KEEL_MIXED(lround, long, long, (double), (float __x), (__x))
__KEEL_MIXED(llrint, long long, long long, (double), (float __x), (__x))
__KEEL_MIXED(llround, long long, long long, (double), (float __x), (__x))
extern "C" double nan(const char *);
extern "C" float nanf(const char *);

// Reducing the argument first keeps whole and half turns exact.
inline double __keel_sinpi(double __x) {
    double __turn = remainder(__x, 2.0);
    return sin(3.14159265358979323846 * (fabs(__turn) > 0.5 ? copysign(1.0, __turn) - __turn : __turn));
}

// Newton's method on log(erfc(x)), which is concave, so it converges from any start to the right of the root.
inline double __keel_erfcinv(double __y) {
    if (!(__y > 0 && __y < 2)) return __y == 0 ? __builtin_inf() : __y == 2 ? -__builtin_inf() : __builtin_nan("");
    if (__y >= 1) return __y == 1 ? 0 : -__keel_erfcinv(2 - __y);
    double __x = sqrt(-log(__y));
    for (int __step = 0; __step < 12; __step++) __x += log(erfc(__x) / __y) * erfc(__x) * exp(__x * __x) * 0.88622692545275801365;
    return __x;
}

// The asymptotic series, for where erfc underflows.
inline double __keel_erfcx_tail(double __x) {
    double __sum = 1;
    for (int __n = 13; __n > 0; __n -= 2) __sum = 1 - __n / (2 * __x * __x) * __sum;
    return __sum * 0.56418958354775628695 / __x;
}

__KEEL_DERIVED(rsqrt, 1 / sqrt(__x))
__KEEL_DERIVED(rcbrt, 1 / cbrt(__x))
__KEEL_DERIVED(sinpi, __keel_sinpi(__x))
__KEEL_DERIVED(cospi, __keel_sinpi(0.5 - fabs(remainder(__x, 2.0))))
__KEEL_DERIVED(erfcinv, __keel_erfcinv(__x))
__KEEL_DERIVED(erfinv, fabs(__x) < 1e-4 ? 0.88622692545275801365 * __x * (1 + 0.26179938779914943654 * __x * __x) : copysign(__keel_erfcinv(1 - fabs(__x)), __x))
__KEEL_DERIVED(erfcx, __x < 26 ? exp(__x * __x) * erfc(__x) : __keel_erfcx_tail(__x))
__KEEL_DERIVED(normcdf, erfc(-__x * 0.70710678118654752440) / 2)
__KEEL_DERIVED(normcdfinv, -1.41421356237309504880 * __keel_erfcinv(2 * __x))

#define __KEEL_REAL(T, f) \
    inline void sincospi##f(T __x, T *__s, T *__c) { *__s = sinpi(__x), *__c = cospi(__x); } \
    inline T rhypot##f(T __x, T __y) { return 1 / hypot(__x, __y); } \
    inline T norm3d##f(T __x, T __y, T __z) { return hypot(hypot(__x, __y), __z); } \
    inline T rnorm3d##f(T __x, T __y, T __z) { return 1 / norm3d##f(__x, __y, __z); } \
    inline T norm4d##f(T __x, T __y, T __z, T __w) { return hypot(hypot(__x, __y), hypot(__z, __w)); } \
    inline bool isnan(T __x) { return __builtin_isnan(__x); } \
    inline int __isnan##f(T __x) { return __builtin_isnan(__x); } \
    inline int __isinf##f(T __x) { return __builtin_isinf(__x) != 0; } \
    inline bool isinf(T __x) { return __builtin_isinf(__x); } \
    inline bool isfinite(T __x) { return __builtin_isfinite(__x); } \
    inline bool signbit(T __x) { return __builtin_signbit(__x); } \
    inline T abs(T __x) { return fabs(__x); }
__KEEL_REAL(float, f)
__KEEL_REAL(double, )

inline int abs(int __x) { return __x < 0 ? -__x : __x; }
inline long abs(long __x) { return __x < 0 ? -__x : __x; }
inline long long abs(long long __x) { return __x < 0 ? -__x : __x; }
inline long labs(long __x) { return abs(__x); }
inline long long llabs(long long __x) { return abs(__x); }

#define __KEEL_MIN_MAX(prefix, R, A, B) \
    inline R prefix##min(A __a, B __b) { return (R)__a < (R)__b ? __a : __b; } \
    inline R prefix##max(A __a, B __b) { return (R)__a > (R)__b ? __a : __b; }
#define __KEEL_INTEGER_MIN_MAX(T) \
    __KEEL_MIN_MAX(, T, T, T) __KEEL_MIN_MAX(, unsigned T, unsigned T, unsigned T) \
    __KEEL_MIN_MAX(, unsigned T, T, unsigned T) __KEEL_MIN_MAX(, unsigned T, unsigned T, T)
#define __KEEL_REAL_MIN_MAX(R, A, B) \
    inline R min(A __a, B __b) { return fmin((R)__a, (R)__b); } \
    inline R max(A __a, B __b) { return fmax((R)__a, (R)__b); }
__KEEL_INTEGER_MIN_MAX(int) __KEEL_INTEGER_MIN_MAX(long) __KEEL_INTEGER_MIN_MAX(long long)
__KEEL_MIN_MAX(u, unsigned, unsigned, unsigned)
__KEEL_MIN_MAX(ll, long long, long long, long long)
__KEEL_MIN_MAX(ull, __keel_u64, __keel_u64, __keel_u64)
__KEEL_REAL_MIN_MAX(float, float, float) __KEEL_REAL_MIN_MAX(double, double, double)
__KEEL_REAL_MIN_MAX(double, float, double) __KEEL_REAL_MIN_MAX(double, double, float)

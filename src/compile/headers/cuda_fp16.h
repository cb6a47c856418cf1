// Half precision as a storage type. Arithmetic is done in float and rounded back, which for one +, -, * or /
// gives exactly the half-precision result.
#ifndef __KEEL_CUDA_FP16_H
#define __KEEL_CUDA_FP16_H

namespace __keel {
#ifdef __CUDACC_RTC__
__device__ inline unsigned short __narrow(float value) {
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
__device__ inline unsigned short __narrow(double value) {
    unsigned short bits;
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
    return bits;
}
__device__ inline float __widen(unsigned short bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}
#else
inline unsigned short __narrow(double value) {
    if (value != value) return 0x7fff;
    int sign = signbit(value) ? 0x8000 : 0;
    double size = fabs(value);
    if (size >= 65520) return sign | 0x7c00;
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    // The leading bit, or a carry from rounding, adds itself to the exponent field.
    return sign | (((exponent + 14) << 10) + (int)rint(ldexp(size, 10 - exponent)));
}
inline float __widen(unsigned short bits) {
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent ? __uint_as_float((exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13) : fraction * 0x1p-24f;
    return bits & 0x8000 ? -size : size;
}
#endif
}

struct __half {
    unsigned short __bits;
    __half() = default;
    __device__ __half(float value) : __bits(__keel::__narrow(value)) {}
    template <class __T, class = decltype(double(__T()) * __T())> __device__ __half(__T value) : __bits(__keel::__narrow(double(value))) {}
    __device__ operator float() const { return __keel::__widen(__bits); }
};
struct __align__(4) __half2 { __half x, y; };
typedef __half half;
typedef __half2 half2;

__device__ inline __half __float2half(float value) { return value; }
__device__ inline __half __float2half_rn(float value) { return value; }
__device__ inline __half __double2half(double value) { return value; }
__device__ inline __half __int2half_rn(int value) { return value; }
__device__ inline float __half2float(__half value) { return value; }
__device__ inline unsigned short __half_as_ushort(__half value) { return value.__bits; }
__device__ inline __half __ushort_as_half(unsigned short bits) { __half value; value.__bits = bits; return value; }
__device__ inline __half2 make_half2(__half x, __half y) { return __half2{x, y}; }
__device__ inline __half2 __floats2half2_rn(float x, float y) { return __half2{x, y}; }
__device__ inline __half2 __float22half2_rn(float2 pair) { return __half2{pair.x, pair.y}; }
__device__ inline float2 __half22float2(__half2 pair) { return float2{pair.x, pair.y}; }
__device__ inline __half __hneg(__half a) { return __ushort_as_half(a.__bits ^ 0x8000); }
__device__ inline __half __habs(__half a) { return __ushort_as_half(a.__bits & 0x7fff); }
__device__ inline __half __hfma(__half a, __half b, __half c) { return double(a) * double(b) + double(c); }
__device__ inline __half __hmin(__half a, __half b) { return fminf(a, b); }
__device__ inline __half __hmax(__half a, __half b) { return fmaxf(a, b); }
__device__ inline bool __hisnan(__half a) { return (a.__bits & 0x7fff) > 0x7c00; }

#define __KEEL_HALF_OPERATOR(name, op) \
    __device__ inline __half name(__half a, __half b) { return float(a) op float(b); } \
    __device__ inline __half2 name##2(__half2 a, __half2 b) { return __half2{name(a.x, b.x), name(a.y, b.y)}; } \
    __device__ inline __half &operator op##=(__half &a, __half b) { return a = name(a, b); }
__KEEL_HALF_OPERATOR(__hadd, +)
__KEEL_HALF_OPERATOR(__hsub, -)
__KEEL_HALF_OPERATOR(__hmul, *)
__KEEL_HALF_OPERATOR(__hdiv, /)

#define __KEEL_HALF_TEST(name, op) __device__ inline bool name(__half a, __half b) { return float(a) op float(b); }
__KEEL_HALF_TEST(__heq, ==) __KEEL_HALF_TEST(__hlt, <) __KEEL_HALF_TEST(__hle, <=) __KEEL_HALF_TEST(__hgt, >) __KEEL_HALF_TEST(__hge, >=)
__device__ inline bool __hne(__half a, __half b) { return __hlt(a, b) || __hgt(a, b); }

#define __KEEL_HALF_MATH(name) __device__ inline __half h##name(__half a) { return name##f(a); }
__KEEL_HALF_MATH(sqrt) __KEEL_HALF_MATH(rsqrt) __KEEL_HALF_MATH(exp) __KEEL_HALF_MATH(exp2) __KEEL_HALF_MATH(log) __KEEL_HALF_MATH(log2)
__KEEL_HALF_MATH(sin) __KEEL_HALF_MATH(cos) __KEEL_HALF_MATH(floor) __KEEL_HALF_MATH(ceil) __KEEL_HALF_MATH(trunc) __KEEL_HALF_MATH(rint)

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
__device__ inline __half atomicAdd(__half *address, __half addend) {
    for (unsigned short old = address->__bits;;) {
        const unsigned short seen = atomicCAS(&address->__bits, old, __hadd(__ushort_as_half(old), addend).__bits);
        if (seen == old) return __ushort_as_half(old);
        old = seen;
    }
}
#endif

#endif

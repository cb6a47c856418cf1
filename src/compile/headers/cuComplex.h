#ifndef __KEEL_CUCOMPLEX_H
#define __KEEL_CUCOMPLEX_H

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __KEEL_COMPLEX(C, R, f) \
    __device__ inline C make_##C(R re, R im) { return C{re, im}; } \
    __device__ inline R cuCreal##f(C z) { return z.x; } \
    __device__ inline R cuCimag##f(C z) { return z.y; } \
    __device__ inline R cuCabs##f(C z) { return hypot##f(z.x, z.y); } \
    __device__ inline C cuConj##f(C z) { return C{z.x, -z.y}; } \
    __device__ inline C cuCadd##f(C a, C b) { return C{a.x + b.x, a.y + b.y}; } \
    __device__ inline C cuCsub##f(C a, C b) { return C{a.x - b.x, a.y - b.y}; } \
    __device__ inline C cuCmul##f(C a, C b) { return C{a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } \
    __device__ inline C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); } \
    __device__ inline C cuCdiv##f(C a, C b) { \
        R length = cuCabs##f(b); /* dividing by it twice keeps its square from overflowing */ \
        C turned = cuCmul##f(a, C{b.x / length, -b.y / length}); \
        return C{turned.x / length, turned.y / length}; \
    }
__KEEL_COMPLEX(cuFloatComplex, float, f)
__KEEL_COMPLEX(cuDoubleComplex, double, )

__device__ inline cuComplex make_cuComplex(float re, float im) { return cuComplex{re, im}; }
__device__ inline cuDoubleComplex cuComplexFloatToDouble(cuComplex z) { return cuDoubleComplex{z.x, z.y}; }
__device__ inline cuComplex cuComplexDoubleToFloat(cuDoubleComplex z) { return cuComplex{(float)z.x, (float)z.y}; }

#endif

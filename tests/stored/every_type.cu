// The source of the bundles here. A released bundle is never made again, so this must not change.
#include "every_type.h"
#include <cuda_fp16.h>

namespace stored {
__constant__ float offset;

template <class T>
__global__ void every_type(T *out, const bool *, signed char *, short *, int *, long long *, unsigned char *,
                           unsigned short *, unsigned *, unsigned long long *, half *, double *, float4 *, char *,
                           void *, Pair pair, int n) {
    *out = n * GAIN + SEVEN + pair.a + offset;
}
}

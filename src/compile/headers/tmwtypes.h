// MATLAB's names for C types.
#ifndef __KEEL_TMWTYPES_H
#define __KEEL_TMWTYPES_H
#include <stdint.h>

typedef int8_t int8_T;
typedef int16_t int16_T;
typedef int32_t int32_T, int_T;
typedef int64_t int64_T, mwSignedIndex;
typedef uint8_t uint8_T;
typedef uint16_t uint16_T;
typedef uint32_t uint32_T, uint_T;
typedef uint64_t uint64_T, mwSize, mwIndex;
typedef float real32_T;
typedef double real64_T, real_T;
typedef char char_T;
typedef bool boolean_T;

#endif

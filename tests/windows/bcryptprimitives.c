/* Rust's standard library takes its random numbers from this system DLL, which Wine 8 lacks. For tests only. */
#define _CRT_RAND_S
#include <stdlib.h>

__declspec(dllexport) int ProcessPrng(unsigned char *bytes, size_t count) {
    for (unsigned value; count > 0 && rand_s(&value) == 0;) bytes[--count] = (unsigned char)value;
    return count == 0;
}

// Atomics. Blocks run on several threads of the host, so these are real.
template <class __T, class __F> inline __T __keel_update(__T *__p, __F __next) {
    __T __old, __new;
    __atomic_load(__p, &__old, __ATOMIC_RELAXED);
    do __new = __next(__old);
    while (!__atomic_compare_exchange(__p, &__old, &__new, true, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED));
    return __old;
}

#define __KEEL_ATOMIC(name, T, next) \
    inline T name(T *__p, T __v) { return __keel_update(__p, [=](T __old) { return (T)(next); }); } \
    inline T name##_block(T *__p, T __v) { return name(__p, __v); } \
    inline T name##_system(T *__p, T __v) { return name(__p, __v); }
#define __KEEL_ORDERED_ATOMICS(T) \
    __KEEL_ATOMIC(atomicMin, T, min(__old, __v)) __KEEL_ATOMIC(atomicMax, T, max(__old, __v)) \
    __KEEL_ATOMIC(atomicAnd, T, __old & __v) __KEEL_ATOMIC(atomicOr, T, __old | __v) __KEEL_ATOMIC(atomicXor, T, __old ^ __v)
#define __KEEL_CAS(name, T) \
    inline T name(T *__p, T __expected, T __v) { return __sync_val_compare_and_swap(__p, __expected, __v); }
#define __KEEL_INTEGER_ATOMICS(T) \
    __KEEL_ORDERED_ATOMICS(T) __KEEL_ATOMIC(atomicAdd, T, __old + __v) __KEEL_ATOMIC(atomicExch, T, __v) \
    __KEEL_CAS(atomicCAS, T) __KEEL_CAS(atomicCAS_block, T) __KEEL_CAS(atomicCAS_system, T)

__KEEL_INTEGER_ATOMICS(int)
__KEEL_INTEGER_ATOMICS(unsigned)
__KEEL_INTEGER_ATOMICS(__keel_u64)
__KEEL_ORDERED_ATOMICS(long long)
__KEEL_CAS(atomicCAS, unsigned short)
__KEEL_ATOMIC(atomicSub, int, __old - __v)
__KEEL_ATOMIC(atomicSub, unsigned, __old - __v)
__KEEL_ATOMIC(atomicInc, unsigned, __old >= __v ? 0 : __old + 1)
__KEEL_ATOMIC(atomicDec, unsigned, __old == 0 || __old > __v ? __v : __old - 1)
__KEEL_ATOMIC(atomicAdd, float, __old + __v)
__KEEL_ATOMIC(atomicAdd, double, __old + __v)
__KEEL_ATOMIC(atomicExch, float, __v)

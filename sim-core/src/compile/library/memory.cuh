// Atomics, fences, and loads and stores with cache hints.

#define __ATOMIC(name, operation) \
    template <class T, class U> T name(T* address, U value) { return __builtin_atomic_##operation(address, (T)value); }

__ATOMIC(atomicAdd, add)
__ATOMIC(atomicExch, exchange)
__ATOMIC(atomicMin, min)
__ATOMIC(atomicMax, max)
__ATOMIC(atomicInc, inc)
__ATOMIC(atomicDec, dec)
__ATOMIC(atomicAnd, and)
__ATOMIC(atomicOr, or)
__ATOMIC(atomicXor, xor)

template <class T, class U> T atomicSub(T* address, U value) { return atomicAdd(address, 0 - (T)value); }
template <class T, class U, class V> T atomicCAS(T* address, U expected, V value) {
    return __builtin_atomic_cas(address, (T)expected, (T)value);
}

half2 atomicAdd(half2* address, half2 v) { return {atomicAdd(&address->x, v.x), atomicAdd(&address->y, v.y)}; }
nv_bfloat162 atomicAdd(nv_bfloat162* address, nv_bfloat162 v) { return {atomicAdd(&address->x, v.x), atomicAdd(&address->y, v.y)}; }
float2 atomicAdd(float2* address, float2 v) { return {atomicAdd(&address->x, v.x), atomicAdd(&address->y, v.y)}; }
float4 atomicAdd(float4* address, float4 v) {
    return {atomicAdd(&address->x, v.x), atomicAdd(&address->y, v.y), atomicAdd(&address->z, v.z), atomicAdd(&address->w, v.w)};
}

// An atomic is seen by the whole device whatever scope it asks for.
#define __SCOPES(name)                                                                                  \
    template <class T, class U> T name##_block(T* address, U value) { return name(address, value); }    \
    template <class T, class U> T name##_system(T* address, U value) { return name(address, value); }

__SCOPES(atomicAdd) __SCOPES(atomicSub) __SCOPES(atomicExch) __SCOPES(atomicMin) __SCOPES(atomicMax)
__SCOPES(atomicInc) __SCOPES(atomicDec) __SCOPES(atomicAnd) __SCOPES(atomicOr) __SCOPES(atomicXor)
#define atomicCAS_block atomicCAS
#define atomicCAS_system atomicCAS

void __threadfence_block() { __builtin_fence_block(); }
void __threadfence() { __builtin_fence_device(); }
void __threadfence_system() { __builtin_fence_device(); }

// Only the hints that go past L1 are modelled; the others choose what a cache evicts first.
template <class T> T __ldcg(const T* address) { return __builtin_load_volatile(address); }
template <class T> T __ldcv(const T* address) { return __builtin_load_volatile(address); }
template <class T> T __ldg(const T* address) { return *address; }
template <class T> T __ldca(const T* address) { return *address; }
template <class T> T __ldcs(const T* address) { return *address; }
template <class T> T __ldlu(const T* address) { return *address; }
template <class T, class U> void __stwb(T* address, U value) { *address = value; }
template <class T, class U> void __stwt(T* address, U value) { *address = value; }
template <class T, class U> void __stcg(T* address, U value) { *address = value; }
template <class T, class U> void __stcs(T* address, U value) { *address = value; }

// Shuffles, votes and reductions within a warp. A mask of 0 stands for whichever lanes are active.

#define __SHUFFLE(name, kind)                                                       \
    template <class T> T name##_sync(uint mask, T value, int lane, int width = 32) { \
        return __builtin_shfl_##kind(mask, value, lane, width);                     \
    }                                                                               \
    template <class T> T name(T value, int lane, int width = 32) { return name##_sync(0, value, lane, width); }

__SHUFFLE(__shfl, index)
__SHUFFLE(__shfl_up, up)
__SHUFFLE(__shfl_down, down)
__SHUFFLE(__shfl_xor, butterfly)

void __syncwarp(uint mask = 0xffffffff) { __builtin_warp_sync(mask); }

uint __ballot_sync(uint mask, int holds) { return __builtin_ballot(mask, holds != 0); }
int __all_sync(uint mask, int holds) { return __builtin_all(mask, holds != 0); }
int __any_sync(uint mask, int holds) { return __builtin_any(mask, holds != 0); }
int __uni_sync(uint mask, int holds) { return __all_sync(mask, holds) | !__any_sync(mask, holds); }
uint __ballot(int holds) { return __ballot_sync(0, holds); }
int __all(int holds) { return __all_sync(0, holds); }
int __any(int holds) { return __any_sync(0, holds); }
uint __activemask() { return __ballot(1); }

template <class T> uint __match_any_sync(uint mask, T value) { return __builtin_match(mask, value); }
template <class T> uint __match_all_sync(uint mask, T value, int* all_equal) {
    *all_equal = __match_any_sync(mask, value) == __ballot_sync(mask, 1);
    return *all_equal ? mask : 0;
}

#define __REDUCTION(operation) \
    template <class T> auto __reduce_##operation##_sync(uint mask, T value) { return __builtin_redux_##operation(mask, +value); }

__REDUCTION(add) __REDUCTION(min) __REDUCTION(max) __REDUCTION(and) __REDUCTION(or) __REDUCTION(xor)

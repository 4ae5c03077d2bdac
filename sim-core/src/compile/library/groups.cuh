// Cooperative groups: a block, tiles of a warp, the active lanes, and ranks within the grid.

namespace cooperative_groups {

// Any group of one block. Its fields are known at compile time wherever the group's kind is.
struct thread_group {
    uint __lanes;  // 0 for a group that is wider than a warp
    uint __rank, __size;
    thread_group(uint lanes, uint rank, uint size) : __lanes(lanes), __rank(rank), __size(size) {}
    uint thread_rank() const { return __rank; }
    uint size() const { return __size; }
    uint num_threads() const { return __size; }
    void sync() const { if (__size > 32 || __lanes == 0) __syncthreads(); else __syncwarp(__lanes); }
};

struct thread_block : thread_group {
    thread_block()
        : thread_group(0, (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x,
                       blockDim.x * blockDim.y * blockDim.z) {}
    static void sync() { __syncthreads(); }
    static dim3 thread_index() { return threadIdx; }
    static dim3 group_index() { return blockIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }
};

struct grid_group {
    static __u64 block_rank() { return ((__u64)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    static __u64 num_blocks() { return (__u64)gridDim.x * gridDim.y * gridDim.z; }
    static __u64 thread_rank() { return block_rank() * thread_block().size() + thread_block().thread_rank(); }
    static __u64 size() { return num_blocks() * thread_block().size(); }
    static __u64 num_threads() { return size(); }
    static dim3 block_index() { return blockIdx; }
    static dim3 dim_blocks() { return gridDim; }
    static dim3 group_dim() { return gridDim; }
    static bool is_valid() { return true; }
    static void sync() { __builtin_unsupported("a barrier across the whole grid"); }
};

uint __first_lane_of_tile(uint size) { return size >= 32 ? 0 : __builtin_lane() & -size; }
uint __lanes_of_tile(uint size) { return size >= 32 ? 0xffffffff : ((1u << size) - 1) << __first_lane_of_tile(size); }

template <uint Size, class Parent = void> struct thread_block_tile : thread_group {
    uint __tile, __tiles;
    thread_block_tile(uint rank_in_parent, uint parent_size)
        : thread_group(__lanes_of_tile(Size), rank_in_parent % Size, Size),
          __tile(rank_in_parent / Size), __tiles((parent_size + Size - 1) / Size) {}
    template <class Other> operator thread_block_tile<Size, Other>() const { return {__tile * Size + __rank, __tiles * Size}; }
    static constexpr uint size() { return Size; }
    static constexpr uint num_threads() { return Size; }
    uint meta_group_rank() const { return __tile; }
    uint meta_group_size() const { return __tiles; }
    uint __mask() const {
        if constexpr (Size > 32) __builtin_unsupported("an operation on a tile of more than 32 threads");
        return __lanes;
    }
    void sync() const { __syncwarp(__mask()); }
    template <class T> T shfl(T value, int rank) const { return __shfl_sync(__mask(), value, rank, Size); }
    template <class T> T shfl_up(T value, int by) const { return __shfl_up_sync(__mask(), value, by, Size); }
    template <class T> T shfl_down(T value, int by) const { return __shfl_down_sync(__mask(), value, by, Size); }
    template <class T> T shfl_xor(T value, int bits) const { return __shfl_xor_sync(__mask(), value, bits, Size); }
    int all(int holds) const { return __all_sync(__mask(), holds); }
    int any(int holds) const { return __any_sync(__mask(), holds); }
    uint ballot(int holds) const { return __ballot_sync(__mask(), holds) >> __first_lane_of_tile(Size); }
    template <class T> uint match_any(T value) const { return __match_any_sync(__mask(), value) >> __first_lane_of_tile(Size); }
};

struct coalesced_group : thread_group {
    coalesced_group(uint lanes) : thread_group(lanes, __popc(lanes & ((1u << __builtin_lane()) - 1)), __popc(lanes)) {}
    int __lane_of(uint rank) const {
        uint lanes = __lanes;
        for (uint skipped = 0; skipped < rank; ++skipped) lanes &= lanes - 1;
        return __ffs(lanes) - 1;
    }
    static uint meta_group_rank() { return 0; }
    static uint meta_group_size() { return 1; }
    void sync() const { __syncwarp(__lanes); }
    template <class T> T shfl(T value, uint rank) const { return __shfl_sync(__lanes, value, __lane_of(rank)); }
    template <class T> T shfl_up(T value, uint by) const { return shfl(value, __rank >= by ? __rank - by : __rank); }
    template <class T> T shfl_down(T value, uint by) const { return shfl(value, __rank + by < __size ? __rank + by : __rank); }
    int all(int holds) const { return __all_sync(__lanes, holds); }
    int any(int holds) const { return __any_sync(__lanes, holds); }
    uint ballot(int holds) const { return __reduce_or_sync(__lanes, (uint)(holds != 0) << __rank); }
};

// Tiles wider than a warp needed this before compute capability 8.0.
template <uint MaxThreads = 1024> struct block_tile_memory { char __unused; };

thread_block this_thread_block() { return thread_block(); }
template <uint MaxThreads> thread_block this_thread_block(block_tile_memory<MaxThreads>& scratch) { return thread_block(); }
grid_group this_grid() { return {}; }
coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
thread_block_tile<1> this_thread() { return thread_block_tile<1>(0, 1); }

template <uint Size, class Group> thread_block_tile<Size> tiled_partition(const Group& parent) {
    static_assert(Size > 0 && (Size & (Size - 1)) == 0, "the size of a tile must be a power of two");
    return thread_block_tile<Size>(parent.thread_rank(), parent.size());
}
thread_group tiled_partition(const thread_group& parent, uint size) {
    return thread_group(__lanes_of_tile(size), parent.__rank & (size - 1), size);
}
template <class Label> coalesced_group labeled_partition(const thread_group& parent, Label label) {
    return coalesced_group(__match_any_sync(parent.__lanes, label));
}
coalesced_group binary_partition(const thread_group& parent, bool side) { return labeled_partition(parent, (int)side); }

template <class Group> void sync(const Group& group) { group.sync(); }
template <class Group> auto thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> auto group_size(const Group& group) { return group.size(); }

#define __FUNCTOR(name, value) template <class T> struct name { T operator()(T a, T b) const { return value; } };

__FUNCTOR(plus, a + b) __FUNCTOR(less, b < a ? b : a) __FUNCTOR(greater, a < b ? b : a)
__FUNCTOR(bit_and, a & b) __FUNCTOR(bit_or, a | b) __FUNCTOR(bit_xor, a ^ b)

template <class Group, class T, class Combine> T inclusive_scan(const Group& group, T value, Combine combine) {
    for (uint by = 1; by < group.size(); by *= 2) {
        T earlier = group.shfl_up(value, by);
        if (group.thread_rank() >= by) value = combine(earlier, value);
    }
    return value;
}
template <class Group, class T, class Combine> T exclusive_scan(const Group& group, T value, Combine combine) {
    T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() == 0 ? T() : earlier;
}
template <class Group, class T> T inclusive_scan(const Group& group, T value) { return inclusive_scan(group, value, plus<T>()); }
template <class Group, class T> T exclusive_scan(const Group& group, T value) { return exclusive_scan(group, value, plus<T>()); }

template <class Group, class T, class Combine> T reduce(const Group& group, T value, Combine combine) {
    if constexpr (std::is_same_v<Group, coalesced_group>) {
        return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
    } else {
#if __CUDA_ARCH__ >= 800
        if constexpr (std::is_same_v<T, int> || std::is_same_v<T, uint>) {
            if constexpr (std::is_same_v<Combine, plus<T>>) return __reduce_add_sync(group.__mask(), value);
            if constexpr (std::is_same_v<Combine, less<T>>) return __reduce_min_sync(group.__mask(), value);
            if constexpr (std::is_same_v<Combine, greater<T>>) return __reduce_max_sync(group.__mask(), value);
        }
#endif
#pragma unroll
        for (uint bit = Group::size() / 2; bit > 0; bit /= 2) value = combine(value, group.shfl_xor(value, bit));
        return value;
    }
}

}

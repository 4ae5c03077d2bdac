// Integer intrinsics.

typedef long long __i64;
typedef unsigned long long __u64;

uint umin(uint a, uint b) { return __builtin_min(a, b); }
uint umax(uint a, uint b) { return __builtin_max(a, b); }
__i64 llmin(__i64 a, __i64 b) { return __builtin_min(a, b); }
__i64 llmax(__i64 a, __i64 b) { return __builtin_max(a, b); }
__u64 ullmin(__u64 a, __u64 b) { return __builtin_min(a, b); }
__u64 ullmax(__u64 a, __u64 b) { return __builtin_max(a, b); }

int __popc(uint x) { return __builtin_popc(x); }
int __popcll(__u64 x) { return __popc(x) + __popc(x >> 32); }
int __clz(int x) { return 31 - __builtin_flo((uint)x); }
int __clzll(__i64 x) { return x >> 32 ? __clz(x >> 32) : 32 + __clz(x); }
uint __brev(uint x) { return __builtin_brev(x); }
__u64 __brevll(__u64 x) { return (__u64)__brev(x) << 32 | __brev(x >> 32); }
int __ffs(int x) { return 32 - __clz((uint)x & -(uint)x); }
int __ffsll(__i64 x) { return 64 - __clzll((__u64)x & -(__u64)x); }
uint __byte_perm(uint low, uint high, uint selector) { return __builtin_prmt(low, high, selector & 0x7777); }

uint __funnelshift_lc(uint low, uint high, uint by) { return ((__u64)high << 32 | low) << umin(by, 32) >> 32; }
uint __funnelshift_rc(uint low, uint high, uint by) { return ((__u64)high << 32 | low) >> umin(by, 32); }
uint __funnelshift_l(uint low, uint high, uint by) { return ((__u64)high << 32 | low) << (by & 31) >> 32; }
uint __funnelshift_r(uint low, uint high, uint by) { return ((__u64)high << 32 | low) >> (by & 31); }

int __mulhi(int a, int b) { return __builtin_mul_high(a, b); }
uint __umulhi(uint a, uint b) { return __builtin_mul_high(a, b); }
__i64 __mul64hi(__i64 a, __i64 b) { return __builtin_mul_high(a, b); }
__u64 __umul64hi(__u64 a, __u64 b) { return __builtin_mul_high(a, b); }
int __mul24(uint a, uint b) { return (uint)((int)(a << 8) >> 8) * (uint)((int)(b << 8) >> 8); }
uint __umul24(uint a, uint b) { return (a & 0xffffff) * (b & 0xffffff); }

int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
uint __uhadd(uint a, uint b) { return (a & b) + ((a ^ b) >> 1); }
uint __urhadd(uint a, uint b) { return (a | b) - ((a ^ b) >> 1); }
uint __sad(int a, int b, uint sum) { return sum + max(a, b) - min(a, b); }
uint __usad(uint a, uint b, uint sum) { return sum + max(a, b) - min(a, b); }

int __dp4a(int a, int b, int sum) { return __builtin_dp4a(a, b, sum); }
uint __dp4a(uint a, uint b, uint sum) { return __builtin_dp4a(a, b, sum); }
int __dp4a(char4 a, char4 b, int sum) { return __dp4a(__builtin_bit_cast<int>(a), __builtin_bit_cast<int>(b), sum); }
uint __dp4a(uchar4 a, uchar4 b, uint sum) {
    return __dp4a(__builtin_bit_cast<uint>(a), __builtin_bit_cast<uint>(b), sum);
}

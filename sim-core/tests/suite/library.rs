//! The built-in headers compute what CUDA's do.

use crate::kernel::{buffer, indices, launch, run, values, zeros};
use sim_core::launch::{Element, Fill};

/// Each condition holds in each of 64 threads. `n` is the thread's index, read from memory so that nothing folds.
#[track_caller]
fn holds(prelude: &str, conditions: &[&str]) {
    let tests: String =
        conditions.iter().enumerate().map(|(at, it)| format!("if (!({it})) failed[{at}] = 1;\n")).collect();
    let text = format!(
        "namespace cg = cooperative_groups;
        __global__ void k(int* failed, const int* in) {{
            int n = in[threadIdx.x], lane = n % 32; float zero = in[0]; {prelude}\n{tests} }}"
    );
    let failed = values(&run(&text, &launch(1, 64, [zeros(conditions.len() as u64), indices(64)])), 0);
    let failed: Vec<_> = conditions.iter().zip(failed).filter(|(_, failed)| *failed != 0.0).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn single_precision_functions_are_within_a_few_last_bits() {
    type Reference = fn(f64) -> f64;
    let cases: [(&str, f64, f64, Reference); 14] = [
        ("expf", -87.0, 88.0, libm::exp),
        ("exp2f", -120.0, 120.0, libm::exp2),
        ("logf", 0.0, 3.0, libm::log),
        ("std::log", 0.0, 1e30, libm::log),
        ("log2f", 0.0, 3.0, libm::log2),
        ("log10f", 0.0, 1e-38, libm::log10),
        ("sinf", -1000.0, 1000.0, libm::sin),
        ("cosf", -4.0, 4.0, libm::cos),
        ("cosf", -1e6, 1e6, libm::cos),
        ("tanhf", -3.0, 3.0, libm::tanh),
        ("erff", -5.0, 5.0, libm::erf),
        ("rsqrtf", 0.0, 100.0, |x| 1.0 / x.sqrt()),
        ("atanf", -9.0, 9.0, libm::atan),
        ("roundf", -9.0, 9.0, libm::round),
    ];
    for (name, low, high, reference) in cases {
        let text = format!(
            "__global__ void k(const float* x, float* y) {{ int i = blockIdx.x * 256 + threadIdx.x; y[i] = {name}(x[i]); }}"
        );
        let args =
            [buffer(Element::F32, 4096, Fill::Between { low, high }), buffer(Element::F32, 4096, Fill::Zero)];
        let machine = run(&text, &launch(16, 256, args));
        for (x, y) in values(&machine, 0).into_iter().zip(values(&machine, 1)) {
            let allowed = 2.5 * f64::from(f32::EPSILON) * reference(x).abs();
            assert!((y - reference(x)).abs() <= allowed, "{name}({x}) gave {y}, not {}", reference(x));
        }
    }
}

#[test]
fn special_values_and_overloads() {
    holds(
        "int exponent; float inf = 1 / zero;",
        &[
            "expf(zero) == 1 && expf(-inf) == 0 && expf(inf) == inf && expf(zero + 89) == inf",
            "logf(zero + 1) == 0 && logf(zero) == -inf && isnan(logf(zero - 1)) && logf(inf) == inf",
            "tanhf(inf) == 1 && erff(-inf) == -1 && cosf(zero) == 1 && isnan(sinf(inf))",
            "powf(zero - 2, 3) == -8 && pow(n, 2) == n * n && fmodf(zero + 7, 4) == 3",
            "sizeof(sqrt(n)) == 8 && sizeof(std::sqrt(zero)) == 4 && sizeof(pow(zero, 2)) == 4",
            "floor(zero - 0.5) == -1 && ceilf(zero + 0.1f) == 1 && rintf(zero + 2.5f) == 2 && round(zero - 2.5) == -3",
            "fmaxf(zero * inf, 2) == 2 && min(n, 7u) <= 7 && std::max(zero, -1.0f) == 0 && abs(-n) == n",
            "frexpf(zero + 24, &exponent) == 0.75f && exponent == 5 && copysign(2.0, zero - 1.0) == -2",
            "__float2int_rd(zero - 0.5f) == -1 && __saturatef(zero + 3) == 1 && __fdividef(6, zero + 2) == 3",
            "std::numeric_limits<int>::min() == INT_MIN && std::numeric_limits<uint8_t>::max() == 255",
            "std::numeric_limits<float>::infinity() == inf && std::numeric_limits<double>::lowest() == -DBL_MAX",
            "std::is_same<uint32_t, unsigned>::value && std::is_integral_v<long> && !std::is_integral<float>::value",
            "sizeof(float3) == 12 && alignof(float4) == 16 && make_uchar4(1, 2, 3, n).w == n",
        ],
    );
}

#[test]
fn integer_intrinsics() {
    holds(
        "unsigned bit = 1u << lane; float f; int bits = 0x3f800000 + n - n; memcpy(&f, &bits, 4);
         std::array<int, 3> three = {1, 2, n}; std::swap(three[0], three[2]);",
        &[
            "__clz(bit) == 31 - lane && __clz(zero) == 32 && __clzll(1ll << n) == 63 - n",
            "__ffs(bit | 0x80000000) == lane + 1 && __ffs(zero) == 0 && __ffsll(1ll << n) == n + 1",
            "__popc(bit - 1) == lane && __popcll((1ull << n) - 1) == n && __brev(bit) == 0x80000000 >> lane",
            "__byte_perm(0x33221100 + n, 0x77665544, 0x0475) == (n << 24 | 0x447755)",
            "__funnelshift_l(0x80000000, bit, 1) == (bit << 1 | 1) && __funnelshift_r(0, 1, lane) == (lane ? 1u << 32 - lane : 0)",
            "__umulhi(bit, 0x80000000) == bit / 2 && __mulhi(-n, 5) == -(n > 0) && __umul64hi(1ull << 63, n * 2) == n",
            "__mul24(-n, 3) == -3 * n && __sad(n, 70, 1) == 71 - n && __dp4a(n | 0xff00, 0x0302, 1) == 2 * n - 2",
            "f == 1 && three[0] == n && three.size() == 3",
        ],
    );
}

#[test]
fn warp_functions() {
    holds(
        "const unsigned all = ~0u;
         int up = __shfl_up_sync(all, n, 1), down = __shfl_down_sync(all, n, 4, 8), legacy = __shfl(n, 2, 4);
         double wide = __shfl_xor_sync(all, n * 1e10, 1);
         unsigned odd = __ballot_sync(all, n & 1), alike = __match_any_sync(all, n / 4);
         int any = __any_sync(all, n == 40), every = __all_sync(all, n < 40), sum = __reduce_add_sync(all, lane);
         int some = __syncthreads_or(n == 63), each = __syncthreads_and(n < 63);",
        &[
            "up == (lane ? n - 1 : n) && down == (n % 8 < 4 ? n + 4 : n) && legacy == n / 4 * 4 + 2",
            "wide == (n ^ 1) * 1e10 && odd == 0xaaaaaaaa && alike == 15u << lane / 4 * 4",
            "any == (n >= 32) && every == (n < 32) && sum == 496 && some && !each",
        ],
    );
}

#[test]
fn cooperative_groups() {
    holds(
        "cg::thread_block block = cg::this_thread_block();
         cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
         cg::thread_group quad = cg::tiled_partition(block, 4);
         cg::sync(block); tile.sync(); quad.sync();
         int sum = cg::reduce(tile, n, cg::plus<int>()), scanned = cg::exclusive_scan(tile, 2), third = 0;
         float most = cg::reduce(tile, zero + n, cg::greater<float>());
         unsigned ballot = tile.ballot(n & 1);
         if (n % 2) { auto active = cg::coalesced_threads(); third = active.shfl(n, 2) + 100 * active.size(); }",
        &[
            "block.thread_rank() == n && block.size() == 64 && cg::this_grid().thread_rank() == n",
            "tile.thread_rank() == n % 8 && tile.meta_group_rank() == n / 8 && quad.thread_rank() == n % 4",
            "sum == n / 8 * 64 + 28 && most == (n | 7) && scanned == n % 8 * 2 && ballot == 0xaa",
            "third == (n % 2 ? 1605 + n - lane : 0)",
        ],
    );
}

#[test]
fn sixteen_bit_floats() {
    holds(
        "half h = __float2half(n); half2 p = __floats2half2_rn(n, 0.5f), q = __hfma2(p, p, -p);
         __nv_bfloat162 b = __float2bfloat162_rn(zero + 257); b += b;",
        &[
            "__half2float(__hadd(h, __float2half(2048))) == 2048 + rintf(n / 2.0f) * 2",
            "__low2float(q) == n * n - n && __half22float2(q).y == -0.25f && __hgt(p.y, q.y)",
            "__half_as_ushort(hsqrt(__float2half(zero + 4))) == 0x4000 && __high2float(__hmax2(p, q)) == 0.5f",
            "__bfloat162float(b.x) == 512 && __bfloat162float(__habs(__hneg(b.y))) == 512",
        ],
    );
}

#[test]
fn atomics() {
    holds(
        "__shared__ int i[4]; __shared__ unsigned u[2]; __shared__ unsigned long long w; __shared__ double d;
         __shared__ half2 p;
         if (n == 0) { i[0] = i[1] = i[2] = i[3] = u[0] = u[1] = w = 0; d = 0; p = __float2half2_rn(0); }
         __syncthreads();
         atomicSub(&i[0], 2); atomicMin(&i[1], -n); atomicOr_block(&i[2], 1 << n % 4); atomicXor(&i[3], n + 1);
         atomicInc(&u[0], 9); atomicDec(&u[1], 9); atomicAdd(&w, 1ull << 31); atomicAdd(&d, 0.5);
         atomicAdd(&p, __floats2half2_rn(1, 2));
         __syncthreads();",
        &[
            "i[0] == -128 && i[1] == -63 && i[2] == 15 && i[3] == 64",
            "u[0] == 4 && u[1] == 6 && w == 1ull << 37 && d == 32",
            "__low2float(p) == 64 && __high2float(p) == 128",
        ],
    );
}

#[test]
fn wmma_multiplies_in_every_shape_and_layout() {
    let cases = [
        (16, 16, "row", "row", "row", Element::F16, Element::F32),
        (16, 16, "col", "col", "col", Element::Bf16, Element::F32),
        (32, 8, "row", "col", "col", Element::F16, Element::F16),
        (8, 32, "col", "row", "row", Element::F16, Element::F32),
    ];
    for (m, n, a_order, b_order, c_order, input, sum) in cases {
        let [input_type, sum_type] = [input, sum].map(|element| match element {
            Element::F16 => "half",
            Element::Bf16 => "__nv_bfloat16",
            _ => "float",
        });
        let text = format!(
            "using namespace nvcuda::wmma;
            __global__ void k(const {input_type}* a, const {input_type}* b, const {sum_type}* c, {sum_type}* d) {{
                fragment<matrix_a, {m}, {n}, 16, {input_type}, {a_order}_major> left;
                fragment<matrix_b, {m}, {n}, 16, {input_type}, {b_order}_major> right;
                fragment<accumulator, {m}, {n}, 16, {sum_type}> total;
                load_matrix_sync(left, a, 32);
                load_matrix_sync(right, b, 32);
                load_matrix_sync(total, c, 32, mem_{c_order}_major);
                mma_sync(total, left, right, total);
                for (int i = 0; i < total.num_elements; ++i) total.x[i] *= 2;
                store_matrix_sync(d, total, 32, mem_{c_order}_major);
            }}"
        );
        let args = [input, input, sum, sum].map(|element| buffer(element, 1024, Fill::Below(8)));
        let machine = run(&text, &launch(1, 32, args));
        let [a, b, c, d] = [0, 1, 2, 3].map(|argument| values(&machine, argument));
        let at = |order: &str, row: usize, column: usize| {
            if order == "row" { row * 32 + column } else { column * 32 + row }
        };
        for (row, column) in (0..m * n).map(|it| (it / n, it % n)) {
            let product: f64 = (0..16).map(|k| a[at(a_order, row, k)] * b[at(b_order, k, column)]).sum();
            let place = at(c_order, row, column);
            assert_eq!(d[place], 2.0 * (product + c[place]), "{m}x{n} at {row}, {column}");
        }
    }
}

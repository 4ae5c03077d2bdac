//! Every device reaches the arithmetic rate, bandwidth and latencies that are published for it.

use crate::scenarios::*;
use sim_core::device::Device;
use sim_core::launch::{Argument, Buffer, Element, Fill};

/// FP32 and FP64 TFLOPS, GB/s, and the cycles of one dependent load from L1, L2 and DRAM where they are published.
type Published = (&'static str, f64, f64, f64, [Option<u32>; 3]);

/// `docs/model.md` names the sources.
const PUBLISHED: [Published; 14] = [
    ("gtx480", 1.34, 0.17, 177.4, [None, None, Some(600)]),
    ("k40", 5.0, 1.7, 288.0, [Some(42), Some(190), Some(600)]),
    ("gtx980", 4.98, 0.16, 224.0, [None; 3]),
    ("p100", 10.6, 5.3, 732.0, [Some(80), Some(238), None]),
    ("v100", 15.7, 7.8, 900.0, [Some(28), Some(193), Some(375)]),
    ("t4", 8.1, 0.25, 320.0, [Some(32), Some(188), Some(296)]),
    ("a100", 19.5, 9.7, 1555.0, [Some(33), Some(208), Some(566)]),
    ("rtx3090", 35.6, 0.56, 936.0, [Some(33), Some(250), Some(556)]),
    ("rtx4070ti", 40.1, 0.63, 504.0, [Some(34), Some(274), Some(625)]),
    ("rtx4090", 82.6, 1.29, 1008.0, [Some(34), Some(274), Some(625)]),
    ("h100", 67.0, 34.0, 3350.0, [Some(32), Some(280), Some(685)]),
    ("h200", 67.0, 34.0, 4800.0, [Some(32), Some(280), Some(685)]),
    ("b200", 75.0, 37.0, 7700.0, [None; 3]),
    ("rtx5090", 104.8, 1.64, 1792.0, [None, Some(358), Some(877)]),
];

fn assert_within(what: &str, device: &str, found: f64, published: f64, range: std::ops::Range<f64>) {
    assert!(
        range.contains(&(found / published)),
        "{device}: {what} is {found:.2}, against a published {published}"
    );
}

#[test]
fn arithmetic_reaches_its_peak() {
    const CHAINS: &str = "
    __global__ void k(T* out, int steps) {
        T x[8];
        for (int c = 0; c < 8; ++c) x[c] = threadIdx.x + c;
        for (int step = 0; step < steps; ++step) {
            #pragma unroll
            for (int c = 0; c < 256; ++c) x[c % 8] = x[c % 8] * x[c % 8] + x[c % 8];
        }
        out[threadIdx.x] = x[0] + x[1] + x[2] + x[3] + x[4] + x[5] + x[6] + x[7];
    }";
    for (id, fp32, fp64, ..) in PUBLISHED {
        for (precision, published) in [("float", fp32), ("double", fp64)] {
            // One SM, and the difference of two lengths, which leaves out the start and the end.
            let source = CHAINS.replace("T", precision);
            let microseconds = |steps| {
                profile(&scenario(id, &source, [1, 512], vec![floats(1024), int(steps)])).kernel_microseconds
            };
            let operations = f64::from(2 * 256 * 512 * 8 * Device::find(id).unwrap().sms());
            assert_within(
                precision,
                id,
                operations / (microseconds(10) - microseconds(2)) / 1e6,
                published,
                0.9..1.03,
            );
        }
    }
}

#[test]
fn a_stream_reaches_nearly_the_peak_bandwidth() {
    const READ: &str = "
    __global__ void k(const float4* in, float* out) {
        float total = 0;
        #pragma unroll
        for (int step = 0; step < 8; ++step) {
            float4 q = in[(blockIdx.x * 8 + step) * 256 + threadIdx.x];
            total += q.x + q.y + q.z + q.w;
        }
        if (total < 0) *out = total;
    }";
    for (id, _, _, published, _) in PUBLISHED {
        // Ten microseconds' worth, and twice that.
        let blocks = (published * 10_000.0 / 32_768.0) as u32;
        let microseconds = |blocks: u32| {
            profile(&scenario(id, READ, [blocks, 256], vec![floats(1 << 26), floats(1)])).kernel_microseconds
        };
        let rate = f64::from(blocks) * 32.768 / (microseconds(2 * blocks) - microseconds(blocks));
        assert_within("bandwidth", id, rate, published, 0.83..1.03);
    }
}

#[test]
fn a_pointer_chase_takes_the_published_latencies() {
    const CHASE: &str = "
    __global__ void k(int* next, int hops) {
        int at = 0;
        #pragma unroll 16
        for (int hop = 0; hop < hops; ++hop) at = next[at];
        next[0] = at;
    }";
    // Rings of 4 KB, of 384 KB and of more than is ever walked, each measured after one lap of the first two.
    let rings = [("L1", 1 << 10, 32), ("L2", 96 << 10, 32), ("DRAM", 1 << 28, 8224)];
    for (id, .., latencies) in PUBLISHED {
        for ((level, len, step), published) in rings.into_iter().zip(latencies) {
            let Some(published) = published else { continue };
            let ring = Argument::Buffer(Buffer::new(Element::I32, len, Fill::Ring(step)));
            let cycles = |hops| {
                profile(&scenario(id, CHASE, [1, 1], vec![ring.clone(), int(hops)])).kernel_cycles as f64
            };
            // Each hop also waits for the multiplication that makes its address.
            let address = f64::from(Device::find(id).unwrap().timing().core.arithmetic_latency + 1);
            assert_within(
                level,
                id,
                (cycles(4096) - cycles(3072)) / 1024.0 - address,
                published.into(),
                0.93..1.07,
            );
        }
    }
}

//! Every device, oldest first after the teaching GPU.

use super::multiprocessors::*;
use super::{Citation, Clusters, Device, Dram, KB, L1, Residency, Sources, Standing, Trust};

pub static DEVICES: [Device; 15] = [
    TEACHING, GTX480, K40, GTX980, P100, V100, T4, A100, RTX3090, RTX4070TI, RTX4090, H100, H200, B200,
    RTX5090,
];

const MB: u32 = KB * KB;

const fn primary(source: &'static str) -> Citation {
    Citation { trust: Trust::Primary, source }
}

const fn second_hand(source: &'static str) -> Citation {
    Citation { trust: Trust::SecondHand, source }
}

const INVENTED: Citation = Citation { trust: Trust::Invented, source: "Made up, with Hopper's rules" };
const GUIDE: Citation = primary("CUDA C++ Programming Guide; load/store lanes second-hand");
const LIMITS: Citation = primary("cuda_occupancy.h, CCCL's arch_traits.h, CUDA C++ Programming Guide");
const SEPARATE_L1_LIMITS: Citation = primary("cuda_occupancy.h, CCCL's arch_traits.h; L1 size unverified");
const OLD_LIMITS: Citation = primary("cuda_occupancy.h; warp and register totals second-hand");
const WHITEPAPER: Citation = second_hand("NVIDIA's architecture whitepaper");
const WHITEPAPER_BUT_GPCS: Citation =
    second_hand("NVIDIA's architecture whitepaper; enabled GPCs unverified");
const SPECIFICATIONS: Citation = second_hand("NVIDIA's specification tables");
const LISTINGS: Citation = second_hand("Third-party listings");

const TEACHING: Device = Device {
    id: "teaching",
    name: "Teaching GPU",
    architecture: "made up",
    die: "none",
    year: 2024,
    compute_capability: 90,
    clock_mhz: 1000,
    full_die: Clusters { gpcs: 2, tpcs: 2, sms: 4 },
    enabled: Clusters { gpcs: 2, tpcs: 2, sms: 4 },
    units: HOPPER,
    residency: Residency { barriers: Some(32), ..residency(32, 16) },
    shared: shared_from_ampere(96, &[0, 8, 16, 32, 64]),
    l2_bytes: MB,
    dram: Dram { kind: "DRAM", megabytes: 4096, gigabytes_per_second: 64.0 },
    standing: Standing::MadeUp,
    sources: Sources { chip: INVENTED, units: INVENTED, limits: INVENTED, memory: INVENTED },
};

const GTX480: Device = Device {
    id: "gtx480",
    name: "GeForce GTX 480",
    architecture: "Fermi",
    die: "GF100",
    year: 2010,
    compute_capability: 20,
    clock_mhz: 1400,
    full_die: Clusters { gpcs: 4, tpcs: 16, sms: 16 },
    enabled: Clusters { gpcs: 4, tpcs: 15, sms: 15 },
    units: FERMI,
    residency: FERMI_RESIDENCY,
    shared: shared_before_volta(L1::Combined(64 * KB), &[16, 48], 128),
    l2_bytes: 768 * KB,
    dram: Dram { kind: "GDDR5", megabytes: 1536, gigabytes_per_second: 177.4 },
    standing: Standing::PublishedFigures,
    sources: Sources {
        chip: second_hand("Fermi whitepaper and listings; enabled GPCs unverified"),
        units: second_hand("Fermi whitepaper; the GeForce FP64 rate is unverified"),
        limits: OLD_LIMITS,
        memory: LISTINGS,
    },
};

const K40: Device = Device {
    id: "k40",
    name: "Tesla K40",
    architecture: "Kepler",
    die: "GK110B",
    year: 2013,
    compute_capability: 35,
    clock_mhz: 875,
    full_die: Clusters { gpcs: 5, tpcs: 15, sms: 15 },
    enabled: Clusters { gpcs: 5, tpcs: 15, sms: 15 },
    units: KEPLER,
    residency: residency(64, 16),
    shared: shared_before_volta(L1::Combined(64 * KB), &[16, 32, 48], 256),
    l2_bytes: 1536 * KB,
    dram: Dram { kind: "GDDR5", megabytes: 12 * 1024, gigabytes_per_second: 288.0 },
    standing: Standing::PublishedFigures,
    sources: Sources {
        chip: second_hand("Kepler whitepaper and listings; GPC count unverified"),
        units: second_hand("Kepler whitepaper, GTC 2013 talk S3466; the integer rate is unverified"),
        limits: OLD_LIMITS,
        memory: SPECIFICATIONS,
    },
};

const GTX980: Device = Device {
    id: "gtx980",
    name: "GeForce GTX 980",
    architecture: "Maxwell",
    die: "GM204",
    year: 2014,
    compute_capability: 52,
    clock_mhz: 1216,
    full_die: Clusters { gpcs: 4, tpcs: 16, sms: 16 },
    enabled: Clusters { gpcs: 4, tpcs: 16, sms: 16 },
    units: MAXWELL,
    residency: residency(64, 32),
    shared: shared_before_volta(L1::Separate(24 * KB), &[96], 256),
    l2_bytes: 2 * MB,
    dram: Dram { kind: "GDDR5", megabytes: 4 * 1024, gigabytes_per_second: 224.0 },
    standing: Standing::PublishedFigures,
    sources: Sources {
        chip: primary("GTX 1080 whitepaper; GPCs second-hand, TPCs unverified"),
        units: WHITEPAPER,
        limits: SEPARATE_L1_LIMITS,
        memory: primary("GTX 1080 whitepaper; DRAM size unverified"),
    },
};

const P100: Device = Device {
    id: "p100",
    name: "Tesla P100",
    architecture: "Pascal",
    die: "GP100",
    year: 2016,
    compute_capability: 60,
    clock_mhz: 1480,
    full_die: Clusters { gpcs: 6, tpcs: 30, sms: 60 },
    enabled: Clusters { gpcs: 6, tpcs: 28, sms: 56 },
    units: PASCAL,
    residency: Residency { register_partitions: 2, ..residency(64, 32) },
    shared: shared_before_volta(L1::Separate(24 * KB), &[64], 256),
    l2_bytes: 4 * MB,
    dram: Dram { kind: "HBM2", megabytes: 16 * 1024, gigabytes_per_second: 732.0 },
    standing: Standing::PublishedFigures,
    sources: Sources {
        chip: WHITEPAPER_BUT_GPCS,
        units: WHITEPAPER,
        limits: SEPARATE_L1_LIMITS,
        memory: SPECIFICATIONS,
    },
};

const V100: Device = Device {
    id: "v100",
    name: "Tesla V100",
    architecture: "Volta",
    die: "GV100",
    year: 2017,
    compute_capability: 70,
    clock_mhz: 1530,
    full_die: Clusters { gpcs: 6, tpcs: 42, sms: 84 },
    enabled: Clusters { gpcs: 6, tpcs: 40, sms: 80 },
    units: VOLTA,
    residency: residency(64, 32),
    shared: shared_from_volta(128, &[0, 8, 16, 32, 64, 96]),
    l2_bytes: 6 * MB,
    dram: Dram { kind: "HBM2", megabytes: 16 * 1024, gigabytes_per_second: 900.0 },
    standing: Standing::PublishedFigures,
    sources: Sources { chip: WHITEPAPER_BUT_GPCS, units: GUIDE, limits: LIMITS, memory: SPECIFICATIONS },
};

const T4: Device = Device {
    id: "t4",
    name: "Tesla T4",
    architecture: "Turing",
    die: "TU104",
    year: 2018,
    compute_capability: 75,
    clock_mhz: 1590,
    full_die: Clusters { gpcs: 6, tpcs: 24, sms: 48 },
    enabled: Clusters { gpcs: 5, tpcs: 20, sms: 40 },
    units: TURING,
    residency: residency(32, 16),
    shared: shared_from_volta(96, &[32, 64]),
    l2_bytes: 4 * MB,
    dram: Dram { kind: "GDDR6", megabytes: 16 * 1024, gigabytes_per_second: 320.0 },
    standing: Standing::PublishedFigures,
    sources: Sources {
        chip: second_hand("Third-party listings; the full die and enabled GPCs are unverified"),
        units: primary("CUDA C++ Programming Guide; FP64 and load/store lanes second-hand"),
        limits: LIMITS,
        memory: LISTINGS,
    },
};

const A100: Device = Device {
    id: "a100",
    name: "A100",
    architecture: "Ampere",
    die: "GA100",
    year: 2020,
    compute_capability: 80,
    clock_mhz: 1410,
    full_die: Clusters { gpcs: 8, tpcs: 64, sms: 128 },
    enabled: Clusters { gpcs: 7, tpcs: 54, sms: 108 },
    units: AMPERE,
    residency: residency(64, 32),
    shared: shared_from_ampere(192, &[0, 8, 16, 32, 64, 100, 132, 164]),
    l2_bytes: 40 * MB,
    dram: Dram { kind: "HBM2", megabytes: 40 * 1024, gigabytes_per_second: 1555.0 },
    standing: Standing::PublishedFigures,
    sources: Sources {
        chip: primary("A100 whitepaper (SXM, 40 GB)"),
        units: GUIDE,
        limits: LIMITS,
        memory: primary("A100 whitepaper (SXM, 40 GB)"),
    },
};

const RTX3090: Device = Device {
    id: "rtx3090",
    name: "GeForce RTX 3090",
    architecture: "Ampere",
    die: "GA102",
    year: 2020,
    compute_capability: 86,
    clock_mhz: 1695,
    full_die: Clusters { gpcs: 7, tpcs: 42, sms: 84 },
    enabled: Clusters { gpcs: 7, tpcs: 41, sms: 82 },
    units: GEFORCE,
    residency: residency(48, 16),
    shared: GEFORCE_SHARED,
    l2_bytes: 6 * MB,
    dram: Dram { kind: "GDDR6X", megabytes: 24 * 1024, gigabytes_per_second: 936.0 },
    standing: Standing::PublishedFigures,
    sources: Sources { chip: WHITEPAPER_BUT_GPCS, units: GUIDE, limits: LIMITS, memory: WHITEPAPER },
};

const RTX4070TI: Device = Device {
    id: "rtx4070ti",
    name: "GeForce RTX 4070 Ti",
    architecture: "Ada Lovelace",
    die: "AD104",
    year: 2023,
    compute_capability: 89,
    clock_mhz: 2610,
    full_die: Clusters { gpcs: 5, tpcs: 30, sms: 60 },
    enabled: Clusters { gpcs: 5, tpcs: 30, sms: 60 },
    units: GEFORCE,
    residency: residency(48, 24),
    shared: GEFORCE_SHARED,
    l2_bytes: 48 * MB,
    dram: Dram { kind: "GDDR6X", megabytes: 12 * 1024, gigabytes_per_second: 504.0 },
    standing: Standing::PublishedFigures,
    sources: Sources { chip: LISTINGS, units: GUIDE, limits: LIMITS, memory: LISTINGS },
};

const RTX4090: Device = Device {
    id: "rtx4090",
    name: "GeForce RTX 4090",
    architecture: "Ada Lovelace",
    die: "AD102",
    year: 2022,
    compute_capability: 89,
    clock_mhz: 2520,
    full_die: Clusters { gpcs: 12, tpcs: 72, sms: 144 },
    enabled: Clusters { gpcs: 11, tpcs: 64, sms: 128 },
    units: GEFORCE,
    residency: residency(48, 24),
    shared: GEFORCE_SHARED,
    l2_bytes: 72 * MB,
    dram: Dram { kind: "GDDR6X", megabytes: 24 * 1024, gigabytes_per_second: 1008.0 },
    standing: Standing::PublishedFigures,
    sources: Sources { chip: WHITEPAPER, units: GUIDE, limits: LIMITS, memory: WHITEPAPER },
};

const H100: Device = Device {
    id: "h100",
    name: "H100",
    architecture: "Hopper",
    die: "GH100",
    year: 2022,
    compute_capability: 90,
    clock_mhz: 1980,
    full_die: Clusters { gpcs: 8, tpcs: 72, sms: 144 },
    enabled: Clusters { gpcs: 8, tpcs: 66, sms: 132 },
    units: HOPPER,
    residency: Residency { barriers: Some(64), ..residency(64, 32) },
    shared: HOPPER_SHARED,
    l2_bytes: 50 * MB,
    dram: Dram { kind: "HBM3", megabytes: 80 * 1024, gigabytes_per_second: 3350.0 },
    standing: Standing::CheckedAgainstHardware,
    sources: Sources {
        chip: primary("NVIDIA Hopper Architecture In-Depth (SXM); clock second-hand"),
        units: primary("CUDA C++ Programming Guide, H100 whitepaper"),
        limits: LIMITS,
        memory: primary("NVIDIA Hopper Architecture In-Depth (SXM); bandwidth second-hand"),
    },
};

const H200: Device = Device {
    id: "h200",
    name: "H200",
    year: 2024,
    dram: Dram { kind: "HBM3e", megabytes: 141 * 1024, gigabytes_per_second: 4800.0 },
    sources: Sources {
        chip: SPECIFICATIONS,
        memory: second_hand("NVIDIA's specification tables; L2 size unverified"),
        ..H100.sources
    },
    ..H100
};

const B200: Device = Device {
    id: "b200",
    name: "B200",
    architecture: "Blackwell",
    die: "2 × GB100",
    year: 2024,
    compute_capability: 100,
    clock_mhz: 1980,
    full_die: Clusters { gpcs: 8, tpcs: 80, sms: 160 },
    enabled: Clusters { gpcs: 8, tpcs: 74, sms: 148 },
    units: BLACKWELL,
    residency: Residency { barriers: Some(64), ..residency(64, 32) },
    shared: HOPPER_SHARED,
    l2_bytes: 126 * MB,
    dram: Dram { kind: "HBM3e", megabytes: 180 * 1024, gigabytes_per_second: 7700.0 },
    standing: Standing::PublishedFigures,
    sources: Sources {
        chip: second_hand("Chips and Cheese, and microbenchmark papers; the full die's GPCs are assumed"),
        units: second_hand("CUDA C++ Programming Guide; load/store lanes assumed to be Hopper's"),
        limits: LIMITS,
        memory: primary("Blackwell Tuning Guide; bandwidth second-hand, from the HGX datasheet"),
    },
};

const RTX5090: Device = Device {
    id: "rtx5090",
    name: "GeForce RTX 5090",
    architecture: "Blackwell",
    die: "GB202",
    year: 2025,
    compute_capability: 120,
    clock_mhz: 2407,
    full_die: Clusters { gpcs: 12, tpcs: 96, sms: 192 },
    enabled: Clusters { gpcs: 11, tpcs: 85, sms: 170 },
    units: BLACKWELL_GEFORCE,
    residency: Residency { barriers: Some(24), ..residency(48, 24) },
    shared: GEFORCE_SHARED,
    l2_bytes: 96 * MB,
    dram: Dram { kind: "GDDR7", megabytes: 32 * 1024, gigabytes_per_second: 1792.0 },
    standing: Standing::PublishedFigures,
    sources: Sources {
        chip: WHITEPAPER,
        units: second_hand("RTX Blackwell whitepaper; schedulers, SFU and load/store lanes unverified"),
        limits: LIMITS,
        memory: WHITEPAPER,
    },
};

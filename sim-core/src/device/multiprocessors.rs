//! The SM of each compute capability.

use super::{KB, L1, Residency, SharedMemory, Units};

pub const FERMI: Units = Units {
    schedulers: 2,
    issue_width: 1,
    fp32: 32,
    int32: 32,
    int32_shares_fp32: true,
    fp64: 4,
    sfu: 4,
    load_store: 16,
    tensor_cores: 0,
    tensor_ops_fp16: 0,
    tensor_ops_fp32: 0,
};
pub const KEPLER: Units = Units {
    schedulers: 4,
    issue_width: 2,
    fp32: 192,
    int32: 160,
    fp64: 64,
    sfu: 32,
    load_store: 32,
    ..FERMI
};
pub const MAXWELL: Units = Units { fp32: 128, int32: 128, fp64: 4, ..KEPLER };
pub const PASCAL: Units = Units { issue_width: 2, fp32: 64, int32: 64, fp64: 32, sfu: 16, ..FERMI };
pub const VOLTA: Units = Units {
    schedulers: 4,
    issue_width: 1,
    fp32: 64,
    int32: 64,
    int32_shares_fp32: false,
    fp64: 32,
    sfu: 16,
    load_store: 32,
    tensor_cores: 8,
    tensor_ops_fp16: 1024,
    tensor_ops_fp32: 1024,
};
pub const TURING: Units = Units { fp64: 2, load_store: 16, ..VOLTA };
pub const AMPERE: Units = Units { tensor_cores: 4, tensor_ops_fp16: 2048, tensor_ops_fp32: 2048, ..VOLTA };
/// The GeForce chips of Ampere and Ada.
pub const GEFORCE: Units =
    Units { fp32: 128, int32_shares_fp32: true, tensor_cores: 4, tensor_ops_fp32: 512, ..TURING };
pub const HOPPER: Units =
    Units { fp32: 128, fp64: 64, tensor_ops_fp16: 4096, tensor_ops_fp32: 4096, ..AMPERE };
pub const BLACKWELL: Units = Units { tensor_ops_fp16: 8192, tensor_ops_fp32: 8192, ..HOPPER };
pub const BLACKWELL_GEFORCE: Units = Units { int32: 128, ..GEFORCE };

pub const fn residency(warps: u32, blocks: u32) -> Residency {
    Residency {
        warps,
        blocks,
        registers: 65_536,
        max_registers_per_thread: 255,
        register_unit: 256,
        register_partitions: 4,
        barriers: None,
    }
}

pub const FERMI_RESIDENCY: Residency = Residency {
    registers: 32_768,
    max_registers_per_thread: 63,
    register_unit: 64,
    register_partitions: 2,
    ..residency(48, 8)
};

/// Before Volta a block has at most 48 KB.
pub const fn shared_before_volta(l1: L1, carve_outs_kb: &'static [u32], unit: u32) -> SharedMemory {
    SharedMemory { l1, carve_outs_kb, max_per_block: 48 * KB, unit, reserved_per_block: 0 }
}

/// On Volta and Turing one block may opt in to all of it.
pub const fn shared_from_volta(array_kb: u32, carve_outs_kb: &'static [u32]) -> SharedMemory {
    let max_per_block = carve_outs_kb[carve_outs_kb.len() - 1] * KB;
    let l1 = L1::Combined(array_kb * KB);
    SharedMemory { l1, carve_outs_kb, max_per_block, unit: 256, reserved_per_block: 0 }
}

/// From Ampere the system keeps 1 KB for each block.
pub const fn shared_from_ampere(array_kb: u32, carve_outs_kb: &'static [u32]) -> SharedMemory {
    let volta = shared_from_volta(array_kb, carve_outs_kb);
    SharedMemory { max_per_block: volta.max_per_block - KB, unit: 128, reserved_per_block: KB, ..volta }
}

pub const GEFORCE_SHARED: SharedMemory = shared_from_ampere(128, &[0, 8, 16, 32, 64, 100]);
pub const HOPPER_SHARED: SharedMemory = shared_from_ampere(256, &[0, 8, 16, 32, 64, 100, 132, 164, 196, 228]);

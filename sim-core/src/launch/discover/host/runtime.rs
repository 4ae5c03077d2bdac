//! The CUDA runtime. Every call succeeds.

use super::outline::LAUNCH_FUNCTIONS;
use super::types::Type;
use super::{Host, Meaning, Number, Side, Value};
use crate::compile::parse::ast::{BinaryOp, Expr, ExprKind};
use crate::device::{DEFAULT_SHARED_BYTES_PER_BLOCK, MAX_THREADS_PER_BLOCK};
use crate::launch::discover::guess::USUAL_THREADS;

/// What `cudaMallocPitch` rounds a row up to on current GPUs.
const PITCH_ALIGNMENT: u64 = 512;
const MOST_ROWS: i64 = 4096;

impl Host<'_> {
    pub(super) fn runtime_call(
        &mut self,
        name: &str,
        expressions: &[Expr],
        arguments: &[Meaning],
    ) -> Option<()> {
        let values: Vec<_> = arguments.iter().map(|argument| self.settled(argument.clone())).collect();
        let number = |index: usize| values.get(index).and_then(Value::number);
        let name = name.strip_suffix("Async").unwrap_or(name);
        match name {
            "cudaMalloc" => self.allocate_into(values.first()?, number(1), Side::Device)?,
            "cudaMallocManaged" | "cudaMallocHost" | "cudaHostAlloc" => {
                self.allocate_into(values.first()?, number(1), Side::Both)?;
            }
            "cudaMallocPitch" => {
                let pitch = number(2).and_then(|width| {
                    let pitch = (width.as_i64() as u64).checked_next_multiple_of(PITCH_ALIGNMENT)?;
                    Some(Number::size(pitch).doubted(width.assumed))
                });
                self.set(values.get(1)?, pitch.map_or(Value::Unknown, Value::Number));
                let size =
                    pitch.zip(number(3)).and_then(|(pitch, rows)| pitch.binary(BinaryOp::Multiply, rows));
                self.allocate_into(values.first()?, size, Side::Device)?;
            }
            "cudaHostRegister" => self.allocation(values.first()?.target()?)?.side = Side::Both,
            "cudaHostGetDevicePointer" => self.set(values.first()?, values.get(1)?.clone())?,
            "cudaGetSymbolAddress" => self.set(values.first()?, address(arguments.get(1)?))?,
            "cudaMemcpy" | "cudaMemset" => drop(self.transfer(name == "cudaMemset", &values)),
            "cudaMemcpyToSymbol" => {
                let offset = number(3).map_or(0, Number::as_i64);
                let to = Value::Pointer(address(arguments.first()?).target()?.at(offset, Type::VOID));
                self.transfer(false, &[to, values.get(1)?.clone(), values.get(2)?.clone()]);
            }
            "cudaMemcpy2D" if self.copy_rows(&values).is_some() => {}
            "cudaMemset2D" => {
                drop(self.transfer(true, &[values.first()?.clone(), values.get(2)?.clone(), Value::Unknown]))
            }
            "cudaGetDeviceCount" => self.set(values.first()?, Value::integer(1))?,
            "cudaGetDevice" => self.set(values.first()?, Value::integer(0))?,
            "cudaDeviceGetAttribute" => {
                let ExprKind::Name(attribute) = &expressions.get(1)?.kind else { return None };
                let value = self.device_property(attribute.last.name.strip_prefix("cudaDevAttr")?);
                self.set(values.first()?, value.unwrap_or(Value::Unknown));
            }
            "cudaOccupancyMaxPotentialBlockSize" => {
                let blocks = self.setting.device.sms() * self.threads_per_sm() / USUAL_THREADS;
                self.set(values.first()?, Value::integer(blocks.into()).assumed());
                self.set(values.get(1)?, Value::integer(USUAL_THREADS.into()).assumed());
            }
            "cudaOccupancyMaxActiveBlocksPerMultiprocessor" => {
                let blocks =
                    Number::int(self.threads_per_sm().into()).binary(BinaryOp::Divide, number(2)?)?;
                self.set(values.first()?, Value::Number(blocks).assumed());
            }
            _ if LAUNCH_FUNCTIONS.contains(&name) => self.launch_by_pointers(arguments)?,
            _ if name.starts_with("cudaMemcpy")
                || name.starts_with("cudaMalloc")
                || name.starts_with("cudaMemset") =>
            {
                self.missed_something = true;
                self.unknown_call(arguments.get(..1)?.to_vec());
            }
            _ => {}
        }
        Some(())
    }

    /// Stores through an output parameter, whatever it was cast to.
    fn set(&mut self, output: &Value, value: Value) -> Option<()> {
        let place = output.target()?;
        let ty = self.local_type(place).unwrap_or_else(|| place.ty.clone());
        self.store(&place.at(0, ty), value);
        Some(())
    }

    fn allocate_into(&mut self, output: &Value, size: Option<Number>, side: Side) -> Option<()> {
        let place = self.allocate(size, side, Type::VOID);
        self.set(output, Value::Pointer(place))
    }

    fn copy_rows(&mut self, values: &[Value]) -> Option<()> {
        let whole = |index: usize| Some(values.get(index)?.number()?.as_i64());
        let (to, from) = (values.first()?.target()?, values.get(2)?.target()?);
        let (to_pitch, from_pitch, width) = (whole(1)?, whole(3)?, whole(4)?);
        for row in 0..whole(5).filter(|&rows| rows <= MOST_ROWS && rows.saturating_mul(width) < 1 << 26)? {
            let (to, from) = (
                to.at(row.wrapping_mul(to_pitch), Type::VOID),
                from.at(row.wrapping_mul(from_pitch), Type::VOID),
            );
            self.copy(&to, &from, width as u64);
        }
        Some(())
    }

    fn threads_per_sm(&self) -> u32 {
        self.setting.device.residency.warps * 32
    }

    /// A field of `cudaDeviceProp`, or the end of the name of a `cudaDevAttr`.
    pub(super) fn device_property(&self, name: &str) -> Option<Value> {
        let device = self.setting.device;
        let value = match &*name.to_ascii_lowercase() {
            "multiprocessorcount" => device.sms(),
            "maxthreadsperblock" => MAX_THREADS_PER_BLOCK,
            "maxthreadspermultiprocessor" => self.threads_per_sm(),
            "sharedmempermultiprocessor" => device.shared.max_per_sm(),
            "warpsize" => 32,
            "sharedmemperblock" | "maxsharedmemoryperblock" => DEFAULT_SHARED_BYTES_PER_BLOCK,
            "sharedmemperblockoptin" | "maxsharedmemoryperblockoptin" => device.shared.max_per_block,
            "major" | "computecapabilitymajor" => device.compute_capability / 10,
            "minor" | "computecapabilityminor" => device.compute_capability % 10,
            _ => return None,
        };
        Some(Value::integer(value.into()))
    }
}

fn address(symbol: &Meaning) -> Value {
    if let Meaning::Place(place) = symbol { Value::Pointer(place.clone()) } else { Value::Unknown }
}

//! Checks the rules that every pass may rely on.

use super::*;
use crate::isa::{Float, Space};
use Type::*;

impl Function {
    /// Types agree, edges match their blocks' parameters, and definitions dominate their uses.
    pub fn verify(&self) -> Result<(), String> {
        let graph = Graph::new(self);
        let mut defined = vec![None; self.nodes.len()];
        for &id in &graph.order {
            let block = &self[id];
            let check_use = |defined: &[Option<BlockId>], value: Value| {
                let reaches = defined[value.index()].is_some_and(|home| graph.dominates(home, id));
                let known = reaches || self[value].op.is_leaf();
                known
                    .then_some(())
                    .ok_or_else(|| format!("v{} does not dominate its use in b{}", value.0, id.0))
            };
            block.parameters.iter().for_each(|value| defined[value.index()] = Some(id));
            for &value in &block.body {
                self[value].args.iter().try_for_each(|&arg| check_use(&defined, arg))?;
                if !self.is_well_typed(&self[value]) || defined[value.index()].replace(id).is_some() {
                    let Node { op, args, ty, span, .. } = self[value];
                    let types = self.types(&args);
                    return Err(format!(
                        "v{} of line {} is wrong: {op:?} {types:?} -> {ty:?}",
                        value.0, span.line
                    ));
                }
            }
            block.terminator.uses().try_for_each(|value| check_use(&defined, value))?;
            let fits = |edge: &Edge| {
                edge.to != Self::ENTRY && self.types(&edge.args) == self.types(&self[edge.to].parameters)
            };
            let condition = block.terminator.condition();
            if !block.terminator.edges().iter().all(fits) || condition.is_some_and(|c| self[c].ty != Bool) {
                return Err(format!("b{} ends wrongly", id.0));
            }
        }
        Ok(())
    }

    fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self[value].ty).collect()
    }

    fn is_well_typed(&self, node: &Node) -> bool {
        let (args, ty) = (self.types(&node.args), node.ty);
        let float = |format| if format == Float::F64 { B64 } else { B32 };
        let address =
            |memory: Memory| if matches!(memory.space, Space::Global | Space::Generic) { B64 } else { B32 };
        let data = |memory: Memory| Type::of_bytes(memory.bytes);
        let is_integer = matches!(ty, B32 | B64);
        match node.op {
            Op::Constant(_) | Op::Bank(_) | Op::Slot(_) | Op::Variable(_) | Op::Parameter => false,
            Op::Integer(Integer::Shl { .. } | Integer::Shr { .. }) => is_integer && args == [ty, B32],
            Op::Integer(Integer::And | Integer::Or | Integer::Xor) => {
                (is_integer || ty == Bool) && args == [ty; 2]
            }
            Op::Integer(_) => is_integer && args == [ty; 2],
            Op::Compare { .. } => ty == Bool && (args == [B32; 2] || args == [B64; 2]),
            Op::Float(op, format) => {
                let count = match op {
                    Arithmetic::Neg | Arithmetic::Abs | Arithmetic::Sqrt => 1,
                    Arithmetic::Fma => 3,
                    _ => 2,
                };
                ty == float(format) && args == vec![ty; count]
            }
            Op::FloatCompare { format, .. } => ty == Bool && args == [float(format); 2],
            Op::Select => args == [Bool, ty, ty],
            Op::Extend { .. } => is_integer && args == [B32],
            Op::Pack => ty.words() > 1 && args == vec![B32; ty.words().into()],
            Op::Word(index) => {
                ty == B32 && matches!(args[..], [whole @ (B64 | B128)] if index < whole.words())
            }
            Op::Get(_) | Op::Set(_) => false,
            Op::Load { memory, .. } => ty == data(memory) && args == [address(memory)],
            Op::Store { memory } => args == [address(memory), data(memory)],
            Op::Atomic { memory, .. } => args.starts_with(&[address(memory), data(memory)]),
            Op::Native(_) => !args.contains(&Void),
        }
    }
}

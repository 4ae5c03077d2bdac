//! The IR as text, for tests and debugging.

use super::*;
use std::fmt::{self, Display, Formatter};

impl Function {
    fn list(&self, values: &[Value]) -> String {
        let name = |&value: &Value| match self[value].op {
            Op::Constant(bits) => format!("{bits:#x}"),
            op if op.is_leaf() => format!("{op:?}"),
            _ => format!("v{}", value.0),
        };
        values.iter().map(name).collect::<Vec<_>>().join(", ")
    }
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let edge = |edge: &Edge| format!("b{}({})", edge.to.0, self.list(&edge.args));
        for (index, block) in self.blocks.iter().enumerate() {
            writeln!(out, "b{index}({}):", self.list(&block.parameters))?;
            for &value in &block.body {
                let node = &self[value];
                writeln!(out, "    v{}: {:?} = {:?} {}", value.0, node.ty, node.op, self.list(&node.args))?;
            }
            match &block.terminator {
                Terminator::Exit => writeln!(out, "    exit"),
                Terminator::Jump(to) => writeln!(out, "    jump {}", edge(to)),
                Terminator::Branch(condition, [yes, no]) => {
                    writeln!(out, "    if {} {} else {}", self.list(&[*condition]), edge(yes), edge(no))
                }
            }?;
        }
        Ok(())
    }
}

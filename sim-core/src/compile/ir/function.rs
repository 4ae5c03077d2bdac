//! A kernel as blocks of SSA values. Blocks take parameters in place of phi nodes.

use super::{Integer, Op, Type};
use crate::isa;
use crate::source::Span;
use rustc_hash::FxHashMap;
use std::ops::{Deref, DerefMut, Index, IndexMut};

macro_rules! id {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
id!(Value, BlockId, SlotId, VariableId);

/// Up to four arguments, without an allocation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arguments {
    values: [Value; 4],
    len: u8,
}

impl Arguments {
    pub fn new(values: &[Value]) -> Self {
        let mut arguments = Self { len: values.len() as u8, ..Self::default() };
        arguments.copy_from_slice(values);
        arguments
    }
}

impl Deref for Arguments {
    type Target = [Value];
    fn deref(&self) -> &[Value] {
        &self.values[..usize::from(self.len)]
    }
}

impl DerefMut for Arguments {
    fn deref_mut(&mut self) -> &mut [Value] {
        &mut self.values[..usize::from(self.len)]
    }
}

/// What defines a [`Value`].
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    pub args: Arguments,
    pub ty: Type,
    pub span: Span,
    /// Which of [`Function::locals`] it is assigned to.
    pub local: Option<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub to: BlockId,
    pub args: Vec<Value>,
}

impl Edge {
    pub fn new(to: BlockId, args: &[Value]) -> Self {
        Self { to, args: args.to_vec() }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Terminator {
    /// The thread ends.
    #[default]
    Exit,
    Jump(Edge),
    /// The first edge if the condition holds, else the second.
    Branch(Value, [Edge; 2]),
}

impl Terminator {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Exit => &[],
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Exit => &mut [],
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
        }
    }

    pub fn condition(&self) -> Option<Value> {
        match self {
            Self::Branch(condition, _) => Some(*condition),
            _ => None,
        }
    }

    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.condition().into_iter().chain(self.edges().iter().flat_map(|edge| edge.args.iter().copied()))
    }

    pub fn map_uses(&mut self, map: &mut dyn FnMut(Value) -> Value) {
        if let Self::Branch(condition, _) = self {
            *condition = map(*condition);
        }
        self.edges_mut().iter_mut().flat_map(|edge| &mut edge.args).for_each(|arg| *arg = map(*arg));
    }
}

/// What `#pragma unroll` asked of a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unroll {
    #[default]
    Automatic,
    /// The pragma with no count.
    Full,
    /// 1 forbids unrolling.
    By(u32),
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub parameters: Vec<Value>,
    pub body: Vec<Value>,
    pub terminator: Terminator,
    /// The terminator's.
    pub span: Span,
    /// For the loop whose back edges come here.
    pub unroll: Unroll,
}

impl Block {
    pub fn only_exits(&self) -> bool {
        self.body.is_empty() && self.terminator == Terminator::Exit
    }
}

/// A variable and the alignment that it needs. Layout sets its offset.
#[derive(Clone, Debug)]
pub struct Storage {
    pub variable: isa::Variable,
    pub align: u32,
}

impl Storage {
    /// Arrays in local memory are aligned for the widest access.
    pub fn slot_align(&self) -> u32 {
        self.align.max(if self.variable.bytes >= 16 { 16 } else { 1 })
    }
}

/// `__launch_bounds__`.
#[derive(Clone, Copy, Debug)]
pub struct LaunchBounds {
    pub max_threads: u32,
    pub min_blocks: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<isa::Parameter>,
    /// The constant-bank offsets of the `__restrict__` pointers.
    pub restricted: Vec<u32>,
    pub variables: Vec<Storage>,
    pub slots: Vec<Storage>,
    pub locals: Vec<isa::Local>,
    /// The slots that hold one of them.
    pub slot_locals: FxHashMap<SlotId, u8>,
    pub strings: Vec<String>,
    pub launch_bounds: Option<LaunchBounds>,
    /// The entry is the first, and no edge leads to it.
    pub blocks: Vec<Block>,
    pub nodes: Vec<Node>,
    leaves: FxHashMap<(Op, Type), Value>,
}

impl Function {
    pub const ENTRY: BlockId = BlockId(0);

    /// A new value, which the caller puts in a block.
    pub fn add(&mut self, op: Op, args: &[Value], ty: Type, span: Span) -> Value {
        self.nodes.push(Node { op, args: Arguments::new(args), ty, span, local: None });
        Value(self.nodes.len() as u32 - 1)
    }

    /// A value keeps the first name that it is given. Leaves are shared, and so have none.
    pub fn name(&mut self, value: Value, local: Option<u8>) {
        let node = &mut self[value];
        node.local = node.local.or(local).filter(|_| !node.op.is_leaf());
    }

    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn add_parameter(&mut self, block: BlockId, ty: Type) -> Value {
        let value = self.add(Op::Parameter, &[], ty, self[block].span);
        self[block].parameters.push(value);
        value
    }

    /// Equal leaves are one value.
    pub fn leaf(&mut self, op: Op, ty: Type) -> Value {
        if let Some(&value) = self.leaves.get(&(op, ty)) {
            return value;
        }
        let value = self.add(op, &[], ty, Span::default());
        self.leaves.insert((op, ty), value);
        value
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.leaf(Op::Constant(bits & ty.mask()), ty)
    }

    pub fn bits(&self, value: Value) -> Option<u64> {
        match self[value].op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn signed(&self, value: Value) -> Option<i64> {
        self.bits(value).map(|bits| self[value].ty.sign_extend(bits))
    }

    /// A value as a base plus a constant.
    pub fn split_offset(&self, value: Value) -> (Value, i64) {
        match (self[value].op, &self[value].args[..]) {
            (Op::Integer(Integer::Add { .. }), &[base, b]) => {
                self.signed(b).map_or((value, 0), |b| (base, b))
            }
            _ => (value, 0),
        }
    }

    /// A `Bool` without the negation on it, and whether there was one.
    pub fn split_not(&self, value: Value) -> (Value, bool) {
        match (self[value].op, &self[value].args[..]) {
            (Op::Integer(Integer::Xor), &[inner, b]) if self.bits(b) == Some(1) => (inner, true),
            _ => (value, false),
        }
    }

    /// Leaves the blocks naming values that are gone, for a pass that makes every value anew.
    pub fn take_nodes(&mut self) -> Vec<Node> {
        self.leaves.clear();
        std::mem::take(&mut self.nodes)
    }

    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.nodes.len()];
        for block in &self.blocks {
            let args = block.body.iter().flat_map(|&value| self[value].args.iter().copied());
            args.chain(block.terminator.uses()).for_each(|value| counts[value.index()] += 1);
        }
        counts
    }

    /// The block that defines each value. Leaves count as the entry's.
    pub fn homes(&self) -> Vec<BlockId> {
        let mut homes = vec![Self::ENTRY; self.nodes.len()];
        for id in self.block_ids() {
            self[id].parameters.iter().chain(&self[id].body).for_each(|value| homes[value.index()] = id);
        }
        homes
    }

    /// The arguments on an edge between two blocks.
    pub fn passed(&self, from: BlockId, to: BlockId) -> &[Value] {
        self[from].terminator.edges().iter().find(|edge| edge.to == to).map_or(&[], |edge| &edge.args)
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }
}

impl Index<Value> for Function {
    type Output = Node;
    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl IndexMut<Value> for Function {
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.index()]
    }
}

impl Index<BlockId> for Function {
    type Output = Block;
    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Function {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}

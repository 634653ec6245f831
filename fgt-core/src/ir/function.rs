//! Functions: instructions in a tree of regions.
//!
//! An instruction can use constants, globals, the function's parameters and locals, and whatever
//! stands before it in its region or in those around it. A value leaves a region only as a result.
//! Entries of the vectors that the tree does not reach are garbage, and mean nothing.

use super::{ConstId, GlobalId, Op};
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct InstId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RegionId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ControlId(pub u32);

/// An operand.
#[derive(Clone, Copy, Eq)]
pub enum Value {
    Inst(InstId),
    /// Never a `ConstantKind::Derived`, except in a slot of a built-in that `may_be_specialized`.
    Const(ConstId),
    /// A pointer to the variable.
    Global(GlobalId),
}

impl Value {
    /// A number that differs for every value of one function.
    #[inline(always)]
    pub fn key(self) -> u64 {
        match self {
            Value::Inst(id) => (id.0 as u64) << 2,
            Value::Const(id) => (id.0 as u64) << 2 | 1,
            Value::Global(id) => (id.0 as u64) << 2 | 2,
        }
    }
}

impl PartialEq for Value {
    #[inline(always)]
    fn eq(&self, other: &Value) -> bool {
        self.key() == other.key()
    }
}

#[derive(Clone, Copy)]
pub struct Inst {
    pub op: Op,
    /// `VOID` if it has no value, as control instructions do not.
    pub ty: Type,
    /// Where its operands are in `Function::operands`.
    pub first_operand: u32,
    pub operand_count: u32,
    pub span: Span,
    pub flags: InstFlags,
    /// For debuggers.
    pub name: InstName,
}

/// An optional name in half the room. Instructions are most of a compile's peak memory.
#[derive(Clone, Copy)]
pub struct InstName(u32);

impl InstName {
    const NONE: InstName = InstName(u32::MAX);

    #[cfg(any(test, feature = "ir-text", feature = "spirv-in"))]
    pub fn set(&mut self, name: Option<Symbol>) {
        self.0 = name.map_or(u32::MAX, |name| name.0);
    }

    #[inline(always)]
    pub fn get(self) -> Option<Symbol> {
        if self.0 == u32::MAX { None } else { Some(Symbol(self.0)) }
    }

    /// The first name that a value is given stays.
    pub fn offer(&mut self, name: Symbol) {
        if self.0 == u32::MAX {
            self.0 = name.0;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct InstFlags {
    /// Drivers may not fuse or reorder this arithmetic.
    pub precise: bool,
    /// On an `Access` into an array of descriptors: its index may differ between invocations.
    pub non_uniform: bool,
    /// 16 bits are enough for this value or variable. It means nothing unless those are 32-bit numbers.
    pub relaxed: bool,
    /// Advice to the optimiser. On an `Add` of derivatives: the sign of a zero does not matter, so
    /// adding zero does nothing. On a `Variable`: it is less code in memory than as values.
    pub hinted: bool,
}

impl InstFlags {
    pub const NONE: InstFlags =
        InstFlags { precise: false, non_uniform: false, relaxed: false, hinted: false };
}

#[derive(Clone, Default)]
pub struct Region {
    /// Only the regions of a loop have any.
    pub parameters: Vec<InstId>,
    /// The last is the terminator.
    pub body: Vec<InstId>,
}

/// The parts of an `If`, `Switch` or `Loop`.
#[derive(Clone, Default)]
pub struct Control {
    pub regions: Vec<RegionId>,
    /// `Parameter` instructions, which what follows the control instruction can use.
    pub results: Vec<InstId>,
    /// Each value that a `Switch` tells apart, with the position of its region.
    pub cases: Vec<(u32, u32)>,
    pub hint: Option<Hint>,
    /// How many passes a loop is expected to have, or 0. It only sizes the tape of a derivative.
    pub expected_passes: u32,
}

/// Advice to the driver about a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// Unroll it.
    Unroll,
    /// Do not.
    DontUnroll,
}

#[derive(Clone)]
pub struct Function {
    pub name: Symbol,
    pub span: Span,
    /// Data, opaque values or `Function` pointers.
    pub parameters: Vec<InstId>,
    /// Data or `VOID`.
    pub result: Type,
    pub locals: Vec<InstId>,
    pub insts: Vec<Inst>,
    pub operands: Vec<Value>,
    /// The first is `Function::BODY`.
    pub regions: Vec<Region>,
    pub controls: Vec<Control>,
    /// Whether the optimiser should inline it whatever its size, since much of it then folds.
    pub prefers_inlining: bool,
}

impl Function {
    pub const BODY: RegionId = RegionId(0);

    /// A function with this many instructions is long.
    pub const LONG: usize = 1024;

    /// Stands in for a function that has been taken out of its place. It has not even a body.
    pub const ABSENT: Function = Function {
        name: Symbol(0),
        span: Span::NONE,
        parameters: Vec::new(),
        result: Type::VOID,
        locals: Vec::new(),
        insts: Vec::new(),
        operands: Vec::new(),
        regions: Vec::new(),
        controls: Vec::new(),
        prefers_inlining: false,
    };

    /// A function with no parameters and an empty body.
    pub fn new(name: Symbol, result: Type, span: Span) -> Function {
        let (parameters, locals, insts, operands, controls, prefers_inlining) = Default::default();
        let regions = vec![Region::default()];
        Function {
            name,
            span,
            parameters,
            result,
            locals,
            insts,
            operands,
            regions,
            controls,
            prefers_inlining,
        }
    }

    #[inline(always)]
    pub fn inst(&self, id: InstId) -> &Inst {
        &self.insts.as_slice()[id.0 as usize]
    }

    #[inline(always)]
    pub fn inst_mut(&mut self, id: InstId) -> &mut Inst {
        &mut self.insts.as_mut_slice()[id.0 as usize]
    }

    #[inline(always)]
    pub fn operands(&self, inst: &Inst) -> &[Value] {
        let first = inst.first_operand as usize;
        &self.operands.as_slice()[first..first + inst.operand_count as usize]
    }

    /// Cheaper than `operands` at opt-level 0, where slicing is a chain of calls.
    #[inline(always)]
    pub fn operand(&self, inst: &Inst, position: u32) -> Value {
        self.operands.as_slice()[(inst.first_operand + position) as usize]
    }

    #[inline(always)]
    pub fn region(&self, id: RegionId) -> &Region {
        &self.regions.as_slice()[id.0 as usize]
    }

    #[inline(always)]
    pub fn region_mut(&mut self, id: RegionId) -> &mut Region {
        &mut self.regions.as_mut_slice()[id.0 as usize]
    }

    #[inline(always)]
    pub fn control(&self, id: ControlId) -> &Control {
        &self.controls.as_slice()[id.0 as usize]
    }

    #[inline(always)]
    pub fn control_mut(&mut self, id: ControlId) -> &mut Control {
        &mut self.controls.as_mut_slice()[id.0 as usize]
    }

    /// Makes an instruction that stands nowhere yet.
    pub fn add_inst(&mut self, op: Op, ty: Type, mut operands: &[Value], span: Span) -> InstId {
        let (first_operand, operand_count) = (self.operands.len() as u32, operands.len() as u32);
        while let [operand, rest @ ..] = operands {
            self.operands.push(*operand);
            operands = rest;
        }
        let (flags, name) = (InstFlags::NONE, InstName::NONE);
        self.insts.push(Inst { op, ty, first_operand, operand_count, span, flags, name });
        InstId(self.insts.len() as u32 - 1)
    }

    /// Makes an instruction at the end of `region`.
    #[inline(always)]
    pub fn append(
        &mut self,
        region: RegionId,
        op: Op,
        ty: Type,
        operands: &[Value],
        span: Span,
    ) -> InstId {
        let id = self.add_inst(op, ty, operands, span);
        self.region_mut(region).body.push(id);
        id
    }

    pub fn add_region(&mut self) -> RegionId {
        self.regions.push(Region { parameters: Vec::new(), body: Vec::new() });
        RegionId(self.regions.len() as u32 - 1)
    }

    /// The regions that are in use, each before those inside it.
    pub fn tree(&self) -> Vec<RegionId> {
        let (mut regions, mut next) = (vec![Function::BODY], 0);
        while let (Some(&region), false) = (regions.get(next), self.controls.is_empty()) {
            for &id in &self.region(region).body {
                if let Some(control) = self.inst(id).op.control() {
                    regions.extend_from_slice(&self.control(control).regions);
                }
            }
            next += 1;
        }
        regions
    }

    pub fn add_control(&mut self, control: Control) -> ControlId {
        self.controls.push(control);
        ControlId(self.controls.len() as u32 - 1)
    }

    /// Makes room for a long function's instructions, whose `count` can be an ample guess. What stays
    /// untouched costs no memory, whereas a vector that doubles leaves its old copies behind.
    pub fn make_room(&mut self, count: usize) {
        if count >= 2 * Function::LONG {
            self.insts.reserve(count);
            self.operands.reserve(2 * count);
        }
    }

    /// Gives back spare room. All functions are alive at the peak of memory, and most are too small
    /// for that room to be untouched pages.
    pub fn shrink(&mut self) {
        self.insts.shrink_to_fit();
        self.operands.shrink_to_fit();
        self.regions.shrink_to_fit();
        self.controls.shrink_to_fit();
    }

    /// Whether an instruction makes a vector of one scalar.
    #[cfg(feature = "glsl-out")]
    pub fn is_splat(&self, inst: &Inst) -> bool {
        matches!(inst.op, Op::Construct)
            && inst.ty.is_vector()
            && inst.operand_count == inst.ty.rows()
            && (1..inst.operand_count).all(|at| self.operand(inst, at) == self.operand(inst, 0))
    }

    /// The scalar that such an instruction repeats.
    #[cfg(feature = "glsl-out")]
    pub fn splatted(&self, value: Value) -> Option<Value> {
        let Value::Inst(id) = value else { return None };
        self.is_splat(self.inst(id)).then(|| self.operand(self.inst(id), 0))
    }

    /// The index of the first `Access` in a chain, which picks a part of the whole variable.
    pub fn first_index(&self, mut pointer: Value) -> Option<Value> {
        let mut index = None;
        while let Value::Inst(id) = pointer
            && let inst @ Inst { op: Op::Access, .. } = self.inst(id)
        {
            (pointer, index) = (self.operand(inst, 0), Some(self.operand(inst, 1)));
        }
        index
    }

    /// The variable, parameter or `Dereference` that a chain of `Access` starts from.
    pub fn root(&self, mut pointer: Value) -> Value {
        while let Value::Inst(id) = pointer
            && let inst @ Inst { op: Op::Access, .. } = self.inst(id)
        {
            pointer = self.operand(inst, 0);
        }
        pointer
    }
}

//! Replaces single instructions of a function with sequences, for the passes that legalise.
//!
//! An instruction that is replaced keeps its handle and becomes the last of its sequence, so its
//! users need no change.

use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::builtin::{Argument, Builtin, resolve};
use crate::ir::{
    BinaryOp, Control, ControlId, Function, FunctionId, Inst, InstId, Module, Op, RegionId, Value,
};
use crate::types::{Number, Scalar, Space, Type};

pub struct Editor<'a> {
    /// Until `finish`, it holds `Function::ABSENT` in the place of `function`.
    pub module: &'a mut Module,
    pub function: Function,
    id: FunctionId,
    /// Where new instructions go: at its end.
    pub region: RegionId,
    pub span: Span,
}

/// Whether `function` may have an instruction that is `wanted`. Garbage counts too.
#[inline(always)]
pub fn may_have(function: &Function, wanted: impl Fn(&Inst) -> bool) -> bool {
    let mut insts = function.insts.as_slice();
    while let [inst, rest @ ..] = insts {
        if wanted(inst) {
            return true;
        }
        insts = rest;
    }
    false
}

impl<'a> Editor<'a> {
    pub fn new(module: &'a mut Module, id: FunctionId) -> Editor<'a> {
        let function = std::mem::replace(&mut module.functions[id.0 as usize], Function::ABSENT);
        Editor { module, span: function.span, function, id, region: Function::BODY }
    }

    pub fn finish(self) {
        self.module.functions[self.id.0 as usize] = self.function;
    }

    /// Calls `edit` for each instruction, definitions before their uses. What it adds goes before
    /// the instruction, which stays if it answers `true`.
    pub fn each(&mut self, edit: &mut dyn FnMut(&mut Editor, InstId, Inst) -> bool) {
        self.each_of(|_| true, edit);
    }

    /// The same for the instructions that are `wanted`. The others stay.
    pub fn each_of(
        &mut self,
        wanted: fn(&Inst) -> bool,
        edit: &mut dyn FnMut(&mut Editor, InstId, Inst) -> bool,
    ) {
        for region in self.function.tree() {
            let old = std::mem::take(&mut self.function.region_mut(region).body);
            let mut kept = 0;
            for at in 0..old.len() {
                let inst = self.function.inst(old[at]);
                if !wanted(inst) {
                    continue;
                }
                let inst = *inst;
                let body = &mut self.function.region_mut(region).body;
                if kept == 0 {
                    body.reserve(old.len() + 4);
                }
                if kept < at {
                    body.extend_from_slice(&old[kept..at]);
                }
                (self.region, self.span, kept) = (region, inst.span, at + 1);
                if edit(self, old[at], inst) {
                    self.function.region_mut(region).body.push(old[at]);
                }
            }
            let body = &mut self.function.region_mut(region).body;
            if kept == 0 {
                *body = old;
            } else {
                body.extend_from_slice(&old[kept..]);
            }
        }
    }

    pub fn add(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        Value::Inst(self.function.append(self.region, op, ty, operands, self.span))
    }

    /// Makes instruction `id` do what the one added last does, and drops that one.
    pub fn take_over(&mut self, id: InstId) {
        if let Some(last) = self.function.region_mut(self.region).body.pop() {
            let name = self.function.inst(id).name;
            *self.function.inst_mut(id) = Inst { name, ..*self.function.inst(last) };
        }
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.module.type_of(&self.function, value)
    }

    pub fn u32(&mut self, value: u32) -> Value {
        Value::Const(self.module.constants.u32(value))
    }

    pub fn local(&mut self, ty: Type) -> Value {
        let id = self.function.add_inst(Op::Variable, ty.pointer(Space::Function), &[], self.span);
        self.function.locals.push(id);
        Value::Inst(id)
    }

    pub fn parameter(&mut self, ty: Type) -> InstId {
        self.function.add_inst(Op::Parameter, ty, &[], self.span)
    }

    /// The type of a part that exists.
    pub fn part(&self, ty: Type, position: u32) -> Type {
        self.module.types.part(ty, position).unwrap_or(Type::VOID)
    }

    /// Adds no instruction for a part of a known constant.
    pub fn extract(&mut self, value: Value, position: u32) -> Value {
        if let Value::Const(whole) = value
            && let Some(part) = self.module.constants.part(&self.module.types, whole, position)
        {
            return Value::Const(part);
        }
        self.add(Op::Extract(position), self.part(self.type_of(value), position), &[value])
    }

    /// Every part of a value.
    pub fn parts(&mut self, value: Value) -> Vec<Value> {
        let mut parts = Vec::new();
        for position in 0..self.module.types.part_count(self.type_of(value)).unwrap_or(0) {
            parts.push(self.extract(value, position));
        }
        parts
    }

    /// A pointer to a part, which has the type of the part at `position`.
    pub fn access(&mut self, pointer: Value, position: u32, index: Value) -> Value {
        let ty = self.type_of(pointer);
        let part = self.part(ty.pointee(), position).pointer(ty.space().unwrap_or(Space::Function));
        self.add(Op::Access, part, &[pointer, index])
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.add(Op::Load, self.type_of(pointer).pointee(), &[pointer])
    }

    pub fn store(&mut self, pointer: Value, value: Value) {
        self.add(Op::Store, Type::VOID, &[pointer, value]);
    }

    /// `number` in every component of a scalar or vector.
    pub fn filled(&mut self, ty: Type, number: i128) -> Value {
        Value::Const(self.module.constants.filled(ty, Number::Int(number)))
    }

    pub fn binary(&mut self, operator: BinaryOp, left: Value, right: Value) -> Value {
        let ty = self.type_of(left);
        let ty = if operator.is_comparison() { ty.with_scalar(Scalar::Bool) } else { ty };
        self.add(Op::Binary(operator), ty, &[left, right])
    }

    /// An operation whose right operand is `number` in every component.
    pub fn with(&mut self, operator: BinaryOp, left: Value, number: i128) -> Value {
        let right = self.filled(self.type_of(left), number);
        self.binary(operator, left, right)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.add(Op::Select, self.type_of(if_true), &[condition, if_true, if_false])
    }

    /// A `Convert` or `Bitcast` to another scalar, unless the value has that one.
    pub fn cast(&mut self, op: Op, value: Value, scalar: Scalar) -> Value {
        let (from, to) = (self.type_of(value), self.type_of(value).with_scalar(scalar));
        if from == to { value } else { self.add(op, to, &[value]) }
    }

    /// A value as its twin under another layout, unless it has that type.
    pub fn as_type(&mut self, value: Value, ty: Type) -> Value {
        let op = if ty.is_numeric() { Op::Convert } else { Op::Relayout };
        if self.type_of(value) == ty { value } else { self.add(op, ty, &[value]) }
    }

    /// Calls a built-in function that writes no argument.
    pub fn call(&mut self, name: &str, operands: &[Value]) -> Value {
        let arguments: Vec<_> = operands.mapped(|&it| Argument::Typed(self.type_of(it).pointee()));
        let found = Builtin::find(name).and_then(|it| resolve(&self.module.types, it, &arguments));
        let found = found.expect("passes call built-in functions as the table has them");
        self.add(Op::Builtin(found.form), found.result, operands)
    }

    /// Adds an `If` that does nothing but `exit` when `condition` holds.
    pub fn exit_if(&mut self, condition: Value, exit: Op) {
        let arm = self.function.add_region();
        self.function.append(arm, exit, Type::VOID, &[], self.span);
        self.only_if(condition, arm);
    }

    /// Adds an `If` with an empty `else`.
    pub fn only_if(&mut self, condition: Value, arm: RegionId) {
        let regions = vec![arm, self.function.add_region()];
        self.function.append(regions[1], Op::Yield, Type::VOID, &[], self.span);
        let control = self.function.add_control(Control { regions, ..Control::default() });
        self.add(Op::If(control), Type::VOID, &[condition]);
    }

    /// Adds a loop that runs what `body` adds for each integer below `count`.
    pub fn repeat(&mut self, count: Value, body: &mut dyn FnMut(&mut Editor, Value)) {
        self.repeat_to(count, &[], body);
    }

    /// The same for a loop whose results are `last` if it runs to its end.
    pub fn repeat_to(
        &mut self,
        count: Value,
        last: &[Value],
        body: &mut dyn FnMut(&mut Editor, Value),
    ) -> ControlId {
        let (outer, index) = (self.region, self.parameter(self.type_of(count)));
        let regions = vec![self.function.add_region(), self.function.add_region()];
        let zero = self.filled(self.type_of(count), 0);
        self.function.region_mut(regions[0]).parameters.push(index);
        let index = Value::Inst(index);
        self.region = regions[0];
        let is_done = self.binary(BinaryOp::GreaterEqual, index, count);
        let exit = self.function.add_region();
        self.function.append(exit, Op::Break, Type::VOID, last, self.span);
        self.only_if(is_done, exit);
        body(self, index);
        self.add(Op::Continue, Type::VOID, &[]);
        self.region = regions[1];
        let next = self.with(BinaryOp::Add, index, 1);
        self.add(Op::Repeat, Type::VOID, &[next]);
        self.region = outer;
        let control = self.function.add_control(Control { regions, ..Control::default() });
        self.add(Op::Loop(control), Type::VOID, &[zero]);
        control
    }
}

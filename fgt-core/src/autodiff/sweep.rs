//! Writes a variant. This file copies the function's own computation, which both modes share.

use super::activity::Activity;
use super::flat::{Branch, Flat, Step};
use super::formula::Formulas;
use super::gather::Gathered;
use super::loops::Record;
use super::outline::Outline;
use super::variant::{Key, MAY_DROP, Variants};
use super::writer::{Held, Writer};
use super::{rules, sign};
use crate::base::diagnostic::Fallible;
use crate::ir::derivative::Own;
use crate::ir::{Control, FunctionId, Inst, InstId, Op, RegionId, Value};
use crate::types::{Space, Type};

/// What is written beside the function's own computation.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Plain,
    Tangents,
    /// What the walk backwards needs of calls and loops.
    Record,
}

/// What becomes of a load, if its values go on a tape: the tape, and the pass.
#[derive(Clone, Copy)]
pub enum Replay {
    Write(Value, Value),
    Read(Value, Value),
}

/// What the sweep knows of an instruction of the source.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    /// Its latest copy.
    pub value: Option<Held>,
    /// Its tangent, or the part of its adjoint that comes from its own block.
    pub change: Option<Held>,
    /// The variable for the rest of its adjoint or, if it is a variable, for its derivative.
    pub shadow: Option<Value>,
    pub replay: Option<Replay>,
}

pub struct Sweep<'a, 'b> {
    pub out: Writer<'a>,
    pub variants: &'a mut Variants<'b>,
    pub flat: &'a Flat,
    pub active: &'a [bool],
    pub has_bits: &'a [bool],
    pub is_sure: &'a [bool],
    pub is_steep: &'a [bool],
    pub key: &'a Key,
    /// Whether an adjoint may be zero because this function or a caller dropped its value.
    pub may_drop: bool,
    /// By `InstId`.
    pub entries: Vec<Entry>,
    /// By loop, as is `outlines`.
    pub records: Vec<Option<Record>>,
    pub outlines: Vec<Option<Outline>>,
    /// By `InstId` of a call: what its variables held before it.
    pub snapshots: Vec<Vec<Held>>,
    /// By `InstId`: the parts of its adjoint that wait for a factor.
    pub gathered: Vec<Vec<Gathered>>,
    /// The block being walked backwards.
    pub block: u32,
}

impl<'a, 'b> Sweep<'a, 'b> {
    pub fn new(
        out: Writer<'a>,
        variants: &'a mut Variants<'b>,
        flat: &'a Flat,
        activity: &'a Activity,
        key: &'a Key,
    ) -> Sweep<'a, 'b> {
        let Activity { active, has_bits, is_sure, is_steep } = activity;
        let entries = vec![Entry::default(); active.len()];
        let (records, snapshots) = (vec![None; flat.loops], vec![Vec::new(); active.len()]);
        let traits = variants.traits[key.function.0 as usize];
        let may_drop = key.is_reverse && (key.may_drop || traits & MAY_DROP != 0);
        Sweep {
            out,
            variants,
            flat,
            active,
            has_bits,
            is_sure,
            is_steep,
            key,
            may_drop,
            entries,
            records,
            outlines: vec![None; flat.loops],
            snapshots,
            gathered: vec![Vec::new(); active.len()],
            block: 0,
        }
    }

    pub fn write(mut self) -> Fallible<()> {
        let (flat, function, is_reverse) = (self.flat, &self.flat.function, self.key.is_reverse);
        self.out.function.make_room(6 * function.insts.len());
        for &parameter in &function.parameters {
            let copy = self.out.add_parameter(function.inst(parameter).ty);
            self.set(parameter, copy);
        }
        let mut outputs = Vec::new();
        for (&parameter, &varies) in function.parameters.iter().zip(&self.key.varied) {
            let ty = function.inst(parameter).ty;
            if !varies || !self.out.module.has_floats(ty) {
                continue;
            }
            let change = self.change_parameter(ty.pointee(), is_reverse || ty.is_pointer())?;
            match ty.is_pointer() {
                true => self.entry(parameter).shadow = Some(change),
                false if is_reverse => outputs.push((parameter, change)),
                false => self.entry(parameter).change = Some(self.out.hold(change)),
            }
        }
        let last = match flat.result.filter(|_| self.out.module.has_floats(function.result)) {
            Some(result) => Some((result, self.change_parameter(function.result, !is_reverse)?)),
            None => None,
        };
        for &local in function.locals.iter().filter(|&&local| flat.home(local).depth == 0) {
            self.renew(local);
        }
        self.copy_steps(&flat.body.steps, if is_reverse { Mode::Record } else { Mode::Tangents })?;
        let value = flat.result.map(|result| self.value(result));
        match last {
            Some((result, seed)) if is_reverse => self.give(result, seed)?,
            Some((result, place)) => {
                let tangent = self.tangent_or_zero(result)?;
                self.out.store(place, tangent);
            }
            None => {}
        }
        if is_reverse {
            self.reverse_block(&flat.body)?;
        }
        for (parameter, place) in outputs {
            let adjoint = self.adjoint_or_zero(parameter)?;
            self.out.store(place, adjoint);
        }
        // Memory would otherwise peak here.
        drop((self.entries, self.snapshots, self.gathered));
        self.out.finish(value);
        Ok(())
    }

    fn change_parameter(&mut self, primal: Type, is_pointer: bool) -> Fallible<Value> {
        let ty = self.out.module.tangent(primal)?;
        Ok(self.out.add_parameter(if is_pointer { ty.pointer(Space::Function) } else { ty }))
    }

    #[inline(always)]
    pub fn entry(&mut self, id: InstId) -> &mut Entry {
        &mut self.entries.as_mut_slice()[id.0 as usize]
    }

    pub fn set(&mut self, id: InstId, value: Value) {
        self.entry(id).value = Some(self.out.hold(value));
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.out.module.type_of(&self.flat.function, value)
    }

    /// The instruction that a value of the source is, if it has a derivative.
    pub fn varying(&self, value: Value) -> Option<InstId> {
        let Value::Inst(id) = value else { return None };
        let ty = self.flat.function.inst(id).ty;
        (self.active[id.0 as usize] && self.out.module.has_floats(ty)).then_some(id)
    }

    /// Whether any of this part of `Flat::order` is active.
    pub fn is_active(&self, order: &std::ops::Range<usize>) -> bool {
        self.flat.order[order.clone()].iter().any(|id| self.active[id.0 as usize])
    }

    /// Gives a variable of the source a new copy.
    pub fn renew(&mut self, variable: InstId) {
        let ty = self.flat.function.inst(variable).ty.pointee();
        let copy = match variable.0 >= self.flat.first_made {
            true => self.out.cleared(ty, self.out.depth()),
            false => self.out.local(ty),
        };
        self.set(variable, copy);
    }

    /// Whether no variable can hold it, so that it is computed again wherever it is used.
    pub fn is_recomputed(&self, inst: &Inst) -> bool {
        let (types, ty) = (&self.out.module.types, inst.ty);
        !matches!(inst.op, Op::Parameter | Op::Variable)
            && ty != Type::VOID
            && (!types.is_data(ty) || types.logical(ty) != ty)
    }

    /// The copy of a value of the source, for use here.
    pub fn value(&mut self, value: Value) -> Value {
        let Value::Inst(id) = value else { return value };
        let inst = self.flat.function.inst(id);
        match &mut self.entries.as_mut_slice()[id.0 as usize].value {
            Some(variable) if inst.ty.is_pointer() => variable.value,
            Some(held) => self.out.fetch(held),
            None => self.copy_inst(inst),
        }
    }

    pub fn values(&mut self, inst: &Inst) -> Vec<Value> {
        let mut values = self.flat.function.operands(inst).to_vec();
        for value in &mut values {
            *value = self.value(*value);
        }
        values
    }

    fn copy_inst(&mut self, inst: &Inst) -> Value {
        let operands = self.values(inst);
        let region = self.out.region;
        let id = self.out.function.append(region, inst.op, inst.ty, &operands, inst.span);
        let copy = self.out.function.inst_mut(id);
        (copy.flags, copy.name) = (inst.flags, inst.name);
        Value::Inst(id)
    }

    /// The variable that holds the derivative of a value or variable of the source.
    pub fn shadow(&mut self, id: InstId) -> Fallible<Value> {
        if let Some(shadow) = self.entry(id).shadow {
            return Ok(shadow);
        }
        let (ty, mut outcome) = (self.flat.function.inst(id).ty.pointee(), Ok(()));
        let shadow = self.out.in_prologue(self.flat.home(id).depth as usize, &mut |out| {
            let zero = out.zero(ty).map_err(|error| outcome = Err(error));
            let zero = zero.unwrap_or_else(|()| out.u32(0));
            out.variable(zero)
        });
        self.entry(id).shadow = Some(shadow);
        outcome.map(|()| shadow)
    }

    /// Where the derivative is of what a pointer of the source points to.
    pub fn shadow_place(&mut self, pointer: Value) -> Fallible<Value> {
        let function = &self.flat.function;
        let inst = match pointer {
            Value::Inst(id) if function.inst(id).op == Op::Access => function.inst(id),
            Value::Inst(id) => return self.shadow(id),
            Value::Global(id) => {
                return Ok(Value::Global(self.out.module.derivatives.gradient(id).unwrap_or(id)));
            }
            Value::Const(_) => return Ok(pointer),
        };
        let base = self.shadow_place(function.operand(inst, 0))?;
        let index = self.value(function.operand(inst, 1));
        let is_struct = self.out.module.types.as_struct(self.out.type_of(base).pointee()).is_some();
        let position = self.out.module.integer(index).filter(|_| is_struct).unwrap_or(0);
        Ok(self.out.access(base, position as u32, index))
    }

    /// The rule of an instruction that has been copied, if it has one.
    pub fn formulas(&mut self, id: InstId) -> Option<Formulas> {
        let inst = self.flat.function.inst(id);
        let rule = rules::find(inst.op, inst.operand_count as usize)?;
        let (mut operands, mut result) = (self.values(inst), self.value(Value::Inst(id)));
        if !inst.ty.is_numeric() {
            operands.push(self.out.extract(result, 1));
            result = self.out.extract(result, 0);
        }
        let is_singular =
            rule.is_singular && !sign::is_decay(self.out.module, &self.flat.function, inst);
        let is_guarded =
            is_singular || rule.has_pole && !self.key.is_reverse || self.may_be_dropped(id);
        let is_steep = self.is_steep[id.0 as usize];
        Some(Formulas::new(&mut self.out, rule, &operands, result, is_guarded, is_steep))
    }

    /// Whether its adjoint may be zero beside a NaN.
    pub fn may_be_dropped(&self, id: InstId) -> bool {
        self.may_drop && !self.is_sure[id.0 as usize]
    }

    /// The key of the variant for a call.
    pub fn callee_key(&self, call: InstId, function: FunctionId) -> Key {
        let (source, is_reverse) = (&self.flat.function, self.key.is_reverse);
        let mut is_steep = is_reverse && self.is_steep[call.0 as usize];
        let (mut varied, mut with_bits) = (Vec::new(), Vec::new());
        for (position, &operand) in source.operands(source.inst(call)).iter().enumerate() {
            varied.push(self.varying(operand).is_some());
            let Value::Inst(id) = operand else { continue };
            with_bits.extend(self.has_bits[id.0 as usize].then_some(position));
            is_steep |=
                (!is_reverse || source.inst(id).ty.is_pointer()) && self.is_steep[id.0 as usize];
        }
        let (may_drop, is_sure) = (self.may_drop, !self.may_be_dropped(call));
        Key { function, may_drop, is_sure, is_steep, varied, with_bits, ..*self.key }
    }

    /// Applies a function's own derivative to `seed`: its `jvp` or its `vjp`, as the variant's mode is.
    pub fn own_derivative(&mut self, inst: &Inst, own: Own, seed: Value) -> Fallible<Value> {
        let mut arguments = self.values(inst);
        let (wanted, other) =
            if self.key.is_reverse { (own.vjp, own.jvp) } else { (own.jvp, own.vjp) };
        if let Some(rule) = wanted {
            arguments.insert(1, seed);
            return Ok(self.out.call_function(rule, &arguments));
        }
        // The other rule is linear in its seed, so its own `vjp`, anywhere, is its transpose.
        let copy = other.and_then(|rule| self.variants.reach.copies[rule.0 as usize]);
        let function = copy.expect("an active call has a rule, and that has been copied");
        let zero = self.out.zero(if self.key.is_reverse {
            self.out.type_of(arguments[0])
        } else {
            inst.ty
        })?;
        arguments.insert(1, zero);
        let varied = (0..arguments.len()).map(|position| position == 1).collect();
        let mut key = Key {
            function,
            is_reverse: true,
            is_backward: false,
            may_drop: true,
            is_sure: false,
            is_steep: false,
            varied,
            with_bits: Vec::new(),
        };
        let variant = self.variants.get(self.out.module, &mut key);
        let mut found = zero;
        for (position, &varies) in key.varied.iter().enumerate() {
            if varies {
                let zero = self.out.zero(self.out.type_of(arguments[position]))?;
                arguments.push(self.out.variable(zero));
                found = if position == 1 { arguments[arguments.len() - 1] } else { found };
            }
        }
        arguments.push(seed);
        self.out.call_function(variant, &arguments);
        Ok(self.out.load(found))
    }

    pub fn copy_steps(&mut self, steps: &[Step], mode: Mode) -> Fallible<()> {
        for step in steps {
            match step {
                Step::Plain(id) => self.copy_step(*id, mode)?,
                Step::Loop(inner) if mode == Mode::Plain => self.rerun_loop(inner)?,
                Step::Loop(inner) => self.copy_loop(inner, mode)?,
                Step::Branch(branch) => {
                    let mut regions = Vec::new();
                    for arm in &branch.arms {
                        let outside = self.out.enter();
                        self.copy_steps(&arm.steps, mode)?;
                        regions.push(self.out.leave(outside, Op::Yield));
                    }
                    self.branch(branch, regions);
                }
            }
        }
        Ok(())
    }

    /// Adds an `If` or a `Switch` that chooses among `regions` as `branch` does.
    pub fn branch(&mut self, branch: &Branch, regions: Vec<RegionId>) {
        let (selector, cases) =
            (self.value(branch.selector), branch.cases.clone().unwrap_or_default());
        let control =
            self.out.function.add_control(Control { regions, cases, ..Control::default() });
        let op = if branch.cases.is_some() { Op::Switch(control) } else { Op::If(control) };
        self.out.add(op, Type::VOID, &[selector]);
    }

    fn copy_step(&mut self, id: InstId, mode: Mode) -> Fallible<()> {
        let inst = self.flat.function.inst(id);
        self.out.span = inst.span;
        let mode = if self.active[id.0 as usize] { mode } else { Mode::Plain };
        match (inst.op, mode) {
            (Op::Call(callee), Mode::Tangents) => return self.forward_call(id, inst, callee),
            (Op::Call(_), Mode::Record) => {
                for &argument in self.flat.function.operands(inst) {
                    if self.flat.variable(self.out.module, argument).is_some() {
                        let variable = self.value(argument);
                        let before = self.out.load(variable);
                        self.snapshots[id.0 as usize].push(self.out.hold(before));
                    }
                }
            }
            _ => {}
        }
        if let Some(Replay::Read(tape, pass)) = self.entry(id).replay {
            let place = self.out.element(tape, pass);
            let value = self.out.load(place);
            self.set(id, value);
        } else if !self.is_recomputed(inst) {
            let value = self.copy_inst(inst);
            self.set(id, value);
            if let Some(Replay::Write(tape, pass)) = self.entry(id).replay {
                let place = self.out.element(tape, pass);
                self.out.store(place, value);
            }
        }
        if mode == Mode::Record
            && let Some(twin) = rules::twin(inst.op)
        {
            // The optimiser gives this to the way back.
            let operands = self.values(inst);
            self.out.call(twin, &operands);
        }
        if mode == Mode::Tangents { self.forward(id, inst) } else { Ok(()) }
    }
}

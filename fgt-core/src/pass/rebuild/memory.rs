//! Real memory: loads whose value is known, and stores that nothing can see.
//!
//! Each pointer remembers its last access, and each *root* when it was last read and written. A
//! variable is its own root, except that all buffers share one: the host may bind one range twice.
//! Times only rise, so a write in one branch counts in the other too, which is safe.

use super::super::effect::{Kind, is_volatile, kind};
use super::super::survey::position;
use super::variables::IN_MEMORY;
use super::{Cell, Pass, Rebuilder, Tables};
use crate::analysis::{Usage, Uses};
use crate::builtin::Variable;
use crate::ir::{ConstId, Flags, GlobalId, Inst, InstId, Module, Op, Value};
use crate::types::{Space, Type, TypeKind};

#[derive(Clone, Copy)]
pub enum Class {
    /// Only this function's instructions reach it.
    Local,
    /// Calls and built-ins may reach it too.
    Global,
    /// Nothing writes it.
    Fixed,
    /// Every access must happen.
    Volatile,
}

impl Cell {
    pub(super) const LOCAL: Cell = Cell {
        slot: IN_MEMORY,
        class: Class::Local,
        root: 0,
        last_access: (InstId(0), 0),
        read: 0,
        written: 0,
    };
}

impl Tables {
    pub fn new(module: &Module, uses: &Uses) -> Tables {
        let buffers = module.globals.len() as u32;
        let mut cells = Vec::with_capacity(buffers as usize + 256);
        for (id, global) in module.globals.iter().enumerate() {
            let class = match global.space {
                _ if is_volatile(module, Value::Global(GlobalId(id as u32))) => Class::Volatile,
                _ if global.builtin.is_some_and(Variable::may_change) => Class::Global,
                Space::Private => Class::Fixed,
                space if space.is_read_only() => Class::Fixed,
                _ => Class::Global,
            };
            let is_shared = global.space == Space::Storage
                && !global.qualifiers.flags.has(Flags::RESTRICT)
                || global.is_shared_block();
            let root = if is_shared { buffers } else { id as u32 };
            cells.push(Cell { class, root, ..Cell::LOCAL });
        }
        for function in &uses.functions {
            for touch in &function.touches {
                if touch.usage.has(Usage::WRITE)
                    && let class @ Class::Fixed = &mut cells[touch.global.0 as usize].class
                    && module.global(touch.global).space == Space::Private
                {
                    *class = Class::Global;
                }
            }
        }
        cells.push(Cell { class: Class::Global, root: buffers, ..Cell::LOCAL });
        Tables { first_copies: vec![0; module.functions.len()], cells, buffers, clock: 0 }
    }
}

impl Rebuilder<'_> {
    #[inline(always)]
    pub(super) fn tick(&mut self) -> u32 {
        self.tables.clock += 1;
        self.tables.clock
    }

    #[inline(always)]
    fn root_of(&mut self, pointer: Value) -> &mut Cell {
        let root = self.cell(pointer).root;
        &mut self.tables.cells.as_mut_slice()[root as usize]
    }

    pub(super) fn access(&mut self, inst: &Inst, base: Value, index: Value) -> Value {
        let Cell { slot, class, root, .. } = *self.cell(base);
        if slot != IN_MEMORY {
            return self.access_promoted(inst.ty, base, index);
        }
        if let (Class::Local, Value::Const(_), Value::Inst(_)) =
            (class, index, self.source.operand(inst, 1))
        {
            self.is_worth_repeating = true;
        }
        let pointer = self.number(Op::Access, inst.ty, &[base, index]);
        let cell = self.cell(pointer);
        (cell.class, cell.root) = (class, root);
        pointer
    }

    pub(super) fn dereference(&mut self, ty: Type, operands: &[Value]) -> Value {
        let pointer = self.number(Op::Dereference, ty, operands);
        let buffers = self.tables.buffers;
        let class = match self.module.types.kind(self.type_of(operands[0])) {
            TypeKind::Address(address) if address.coherent || address.volatile => Class::Volatile,
            _ => Class::Global,
        };
        let cell = self.cell(pointer);
        (cell.class, cell.root) = (class, buffers);
        pointer
    }

    pub(super) fn load(&mut self, pointer: Value, ty: Type) -> Value {
        let Cell { slot, class, .. } = *self.cell(pointer);
        if slot != IN_MEMORY {
            return self.load_promoted(pointer, ty);
        }
        if matches!(class, Class::Fixed)
            && self.passes.has(Pass::Fold)
            && let Some(constant) = self.initial_value(pointer)
        {
            return Value::Const(constant);
        }
        if let Some(value) = self.content(pointer) {
            return value;
        }
        if let Some(value) = self.load_from_whole(pointer, ty) {
            return value;
        }
        let (id, now) = (self.append(Op::Load, ty, &[pointer]), self.tick());
        self.cell(pointer).last_access = (id, now);
        self.root_of(pointer).read = now;
        if let Class::Volatile = class {
            // It may be how this invocation learns that others have written.
            self.clobber();
        }
        Value::Inst(id)
    }

    /// Takes a part from the value of the whole, if that is known. An input vector is always read
    /// whole, which is shorter.
    fn load_from_whole(&mut self, pointer: Value, ty: Type) -> Option<Value> {
        let (Op::Access, [base, index, ..]) = self.definition(pointer) else { return None };
        let (position, whole) = (position(self.module, index)?, self.type_of(base));
        let is_input_vector =
            matches!((base, self.cell(base).class), (Value::Global(_), Class::Fixed))
                && matches!(whole.space(), Some(Space::Input))
                && whole.pointee().is_vector()
                && self.passes.has(Pass::Memory);
        self.module.types.part(whole.pointee(), position)?;
        let value =
            if is_input_vector { self.load(base, whole.pointee()) } else { self.content(base)? };
        Some(self.emit(Op::Extract(position), ty, &[value]))
    }

    /// The part of a variable's initializer that `pointer` leads to.
    fn initial_value(&mut self, pointer: Value) -> Option<ConstId> {
        if let Value::Global(global) = pointer {
            let global = self.module.global(global);
            return global.initializer.filter(|_| matches!(global.space, Space::Private));
        }
        let (Op::Access, [base, index, ..]) = self.definition(pointer) else { return None };
        let (whole, position) = (self.initial_value(base)?, position(self.module, index)?);
        self.module.constants.part(&self.module.types, whole, position)
    }

    /// What the memory behind `pointer` is known to hold.
    fn content(&mut self, pointer: Value) -> Option<Value> {
        let Cell { class, last_access: (access, time), .. } = *self.cell(pointer);
        if time <= self.began || !self.passes.has(Pass::Memory) {
            return None;
        }
        let is_fresh = time > self.looped && time >= self.root_of(pointer).written;
        let holds = match class {
            Class::Fixed => true,
            Class::Local => is_fresh,
            Class::Global => is_fresh && time > self.clobbered,
            Class::Volatile => false,
        };
        if !holds || !self.dominates(access) {
            return None;
        }
        let inst = self.out.inst(access);
        Some(if let Op::Store = inst.op { self.out.operand(inst, 1) } else { Value::Inst(access) })
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value) {
        let Cell { slot, class, last_access: (previous, time), .. } = *self.cell(pointer);
        if slot != IN_MEMORY {
            return self.store_promoted(pointer, value);
        }
        if matches!(self.content(pointer), Some(known) if known == value) {
            return;
        }
        let is_unseen = match class {
            Class::Local => time > self.began,
            Class::Global => time > self.observed,
            _ => false,
        };
        if is_unseen
            && self.passes.has(Pass::Memory)
            && time > self.root_of(pointer).read
            && time > self.regions[self.region.0 as usize].left
            && self.region.0 == self.home(previous).0
        {
            self.dead_stores.push(previous);
        }
        if let Class::Volatile = class {
            self.clobber();
        }
        let (id, now) = (self.append(Op::Store, Type::VOID, &[pointer, value]), self.tick());
        self.cell(pointer).last_access = (id, now);
        self.root_of(pointer).written = now;
        self.disturb();
    }

    /// Copies a built-in, or a call that stays.
    pub(super) fn call(&mut self, inst: &Inst, operands: &[Value]) -> Value {
        let kind = match inst.op {
            Op::Builtin(form) => kind(form),
            Op::Call(callee) if !self.surveys[callee.0 as usize].has_effects => Kind::Varying,
            _ => Kind::Effect,
        };
        if let Kind::Pure = kind {
            return self.emit(inst.op, inst.ty, operands);
        }
        let now = self.tick();
        for &operand in operands {
            if self.type_of(operand).is_pointer() {
                let root = self.root_of(operand);
                root.read = now;
                if let Kind::Effect = kind {
                    root.written = now;
                }
            }
        }
        self.observed = now;
        if let Kind::Varying = kind {
            return self.number_since(self.undisturbed, inst.op, inst.ty, operands);
        }
        let id = self.append(inst.op, inst.ty, operands);
        self.clobber();
        Value::Inst(id)
    }

    fn clobber(&mut self) {
        self.clobbered = self.tick();
        self.observed = self.clobbered;
        self.disturb();
    }
}

//! Writes instructions, and brings each operand to the type and the region where it is needed.
//!
//! SPIR-V lets a value be used wherever its definition dominates, and the IR only in its region. One
//! that is needed outside goes through a local variable, which the optimiser turns into a result.

use super::binary::Instruction;
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::base::hash::{HashIndex, mix};

use crate::ir::{self, BinaryOp, ConstId, ConstantKind, Function, InstId, Op, RegionId, Value};
use crate::types::{Scalar, Space, Type};

/// The function being written.
pub struct Body {
    pub function: Function,
    /// Outside a function, operations make constants.
    pub is_open: bool,
    /// Where instructions go.
    pub region: RegionId,
    /// Whether each region has ended.
    pub ended: Vec<bool>,
    /// By `InstId`.
    homes: Vec<Home>,
    /// Instructions to put in at the end, each with its region and its position there.
    late: Vec<(u32, u32, InstId)>,
    /// The instruction that computes each derived constant, and an index of them.
    derived: Vec<(ConstId, InstId)>,
    derived_index: HashIndex,
}

/// Where a value is defined.
#[derive(Clone, Copy)]
struct Home {
    /// It is in scope until this region ends.
    scope: RegionId,
    /// It can first be used at this position of this region.
    region: RegionId,
    position: u32,
    /// The variable that holds it too.
    variable: Option<InstId>,
}

const EVERYWHERE: Home =
    Home { scope: Function::BODY, region: Function::BODY, position: 0, variable: None };

impl Body {
    pub fn none() -> Body {
        let (ended, homes, late, derived, derived_index) = Default::default();
        let (function, region) = (Function::ABSENT, Function::BODY);
        Body { function, is_open: false, region, ended, homes, late, derived, derived_index }
    }

    /// Starts on a function that has `length` instructions in SPIR-V.
    pub fn open(&mut self, mut function: Function, length: usize) {
        function.insts.reserve(length);
        function.operands.reserve(length + length / 2);
        (self.function, self.is_open, self.region) = (function, true, Function::BODY);
        self.ended.clear();
        self.ended.push(false);
        self.homes.clear();
        self.homes.reserve(length);
    }

    /// Notes that `id` can be used from here until `scope` ends.
    #[inline(always)]
    pub fn settle(&mut self, id: InstId, scope: RegionId) {
        if scope.0 == Function::BODY.0 {
            return;
        }
        let position = self.function.region(self.region).body.len() as u32;
        let home = Home { scope, region: self.region, position, variable: None };
        while self.homes.len() < id.0 as usize {
            self.homes.push(EVERYWHERE);
        }
        if self.homes.len() == id.0 as usize {
            self.homes.push(home);
        } else {
            self.homes.as_mut_slice()[id.0 as usize] = home;
        }
    }

    pub fn finish(&mut self) -> Function {
        // The sort is stable, so derived constants stay after their operands.
        self.late.sort_by_key(|late| (late.0, late.1));
        for late in self.late.chunk_by(|one, other| one.0 == other.0) {
            let body = &mut self.function.region_mut(RegionId(late[0].0)).body;
            let (old, mut taken) = (std::mem::take(body), 0);
            for &(_, position, id) in late {
                body.extend_from_slice(&old[taken..position as usize]);
                body.push(id);
                taken = position as usize;
            }
            body.extend_from_slice(&old[taken..]);
        }
        self.late.clear();
        (self.is_open, self.derived, self.derived_index) = Default::default();
        std::mem::replace(&mut self.function, Function::ABSENT)
    }
}

impl Reader<'_> {
    #[inline(always)]
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.module.type_of(&self.body.function, value)
    }

    /// An instruction on operands that are in scope.
    pub(super) fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Fallible<Value> {
        if self.body.is_open {
            return self.append(op, ty, operands);
        }
        self.spend(1)?;
        self.derive(op, ty, operands)
    }

    /// The same, in a function.
    #[inline(always)]
    pub(super) fn append(&mut self, op: Op, ty: Type, operands: &[Value]) -> Fallible<Value> {
        self.spend(1)?;
        let body = &mut self.body;
        let id = body.function.append(body.region, op, ty, operands, self.span);
        body.settle(id, body.region);
        Ok(Value::Inst(id))
    }

    /// An operation that keeps the type of `left`, or compares.
    pub(super) fn binary(
        &mut self,
        operator: BinaryOp,
        left: Value,
        right: Value,
    ) -> Fallible<Value> {
        let ty = self.type_of(left);
        let ty = if operator.is_comparison() { ty.with_scalar(Scalar::Bool) } else { ty };
        self.emit(Op::Binary(operator), ty, &[left, right])
    }

    /// The vector of these components, if all are known.
    pub(super) fn known_vector(&mut self, ty: Type, components: &[Value]) -> Option<Value> {
        let (constants, mut parts) = (&mut self.module.constants, [ConstId(0); 4]);
        if !ty.is_vector() || components.len() != ty.rows() as usize {
            return None;
        }
        for (part, &component) in parts.iter_mut().zip(components) {
            let Value::Const(id) = component else { return None };
            *part =
                (constants.is_known(id) && constants.get(id).ty == ty.component()).then_some(id)?;
        }
        Some(Value::Const(constants.composite(ty, &parts[..components.len()])))
    }

    /// An operation on constants, as a constant.
    pub(super) fn derive(&mut self, op: Op, ty: Type, operands: &[Value]) -> Fallible<Value> {
        if op == Op::Construct
            && let Some(vector) = self.known_vector(ty, operands)
        {
            return Ok(vector);
        }
        let (count, mut is_known) = (operands.len(), true);
        let (mut parts, mut types) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for &operand in operands {
            let Value::Const(part) = operand else {
                return Err(self.malformed("a constant can only be made of constants"));
            };
            is_known &= self.module.constants.is_known(part);
            types.push(self.type_of(operand));
            parts.push(part);
        }
        if op == Op::Dereference || !ir::fits(&self.module.types, op, ty, &types) {
            return Err(ir::misfit(&self.module, op, ty, &types, self.span));
        }
        Ok(Value::Const(match (op, parts.first().map(|&id| &self.module.constants.get(id).kind)) {
            _ if is_known => match ir::eval::fold(&mut self.module, op, ty, &parts) {
                Some(folded) => folded,
                // SPIR-V leaves it undefined.
                None => return self.zero(ty),
            },
            (Op::Extract(position), Some(ConstantKind::Derived(Op::Construct, whole)))
                if self.module.types.part_count(types[0]) == Some(whole.len() as u32) =>
            {
                whole[position as usize]
            }
            _ => self.module.constants.intern(ty, ConstantKind::Derived(op, parts.into())),
        }))
    }

    /// Gives an instruction its result, as the type that it declares.
    #[inline]
    pub(super) fn result(&mut self, instruction: &Instruction, mut value: Value) -> Fallible<()> {
        let ty = self.ty(instruction.ty)?;
        // The several results of a built-in stay a tuple until they are needed as a struct.
        let from = self.type_of(value);
        if from.0 != ty.0 && (ty.is_numeric() || from.is_numeric()) {
            value = self.retype(value, from, ty)?;
        }
        self.bind(instruction, value);
        Ok(())
    }

    #[inline]
    pub(super) fn bind(&mut self, instruction: &Instruction, value: Value) {
        // A copy, or a phi with one parent, leaves what it copies as it is.
        if let Value::Inst(id) = value
            && let inst = self.body.function.inst_mut(id)
            && inst.span.start == instruction.span.start
        {
            self.decorations.apply(instruction, inst);
        }
        self.define(instruction, Id::Value(value));
    }

    /// An operand that is data, ready to be used here.
    #[inline]
    pub(super) fn value(&mut self, id: u32) -> Fallible<Value> {
        match self.meanings.as_slice()[self.position(id)?] {
            Id::Value(value) => self.reach(value),
            _ => self.make_value(id),
        }
    }

    /// An operand that the IR writes where it is used.
    fn make_value(&mut self, id: u32) -> Fallible<Value> {
        match self.id(id)? {
            Id::Component(vector, position) => self.components(vector, &[position as u8], id),
            Id::Pointer(place) if self.is_physical(self.definition(id)?.ty) => {
                let ty = self.ty(self.definition(id)?.ty)?;
                let bits = self.address_of(place)?;
                self.emit(Op::Bitcast, ty, &[bits])
            }
            Id::Deferred(at) if let Some(value) = self.deferred_value(at)? => Ok(value),
            Id::Pointer(_) | Id::Resource(_) | Id::Deferred(_) => {
                Err(self.unsupported("a pointer or a resource as a value"))
            }
            _ => Err(self.expected(id, "a value")),
        }
    }

    pub(super) fn value_as(&mut self, id: u32, ty: Type) -> Fallible<Value> {
        let value = self.value(id)?;
        self.coerce(value, ty)
    }

    /// An operand that is a scalar or a vector.
    #[inline]
    pub(super) fn number(&mut self, id: u32) -> Fallible<Value> {
        match self.value(id)? {
            value if self.type_of(value).is_scalar_or_vector() => Ok(value),
            _ => Err(self.expected(id, "a scalar or vector")),
        }
    }

    /// An operand that is one integer.
    pub(super) fn integer(&mut self, id: u32) -> Fallible<Value> {
        let value = self.value(id)?;
        match self.type_of(value) {
            ty if ty.is_scalar() && ty.is_integer() => Ok(value),
            _ => Err(self.expected(id, "an integer")),
        }
    }

    /// An integer operand as an `i32` or a `u32`. SPIR-V counts every index as signed.
    pub(super) fn index(&mut self, id: u32) -> Fallible<Value> {
        let value = self.integer(id)?;
        if matches!(self.type_of(value), Type::I32 | Type::U32) {
            return Ok(value);
        }
        let signed = self.with_sign(value, true)?;
        self.convert(signed, Scalar::I32)
    }

    /// `value`, or a copy of it that is in scope.
    #[inline]
    pub(super) fn reach(&mut self, value: Value) -> Fallible<Value> {
        let (homes, ended) = (self.body.homes.as_slice(), self.body.ended.as_slice());
        match value {
            Value::Const(id) if self.body.is_open && self.is_derived(id) => self.compute(id),
            Value::Inst(id)
                if (id.0 as usize) < homes.len()
                    && ended[homes[id.0 as usize].scope.0 as usize] =>
            {
                self.reload(id)
            }
            _ => Ok(value),
        }
    }

    /// Loads a value whose region has ended, from a variable that it is stored in there.
    fn reload(&mut self, id: InstId) -> Fallible<Value> {
        let Body { function, homes, late, .. } = &mut self.body;
        let (home, value) = (&mut homes[id.0 as usize], Value::Inst(id));
        let ir::Inst { ty, span, name, flags, .. } = *function.inst(id);
        let variable = *home.variable.get_or_insert_with(|| {
            let variable = function.add_inst(Op::Variable, ty.pointer(Space::Function), &[], span);
            let inst = function.inst_mut(variable);
            (inst.name, inst.flags.relaxed) = (name, flags.relaxed);
            function.locals.push(variable);
            let store =
                function.add_inst(Op::Store, Type::VOID, &[Value::Inst(variable), value], span);
            late.push((home.region.0, home.position, store));
            variable
        });
        self.emit(Op::Load, ty, &[Value::Inst(variable)])
    }

    #[inline(always)]
    fn is_derived(&self, id: ConstId) -> bool {
        matches!(self.module.constants.get(id).kind, ConstantKind::Derived(..))
    }

    /// A constant as an operand, unless it is derived and this function has yet to compute it.
    fn computed(&self, id: ConstId) -> Option<Value> {
        if !self.is_derived(id) {
            return Some(Value::Const(id));
        }
        let Body { derived, derived_index, .. } = &self.body;
        let at = derived_index.find(mix(11, id.0 as u64), |at| derived[at as usize].0 == id)?;
        Some(Value::Inst(derived[at as usize].1))
    }

    /// Computes a derived constant at the start of the function, operands first.
    fn compute(&mut self, root: ConstId) -> Fallible<Value> {
        let mut pending = vec![root];
        while let Some(&id) = pending.last() {
            let constant = self.module.constants.get(id);
            let (ConstantKind::Derived(op, parts), None) = (&constant.kind, self.computed(id))
            else {
                pending.pop();
                continue;
            };
            let (mut operands, steps) = (Vec::new(), parts.len());
            for &part in parts {
                match self.computed(part) {
                    Some(operand) => operands.push(operand),
                    None => pending.push(part),
                }
            }
            if operands.len() == parts.len() {
                let body = &mut self.body;
                let inst = body.function.add_inst(*op, constant.ty, &operands, self.span);
                body.late.push((Function::BODY.0, 0, inst));
                body.derived_index.insert(mix(11, id.0 as u64), body.derived.len() as u32);
                body.derived.push((id, inst));
            }
            self.spend(steps)?;
        }
        Ok(self.computed(root).unwrap_or(Value::Const(root)))
    }

    /// A scalar or vector with another scalar.
    pub(super) fn convert(&mut self, value: Value, scalar: Scalar) -> Fallible<Value> {
        let from = self.type_of(value);
        if !from.is_scalar_or_vector() {
            return Err(self.mismatch(from, Type::of(scalar)));
        }
        let ty = from.with_scalar(scalar);
        match value {
            _ if ty.0 == from.0 => Ok(value),
            Value::Const(id) if from.is_integer() && self.module.constants.is_known(id) => {
                self.derive(Op::Convert, ty, &[value])
            }
            _ => self.emit(Op::Convert, ty, &[value]),
        }
    }

    /// The bits of integers as signed or unsigned ones; any other value as it is.
    pub(super) fn with_sign(&mut self, value: Value, signed: bool) -> Fallible<Value> {
        match with_sign(self.type_of(value), signed) {
            ty if ty.is_integer()
                && let Some(scalar) = ty.scalar() =>
            {
                self.convert(value, scalar)
            }
            _ => Ok(value),
        }
    }

    /// `value` as a type that differs at most in signedness and in the identity of its structs.
    #[inline]
    pub(super) fn coerce(&mut self, value: Value, ty: Type) -> Fallible<Value> {
        let from = self.type_of(value);
        if from.0 == ty.0 { Ok(value) } else { self.retype(value, from, ty) }
    }

    fn retype(&mut self, value: Value, from: Type, ty: Type) -> Fallible<Value> {
        if with_sign(from, ty.is_signed()).0 == ty.0 {
            return self.with_sign(value, ty.is_signed());
        }
        let count = self.module.types.part_count(ty);
        if ty.is_numeric() || count.is_none() || count != self.module.types.part_count(from) {
            return Err(self.mismatch(from, ty));
        }
        let mut parts = Vec::new();
        for position in 0..count.unwrap_or(0) {
            let part = self.extract(value, position)?;
            parts.push(self.coerce(part, self.part(ty, position)?.1)?);
        }
        self.construct(ty, &parts)
    }

    #[cold]
    pub(super) fn mismatch(&self, found: Type, wanted: Type) -> Box<crate::Diagnostic> {
        let (found, wanted) = (self.module.type_name(found), self.module.type_name(wanted));
        self.malformed(&format!("expected `{wanted}`, found `{found}`"))
    }
}

/// A type of integers with this signedness; any other type as it is.
pub fn with_sign(ty: Type, signed: bool) -> Type {
    let scalar = ty.scalar().filter(|_| ty.is_integer());
    match scalar.and_then(|scalar| Scalar::integer(scalar.bits(), signed)) {
        Some(scalar) => ty.with_scalar(scalar),
        None => ty,
    }
}

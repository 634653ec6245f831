//! Writes instructions, and brings each operand to the type that is needed.

use super::binary::Instruction;
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::ir::{self, BinaryOp, ConstId, ConstantKind, Op, Value};
use crate::types::{Scalar, Type};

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

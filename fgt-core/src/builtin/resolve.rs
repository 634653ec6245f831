//! Matches arguments against signatures: those of a call in the source, and the operands of an
//! instruction in the IR. Nothing here allocates.

use super::signature::family::{self, SAMPLER, STORAGE, TEXTURE};
use super::{Builtin, Form, Lowering, Slot};
use crate::types::{Array, Length, Scalar, Type, TypeKind, Types};

/// Only `debug_printf` can reach this.
pub const MOST_ARGUMENTS: usize = 32;

/// An argument of a call. A place is given as the logical type of its value.
#[derive(Clone, Copy)]
pub enum Argument {
    Typed(Type),
    /// An untyped integer literal.
    Int,
    /// An untyped float literal.
    Float,
}

/// A form with its types filled in.
pub struct Resolved {
    pub form: Form,
    /// The function's own result, without the arguments that it writes.
    pub result: Type,
    generic: Type,
    parameters: [Type; MOST_ARGUMENTS],
}

/// Why a form does not take some arguments.
pub enum Misfit {
    Count,
    /// They make `T`, or the image, something that the form is not for.
    Family,
    /// The position of an argument, and the type that it should have, or `VOID` if no one type is.
    Argument(usize, Type),
}

impl Resolved {
    /// The type that the argument has, or that a literal takes. It is a scalar where one is splatted.
    #[inline(always)]
    pub fn parameter(&self, position: usize) -> Type {
        self.parameters[position]
    }

    /// The type of that argument once it is splatted.
    #[inline(always)]
    pub fn splatted(&self, position: usize) -> Type {
        let slots = self.form.slots();
        if position < slots.len() && matches!(slots[position], Slot::Splat | Slot::Condition) {
            return slots[position].ty(self.generic, &None);
        }
        self.parameters[position]
    }
}

/// The first form of `builtin` that takes these arguments.
pub fn resolve(types: &Types, builtin: Builtin, arguments: &[Argument]) -> Option<Resolved> {
    let (mut form, count) = (Form { builtin, signature: 0 }, builtin.entry().signatures.len());
    while (form.signature as usize) < count {
        if let Ok(resolved) = form.fit(types, arguments) {
            return Some(resolved);
        }
        form.signature += 1;
    }
    None
}

/// Whether an `Op::Builtin` of this form may have these operand types and this result.
pub fn check(types: &Types, form: Form, operand_types: &[Type], result: Type) -> bool {
    let signatures = form.builtin.entry().signatures;
    if form.signature as usize >= signatures.len() || matches!(form.lowering(), Lowering::Core(_)) {
        return false;
    }
    #[cfg(feature = "ir-extensions")]
    if let Lowering::Extension(opcode) = form.lowering() {
        return super::extension::fits(types, opcode, operand_types, result);
    }
    if let Some(ty) = form.result_of_alike(operand_types) {
        return ty.0 == result.0;
    }
    let (slots, mut operands) = (form.slots(), operand_types);
    let own_parts = if form.has_result() { 1 } else { 0 };
    let mut arguments = [Argument::Int; MOST_ARGUMENTS];
    let (mut count, mut parts) = (0, own_parts);
    while count < MOST_ARGUMENTS {
        let slot = if count < slots.len() { slots[count] } else { Slot::Values };
        let ty = if slot.is_out() {
            parts += 1;
            types.part(result, parts - 1).unwrap_or(Type::VOID)
        } else {
            let [operand, rest @ ..] = operands else { break };
            operands = rest;
            if operand.is_pointer() != slot.is_pointer() {
                return false;
            }
            operand.pointee()
        };
        arguments[count] = Argument::Typed(ty);
        count += 1;
    }
    let Ok(resolved) = form.fit(types, &arguments[..count]) else { return false };
    while count > 0 {
        count -= 1;
        if resolved.splatted(count).0 != resolved.parameter(count).0 {
            return false;
        }
    }
    if parts == own_parts {
        return operands.is_empty() && resolved.result.0 == result.0;
    }
    types.as_struct(result).is_some_and(|tuple| {
        tuple.layout.is_none()
            && tuple.members.len() == parts as usize
            && (own_parts == 0 || tuple.members[0].ty == resolved.result)
    })
}

impl Form {
    /// The form of `builtin` that an instruction with these types has.
    #[cfg(any(test, feature = "ir-text"))]
    pub fn find(types: &Types, builtin: Builtin, operands: &[Type], result: Type) -> Option<Form> {
        builtin.forms().find(|&form| check(types, form, operands, result))
    }

    /// Whether its first argument can be this image or combined sampler.
    #[cfg(feature = "spirv-in")]
    pub fn takes_image(self, types: &Types, ty: Type) -> bool {
        let kind = types.kind(ty);
        let (TypeKind::Image(image) | TypeKind::SampledImage(image)) = kind else { return false };
        family::of_image(image, matches!(kind, TypeKind::SampledImage(_)))
            & !self.definition().family
            == 0
    }

    /// Its result, if all its parameters are `T` and it takes these operands. Most calls are such, and
    /// this is far less work than `fit`.
    pub fn result_of_alike(self, mut operands: &[Type]) -> Option<Type> {
        let (signature, [generic, ..]) = (self.definition(), operands) else { return None };
        let mut slots = signature.slots;
        while let ([Slot::T | Slot::Splat, more_slots @ ..], [ty, more @ ..]) = (slots, operands)
            && ty.0 == generic.0
        {
            (slots, operands) = (more_slots, more);
        }
        let fits = matches!((slots, operands), ([], []))
            && generic.is_numeric()
            && family::of_numeric(*generic) & !signature.family == 0;
        if fits { Some(signature.result.ty(*generic, &None)) } else { None }
    }

    /// This form's types, if it takes these arguments.
    pub fn fit(self, types: &Types, arguments: &[Argument]) -> Result<Resolved, Misfit> {
        let signature = self.definition();
        let (slots, count) = (signature.slots, arguments.len());
        let is_variadic = matches!(slots, [.., Slot::Values]);
        if count != slots.len() && !(is_variadic && count > 0 && count <= MOST_ARGUMENTS) {
            return Err(Misfit::Count);
        }
        let (mut generic, mut image, mut needed) = (Type::VOID, None, 0);
        if signature.family & (SAMPLER | TEXTURE | STORAGE) != 0 {
            let Argument::Typed(first) = arguments[0] else { return Err(Misfit::Family) };
            let kind = types.kind(first);
            let (TypeKind::Image(found) | TypeKind::SampledImage(found)) = kind else {
                return Err(Misfit::Family);
            };
            needed = family::of_image(found, matches!(kind, TypeKind::SampledImage(_)));
            (generic, image) = (Type::of(found.texel), Some(*found));
        } else if signature.family != 0 {
            generic = infer(slots, signature.family, arguments);
            needed = family::of_numeric(generic);
        }
        if needed & !signature.family != 0 {
            return Err(Misfit::Family);
        }
        let (mut parameters, mut at) = ([Type::VOID; MOST_ARGUMENTS], 0);
        while at < count {
            let slot = if at < slots.len() { slots[at] } else { Slot::Values };
            let wanted = slot.ty(generic, &image);
            parameters[at] = match arguments[at] {
                Argument::Typed(ty) if ty.0 == wanted.0 && ty.0 != 0 => ty,
                Argument::Typed(ty) if also_takes(types, slot, generic, ty) => ty,
                Argument::Typed(_) => Type::VOID,
                literal => literal_type(slot, wanted, matches!(literal, Argument::Float)),
            };
            if parameters[at].0 == Type::VOID.0 {
                return Err(Misfit::Argument(at, wanted));
            }
            at += 1;
        }
        let result = match signature.result {
            Slot::Outer if let Some(scalar) = generic.scalar() => {
                Type::numeric(scalar, parameters[1].rows(), generic.rows())
            }
            slot => slot.ty(generic, &image),
        };
        Ok(Resolved { form: self, result, generic, parameters })
    }
}

/// The only `T` that could fit: the scalar of the first typed argument, in the largest of all their shapes.
fn infer(slots: &[Slot], family: u64, arguments: &[Argument]) -> Type {
    use Slot::*;
    let (mut scalar, mut shape, mut has_float, mut at) = (0, 0, false, 0);
    while at < slots.len() {
        let (gives_scalar, gives_shape) = match slots[at] {
            T | Splat | OutT | Place | Input => (true, true),
            Part => (true, false),
            Like(_) | Condition | OutExponent => (false, true),
            _ => (false, false),
        };
        match arguments[at] {
            Argument::Typed(ty) if ty.is_numeric() => {
                if gives_scalar && scalar == 0 {
                    scalar = ty.component().0;
                }
                if gives_shape && ty.0 - ty.component().0 > shape {
                    shape = ty.0 - ty.component().0;
                }
            }
            Argument::Float => has_float |= gives_scalar,
            _ => {}
        }
        at += 1;
    }
    if scalar != 0 {
        return Type(scalar | shape);
    }
    use Scalar::*;
    let mut defaults: &[Scalar] = &[I32, U32, F32, I64, U64, F64, I16, U16, F16];
    while let [default, rest @ ..] = defaults {
        if family >> *default as u64 & 1 != 0 && (default.is_float() || !has_float) {
            return Type(*default as u64 | shape);
        }
        defaults = rest;
    }
    Type::VOID
}

/// Whether `slot` takes `ty`, which is not the one that `Slot::ty` gives.
fn also_takes(types: &Types, slot: Slot, generic: Type, ty: Type) -> bool {
    let is_array = |element, count| {
        types.as_array(ty) == Some(Array { element, length: Length::Fixed(count), stride: None })
    };
    match slot {
        Slot::Splat => ty.0 == generic.component().0,
        Slot::Condition => ty == Type::BOOL,
        Slot::RowVector => ty.is_vector() && ty.component() == generic.component(),
        Slot::Projected => ty == Type::VEC4,
        Slot::Offsets => is_array(Type::I32.with_rows(2), 4),
        Slot::OutCorners => is_array(Type::VEC3, 3),
        // The family has been checked.
        Slot::Image => true,
        Slot::Payload | Slot::Callee => types.is_data(ty),
        Slot::Query => matches!(types.kind(ty), TypeKind::RayQuery),
        Slot::Scene => matches!(types.kind(ty), TypeKind::AccelerationStructure),
        Slot::Text => matches!(types.kind(ty), TypeKind::Text),
        Slot::Values => ty.is_scalar_or_vector(),
        _ => false,
    }
}

/// `VOID` if no such literal can stand there.
fn literal_type(slot: Slot, wanted: Type, is_float: bool) -> Type {
    let ty = match slot {
        Slot::Splat => wanted.component(),
        Slot::Values if is_float => Type::F32,
        Slot::Values => Type::I32,
        _ => wanted,
    };
    let fits = ty.is_scalar() && (ty.is_float() || ty.is_integer() && !is_float);
    if fits && !slot.takes_place() { ty } else { Type::VOID }
}

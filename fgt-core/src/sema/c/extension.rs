//! The calls that no signature of the table describes: those of some extensions.

use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::builtin::{Builtin, Core, Effect, Form, Lowering, extension};
use crate::error;
use crate::ir::{Mode, Op, Rvalue};
use crate::sema::ast::{Argument, Name};
use crate::sema::scope::Predefined;
use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::{Type, TypeKind};

impl<'a> Checker<'a> {
    /// `None` if the call is an ordinary one.
    #[inline(always)]
    pub(in crate::sema) fn special_call(
        &mut self,
        name: Name,
        predefined: Predefined,
        written: &'a [Argument],
        span: Span,
    ) -> Option<Outcome<Option<Operand>>> {
        match predefined {
            Predefined::Type(ty) if !ty.is_numeric() => self.opaque_call(name, ty, written, span),
            Predefined::Function(builtin)
                if let [only] = written
                    && matches!(
                        Form { builtin, signature: 0 }.lowering(),
                        Lowering::Core(Core::NonUniform)
                    ) =>
            {
                Some(self.non_uniform(builtin, only.value, span))
            }
            Predefined::Function(builtin) if builtin.is_extension() => {
                self.extension_call(builtin, written, span)
            }
            Predefined::Nothing => self.legacy_call(name, written, span),
            _ => None,
        }
    }

    fn opaque_call(
        &mut self,
        name: Name,
        ty: Type,
        written: &'a [Argument],
        span: Span,
    ) -> Option<Outcome<Option<Operand>>> {
        if let (TypeKind::AccelerationStructure, [address]) =
            (self.builder.module.types.kind(ty), written)
        {
            let scene = self
                .value(address.value)
                .and_then(|address| self.extension("acceleration_structure", ty, &[address], span));
            return Some(scene.map(|scene| Some(Operand::Value(scene))));
        }
        self.legacy_call(name, written, span)
    }

    fn extension_call(
        &mut self,
        builtin: Builtin,
        written: &[Argument],
        span: Span,
    ) -> Option<Outcome<Option<Operand>>> {
        let result = match (builtin.name(), written) {
            ("beginInvocationInterlockARB" | "endInvocationInterlockARB", _) => {
                let (entry, mode) = (
                    self.builder.entry_mut(self.c.entry?.0, span).ok()?,
                    Mode::PixelInterlockOrdered,
                );
                if mode.row().stages.contains(entry.stage)
                    && entry.modes.iter().all(|given| given.0.row().group != mode.row().group)
                {
                    entry.modes.push((mode, 0, span));
                }
                return None;
            }
            ("coopMatLoad" | "coopMatStore", [_, _, _, _, _]) => {
                return Some(self.move_cooperative(builtin, written, span).map(|()| None));
            }
            ("coopMatMulAdd", [_, _, _] | [_, _, _, _]) => self.multiply_cooperative(written, span),
            ("dotEXT" | "dotPacked4x8EXT", [_, _])
            | ("dotAccSatEXT" | "dotPacked4x8AccSatEXT", [_, _, _]) => {
                self.integer_dot(builtin, written, span)
            }
            (name, _) if name.ends_with("QCOM") && written.len() <= 5 => {
                let operands: Outcome<Vec<_>> =
                    written.iter().map(|argument| self.value(argument.value)).collect();
                operands.and_then(|operands| self.extension(name, Type::VEC4, &operands, span))
            }
            (name @ ("clockARB" | "clockRealtimeEXT"), []) => {
                self.extension(name, Type::U64, &[], span)
            }
            (name @ ("clock2x32ARB" | "clockRealtime2x32EXT"), []) => {
                self.extension(name, Type::U32.with_rows(2), &[], span)
            }
            _ if !matches!(Form { builtin, signature: 0 }.lowering(), Lowering::Extension(_)) => {
                return None;
            }
            (name, _) => fail(error!(
                NoMatchingCall,
                span,
                "`{name}` cannot take {} arguments",
                written.len()
            )),
        };
        Some(result.map(|value| Some(Operand::Value(value))))
    }

    fn integer_dot(
        &mut self,
        builtin: Builtin,
        written: &[Argument],
        span: Span,
    ) -> Outcome<Rvalue> {
        let mut operands = vec![self.value(written[0].value)?, self.value(written[1].value)?];
        if operands[1].ty.is_signed() {
            operands.swap(0, 1);
        }
        let ty = extension::dot(operands[0].ty, operands[1].ty).unwrap_or(Type::I32);
        if let Some(sum) = written.get(2) {
            operands.push(self.typed(sum.value, ty)?);
        }
        self.extension(builtin.name(), ty, &operands, span)
    }

    /// Calls the row of this name, which has a `Lowering::Extension`.
    pub(in crate::sema) fn extension(
        &mut self,
        name: &str,
        result: Type,
        operands: &[Rvalue],
        span: Span,
    ) -> Outcome<Rvalue> {
        let form = Form { builtin: Builtin::find_any(name).ok_or(REPORTED)?, signature: 0 };
        let types: Vec<Type> = operands.mapped(|operand| operand.ty);
        if !crate::builtin::check(&self.builder.module.types, form, &types, result) {
            let given: Vec<_> = types.mapped(|&ty| self.builder.module.type_name(ty));
            let error = error!(NoMatchingCall, span, "this cannot take `({})`", given.join(", "));
            let is_cooperative = name.starts_with("coop") && form.effect() == Effect::Convergent;
            return fail(if is_cooperative {
                error
                    .note("the scopes, sizes, uses and components of cooperative matrices must fit")
            } else {
                error
            });
        }
        Ok(self.builder.perform(Op::Builtin(form), result, operands, span)?)
    }
}

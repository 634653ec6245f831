//! What glslang asks of the arguments of the user's functions, and when it reads them.

use super::ast::{CExpr, Declaration, Word};
use crate::error;
use crate::ir::{Callee, Flags, Lvalue, Value};
use crate::sema::ast::{Argument, ExprId, ExprKind, Name};
use crate::sema::scope::{Meaning, Predefined};
use crate::sema::{Checker, Operand, Outcome, fail};

impl<'a> Checker<'a> {
    /// The position of the last argument that may write a variable, or 0.
    pub(in crate::sema) fn last_effect(
        &mut self,
        callee: Option<Name>,
        written: &[Argument],
    ) -> usize {
        let (Some(callee), Some(_), [_, _, ..]) = (callee, self.c.unit, written) else { return 0 };
        if self.find_item(callee.symbol).is_none() { 0 } else { self.last_writer(written) }
    }

    /// The same for any call that has arguments.
    pub(super) fn last_writer(&mut self, written: &[Argument]) -> usize {
        // The parts of an expression stand just before it.
        let mut position = written.len() - 1;
        let mut at = written[position].value.0;
        while position > 0 && !self.has_effect(ExprId(at)) {
            at -= 1;
            if at == written[position - 1].value.0 {
                position -= 1;
            }
        }
        position
    }

    /// Whether an expression itself may write a variable, or is there for what its parts do.
    pub(super) fn has_effect(&mut self, expr: ExprId) -> bool {
        match self.expr(expr).kind {
            ExprKind::C(CExpr::Assign(..) | CExpr::Step(..) | CExpr::Comma(_)) => true,
            #[cfg(feature = "hlsl")]
            _ if self.program.hlsl.is_some() => self.calls_the_program(expr),
            ExprKind::Call(name, _) => {
                self.find_item(name.symbol)
                    .is_some_and(|item| matches!(self.binding(item).meaning, Meaning::Function(_)))
                    || matches!(self.predefined(name.symbol), Predefined::Function(it) if it.takes_place(0) || it.takes_place(1) || it.takes_place(2))
            }
            _ => false,
        }
    }

    /// Whether a variable that is passed as it is gets read after all the arguments, as in
    /// `f(seed, next(seed))`. The specification says at its turn, but shaders are tuned on glslang.
    pub(in crate::sema) fn is_read_late(&self, callee: Callee, position: usize) -> bool {
        self.written_parameters(callee)
            .get(position)
            .is_some_and(|it| !it.qualifiers.has(Word::Const))
    }

    /// An image that is `readonly` or `writeonly` needs a parameter that says so too.
    #[inline(always)]
    pub(in crate::sema) fn check_images(
        &self,
        callee: Callee,
        written: &[Argument],
    ) -> Outcome<()> {
        if self.c.has_guarded_images { self.check_guarded_images(callee, written) } else { Ok(()) }
    }

    fn check_guarded_images(&self, callee: Callee, written: &[Argument]) -> Outcome<()> {
        for (argument, parameter) in written.iter().zip(self.written_parameters(callee)) {
            let mut expr = self.expr(argument.value);
            while let ExprKind::Index(array, _) = expr.kind {
                expr = self.expr(array);
            }
            let ExprKind::Name(name) = expr.kind else { continue };
            let Some(Meaning::Operand(Operand::Place(Lvalue {
                root: Value::Global(id),
                space: crate::types::Space::Handle,
                ..
            }))) = self.find(name.symbol).map(|at| self.bindings[at as usize].meaning)
            else {
                continue;
            };
            let (flags, has) =
                (self.builder.module.global(id).qualifiers.flags, &parameter.qualifiers);
            let word = if flags.has(Flags::READONLY) && !has.has(Word::ReadOnly) {
                "readonly"
            } else if flags.has(Flags::WRITEONLY) && !has.has(Word::WriteOnly) {
                "writeonly"
            } else {
                continue;
            };
            return fail(
                error!(
                    InvalidArgument,
                    expr.span, "this image is `{word}`, and its parameter is not"
                )
                .related(parameter.ty.name.span, &format!("write `{word}` before this")),
            );
        }
        Ok(())
    }

    /// Those of the definition, if there is one.
    fn written_parameters(&self, callee: Callee) -> &'a [Declaration] {
        let functions = &self.c.functions;
        let definition = match self.c.overload_of.get(callee.id.0 as usize) {
            Some(&position) if position < functions.len() => functions[position].definition,
            _ => None,
        };
        definition.map_or(&[], |definition| &definition.1.parameters)
    }
}

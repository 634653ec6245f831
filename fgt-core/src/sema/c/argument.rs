//! What glslang asks of the arguments of functions, and when it reads them.

use super::ast::{CExpr, Declaration, Word};
use crate::base::source::Span;
use crate::builtin::Builtin;
use crate::error;
use crate::ir::{Callee, Flags, Lvalue, Value};
use crate::sema::ast::{Argument, ExprId, ExprKind, Name};
use crate::sema::scope::{Meaning, Origin, Predefined};
use crate::sema::{Checker, Operand, Outcome, fail};
use crate::types::Space;

const GUARDS: [(Word, &str); 2] = [(Word::ReadOnly, "readonly"), (Word::WriteOnly, "writeonly")];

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
            for (word, text) in GUARDS {
                if !parameter.qualifiers.has(word) && self.guard(argument.value, word).is_some() {
                    let error = error!(
                        InvalidArgument,
                        self.span(argument.value),
                        "this image is `{text}`, and its parameter is not"
                    );
                    return fail(
                        error.related(
                            parameter.ty.name.span,
                            &format!("write `{text}` before this"),
                        ),
                    );
                }
            }
        }
        Ok(())
    }

    /// Holds a built-in function to the qualifiers of an image parameter. Those of globals are in the IR.
    pub(super) fn check_image_parameter(&self, builtin: Builtin, image: ExprId) -> Outcome<()> {
        let name = builtin.name();
        let is_atomic = name.starts_with("image_atomic");
        let writes = name.ends_with("_store") || is_atomic && !name.ends_with("_load");
        let reads = name.ends_with("_load") || is_atomic && !name.ends_with("_store");
        for ((word, text), breaks) in GUARDS.into_iter().zip([writes, reads]) {
            if breaks && let Some((declared, Origin::Parameter)) = self.guard(image, word) {
                let error = error!(
                    InvalidArgument,
                    self.span(image),
                    "`{}` cannot take a `{text}` image",
                    builtin.glsl_name()
                );
                return fail(error.related(declared, "declared here"));
            }
        }
        Ok(())
    }

    /// Where the image that `expr` names is declared, and as what, if it has the `word` of [`GUARDS`].
    fn guard(&self, expr: ExprId, word: Word) -> Option<(Span, Origin)> {
        let binding = &self.bindings[self.find(self.root_name(expr)?.symbol)? as usize];
        let Meaning::Operand(operand) = binding.meaning else { return None };
        let module = &self.builder.module;
        let has_word = match operand {
            Operand::Place(Lvalue { root: Value::Global(id), space: Space::Handle, .. }) => {
                let flag = if word == Word::ReadOnly { Flags::READONLY } else { Flags::WRITEONLY };
                module.global(id).qualifiers.flags.has(flag)
            }
            _ if binding.origin != Origin::Parameter || !module.types.facts(operand.ty()?).is_opaque => false,
            _ => self.c.parameters.iter().any(|parameter| {
                parameter.qualifiers.has(word)
                    && matches!(&parameter.declarators[..], [only] if only.name.symbol == binding.name.symbol)
            }),
        };
        has_word.then_some((binding.name.span, binding.origin))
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

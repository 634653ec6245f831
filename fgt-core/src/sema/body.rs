//! The bodies of functions and stage blocks, and their local variables.
//!
//! A local that nothing writes again is bound straight to its value. That halves the instructions
//! that every later step has to walk, whether or not the optimiser runs.

use std::ops::Range;

use super::ast::{Block, ExprId, ExprKind, Function, Name, StatementKind};
use super::scope::{Meaning, Origin, Predefined};
use super::{Checker, Operand, Outcome};
use crate::base::code::Code;
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::ir::{Argument, Callee, Rvalue};
use crate::types::Type;

/// The body being checked.
#[derive(Default)]
pub struct Body {
    /// Differs for each body.
    number: u32,
    /// Its function's result, and where that is written.
    pub result: Option<(Type, Span)>,
    /// How many blocks are open inside it.
    pub depth: u32,
    /// Where the bindings of the innermost block start.
    pub scope: usize,
    /// The number of errors when it began.
    pub errors_before: usize,
    pub has_bad_return: bool,
    /// The name at the root of the assignment's target that is being checked.
    pub target: Option<Span>,
}

impl Checker<'_> {
    pub(super) fn function_body(
        &mut self,
        callee: Callee,
        function: &Function,
        exprs: &Range<u32>,
    ) {
        let Some(parameters) = self.begin_body(callee, Some(&function.body), exprs) else { return };
        if let (Some(written), Ok(signature)) =
            (&function.result, self.builder.function_type(callee))
        {
            self.body.result = Some((signature.result, written.span));
        }
        for (parameter, &argument) in function.parameters.paired(&parameters) {
            self.bind_parameter(parameter.name, argument, Origin::Parameter);
        }
        self.statements(&function.body.statements);
        self.finish_body(&function.body);
    }

    pub(super) fn bind_parameter(&mut self, name: Name, argument: Argument, origin: Origin) {
        let operand = match argument {
            Argument::Value(value) => self.local(name, value),
            Argument::Place(place) => {
                self.builder.name_value(place.root, name.symbol);
                Ok(Operand::Place(place))
            }
        };
        let meaning = self.recover(operand).map_or(Meaning::Poisoned, Meaning::Operand);
        let bound = self.bind_unique(name, meaning, origin, self.body.scope);
        self.recover(bound);
    }

    /// `block` is for finding assignments, unless they are among `exprs`, as in the C family.
    pub(super) fn begin_body(
        &mut self,
        callee: Callee,
        block: Option<&Block>,
        exprs: &Range<u32>,
    ) -> Option<Vec<Argument>> {
        self.body = Body {
            number: self.body.number + 1,
            errors_before: self.report.errors,
            scope: self.bindings.len(),
            ..Body::default()
        };
        if let Some(block) = block {
            self.mark_assigned(block);
        }
        self.mark_passed(exprs);
        let parameters = self.builder.begin_function(callee);
        self.builder.expect_expressions((exprs.end - exprs.start) as usize);
        self.recover(parameters.map_err(Into::into))
    }

    /// Ends the body whose statements have been checked.
    pub(super) fn finish_body(&mut self, block: &Block) {
        self.leave_scope(self.body.scope);
        let is_closed = self.sources.text(block.span).ends_with('}');
        let brace = Span {
            start: if is_closed { block.span.end - 1 } else { block.span.start },
            ..block.span
        };
        if let Err(error) = self.builder.end_function(brace) {
            // A `return` with an error in it is not missing.
            if error.code != Code::MissingReturn || !self.body.has_bad_return {
                self.report.add(error);
            }
            self.builder.abandon_function();
        }
    }

    /// What the name of a local that starts as `value` stands for.
    pub(super) fn local(&mut self, name: Name, value: Rvalue) -> Outcome<Operand> {
        let is_written = self.facts(name.symbol).written_in == self.body.number;
        if !is_written && (value.ty.is_numeric() || !self.is_indexed_in_memory(value))
            || self.builder.module.types.is_handle(value.ty)
        {
            self.builder.name_value(value.value, name.symbol);
            return Ok(Operand::Value(value));
        }
        let place = self.builder.local(value, name.span)?;
        self.builder.name_value(place.root, name.symbol);
        Ok(Operand::Place(place))
    }

    /// An array that is a value would be copied to memory for every index that is not a constant.
    fn is_indexed_in_memory(&self, value: Rvalue) -> bool {
        let types = &self.builder.module.types;
        self.builder.known(value).is_none()
            && (types.as_array(value.ty).is_some() || types.facts(value.ty).scalars > 16)
    }

    /// The name that a chain of fields, indices and casts starts from.
    pub(super) fn root_name(&self, mut expr: ExprId) -> Option<Name> {
        #[cfg(feature = "hlsl")]
        use super::c::{ast::CExpr, hlsl::ast::HlslExpr};
        loop {
            match self.expr(expr).kind {
                ExprKind::Field(base, _) | ExprKind::Index(base, _) => expr = base,
                #[cfg(feature = "hlsl")]
                ExprKind::C(CExpr::Hlsl(
                    HlslExpr::Cast(_, _, value) | HlslExpr::Base(value, _),
                )) => expr = value,
                ExprKind::Name(name) => return Some(name),
                _ => return None,
            }
        }
    }

    pub(super) fn mark_written(&mut self, place: ExprId) {
        if let Some(name) = self.root_name(place) {
            self.facts(name.symbol).written_in = self.body.number;
        }
    }

    fn mark_assigned(&mut self, block: &Block) {
        let mut rest = block.statements.as_slice();
        while let [statement, after @ ..] = rest {
            rest = after;
            match &statement.kind {
                StatementKind::Assign { target, .. } => self.mark_written(*target),
                StatementKind::If { arms, otherwise } => {
                    for (_, body) in arms {
                        self.mark_assigned(body);
                    }
                    if let Some(body) = otherwise {
                        self.mark_assigned(body);
                    }
                }
                StatementKind::Match { arms, .. } => {
                    for arm in arms {
                        self.mark_assigned(&arm.body);
                    }
                }
                StatementKind::For(header) => self.mark_assigned(&header.body),
                StatementKind::While { body, .. } | StatementKind::Block(body) => {
                    self.mark_assigned(body)
                }
                _ => {}
            }
        }
    }

    /// Marks what is passed to a function that may write it.
    fn mark_passed(&mut self, exprs: &Range<u32>) {
        let mut rest = &self.exprs[exprs.start as usize..exprs.end as usize];
        while let [expr, after @ ..] = rest {
            rest = after;
            #[cfg(feature = "c-family")]
            if let ExprKind::C(
                super::c::ast::CExpr::Assign(target, ..) | super::c::ast::CExpr::Step(target, ..),
            ) = expr.kind
            {
                self.mark_written(target);
            }
            if let ExprKind::Apply(_, arguments) = &expr.kind {
                for argument in arguments {
                    self.mark_written(argument.value);
                }
            }
            let ExprKind::Call(callee, arguments) = &expr.kind else { continue };
            let (arguments, mut position) = (&**arguments, 0);
            while position < arguments.len() {
                if self.may_take_place(*callee, position) {
                    self.mark_written(arguments[position].value);
                }
                position += 1;
            }
        }
    }

    /// Whether some function of this name needs a place at this position.
    pub(super) fn may_take_place(&mut self, callee: Name, position: usize) -> bool {
        if self.facts(callee.symbol).has_inout
            && let Some(binding) = self.find_item(callee.symbol)
            && let Meaning::Function(last) = self.binding(binding).meaning
            && self
                .overloads_from(last)
                .any(|overload| matches!(overload.parameters.get(position), Some((true, _))))
        {
            return true;
        }
        matches!(self.predefined(callee.symbol), Predefined::Function(builtin) if builtin.takes_place(position))
    }
}

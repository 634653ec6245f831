//! The bodies of functions, one for each instance.

use super::ast::{Function, HlslExpr, word};
use super::{Object, Term};
use crate::Code;
use crate::base::source::Span;
use crate::ir::Argument;
use crate::sema::ast::{ExprKind, Name};
use crate::sema::c::ast::CExpr;
use crate::sema::scope::Origin;
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::Type;

/// An overload, its instance that has no body yet, and the first call of that.
pub struct Pending(pub u32, pub usize, pub Span);

impl Checker<'_> {
    /// Checks each function that no entry point reaches, unless it needs a template or an object, and
    /// leaves none of them in the module. A header may well hold functions that fgt could not emit, or not
    /// without knowing which memory they are given.
    pub(super) fn check_unreached(&mut self) {
        let (functions, globals) =
            (self.builder.module.functions.len(), self.builder.module.globals.len());
        let (diagnostics, errors) = (self.report.list.len(), self.report.errors);
        self.hlsl.is_unreached = true;
        for position in 0..self.hlsl.functions.len() {
            let overload = &self.hlsl.functions[position];
            if let (Some(function), Some((types, _)), []) =
                (overload.definition, &overload.signature, &overload.instances[..])
                && !self.hlsl.scopes[overload.scope as usize].sees_all
                && types.iter().all(|&ty| self.class_of(ty).is_none())
            {
                let instance = self.instance(
                    position as u32,
                    vec![None; types.len() + usize::from(overload.this.is_some())],
                    function.head.declarators[0].name.span,
                );
                self.recover(instance);
            }
        }
        self.define_pending();
        if errors == 0
            && self.report.list[diagnostics..]
                .iter()
                .all(|found| matches!(found.code, Code::UnsupportedHlsl | Code::InvalidArgument))
        {
            self.report.list.truncate(diagnostics);
            self.report.errors = 0;
        }
        self.builder.module.functions.truncate(functions);
        self.builder.module.globals.truncate(globals);
    }

    pub(super) fn define_pending(&mut self) {
        while let Some(Pending(position, instance, call)) = self.hlsl.pending.pop()
            && !self.report.is_full()
        {
            if self.hlsl.functions[position as usize].definition.is_some()
                || !self.hlsl.is_unreached
            {
                let defined = self.define_instance(position, instance, call);
                self.recover(defined);
            }
        }
    }

    fn define_instance(&mut self, position: u32, instance: usize, call: Span) -> Outcome<()> {
        let overload = &self.hlsl.functions[position as usize];
        let ((bound, callee), has_this, scope) =
            (overload.instances[instance].clone(), overload.this.is_some(), overload.scope);
        let Some(function @ Function { body: Some(body), .. }) = overload.definition else {
            return fail(self.never_defined(overload.declaration.head.declarators[0].name, call));
        };
        self.file = overload.positions.1;
        let (result, diagnostics) =
            (self.builder.function_type(callee)?.result, self.report.list.len());
        let mut arguments = self.begin_body(callee, None, &(0..0)).ok_or(REPORTED)?.into_iter();
        self.mark_writes(function);
        self.body.result = (result != Type::VOID).then_some((result, self.span(function.head.ty)));
        (self.hlsl.scope, self.hlsl.first_local, self.hlsl.is_local, self.hlsl.this) =
            (scope, 0, true, None);
        let mut bound = bound.into_iter();
        if has_this {
            let this = self.received(bound.next().flatten(), &mut arguments, call)?;
            self.hlsl.this = if let Term::Place(this) = this { Some(this) } else { None };
        }
        self.builder.set_precise(function.has_precise || self.hlsl.has_precise_field);
        for (parameter, object) in function.parameters.iter().zip(bound) {
            let name = parameter.declarators[0].name;
            let term = match self.received(object, &mut arguments, name.span) {
                Ok(Term::Value(value)) => {
                    self.local_term(name, value, parameter.prefix.has(word::CONST))
                }
                Ok(resource @ Term::Object(..))
                    if self.is_rebound(name) && !parameter.prefix.has(word::OUT) =>
                {
                    self.fetch(resource, name.span)
                        .and_then(|handle| self.local_term(name, handle, false))
                }
                other => other,
            };
            let defined = term.and_then(|term| self.define_name(name, term, Origin::Parameter));
            self.recover(defined);
        }
        self.statements(&body.statements);
        self.finish_c_body(body, result, function.has_return);
        if self.hlsl.scopes[scope as usize].sees_all {
            for diagnostic in &mut self.report.list[diagnostics..] {
                diagnostic.related.push(crate::Label {
                    span: call,
                    message: "in the instance that this needs".into(),
                });
            }
        }
        Ok(())
    }

    /// What the next parameter is given, if it is bound to this object or to none.
    fn received(
        &mut self,
        object: Option<(u32, bool)>,
        arguments: &mut std::vec::IntoIter<Argument>,
        span: Span,
    ) -> Outcome<Term> {
        let argument = if object.is_none_or(|object| object.1) { arguments.next() } else { None };
        let (object, index) = match (object, argument) {
            (None, Some(Argument::Value(value))) => return Ok(Term::Value(value)),
            (None, Some(Argument::Place(place))) => return Ok(Term::Place(place)),
            (Some((object, _)), Some(Argument::Value(index))) => (object, Some(index)),
            (object, _) => (object.ok_or(REPORTED)?.0, None),
        };
        match &self.hlsl.objects[object as usize] {
            Object::Alias(alias) => self.aliased_place(alias.clone(), index, span).map(Term::Place),
            _ => Ok(Term::Object(object, index)),
        }
    }

    /// Marks the names that may be written again, which so need variables.
    fn mark_writes(&mut self, function: &Function) {
        self.hlsl.scans += 1;
        // Any name may then be a variable whose call writes its arguments.
        let has_functors = self.builder.module.names.find("operator()").is_some();
        self.hlsl.rebound.resize(self.symbols.len(), 0);
        let mut rest = &self.exprs[function.exprs.start as usize..function.exprs.end as usize];
        while let [expr, after @ ..] = rest {
            rest = after;
            let arguments: &[_] = match &expr.kind {
                &ExprKind::C(CExpr::Assign(target, ..) | CExpr::Step(target, ..)) => {
                    self.mark_written(target);
                    if let ExprKind::Name(name) = self.expr(target).kind {
                        self.hlsl.rebound[name.symbol.0 as usize] = self.hlsl.scans;
                    }
                    continue;
                }
                ExprKind::Call(name, arguments) if has_functors || self.may_write(*name) => {
                    arguments
                }
                ExprKind::Method(_, name, arguments)
                    if arguments.len() > 3
                        || !self.text(name.symbol).starts_with("Sample")
                        || self.may_write(*name) =>
                {
                    arguments
                }
                ExprKind::C(CExpr::Hlsl(HlslExpr::Call(_, arguments))) => arguments,
                ExprKind::C(CExpr::Hlsl(HlslExpr::Method(_, _, arguments))) => arguments,
                _ => continue,
            };
            for argument in arguments {
                self.mark_written(argument.value);
            }
        }
    }

    /// Whether something assigns to this very name: in the function, or outside one anywhere.
    pub(super) fn is_rebound(&mut self, name: Name) -> bool {
        if self.hlsl.is_local {
            return self.hlsl.rebound.get(name.symbol.0 as usize) == Some(&self.hlsl.scans);
        }
        if self.hlsl.rebound_anywhere.is_empty() {
            self.hlsl.rebound_anywhere = vec![false; self.builder.module.names.count()];
            for expr in self.exprs {
                if let ExprKind::C(CExpr::Assign(target, ..)) = expr.kind
                    && let ExprKind::Name(name) = self.expr(target).kind
                {
                    self.hlsl.rebound_anywhere[name.symbol.0 as usize] = true;
                }
            }
        }
        self.hlsl.rebound_anywhere.get(name.symbol.0 as usize) == Some(&true)
    }
}

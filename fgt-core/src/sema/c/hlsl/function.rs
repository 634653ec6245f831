//! Functions: their overloads, their instances, and the bodies of those.

use super::ast::{Function, HlslExpr, word};
use super::types::{Class, same_arguments};
use super::{Object, Term, unsupported};
use crate::base::source::Span;
use crate::error;
use crate::ir::{Argument, Callee, FunctionType, Parameter};
use crate::sema::ast::{ExprId, ExprKind};
use crate::sema::c::ast::CExpr;
use crate::sema::scope::{Origin, SymbolFacts};
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::{Number, Type};

/// For each parameter, the object that it stands for, and whether an index into that is passed.
pub type Bound = Vec<Option<(u32, bool)>>;

pub struct Overload<'a> {
    /// The first declaration, which has the default arguments.
    pub declaration: &'a Function,
    pub definition: Option<&'a Function>,
    pub scope: u32,
    /// The `Checker::file` of the declaration, and of the definition.
    pub positions: (usize, usize),
    pub previous: Option<u32>,
    /// The struct that it is a method of.
    pub this: Option<Type>,
    /// The parameters and the result. A template has none, nor has a function with an error in them.
    pub signature: Option<(Vec<Type>, Type)>,
    /// The template arguments of a specialization or an instance.
    pub(super) arguments: Vec<Term>,
    /// The overloads that this template has been made into.
    pub specializations: Vec<u32>,
    instances: Vec<(Bound, Callee)>,
}

impl Overload<'_> {
    pub fn is_template(&self) -> bool {
        self.arguments.is_empty()
            && self.declaration.template.as_ref().is_some_and(|parameters| !parameters.is_empty())
    }
}

/// An instance that has no body yet, and its first call.
pub struct Pending(u32, usize, Span);

impl<'a> Checker<'a> {
    pub(super) fn declare_overload(&mut self, function: &'a Function) -> Outcome<()> {
        let (name, Some((last, owners))) =
            (function.head.declarators[0].name, function.path.split_last())
        else {
            return Ok(());
        };
        let mut scope = self.hlsl.scope;
        if let Some(owner) = owners.last() {
            if function.template.is_some() && owner.arguments.is_some() {
                return fail(unsupported(
                    "defining a method outside its struct template",
                    name.span,
                ));
            }
            let term = self.path_term(owners, false)?;
            scope = self.scope_of(term, owner.name)?;
        }
        self.symbols.resize(self.builder.module.names.count(), SymbolFacts::UNKNOWN);
        self.facts(name.symbol).has_inout |=
            function.parameters.iter().any(|parameter| parameter.prefix.has(word::OUT));
        let arguments = self.template_arguments(last.arguments.as_deref().unwrap_or(&[]))?;
        let slot = self.definition(scope, name.symbol);
        let previous = match slot.map(|slot| self.hlsl.definitions[slot].term) {
            Some(Term::Functions(previous)) => Some(previous),
            _ => None,
        };
        let this =
            self.hlsl.scopes[scope as usize].ty.filter(|_| !function.head.prefix.has(word::STATIC));
        let (definition, positions) =
            (function.body.as_ref().map(|_| function), (self.file, self.file));
        let mut overload = Overload {
            declaration: function,
            definition,
            scope,
            positions,
            previous,
            this,
            signature: None,
            arguments,
            specializations: Vec::new(),
            instances: Vec::new(),
        };
        if !overload.is_template() {
            let signature = self.signature_in(scope, function);
            overload.signature = self.recover(signature);
        }
        if self.completes_prototype(&overload)? {
            return Ok(());
        }
        self.hlsl.functions.push(overload);
        let term = Term::Functions(self.hlsl.functions.len() as u32 - 1);
        if let (Some(slot), Some(_)) = (slot, previous) {
            self.hlsl.definitions[slot].term = term;
            return Ok(());
        }
        let outer = self.enter_scope(scope);
        let defined = self.define_name(name, term, Origin::Function);
        self.return_to(outer);
        defined
    }

    /// Whether the function has been declared before. If so, that overload gets any definition.
    fn completes_prototype(&mut self, new: &Overload<'a>) -> Outcome<bool> {
        let (mut next, name) = (new.previous, new.declaration.head.declarators[0].name);
        let directions = |function: &Function| {
            function
                .parameters
                .iter()
                .map(|parameter| parameter.prefix.has(word::OUT))
                .collect::<Vec<_>>()
        };
        while let Some(position) = next {
            self.spend(1, name.span)?;
            let known = &self.hlsl.functions[position as usize];
            next = known.previous;
            let is_same = match (&known.signature, &new.signature) {
                (Some(first), Some(second)) => {
                    first.0 == second.0 && same_arguments(&known.arguments, &new.arguments)
                }
                _ => known.is_template() && new.is_template() && known.definition.is_none(),
            };
            if !is_same || directions(known.declaration) != directions(new.declaration) {
                continue;
            }
            if known.signature != new.signature || known.definition.and(new.definition).is_some() {
                // Without 16-bit types a `half` is a `float`, so overloads for both are one.
                let spelled = |function: &Function| {
                    function
                        .parameters
                        .iter()
                        .map(|parameter| self.sources.text(self.span(parameter.ty)))
                        .collect::<Vec<_>>()
                };
                if spelled(known.declaration) != spelled(new.declaration) {
                    return Ok(true);
                }
                return fail(
                    error!(
                        DuplicateName,
                        name.span,
                        "`{}` is defined twice",
                        self.text(name.symbol)
                    )
                    .related(
                        known.declaration.head.declarators[0].name.span,
                        "first declared here",
                    ),
                );
            }
            if new.definition.is_some() {
                let known = &mut self.hlsl.functions[position as usize];
                (known.definition, known.positions.1) = (new.definition, self.file);
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn signature_in(&mut self, scope: u32, function: &'a Function) -> Outcome<(Vec<Type>, Type)> {
        let outer = self.enter_scope(scope);
        let signature = self.hlsl_signature(function);
        self.return_to(outer);
        signature
    }

    fn hlsl_signature(&mut self, function: &'a Function) -> Outcome<(Vec<Type>, Type)> {
        self.check_attributes(&function.head.prefix)?;
        let (mut parameters, result) = (Vec::new(), self.written_type(function.head.ty)?);
        for parameter in &function.parameters {
            self.check_attributes(&parameter.prefix)?;
            let ty = self.declared_as(parameter.ty, &parameter.declarators[0].dimensions)?;
            parameters.push(match self.class_of(ty) {
                Some((Class::Constants, contents)) if self.innermost(ty) == ty => contents,
                Some(_) => ty,
                None => self.builder.data_type(ty, "a parameter", self.span(parameter.ty))?,
            });
        }
        if self.class_of(result).is_some() {
            return fail(unsupported(
                "a function that returns a resource",
                self.span(function.head.ty),
            ));
        }
        Ok((parameters, result))
    }

    /// The overload that a template is with these arguments, of which those not known are `Void`.
    pub(super) fn specialize_function(
        &mut self,
        position: u32,
        mut arguments: Vec<Term>,
        span: Span,
    ) -> Outcome<u32> {
        let template = &self.hlsl.functions[position as usize];
        let (Overload { definition, scope, positions, this, .. }, count) =
            (template, template.specializations.len());
        let (definition, scope, positions, this, declaration) =
            (*definition, *scope, *positions, *this, template.declaration);
        self.spend(16 + count / 16, span)?;
        let written = definition.unwrap_or(declaration);
        let scope = self.template_scope(
            scope,
            written.template.as_deref().unwrap_or(&[]),
            &mut arguments,
            span,
        )?;
        let functions = &self.hlsl.functions;
        if let Some(&known) = functions[position as usize]
            .specializations
            .iter()
            .find(|&&at| same_arguments(&functions[at as usize].arguments, &arguments))
        {
            return Ok(known);
        }
        self.deeper(span)?;
        let signature = self.signature_in(scope, written);
        self.hlsl.template_depth -= 1;
        let (made, signature) = (self.hlsl.functions.len() as u32, Some(signature?));
        self.hlsl.functions.push(Overload {
            declaration,
            definition,
            scope,
            positions,
            previous: None,
            this,
            signature,
            arguments,
            specializations: Vec::new(),
            instances: Vec::new(),
        });
        self.hlsl.functions[position as usize].specializations.push(made);
        Ok(made)
    }

    /// The IR's function for an overload and these objects. Its body comes later.
    pub(super) fn instance(&mut self, position: u32, bound: Bound, span: Span) -> Outcome<Callee> {
        let overload = &self.hlsl.functions[position as usize];
        if let Some(known) = overload.instances.iter().find(|known| known.0 == bound) {
            return Ok(known.1);
        }
        let (function, (types, result)) = (
            overload.definition.unwrap_or(overload.declaration),
            overload.signature.as_ref().ok_or(REPORTED)?,
        );
        let mut signature = FunctionType {
            parameters: overload.this.map(Parameter::Inout).into_iter().collect(),
            result: *result,
        };
        for ((&ty, written), object) in types.iter().zip(&function.parameters).zip(&bound) {
            signature.parameters.push(match object {
                Some((_, true)) => Parameter::Value(Type::U32),
                Some(_) => continue,
                // As in DXC, an `out` parameter that is not written leaves its variable as it was.
                None if written.prefix.has(word::OUT) => Parameter::Inout(ty),
                None => Parameter::Value(ty),
            });
        }
        let (count, name) = (overload.instances.len(), function.head.declarators[0].name);
        if count > 0 || self.hlsl.scopes[overload.scope as usize].sees_all {
            self.spend(256 + count + function.exprs.len(), span)?;
        }
        let callee = self.builder.declare_named(name.symbol, signature, name.span)?;
        self.hlsl.functions[position as usize].instances.push((bound, callee));
        self.hlsl.pending.push(Pending(position, count, span));
        Ok(callee)
    }

    /// Checks every function that is called, and every other that needs no template or object.
    pub(super) fn define_instances(&mut self) {
        self.define_pending(true);
        for position in 0..self.hlsl.functions.len() {
            let overload = &self.hlsl.functions[position];
            if let (Some(function), Some((types, _)), []) =
                (overload.definition, &overload.signature, &overload.instances[..])
                && !self.hlsl.scopes[overload.scope as usize].sees_all
                && types.iter().all(|&ty| self.class_of(ty).is_none())
            {
                let instance = self.instance(
                    position as u32,
                    vec![None; types.len()],
                    function.head.declarators[0].name.span,
                );
                self.recover(instance);
            }
        }
        self.define_pending(false);
    }

    /// `is_needed` is whether an entry point reaches them.
    fn define_pending(&mut self, is_needed: bool) {
        while let Some(Pending(position, instance, call)) = self.hlsl.pending.pop()
            && !self.report.is_full()
        {
            let overload = &self.hlsl.functions[position as usize];
            let defined = match overload.definition {
                None if !is_needed => self.define_empty(overload.instances[instance].1, call),
                _ => self.define_instance(position, instance, call),
            };
            self.recover(defined);
        }
    }

    /// Gives a body to a function that has only a prototype, and that never runs.
    fn define_empty(&mut self, callee: Callee, span: Span) -> Outcome<()> {
        self.builder.begin_function(callee)?;
        self.builder.leave_function(crate::ir::Op::Unreachable, &[], span)?;
        Ok(self.builder.end_function(span)?)
    }

    fn define_instance(&mut self, position: u32, instance: usize, call: Span) -> Outcome<()> {
        let overload = &self.hlsl.functions[position as usize];
        let ((bound, callee), has_this, scope) =
            (overload.instances[instance].clone(), overload.this.is_some(), overload.scope);
        let Some(function @ Function { body: Some(body), .. }) = overload.definition else {
            let name = overload.declaration.head.declarators[0].name;
            return fail(
                error!(
                    UnknownName,
                    call,
                    "`{}` is declared but never defined",
                    self.text(name.symbol)
                )
                .related(name.span, "declared here"),
            );
        };
        self.file = overload.positions.1;
        let (result, diagnostics) =
            (self.builder.function_type(callee)?.result, self.report.list.len());
        let mut arguments = self.begin_body(callee, None, &(0..0)).ok_or(REPORTED)?.into_iter();
        self.mark_writes(function);
        self.body.result = (result != Type::VOID).then_some((result, self.span(function.head.ty)));
        (self.hlsl.scope, self.hlsl.first_local, self.hlsl.is_local, self.hlsl.this) =
            (scope, 0, true, None);
        if has_this && let Some(Argument::Place(this)) = arguments.next() {
            self.hlsl.this = Some(this);
        }
        self.builder.set_precise(function.has_precise);
        for (parameter, object) in function.parameters.iter().zip(bound) {
            let name = parameter.declarators[0].name;
            let term = match (
                object,
                if object.is_none_or(|object| object.1) { arguments.next() } else { None },
            ) {
                (Some((object, _)), Some(Argument::Value(index))) => {
                    Ok(Term::Object(object, Some(index)))
                }
                (Some((object, _)), _)
                    if let Object::Alias(place) = self.hlsl.objects[object as usize] =>
                {
                    Ok(Term::Place(place))
                }
                (Some((object, _)), _) => Ok(Term::Object(object, None)),
                (_, Some(Argument::Value(value))) => {
                    self.local_term(name, value, parameter.prefix.has(word::CONST))
                }
                (_, Some(Argument::Place(place))) => Ok(Term::Place(place)),
                _ => Err(REPORTED),
            };
            let defined = term.and_then(|term| self.define_name(name, term, Origin::Parameter));
            self.recover(defined);
        }
        self.statements(&body.statements);
        if function.has_return && result != Type::VOID && self.builder.is_reachable() {
            let zero = self.builder.filled(result, Number::Int(0));
            let returned = self.builder.return_with(Some(zero), body.span);
            self.recover(returned.map_err(Into::into));
        }
        self.finish_body(body);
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

    /// Marks the names that may be written again, which so need variables.
    fn mark_writes(&mut self, function: &Function) {
        let mut rest = &self.exprs[function.exprs.start as usize..function.exprs.end as usize];
        while let [expr, after @ ..] = rest {
            rest = after;
            let arguments: &[_] = match &expr.kind {
                &ExprKind::C(CExpr::Assign(target, ..) | CExpr::Step(target, ..)) => {
                    self.mark_root(target);
                    continue;
                }
                ExprKind::Call(name, arguments) if self.may_write(*name) => arguments,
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
                self.mark_root(argument.value);
            }
        }
    }

    fn mark_root(&mut self, mut place: ExprId) {
        while let ExprKind::Field(inner, _)
        | ExprKind::Index(inner, _)
        | ExprKind::C(CExpr::Hlsl(HlslExpr::Cast(_, _, inner))) = self.expr(place).kind
        {
            place = inner;
        }
        self.mark_written(place);
    }
}

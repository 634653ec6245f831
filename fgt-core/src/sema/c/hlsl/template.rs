//! The parameters of templates, and the instances and specializations of those that are no functions.

use super::ast::{Function, Item, Record, RecordKind, TemplateParameter, VALUE};
use super::types::{key_of, same_arguments};
use super::{Keyed, Term};
use crate::base::limit;
use crate::base::source::Span;
use crate::error;
use crate::sema::ast::{ExprId, Name};
use crate::sema::scope::Origin;
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::{Number, Type};

pub struct Template<'a> {
    /// Its first declaration, which has the defaults, and its last.
    parameters: &'a [TemplateParameter],
    record: &'a Record,
    scope: u32,
    partial: Vec<&'a Record>,
    /// The methods that are defined outside it.
    methods: Vec<&'a Function>,
    /// An instance that is being made, or that failed, has no type.
    instances: Vec<(Vec<Term>, Option<Type>)>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_template(
        &mut self,
        record: &'a Record,
        parameters: &'a [TemplateParameter],
    ) -> Outcome<()> {
        let (name, scope) = (record.name.name, self.hlsl.scope);
        match (self.declared(name.symbol), &record.name.arguments) {
            (Some(Term::Template(position)), Some(written))
                if parameters.is_empty() && !self.has_widened(&record.name) =>
            {
                let (mut arguments, primary) = (
                    self.template_arguments(written)?,
                    self.hlsl.templates[position as usize].parameters,
                );
                self.template_scope(scope, primary, &mut arguments, name.span)?;
                if record.kind != RecordKind::Announced {
                    let scope = self.add_scope(Some(scope), true);
                    let slot = self.add_instance(position, arguments.clone());
                    self.record_type(record, scope, Some((position, slot)), &arguments);
                }
            }
            (Some(Term::Template(position)), Some(_)) => {
                self.hlsl.templates[position as usize].partial.push(record)
            }
            (_, Some(_)) => {
                return fail(error!(
                    WrongKindOfName,
                    name.span,
                    "`{}` is not a struct template",
                    self.text(name.symbol)
                ));
            }
            (Some(Term::Template(position)), None)
                if let known = &mut self.hlsl.templates[position as usize]
                    && known.scope == scope
                    && known.record.kind == RecordKind::Announced =>
            {
                known.record = record;
                if parameters.iter().any(|parameter| parameter.default.is_some()) {
                    known.parameters = parameters;
                }
            }
            _ => {
                self.hlsl.templates.push(Template {
                    parameters,
                    record,
                    scope,
                    partial: Vec::new(),
                    methods: Vec::new(),
                    instances: Vec::new(),
                });
                self.define_name(
                    name,
                    Term::Template(self.hlsl.templates.len() as u32 - 1),
                    Origin::Struct,
                )?;
            }
        }
        Ok(())
    }

    /// `template <typename T> T Owner<T>::method() { ... }`
    pub(super) fn declare_outside(&mut self, method: &'a Function, owner: Name) -> Outcome<()> {
        let Some(Term::Template(position)) = self.declared(owner.symbol) else {
            return fail(error!(
                WrongKindOfName,
                owner.span,
                "`{}` is not a struct template",
                self.text(owner.symbol)
            ));
        };
        let template = &mut self.hlsl.templates[position as usize];
        template.methods.push(method);
        let instances: Vec<Type> =
            template.instances.iter().filter_map(|instance| instance.1).collect();
        self.spend(16 * instances.len(), owner.span)?;
        instances.into_iter().try_for_each(|ty| self.define_outside(method, ty))
    }

    /// A scope in which the parameters of a template are these arguments, and then their defaults.
    pub(super) fn template_scope(
        &mut self,
        parent: u32,
        parameters: &[TemplateParameter],
        arguments: &mut Vec<Term>,
        span: Span,
    ) -> Outcome<u32> {
        let scope = self.add_scope(Some(parent), true);
        let outer = self.enter_scope(scope);
        let mut result = Ok(());
        for (position, parameter) in parameters.iter().enumerate() {
            result = result
                .and_then(|()| self.bind_template_parameter(parameter, position, arguments, span));
        }
        self.return_to(outer);
        if arguments.len() > parameters.len() {
            return fail(error!(
                NoMatchingCall,
                span,
                "this template takes {} arguments, not {}",
                parameters.len(),
                arguments.len()
            ));
        }
        result.map(|()| scope)
    }

    fn bind_template_parameter(
        &mut self,
        parameter: &TemplateParameter,
        position: usize,
        arguments: &mut Vec<Term>,
        span: Span,
    ) -> Outcome<()> {
        arguments.resize(arguments.len().max(position + 1), Term::Void);
        if let (Term::Void, Some(default)) = (arguments[position], parameter.default) {
            self.deeper(span)?;
            let value = self.template_arguments(&[default]);
            self.hlsl.template_depth -= 1;
            arguments[position] = value?[0];
        }
        let term = match (arguments[position], parameter.ty) {
            (ty @ Term::Type(_), None) => ty,
            (number @ Term::Literal(_), Some(ty)) => {
                let ty = self.written_type(ty)?;
                let value = self.implicit(number, ty, span)?;
                // Instances are told apart by the converted number: as a `bool`, 4 is 1.
                if let Some(converted) = self.builder.number(value) {
                    arguments[position] = Term::Literal(Number::Int(converted.as_int()));
                }
                Term::Value(value)
            }
            _ => {
                let (name, wanted) = (
                    self.text(parameter.name.symbol),
                    if parameter.ty.is_some() { "a constant" } else { "a type" },
                );
                return fail(
                    error!(NoMatchingCall, span, "the template needs {wanted} for `{name}`")
                        .related(parameter.name.span, "declared here"),
                );
            }
        };
        self.define_name(parameter.name, term, Origin::Const)
    }

    /// Counts work that can grow faster than the source.
    pub(super) fn spend(&mut self, work: usize, span: Span) -> Outcome<()> {
        let most = limit::INSTANTIATED + 16 * self.exprs.len();
        if self.hlsl.instantiated > most {
            return Err(REPORTED);
        }
        self.hlsl.instantiated += work;
        if self.hlsl.instantiated <= most {
            return Ok(());
        }
        self.report.add(
            error!(InputTooLarge, span, "templates and functions are instantiated too often")
                .note(
                    "overloads of one name, `using namespace` and casts of large values count too",
                )
                .help("a template that uses itself needs a specialization that ends it"),
        );
        Err(REPORTED)
    }

    /// Counts a template that is instantiated while another is, which `template_depth -= 1` ends.
    pub(super) fn deeper(&mut self, span: Span) -> Outcome<()> {
        let most = limit::TEMPLATE_DEPTH;
        if self.hlsl.template_depth == most {
            return fail(error!(
                NestingTooDeep,
                span, "templates and default arguments are nested more than {most} deep"
            ));
        }
        self.hlsl.template_depth += 1;
        Ok(())
    }

    /// The type, or the variable, that a template is with these arguments.
    pub(super) fn instantiate(
        &mut self,
        position: u32,
        written: &[ExprId],
        span: Span,
    ) -> Outcome<Term> {
        let arguments = self.template_arguments(written)?;
        let ty = self.instantiate_record(position, &arguments, span)?;
        if self.hlsl.templates[position as usize].record.kind != RecordKind::Variable {
            return Ok(Term::Type(ty));
        }
        let (scope, value) = (
            self.description(ty).and_then(|described| described.scope),
            self.builder.module.names.intern(VALUE),
        );
        scope.and_then(|scope| self.member_named(scope, value)).ok_or(REPORTED)
    }

    fn instantiate_record(&mut self, position: u32, given: &[Term], span: Span) -> Outcome<Type> {
        let Template { parameters, scope, .. } = self.hlsl.templates[position as usize];
        let mut arguments = given.to_vec();
        self.spend(16, span)?;
        self.template_scope(scope, parameters, &mut arguments, span)?;
        let instances = &self.hlsl.templates[position as usize].instances;
        let is_it = |at: u32| {
            instances.get(at as usize).is_some_and(|it| same_arguments(&it.0, &arguments))
        };
        let known = self.hlsl.index.find(key_of(Keyed::Record, position, &arguments), is_it);
        match known.map(|at| &instances[at as usize]) {
            Some(&(_, Some(ty))) => return Ok(ty),
            Some(_) if self.report.errors > 0 => return Err(REPORTED),
            Some(_) => {
                return fail(error!(
                    DefinitionCycle,
                    span, "this struct is defined in terms of itself"
                ));
            }
            None => {}
        }
        self.deeper(span)?;
        let slot = self.add_instance(position, arguments.clone());
        let ty = self.instance_type(position, slot, &arguments, span);
        self.hlsl.template_depth -= 1;
        self.complete_instance(position, slot, ty.as_ref().ok().copied());
        ty
    }

    pub(super) fn complete_instance(&mut self, position: u32, slot: usize, ty: Option<Type>) {
        self.hlsl.templates[position as usize].instances[slot].1 = ty;
    }

    /// Returns its position among the instances of its template.
    fn add_instance(&mut self, position: u32, arguments: Vec<Term>) -> usize {
        let instances = &mut self.hlsl.templates[position as usize].instances;
        self.hlsl.index.insert(key_of(Keyed::Record, position, &arguments), instances.len() as u32);
        instances.push((arguments, None));
        instances.len() - 1
    }

    fn instance_type(
        &mut self,
        position: u32,
        slot: usize,
        arguments: &[Term],
        span: Span,
    ) -> Outcome<Type> {
        let (record, scope) = self.best_definition(position, arguments, span)?;
        self.spend(256 + 16 * record.items.len(), span)?;
        match (record.kind, &record.items[..]) {
            (RecordKind::Defined | RecordKind::Variable, _) => {
                let scope = self.add_scope(Some(scope), true);
                let ty = self
                    .record_type(record, scope, Some((position, slot)), arguments)
                    .ok_or(REPORTED)?;
                let methods = self.hlsl.templates[position as usize].methods.clone();
                self.spend(16 * methods.len(), span)?;
                methods
                    .into_iter()
                    .try_for_each(|method| self.define_outside(method, ty))
                    .map(|()| ty)
            }
            (_, [Item::Declaration(alias)]) => {
                let outer = self.enter_scope(scope);
                let ty = self.written_type(alias.ty);
                self.return_to(outer);
                ty
            }
            _ => fail(
                error!(
                    UnknownName,
                    span,
                    "`{}` is not defined for these arguments",
                    self.text(record.name.name.symbol)
                )
                .related(record.name.name.span, "only declared here"),
            ),
        }
    }

    /// The most special of the partial specializations that fit, or else the template itself; and the
    /// scope of its parameters.
    fn best_definition(
        &mut self,
        position: u32,
        arguments: &[Term],
        span: Span,
    ) -> Outcome<(&'a Record, u32)> {
        let Template { parameters: primary, record, scope: parent, ref partial, .. } =
            self.hlsl.templates[position as usize];
        let mut best: Option<((bool, u64), &'a Record, u32)> = None;
        for partial in partial.clone() {
            self.spend(16, span)?;
            let (Some(parameters), Some(patterns)) = (&partial.template, &partial.name.arguments)
            else {
                continue;
            };
            // One for `half` is a last resort too, or it would take over `float`.
            let mut is_stretched = self.has_widened(&partial.name);
            let mut deduced = vec![Term::Void; parameters.len()];
            for (&pattern, &actual) in patterns.iter().zip(arguments) {
                is_stretched |= self.match_pattern(pattern, actual, parameters, &mut deduced);
            }
            if is_stretched && record.kind != RecordKind::Announced {
                continue;
            }
            let Ok(scope) = self.template_scope(parent, parameters, &mut deduced, span) else {
                continue;
            };
            let outer = self.enter_scope(scope);
            let written = self.template_arguments(patterns);
            self.return_to(outer);
            let fits = written.is_ok_and(|mut written| {
                self.template_scope(parent, primary, &mut written, span).is_ok()
                    && same_arguments(&written, arguments)
            });
            let looseness = (is_stretched, self.bulk(&deduced));
            if fits && best.is_none_or(|best| looseness <= best.0) {
                best = Some((looseness, partial, scope));
            }
        }
        match (best, record.template.as_deref().unwrap_or(&[])) {
            (Some((_, partial, scope)), _) => Ok((partial, scope)),
            (None, parameters) => Ok((
                record,
                self.template_scope(parent, parameters, &mut arguments.to_vec(), span)?,
            )),
        }
    }
}

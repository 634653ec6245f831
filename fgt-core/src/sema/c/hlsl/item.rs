//! Declarations: structs and their templates, enums, namespaces and attributes.

use super::ast::{Declaration, Declarator, Enum, Item, Prefix, Record, TemplateParameter, word};
use super::types::{Described, same_arguments};
use super::{Term, unsupported};
use crate::base::limit;
use crate::base::source::Span;
use crate::error;
use crate::sema::ast::Modifier;
use crate::sema::scope::Origin;
use crate::sema::{Checker, Failed, Outcome, REPORTED, fail};
use crate::types::{Member, Number, Struct, Type};

/// A struct template.
pub struct Template<'a> {
    record: &'a Record,
    scope: u32,
    /// An instance that is being made, or that failed, has no type.
    instances: Vec<(Vec<Term>, Option<Type>)>,
}

impl<'a> Checker<'a> {
    pub(super) fn hlsl_items(&mut self, items: &'a [Item]) {
        for item in items {
            if !self.builder.is_in_function() {
                self.file += 1;
            }
            let checked = self.hlsl_item(item);
            self.recover(checked);
        }
    }

    pub(in crate::sema) fn hlsl_locals(&mut self, position: usize) -> Outcome<()> {
        self.hlsl_items(self.program.hlsl.as_ref().map_or(&[], |unit| &unit.locals[position]));
        Ok(())
    }

    fn hlsl_item(&mut self, item: &'a Item) -> Outcome<()> {
        match item {
            Item::Declaration(declaration) => self.variables(declaration),
            Item::Function(function) => self.declare_overload(function),
            Item::Record(record) => self.declare_record(record),
            Item::Enum(enumeration) => self.declare_enum(enumeration),
            Item::Buffer(prefix, head, items) => self.constant_buffer(prefix, head, items),
            Item::Namespace(name, items) => {
                let scope = match self
                    .definition(self.hlsl.scope, name.symbol)
                    .map(|at| self.hlsl.definitions[at].term)
                {
                    Some(Term::Scope(scope)) => scope,
                    _ => {
                        let scope = self.add_scope(Some(self.hlsl.scope), false);
                        self.define_name(*name, Term::Scope(scope), Origin::Struct)
                            .map(|()| scope)?
                    }
                };
                let outer = self.enter_scope(scope);
                self.hlsl_items(items);
                self.return_to(outer);
                Ok(())
            }
            Item::Using(path) => {
                let Term::Scope(opened) = self.term(*path)? else {
                    return fail(error!(
                        WrongKindOfName,
                        self.span(*path),
                        "this is not a namespace"
                    ));
                };
                // The names of a function's own scope end with it.
                if self.hlsl.is_local {
                    self.hlsl.scope = self.add_scope(Some(self.hlsl.scope), false);
                }
                let mut all = self.hlsl.scopes[opened as usize].opened.clone();
                all.push(opened);
                let own = &mut self.hlsl.scopes[self.hlsl.scope as usize].opened;
                own.extend(all);
                crate::base::sort::sort(own);
                own.dedup();
                let count = own.len();
                self.spend(count, self.span(*path))
            }
        }
    }

    pub(super) fn attribute(&self, prefix: &'a Prefix, name: &str) -> Option<&'a Modifier> {
        prefix.attributes.iter().find(|attribute| self.text(attribute.name.symbol) == name)
    }

    /// The argument at `position` of an attribute, if it has both.
    pub(super) fn attribute_number(
        &mut self,
        prefix: &'a Prefix,
        name: &str,
        position: usize,
    ) -> Outcome<Option<u32>> {
        let Some(attribute) = self.attribute(prefix, name) else { return Ok(None) };
        match attribute.arguments.get(position) {
            Some(&argument) => self.known_size(argument).map(Some),
            None if position == 0 => {
                fail(error!(InvalidModifier, attribute.span, "`{name}` needs a number"))
            }
            None => Ok(None),
        }
    }

    pub(super) fn attribute_text(
        &self,
        prefix: &'a Prefix,
        name: &str,
    ) -> Outcome<Option<(String, Span)>> {
        let Some(attribute) = self.attribute(prefix, name) else { return Ok(None) };
        match attribute.arguments[..] {
            [only] if let crate::sema::ast::ExprKind::String(text) = self.expr(only).kind => {
                Ok(Some((self.text(text).to_owned(), attribute.span)))
            }
            _ => fail(error!(InvalidModifier, attribute.span, "`{name}` needs a string")),
        }
    }

    /// Refuses the `vk::` attributes that would change the module, and that fgt does not have.
    pub(super) fn check_attributes(&self, prefix: &Prefix) -> Outcome<()> {
        const KNOWN: &str = "location index binding counter_binding push_constant offset constant_id input_attachment_index builtin \
            post_depth_coverage shader_record_ext image_format combinedImageSampler ext_builtin_input ext_capability ext_extension";
        for attribute in &prefix.attributes {
            let text = self.text(attribute.name.symbol);
            if text == "wavesize"
                || text
                    .strip_prefix("vk::")
                    .is_some_and(|name| !KNOWN.split(' ').any(|known| known == name))
            {
                return fail(unsupported(&format!("the attribute `{text}`"), attribute.name.span));
            }
        }
        Ok(())
    }

    fn declare_enum(&mut self, enumeration: &Enum) -> Outcome<()> {
        let ty = enumeration.ty.map_or(Ok(Type::I32), |ty| self.written_type(ty))?;
        if !ty.is_scalar() || !ty.is_integer() {
            return fail(error!(
                InvalidType,
                enumeration.name.span,
                "an enum holds integers, not {}",
                self.builder.quote(ty)
            ));
        }
        let (scope, mut next) = (self.add_scope(Some(self.hlsl.scope), false), 0);
        self.hlsl.scopes[scope as usize].ty = Some(ty);
        self.define_name(enumeration.name, Term::Scope(scope), Origin::Struct)?;
        for &(name, written) in &enumeration.values {
            let outer = self.enter_scope(scope);
            let value = match written {
                Some(written) => self
                    .constant(written, Some(ty))
                    .and_then(|value| self.value_of(value, name.span)),
                None => Ok(self.builder.filled(ty, Number::Int(next))),
            };
            let value = self.recover(value);
            let term = value.map_or(Term::Poisoned, Term::Value);
            next = value.and_then(|value| self.builder.number(value)).map_or(0, Number::as_int) + 1;
            let defined = self.define_name(name, term, Origin::Const);
            self.return_to(outer);
            defined?;
            if !enumeration.is_scoped {
                self.define_name(name, term, Origin::Const)?;
            }
        }
        Ok(())
    }

    fn declare_record(&mut self, record: &'a Record) -> Outcome<()> {
        let (name, parent) = (record.name.name, self.hlsl.scope);
        let term = match (&record.template, &record.name.arguments) {
            (Some(parameters), Some(written)) => {
                let (Some(Term::Template(template)), []) =
                    (self.declared(name.symbol), &parameters[..])
                else {
                    return fail(unsupported("a partial specialization", name.span));
                };
                let arguments = self.template_arguments(written)?;
                let scope = self.add_scope(Some(parent), true);
                let ty = self.record_type(record, scope, Some(template), &arguments);
                self.hlsl.templates[template as usize].instances.push((arguments, ty));
                return Ok(());
            }
            (Some(_), None) => {
                self.hlsl.templates.push(Template { record, scope: parent, instances: Vec::new() });
                Term::Template(self.hlsl.templates.len() as u32 - 1)
            }
            _ => {
                let scope = self.add_scope(Some(parent), false);
                self.record_type(record, scope, None, &[]).map_or(Term::Poisoned, Term::Type)
            }
        };
        self.define_name(name, term, Origin::Struct)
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
                Term::Value(self.implicit(number, ty, span)?)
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

    pub(super) fn instantiate_record(
        &mut self,
        position: u32,
        given: &[Term],
        span: Span,
    ) -> Outcome<Type> {
        let Template { record, scope, ref instances } = self.hlsl.templates[position as usize];
        let (mut arguments, count) = (given.to_vec(), instances.len());
        self.spend(16 + count / 16, span)?;
        let scope = self.template_scope(
            scope,
            record.template.as_deref().unwrap_or(&[]),
            &mut arguments,
            span,
        )?;
        let instances = &self.hlsl.templates[position as usize].instances;
        match instances.iter().find(|known| same_arguments(&known.0, &arguments)) {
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
        self.spend(256 + 16 * record.items.len(), span)?;
        self.deeper(span)?;
        let instances = &mut self.hlsl.templates[position as usize].instances;
        let slot = instances.len();
        instances.push((arguments.clone(), None));
        let scope = self.add_scope(Some(scope), true);
        let ty = self.record_type(record, scope, Some(position), &arguments);
        self.hlsl.template_depth -= 1;
        self.hlsl.templates[position as usize].instances[slot].1 = ty;
        ty.ok_or(REPORTED)
    }

    fn record_type(
        &mut self,
        record: &'a Record,
        scope: u32,
        template: Option<u32>,
        arguments: &[Term],
    ) -> Option<Type> {
        let (outer, errors, name) = (self.enter_scope(scope), self.report.errors, record.name.name);
        let mut described = Described {
            scope: Some(scope),
            template,
            arguments: arguments.to_vec(),
            ..Described::default()
        };
        let mut members = Vec::new();
        for item in &record.items {
            let checked = match item {
                Item::Function(_) => {
                    described.has_methods = true;
                    Ok(())
                }
                Item::Declaration(fields) if !fields.prefix.has(word::STATIC | word::TYPEDEF) => {
                    fields.declarators.iter().try_for_each(|field| {
                        described.fields.push((fields, field));
                        self.data_member(fields, field).map(|member| members.push(member))
                    })
                }
                _ => self.hlsl_item(item),
            };
            self.recover(checked);
        }
        if members.is_empty() {
            members.push(Member::new(None, Type::U32, name.span));
        }
        let symbol = self.instance_name(name, arguments);
        let ty = self.builder.add_struct(Struct::new(Some(symbol), members, name.span));
        let ty = self.recover(ty.map_err(Failed::from)).filter(|_| self.report.errors == errors);
        if let Some(ty) = ty {
            self.index_fields(ty);
            self.describe_type(ty, described);
            self.hlsl.scopes[scope as usize].ty = Some(ty);
            let mut declared = self.define_name(name, Term::Type(ty), Origin::Struct);
            for item in &record.items {
                if let Item::Function(method) = item {
                    self.recover(declared);
                    declared = self.declare_overload(method);
                }
            }
            self.recover(declared);
        }
        self.return_to(outer);
        ty
    }

    /// A field of a struct or of a `cbuffer`.
    pub(super) fn data_member(
        &mut self,
        declaration: &'a Declaration,
        field: &Declarator,
    ) -> Outcome<Member> {
        let (prefix, ty) =
            (&declaration.prefix, self.declared_as(declaration.ty, &field.dimensions)?);
        self.check_attributes(prefix)?;
        if self.class_of(ty).is_some() {
            return fail(
                unsupported("a resource inside a struct", field.name.span)
                    .help("pass it to functions by itself"),
            );
        }
        if let Some(value) = field.value {
            return fail(
                error!(InvalidModifier, self.span(value), "this cannot have an initial value")
                    .note("a field has none, and only the host can fill a uniform")
                    .help("for a constant, write `static const`"),
            );
        }
        let mut member = Member::new(
            Some(field.name.symbol),
            self.builder.data_type(ty, "a field", field.name.span)?,
            field.name.span,
        );
        member.row_major = self.innermost(ty).is_matrix() && !prefix.has(word::ROW_MAJOR);
        member.offset = self.attribute_number(prefix, "vk::offset", 0)?.or(field.offset);
        Ok(member)
    }
}

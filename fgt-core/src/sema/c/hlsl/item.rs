//! Declarations by their kind; enums, namespaces and attributes.

use super::ast::{Enum, Item, Prefix, Record, RecordKind};
use super::{Term, unsupported};
use crate::base::source::Span;
use crate::error;
use crate::sema::ast::Modifier;
use crate::sema::scope::Origin;
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Number, Type};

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

    pub(super) fn hlsl_item(&mut self, item: &'a Item) -> Outcome<()> {
        match item {
            Item::Declaration(declaration) => self.variables(declaration),
            Item::Function(function) => self.declare_overload(function),
            Item::Record(record) => self.declare_record(record),
            Item::Enum(enumeration) => self.declare_enum(enumeration),
            Item::Buffer(prefix, head, items) => self.constant_buffer(prefix, head, items),
            Item::Namespace(name, items) => {
                self.hlsl.has_namespaces = true;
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
            Item::StaticMember(owners, declaration) => self.static_member(owners, declaration),
            Item::Assertion(call) => self.term(*call).map(drop),
            Item::UsingName(name, path) => {
                let term = self.declared_by_path(*path)?;
                self.define_name(*name, term, Origin::Const)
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
            post_depth_coverage depth_unchanged shader_record_ext image_format combinedImageSampler ext_builtin_input ext_capability ext_extension aliased_pointer";
        for attribute in &prefix.attributes {
            let text = self.text(attribute.name.symbol);
            if text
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
        if let Some(parameters) = &record.template {
            return self.declare_template(record, parameters);
        }
        self.announce(record.name.name)?;
        if record.kind == RecordKind::Announced {
            return Ok(());
        }
        let (before, scope) =
            (self.declared(record.name.name.symbol), self.add_scope(Some(self.hlsl.scope), false));
        let ty = self.record_type(record, scope, None, &[]);
        if let (Some(announced @ Term::Announced(_)), Some(ty), false) =
            (before, ty, self.hlsl.is_local)
        {
            let completed = self.complete_pointer_to(announced, ty, record.name.name.span);
            self.recover(completed);
        }
        let term = ty.map_or(Term::Poisoned, Term::Type);
        self.define_name(record.name.name, term, Origin::Struct)?;
        self.declare_early_prototypes()
    }
}

//! Local and `static` variables, and `typedef`.

use super::ast::{Declaration, Declarator, Prefix, Segment, word};
use super::types::Class;
use super::{Term, unsupported};
use crate::base::source::Span;
use crate::ir::{self, Lvalue, Rvalue, Value};
use crate::sema::ast::{ExprId, ExprKind};
use crate::sema::c::ast::{CExpr, Dimension};
use crate::sema::c::variable::not_for_locals;
use crate::sema::scope::Origin;
use crate::sema::{Checker, Failed, Operand, Outcome, REPORTED, fail};
use crate::types::{Space, Type};
use crate::{Code, error};

/// A `static` variable whose value is computed when a shader starts.
pub struct Initializer {
    place: Lvalue,
    value: ExprId,
    scope: u32,
    position: usize,
}

impl<'a> Checker<'a> {
    pub(super) fn variables(&mut self, declaration: &'a Declaration) -> Outcome<()> {
        if let (ExprKind::Name(name), [alias], true) = (
            &self.expr(declaration.ty).kind,
            &declaration.declarators[..],
            declaration.prefix.has(word::TYPEDEF),
        ) && let (Some(announced @ Term::Announced(_)), []) =
            (self.declared(name.symbol), &alias.dimensions[..])
        {
            return if alias.name.symbol == name.symbol {
                Ok(())
            } else {
                self.define_name(alias.name, announced, Origin::Global)
            };
        }
        let base = self
            .check_attributes(&declaration.prefix)
            .and_then(|()| self.written_type(declaration.ty));
        let (base, mut rest) = (self.recover(base), declaration.declarators.as_slice());
        while let [declarator, after @ ..] = rest {
            rest = after;
            let term = match base {
                _ if let Some(width) = declarator.width => fail(error!(
                    InvalidModifier,
                    self.span(width),
                    "only a field of a struct can be a bit-field"
                )),
                Some(base) if declaration.prefix.has(word::TYPEDEF) => {
                    if self.is_widened(declaration.ty)
                        && let Err(at) = self
                            .hlsl
                            .widened_names
                            .binary_search_by_key(&declarator.name.symbol.0, |known| known.0)
                    {
                        self.hlsl.widened_names.insert(at, declarator.name.symbol);
                    }

                    self.array_of_dimensions(base, &declarator.dimensions).map(Term::Type)
                }
                Some(base) if self.hlsl.is_local => {
                    self.own_variable(&declaration.prefix, declarator, base)
                }
                Some(base) => self.outer_variable(declaration, declarator, base),
                None => Err(REPORTED),
            };
            let term = self.recover(term).unwrap_or(Term::Poisoned);
            self.define_name(declarator.name, term, Origin::Global)?;
        }
        Ok(())
    }

    /// Gives a `static` field the value that is written outside its struct.
    pub(super) fn static_member(
        &mut self,
        owners: &[Segment],
        declaration: &'a Declaration,
    ) -> Outcome<()> {
        let (declarator, base) = (&declaration.declarators[0], self.written_type(declaration.ty)?);
        let owner = self.path_term(owners, false)?;
        let scope = self.scope_of(owner, declarator.name)?;
        let position = self
            .definition(scope, declarator.name.symbol)
            .ok_or_else(|| self.undeclared(declarator.name, &[]))?;
        let outer = self.enter_scope(scope);
        let term = self.static_global(&declaration.prefix, declarator, base);
        self.return_to(outer);
        self.hlsl.definitions[position].term = term?;
        Ok(())
    }

    fn own_variable(
        &mut self,
        prefix: &Prefix,
        declarator: &Declarator,
        base: Type,
    ) -> Outcome<Term> {
        let span = declarator.name.span;
        if prefix.has(word::SHARED | word::UNIFORM | word::IN | word::OUT) {
            return fail(not_for_locals(span));
        }
        if self.class_of(base).is_some() {
            return self.object_variable(prefix, declarator, base);
        }

        self.data_variable(prefix, declarator, base)
    }

    fn data_variable(
        &mut self,
        prefix: &Prefix,
        declarator: &Declarator,
        base: Type,
    ) -> Outcome<Term> {
        let (name, span) = (declarator.name, declarator.name.span);
        if prefix.has(word::STATIC) {
            return if self.hlsl.is_local {
                self.static_local(prefix, declarator, base)
            } else {
                self.static_global(prefix, declarator, base)
            };
        }
        let value = match declarator.value {
            Some(value) => self.initial(value, base, &declarator.dimensions)?,
            None => {
                let ty = self.array_of_dimensions(base, &declarator.dimensions)?;
                let ty = self.builder.data_type(ty, "a variable", span)?;
                self.builder.zero(ty, span)?
            }
        };
        self.local_term(name, value, prefix.has(word::CONST))
    }

    /// What a local variable or a parameter that starts as `value` stands for.
    pub(super) fn local_term(
        &mut self,
        name: crate::sema::ast::Name,
        value: Rvalue,
        is_const: bool,
    ) -> Outcome<Term> {
        // Any method may write its struct.
        let has_methods = !value.ty.is_numeric() && !self.hlsl.described.is_empty();
        Ok(match self.c_local(name, value.ty, Some(value), is_const, has_methods)? {
            Operand::Place(place) => Term::Place(place),
            _ => Term::Value(value),
        })
    }

    /// A ray query, another name for a resource, or else a variable that holds handles.
    pub(super) fn object_variable(
        &mut self,
        prefix: &Prefix,
        declarator: &Declarator,
        base: Type,
    ) -> Outcome<Term> {
        let (ty, name) = (self.array_of_dimensions(base, &declarator.dimensions)?, declarator.name);
        if let (Some((Class::Query(_), _)), true, None) =
            (self.class_of(ty), ty == base, declarator.value)
        {
            let query = self.builder.module.types.opaque(crate::types::TypeKind::RayQuery);
            let place = self.builder.global_named(
                name.symbol,
                &ir::Declaration::new(Space::Private, query),
                name.span,
            )?;
            return Ok(self.add_object(super::Object::Resource(place, ty, None)));
        }
        let is_aliasing = |this: &Self, value: ExprId| match this.expr(value).kind {
            ExprKind::Name(_) => true,
            ExprKind::C(CExpr::List(_)) => false,
            _ => !prefix.has(word::STATIC),
        };
        let Some(value) =
            declarator.value.filter(|&value| is_aliasing(self, value) && !self.is_rebound(name))
        else {
            let stored = self.stored_type(base, "a variable", name.span)?;
            return self.data_variable(prefix, declarator, stored);
        };
        let term = match self.term(value)? {
            Term::Heap(heap, index) => {
                self.ordered_heap_element(heap, index, ty, prefix.has(word::ROW_MAJOR), name.span)?
            }
            term => term,
        };
        let is_constant_buffer = matches!(term, Term::Place(place) if place.space == Space::Uniform && self.class_of(ty) == Some((Class::Constants, place.ty)));
        if is_constant_buffer || matches!(term, Term::Object(..)) && self.type_of(term) == ty {
            return Ok(term);
        }
        let ty = self.stored_type(ty, "a variable", name.span)?;
        if !self.hlsl.is_local {
            return self.static_global(prefix, declarator, base);
        }
        let value = self.implicit(term, ty, self.span(value))?;
        self.local_term(name, value, prefix.has(word::CONST))
    }

    /// The initial value, if it is a constant.
    pub(super) fn constant_initial(
        &mut self,
        declarator: &Declarator,
        base: Type,
    ) -> Outcome<Option<Rvalue>> {
        let Some(value) = declarator.value else { return Ok(None) };
        let before = std::mem::replace(&mut self.builder.constants_only, true);
        let result = self.initial(value, base, &declarator.dimensions);
        self.builder.constants_only = before;
        match result {
            Err(Failed(Some(error)))
                if matches!(error.code, Code::NotConstant | Code::UndefinedArithmetic) =>
            {
                Ok(None)
            }
            other => other
                .map(|value| Some(value).filter(|value| matches!(value.value, Value::Const(_)))),
        }
    }

    /// A `static` variable, and its initial value if that has yet to be stored.
    fn static_term(
        &mut self,
        prefix: &Prefix,
        declarator: &Declarator,
        base: Type,
    ) -> Outcome<(Term, Option<ExprId>)> {
        let constant = self.constant_initial(declarator, base)?;
        let ty = match constant {
            Some(value) if prefix.has(word::CONST) => return Ok((Term::Value(value), None)),
            Some(value) => value.ty,
            None if let (Some(value), [Dimension { length: None, .. }, ..]) =
                (declarator.value, &declarator.dimensions[..]) =>
            {
                self.type_of_initial(value, base, &declarator.dimensions)?
            }
            None => self.array_of_dimensions(base, &declarator.dimensions)?,
        };
        let mut declaration = ir::Declaration::new(Space::Private, ty);
        declaration.initial = constant.filter(|&value| self.builder.known(value).is_some());
        let mut place = self.builder.global_named(
            declarator.name.symbol,
            &declaration,
            declarator.name.span,
        )?;
        place.writable = !prefix.has(word::CONST);
        Ok((Term::Place(place), declarator.value.filter(|_| declaration.initial.is_none())))
    }

    /// The type of an array that takes its length from a value that is no constant.
    fn type_of_initial(
        &mut self,
        value: ExprId,
        base: Type,
        dimensions: &[Dimension],
    ) -> Outcome<Type> {
        let (span, is_outside) = (self.span(value), !self.builder.is_in_function());
        if is_outside {
            let name = self.builder.module.names.intern("measure");
            self.begin_initializer(name, span)?;
        }
        let initial = self
            .unevaluated(span, &mut |this| this.initial(value, base, dimensions).map(Term::Value));
        if is_outside {
            self.end_initializer(span);
        }
        Ok(self.type_of(initial?))
    }

    /// Does `work` in code that never runs, for the type of what it gives.
    pub(super) fn unevaluated(
        &mut self,
        span: Span,
        work: &mut dyn FnMut(&mut Self) -> Outcome<Term>,
    ) -> Outcome<Term> {
        let never = self.builder.bool(false);
        self.builder.begin_if(never, span)?;
        let term = work(self);
        self.builder.end_if(span)?;
        term
    }

    pub(super) fn static_global(
        &mut self,
        prefix: &Prefix,
        declarator: &Declarator,
        base: Type,
    ) -> Outcome<Term> {
        let (term, value) = self.static_term(prefix, declarator, base)?;
        if let (Term::Place(place), Some(value)) = (term, value) {
            if self.builder.is_in_function() {
                return fail(unsupported(
                    "a `static` member of a template that is not a constant",
                    declarator.name.span,
                ));
            }
            self.hlsl.initializers.push(Initializer {
                place,
                value,
                scope: self.hlsl.scope,
                position: self.file,
            });
        }
        Ok(term)
    }

    /// It gets its value when control first comes by, and all instances of its function share it.
    fn static_local(
        &mut self,
        prefix: &Prefix,
        declarator: &Declarator,
        base: Type,
    ) -> Outcome<Term> {
        let (scope, span) = (self.hlsl.scope, declarator.name.span);
        let (place, is_set) = match self
            .hlsl
            .statics
            .iter()
            .find(|known| known.0 == scope && std::ptr::eq(known.1, declarator))
        {
            Some(known) => (known.2, known.3),
            None => match self.static_term(prefix, declarator, base)? {
                (Term::Place(place), value) => {
                    let flag = ir::Declaration::new(Space::Private, Type::BOOL);
                    let is_set =
                        value.map(|_| self.builder.global("is_set", flag, span)).transpose()?;
                    self.hlsl.statics.push((scope, declarator, place, is_set));
                    (place, is_set)
                }
                (constant, _) => return Ok(constant),
            },
        };
        if let (Some(is_set), Some(value)) = (is_set, declarator.value) {
            let (before, set) = (self.builder.load(is_set, span)?, self.builder.bool(true));
            let is_first = self.builder.not(before, span)?;
            self.builder.store(is_set, set, span)?;
            self.builder.begin_if(is_first, span)?;
            let stored = self.store_initial(place, value);
            self.builder.end_if(span)?;
            stored?;
        }
        Ok(Term::Place(place))
    }

    fn store_initial(&mut self, mut place: Lvalue, value: ExprId) -> Outcome<()> {
        place.writable = true;
        let initial = self.initial(value, place.ty, &[])?;
        Ok(self.builder.store(place, initial, self.span(value))?)
    }

    /// Writes the function that gives `static` variables their values.
    pub(super) fn run_initializers(&mut self) {
        if self.hlsl.initializers.is_empty() {
            return;
        }
        let (last, name) = (self.file, self.builder.module.names.intern("initialize"));
        let callee = self.begin_initializer(name, Span::NONE);
        let Some(callee) = self.recover(callee) else { return };
        for Initializer { place, value, scope, position } in
            std::mem::take(&mut self.hlsl.initializers)
        {
            (self.hlsl.scope, self.file) = (scope, position);
            let stored = self.store_initial(place, value);
            self.recover(stored);
        }
        self.end_initializer(Span::NONE);
        (self.hlsl.scope, self.file) = (0, last);
        self.hlsl.first_calls.push(callee);
    }
}

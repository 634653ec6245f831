//! Reading and writing terms, and HLSL's conversions: splats, truncation, and casts.

use super::literal::{is_long, natural_type};
use super::{Object, Term};
use crate::base::source::Span;
use crate::error;
use crate::ir::Rvalue;
use crate::ir::builder::mismatch;
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Number, Scalar, Type};

/// Of two scalars, both become the one that ranks higher.
pub fn rank(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Bool => 0,
        _ if scalar.is_float() => 1000 + scalar.bits(),
        _ => scalar.bits() * 2 + u32::from(!scalar.is_signed()),
    }
}

/// How far one scalar is from another. A literal is nearer to any number than these are.
fn scalar_distance(from: Scalar, to: Scalar) -> u32 {
    match from.is_float() == to.is_float() && from != Scalar::Bool && to != Scalar::Bool {
        _ if from == to => 0,
        true if to.bits() > from.bits() && from.is_signed() == to.is_signed() => 8 + to.bits() / 64,
        true if to.bits() >= from.bits() => 32,
        true => 48,
        false if to == Scalar::Bool => 128,
        false => 64 + u32::from(!matches!(to, Scalar::F32 | Scalar::I32)),
    }
}

impl Checker<'_> {
    /// How far `from` is from `to`, if it converts by itself.
    pub(super) fn distance(&self, from: Type, to: Type) -> Option<u32> {
        if from == to {
            return Some(0);
        }
        let Some((first, second)) = self.shape_of(from).zip(self.shape_of(to)) else {
            return self.base_distance(from, to);
        };
        let is_inside = first.rows >= second.rows && first.columns >= second.columns;
        let shape = match first.is_matrix == second.is_matrix {
            true if is_inside && first.count() == second.count() => 0,
            _ if from.is_scalar() => 1 << 12,
            _ if to.is_scalar() => 1 << 20,
            true if is_inside => 1 << 20,
            false if first.count() == second.count() => 1 << 12,
            false if first.count() > second.count() && (first.is_line() || second.is_line()) => {
                1 << 20
            }
            _ => return None,
        };
        Some(shape + scalar_distance(first.scalar, second.scalar))
    }

    /// The same for a term, which may have no type of its own.
    pub(super) fn distance_of(&self, term: Term, to: Type) -> Option<u32> {
        let (number, shape) = match (term, self.shape_of(to)) {
            (Term::Heap(..), None) => return self.description(to).map(|_| 0),
            (Term::Literal(number), Some(shape)) => (number, shape),
            (Term::Either(at), Some(shape)) => (self.wider_of(at), shape),
            _ => return self.distance(self.type_of(term), to),
        };
        let scalars = match (number, shape.scalar) {
            (_, scalar) if Type::of(scalar) == natural_type(number) => 0,
            (_, Scalar::I64 | Scalar::U64) if is_long(number) => 1,
            (Number::Int(_), Scalar::I32 | Scalar::U32) => 2,
            (Number::Int(_), scalar) if scalar.is_integer() => 3,
            (Number::Int(_), Scalar::F32) => 4,
            (_, scalar) if scalar.is_float() => 5 + scalar.bits() / 64,
            _ => return self.distance(natural_type(number), to),
        };
        Some(if to.is_scalar() { scalars } else { (1 << 12) + scalars })
    }

    /// The type of what a term holds; `VOID` if it holds nothing.
    pub(super) fn type_of(&self, term: Term) -> Type {
        match term {
            Term::Value(value) => value.ty,
            Term::Place(place) => place.ty,
            Term::Literal(number) => natural_type(number),
            Term::Either(at) => natural_type(self.wider_of(at)),
            Term::Object(object, index) => {
                let ty = match &self.hlsl.objects[object as usize] {
                    Object::Resource(_, ty, _) | Object::Ports(_, ty) => *ty,
                    Object::Alias(alias) => alias.whole.ty,
                };
                index.and(self.builder.module.types.as_array(ty)).map_or(ty, |array| array.element)
            }
            Term::Texel(object, ..) => self
                .class_of(self.type_of(Term::Object(object, None)))
                .map_or(Type::VOID, |class| class.1),
            Term::Selection(at) => self.hlsl.selections[at as usize].ty,
            Term::Choice(at) => self.type_of(self.hlsl.choices[at as usize].cases[0].1),
            _ => Type::VOID,
        }
    }

    /// As a message says what it found.
    pub(super) fn noun(&self, term: Term) -> String {
        match term {
            Term::Type(ty) => format!("the type {}", self.builder.quote(ty)),
            Term::Announced(_) => "a struct that is not complete yet".into(),
            Term::Scope(_) => "a namespace or an enum".into(),
            Term::Functions(_) => "a function".into(),
            Term::Template(_) => "a template".into(),
            Term::Heap(..) => "an element of a descriptor heap, which has no type yet".into(),
            _ => self.builder.quote(self.type_of(term)),
        }
    }

    /// The value that a term has now.
    pub(super) fn fetch(&mut self, term: Term, span: Span) -> Outcome<Rvalue> {
        match term {
            Term::Value(value) => Ok(value),
            Term::Place(place) => Ok(self.builder.load(place, span)?),
            Term::Literal(number) => Ok(self.builder.filled(natural_type(number), number)),
            Term::Either(at) => self.either_as(at, self.type_of(term), span),
            Term::Texel(object, index, at) => {
                self.read_texel(Term::Object(object, index), at, span)
            }
            Term::Selection(at) => self.fetch_selection(at, span),
            Term::Choice(at) => {
                let value = self.with_chosen(at, span, &mut |_, case| Ok(case))?;
                self.fetch(value, span)
            }
            Term::Object(object, index @ Some(_))
                if let Object::Ports(ports, _) = &self.hlsl.objects[object as usize] =>
            {
                self.read_ports(&mut { ports.start }, self.type_of(term), index, span)
            }
            Term::Object(object, index) => self.handle_of(object, index, span),
            _ => fail(mismatch("a value", &self.noun(term), span)),
        }
    }

    /// The term with any memory read now, before whatever is evaluated next can change it.
    #[inline(always)]
    pub(super) fn settled(&mut self, term: Term, span: Span) -> Outcome<Term> {
        match term {
            Term::Place(_) | Term::Texel(..) | Term::Selection(_) | Term::Choice(_) => {
                self.fetch(term, span).map(Term::Value)
            }
            Term::Object(..) if self.type_of(term).is_numeric() => {
                self.fetch(term, span).map(Term::Value)
            }
            _ => Ok(term),
        }
    }

    /// Writes `value`, converted, and returns what it wrote.
    pub(super) fn put(&mut self, target: Term, value: Term, span: Span) -> Outcome<Rvalue> {
        let ty = self.type_of(target);
        let value = self.implicit(value, ty, span)?;
        match target {
            Term::Place(place) => self.builder.store(place, value, span)?,
            Term::Texel(object, index, at) => {
                self.write_texel(Term::Object(object, index), at, value, span)?
            }
            Term::Object(object, Some(index))
                if let Object::Ports(ports, _) = &self.hlsl.objects[object as usize] =>
            {
                self.write_ports(&mut { ports.start }, value, Some(index), span)?
            }
            Term::Selection(at) => return self.put_selection(at, value, span),
            Term::Choice(at) => {
                self.with_chosen(at, span, &mut |this, case| {
                    this.put(case, Term::Value(value), span).map(|_| Term::Void)
                })?;
            }
            Term::Object(..) => {
                return fail(
                    error!(NotAssignable, span, "cannot assign to this resource")
                        .help("only a local or `static` variable can be made to stand for another"),
                );
            }
            _ => {
                return fail(
                    error!(NotAssignable, span, "cannot write to this")
                        .label("it is a constant or a value, not a variable or a part of one"),
                );
            }
        }
        Ok(value)
    }

    /// A term as a `ty`, by the conversions that need no cast.
    pub(super) fn implicit(&mut self, term: Term, ty: Type, span: Span) -> Outcome<Rvalue> {
        let value = match term {
            Term::Value(value) if value.ty.0 == ty.0 => return Ok(value),
            Term::Literal(number) if ty.is_numeric() => return Ok(self.builder.filled(ty, number)),
            Term::Either(at) if ty.is_scalar_or_vector() => {
                self.either_as(at, ty.component(), span)?
            }
            Term::Heap(heap, index) => {
                let element = self.heap_element(heap, index, ty, span)?;
                return self.fetch(element, span);
            }
            Term::Literal(_) if self.is_any_matrix(ty) => return self.reshaped(term, ty, span),
            _ => self.fetch(term, span)?,
        };
        let from = value.ty;
        if from.0 == ty.0 {
            return Ok(value);
        }
        if from.is_scalar_or_vector()
            && ty.is_scalar_or_vector()
            && (from.is_scalar() || from.rows() >= ty.rows())
        {
            return Ok(self.builder.construct(ty, &[value], span)?);
        }
        if self.distance(from, ty).is_none() {
            let error = mismatch(&self.builder.quote(ty), &self.builder.quote(from), span);
            return fail(if from.is_scalar() {
                error.help("a cast fills every part with a scalar")
            } else {
                error
            });
        }
        if self.shape_of(ty).is_some() {
            return self.reshaped(Term::Value(value), ty, span);
        }
        let base = self.as_base(Term::Value(value), ty, span)?;
        self.fetch(base, span)
    }

    /// `(ty)term`
    pub(super) fn cast(&mut self, term: Term, ty: Type, span: Span) -> Outcome<Rvalue> {
        let from = self.type_of(term);
        if from == Type::VOID || self.distance(from, ty).is_some() {
            return self.implicit(term, ty, span);
        }
        if self.is_pointer(ty) || self.is_pointer(from) && ty.is_scalar() {
            return self.cast_pointer(term, ty, span);
        }
        let (types, name) = (&self.builder.module.types, self.builder.quote(ty));
        let has_enough = !(self.is_any_matrix(from) && self.shape_of(ty).is_some())
            && self.leaves(from) >= self.leaves(ty);
        if !types.is_data(ty) || self.class_of(ty).is_some() || !from.is_scalar() && !has_enough {
            return fail(error!(
                InvalidConstructor,
                span,
                "cannot cast {} to {name}",
                self.builder.quote(from)
            ));
        }
        let term = self.settled(term, span)?;
        if from.is_scalar() {
            self.spread(term, ty, span)
        } else {
            self.fill(ty, &mut vec![term], span)
        }
    }

    /// The type that these all become when they meet: the highest scalar, and the smallest shape that
    /// is no scalar. A literal counts only for being a float, or beside a `bool`.
    pub(super) fn meeting_type(&self, terms: &[Term]) -> Option<Type> {
        let (mut scalar, mut literal, mut shape, mut rest) =
            (None, Scalar::Bool, Type::BOOL, terms);
        while let [term, after @ ..] = rest {
            rest = after;
            let ty = self.type_of(*term);
            let own = ty.scalar()?;
            match (term, scalar) {
                (Term::Literal(_) | Term::Either(_), _) if rank(own) > rank(literal) => {
                    literal = own
                }
                (Term::Literal(_) | Term::Either(_), _) => {}
                (_, Some(before)) if rank(before) >= rank(own) => {}
                _ => scalar = Some(own),
            }
            shape = match (shape.is_scalar(), ty.is_scalar()) {
                (true, _) => ty,
                (_, true) => shape,
                _ if shape.is_matrix() == ty.is_matrix() => Type::numeric(
                    own,
                    shape.columns().min(ty.columns()),
                    shape.rows().min(ty.rows()),
                ),
                _ => return None,
            };
        }
        Some(shape.with_scalar(match scalar {
            Some(typed)
                if typed.is_float()
                    || rank(typed) >= rank(literal)
                    || typed.is_integer() && !literal.is_float() =>
            {
                typed
            }
            _ => literal,
        }))
    }
}

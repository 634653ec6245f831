//! Reading and writing terms, and HLSL's conversions: splats, truncation, casts and flattened lists.

use super::{Object, Term};
use crate::base::source::Span;
use crate::error;
use crate::ir::Rvalue;
use crate::ir::builder::mismatch;
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Number, Scalar, Type};

/// The type of a literal that meets no other.
fn natural_type(number: Number) -> Type {
    match number {
        Number::Int(-0x8000_0000..0x8000_0000) => Type::I32,
        Number::Int(0..=0xFFFF_FFFF) => Type::U32,
        Number::Int(0x8000_0000_0000_0000..) => Type::U64,
        Number::Int(_) => Type::I64,
        Number::Float(_) => Type::F32,
        Number::Bool(_) => Type::BOOL,
    }
}

/// Of two scalars, both become the one that ranks higher.
fn rank(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Bool => 0,
        _ if scalar.is_float() => 1000 + scalar.bits(),
        _ => scalar.bits() * 2 + u32::from(!scalar.is_signed()),
    }
}

fn size(ty: Type) -> u32 {
    ty.rows() * ty.columns()
}

/// How far `from` is from `to`, if it converts by itself.
pub fn distance(from: Type, to: Type) -> Option<u32> {
    if from == to {
        return Some(0);
    }
    let (first, second) = (from.scalar()?, to.scalar()?);
    let shape = match from.is_matrix() == to.is_matrix() {
        _ if from.with_scalar(second) == to => 0,
        _ if from.is_scalar() => 1 << 12,
        _ if to.is_scalar() => 1 << 20,
        true if from.rows() >= to.rows() && from.columns() >= to.columns() => 1 << 20,
        false if size(from) == size(to) => 1 << 12,
        _ => return None,
    };
    let scalars = match first.is_float() == second.is_float()
        && first != Scalar::Bool
        && second != Scalar::Bool
    {
        _ if first == second => 0,
        true if second.bits() > first.bits() && first.is_signed() == second.is_signed() => {
            1 + second.bits() / 64
        }
        true if second.bits() >= first.bits() => 16,
        true => 24,
        false if second == Scalar::Bool => 64,
        false => 32 + u32::from(!matches!(second, Scalar::F32 | Scalar::I32)),
    };
    Some(shape + scalars)
}

impl Checker<'_> {
    /// The type of what a term holds; `VOID` if it holds nothing.
    pub(super) fn type_of(&self, term: Term) -> Type {
        match term {
            Term::Value(value) => value.ty,
            Term::Place(place) => place.ty,
            Term::Literal(number) => natural_type(number),
            Term::Object(object, index) => {
                let ty = match self.hlsl.objects[object as usize] {
                    Object::Resource(_, ty) | Object::Ports(_, ty) => ty,
                    Object::Alias(place) => place.ty,
                };
                index.and(self.builder.module.types.as_array(ty)).map_or(ty, |array| array.element)
            }
            Term::Texel(object, ..) => self
                .class_of(self.type_of(Term::Object(object, None)))
                .map_or(Type::VOID, |class| class.1),
            Term::Selection(at) => {
                let (whole, components) = &self.hlsl.selections[at as usize];
                self.type_of(*whole).with_rows(components.len() as u32)
            }
            _ => Type::VOID,
        }
    }

    /// As a message says what it found.
    pub(super) fn noun(&self, term: Term) -> String {
        match term {
            Term::Type(ty) => format!("the type {}", self.builder.quote(ty)),
            Term::Scope(_) => "a namespace or an enum".into(),
            Term::Functions(_) => "a function".into(),
            Term::Template(_) => "a template".into(),
            _ => self.builder.quote(self.type_of(term)),
        }
    }

    /// The value that a term has now.
    pub(super) fn fetch(&mut self, term: Term, span: Span) -> Outcome<Rvalue> {
        match term {
            Term::Value(value) => Ok(value),
            Term::Place(place) => Ok(self.builder.load(place, span)?),
            Term::Literal(number) => Ok(self.builder.filled(natural_type(number), number)),
            Term::Texel(object, index, at) => {
                self.read_texel(Term::Object(object, index), at, span)
            }
            Term::Selection(at) => {
                let (whole, components) = self.hlsl.selections[at as usize].clone();
                let whole = self.fetch(whole, span)?;
                let scalars = self.scalars_of(whole, span)?;
                let parts: Vec<Rvalue> =
                    components.iter().map(|&at| scalars[at as usize]).collect();
                Ok(self.builder.construct(self.type_of(term), &parts, span)?)
            }
            _ => fail(mismatch("a value", &self.noun(term), span)),
        }
    }

    /// The term with any memory read now, before whatever is evaluated next can change it.
    #[inline(always)]
    pub(super) fn settled(&mut self, term: Term, span: Span) -> Outcome<Term> {
        match term {
            Term::Place(_) | Term::Texel(..) | Term::Selection(_) => {
                self.fetch(term, span).map(Term::Value)
            }
            _ => Ok(term),
        }
    }

    /// Writes `value`, converted, and returns what it wrote.
    pub(super) fn put(&mut self, target: Term, value: Term, span: Span) -> Outcome<Rvalue> {
        let ty = self.type_of(target);
        if self.class_of(ty).is_some() {
            return fail(
                super::unsupported("assigning to a variable that stands for a resource", span)
                    .help("give it its value where it is declared"),
            );
        }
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
            Term::Selection(at) => self.put_selection(at, value, span)?,
            _ => {
                return fail(
                    error!(NotAssignable, span, "cannot write to this")
                        .label("it is a constant or a value, not a variable or a part of one"),
                );
            }
        }
        Ok(value)
    }

    fn put_selection(&mut self, selection: u32, value: Rvalue, span: Span) -> Outcome<()> {
        let ((whole, components), parts) =
            (self.hlsl.selections[selection as usize].clone(), self.scalars_of(value, span)?);
        if (1..components.len()).any(|at| components[..at].contains(&components[at])) {
            return fail(error!(
                NotAssignable,
                span, "cannot write to a swizzle that repeats a component"
            ));
        }
        if let Term::Place(matrix) = whole
            && matrix.ty.is_matrix()
        {
            for (&at, part) in components.iter().zip(parts) {
                let row = self.builder.u32(at / matrix.ty.rows());
                let row = self.builder.element(matrix, row, span)?;
                let place = self.builder.components(row, &[(at % matrix.ty.rows()) as u8], span)?;
                self.builder.store(place, part, span)?;
            }
            return Ok(());
        }
        let before = self.fetch(whole, span)?;
        let mut scalars = self.scalars_of(before, span)?;
        for (&at, part) in components.iter().zip(parts) {
            scalars[at as usize] = part;
        }
        let after = self.builder.construct(before.ty, &scalars, span)?;
        self.put(whole, Term::Value(after), span).map(drop)
    }

    /// A term as a `ty`, by the conversions that need no cast.
    pub(super) fn implicit(&mut self, term: Term, ty: Type, span: Span) -> Outcome<Rvalue> {
        let value = match term {
            Term::Value(value) if value.ty.0 == ty.0 => return Ok(value),
            Term::Literal(number) if ty.is_numeric() => return Ok(self.builder.filled(ty, number)),
            _ => self.fetch(term, span)?,
        };
        let from = value.ty;
        if from.0 == ty.0 {
            return Ok(value);
        }
        if distance(from, ty).is_none() {
            let error = mismatch(&self.builder.quote(ty), &self.builder.quote(from), span);
            return fail(if from.is_scalar() {
                error.help("a cast fills every part with a scalar")
            } else {
                error
            });
        }
        if ty.is_matrix() && from.is_scalar() {
            let row = self.builder.construct(ty.column(), &[value], span)?;
            return Ok(self.builder.construct(ty, &[row; 4][..ty.columns() as usize], span)?);
        }
        Ok(self.builder.construct(ty, &[value], span)?)
    }

    /// `(ty)term`
    pub(super) fn cast(&mut self, term: Term, ty: Type, span: Span) -> Outcome<Rvalue> {
        let from = self.type_of(term);
        if from == Type::VOID || distance(from, ty).is_some() {
            return self.implicit(term, ty, span);
        }
        let (types, name) = (&self.builder.module.types, self.builder.quote(ty));
        let has_enough = !(from.is_matrix() && ty.is_numeric())
            && types.facts(from).scalars >= types.facts(ty).scalars;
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

    /// A scalar in every part of a `ty`.
    fn spread(&mut self, scalar: Term, ty: Type, span: Span) -> Outcome<Rvalue> {
        let types = &self.builder.module.types;
        let count = types.part_count(ty).unwrap_or(1);
        match (scalar, types.as_array(ty)) {
            (Term::Literal(Number::Int(0)), _) => Ok(self.builder.zero(ty, span)?),
            _ if ty.is_numeric() => self.implicit(scalar, ty, span),
            (_, Some(array)) => {
                let element = self.spread(scalar, array.element, span)?;
                Ok(self.builder.repeat(element, count, span)?)
            }
            _ => {
                let mut parts = Vec::new();
                while let Some(part) = self.builder.module.types.part(ty, parts.len() as u32) {
                    self.spend(1, span)?;
                    parts.push(self.spread(scalar, part, span)?);
                }
                Ok(self.builder.construct(ty, &parts, span)?)
            }
        }
    }

    /// How many scalars these hold.
    pub(super) fn scalar_count(&self, terms: &[Term]) -> u64 {
        terms.iter().map(|&term| self.builder.module.types.facts(self.type_of(term)).scalars).sum()
    }

    /// A `ty` from exactly the scalars of `parts`, however they are grouped.
    pub(super) fn assembled(
        &mut self,
        ty: Type,
        mut parts: Vec<Term>,
        span: Span,
    ) -> Outcome<Rvalue> {
        let ty = self.builder.data_type(ty, "a value", span)?;
        let (given, needed) =
            (self.scalar_count(&parts), self.builder.module.types.facts(ty).scalars);
        if given != needed {
            return fail(error!(
                InvalidConstructor,
                span,
                "{} has {needed} scalars, but {given} are given",
                self.builder.quote(ty)
            ));
        }
        if ty.is_vector() && parts.iter().all(|&part| self.type_of(part).is_scalar_or_vector()) {
            let mut values = Vec::with_capacity(parts.len());
            for part in parts {
                values.push(self.implicit(part, ty.with_rows(self.type_of(part).rows()), span)?);
            }
            return Ok(self.builder.construct(ty, &values, span)?);
        }
        parts.reverse();
        self.fill(ty, &mut parts, span)
    }

    /// A `ty` from the scalars at the end of `pending`, which has enough.
    pub(super) fn fill(
        &mut self,
        ty: Type,
        pending: &mut Vec<Term>,
        span: Span,
    ) -> Outcome<Rvalue> {
        while let Some(&next) = pending.last() {
            let from = self.type_of(next);
            if from == ty
                || from.is_numeric()
                    && ty.scalar().is_some_and(|scalar| from.with_scalar(scalar) == ty)
            {
                pending.pop();
                return self.implicit(next, ty, span);
            }
            if !ty.is_scalar() {
                break;
            }
            pending.pop();
            let whole = self.fetch(next, span)?;
            let count = self.builder.module.types.part_count(from).unwrap_or(0);
            self.spend(count as usize, span)?;
            for position in (0..count).rev() {
                pending.push(Term::Value(self.builder.extract(whole, position, span)?));
            }
        }
        let mut parts = Vec::new();
        for position in 0..self.builder.module.types.part_count(ty).unwrap_or(0) {
            let part = self.builder.module.types.part(ty, position).unwrap_or(ty);
            parts.push(self.fill(part, pending, span)?);
        }
        Ok(self.builder.construct(ty, &parts, span)?)
    }

    /// Every scalar of a value, in order.
    pub(super) fn scalars_of(&mut self, value: Rvalue, span: Span) -> Outcome<Vec<Rvalue>> {
        let (mut scalars, mut pending) = (Vec::new(), vec![value]);
        self.spend(self.builder.module.types.facts(value.ty).scalars as usize / 16 * 16, span)?;
        while let Some(next) = pending.pop() {
            let Some(count) = self.builder.module.types.part_count(next.ty) else {
                scalars.push(next);
                continue;
            };
            for position in (0..count).rev() {
                pending.push(self.builder.extract(next, position, span)?);
            }
        }
        Ok(scalars)
    }

    /// The type that these all become when they meet: the highest scalar, and the smallest shape that
    /// is no scalar. A literal counts only for being a float, or for not fitting.
    pub(super) fn meeting_type(&self, terms: &[Term]) -> Option<Type> {
        let (mut scalar, mut literal, mut shape, mut rest) =
            (None, Scalar::Bool, Type::BOOL, terms);
        while let [term, after @ ..] = rest {
            rest = after;
            let ty = self.type_of(*term);
            let own = ty.scalar()?;
            match (term, scalar) {
                (Term::Literal(_), _) if rank(own) > rank(literal) => literal = own,
                (Term::Literal(_), _) => {}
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
                    || typed.is_integer() && literal == Scalar::I32 =>
            {
                typed
            }
            _ => literal,
        }))
    }
}

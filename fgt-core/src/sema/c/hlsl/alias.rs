//! Parameters that stand for a part of a variable outside functions, where a copy will not do: others
//! may write it, or the shader may end before it is copied back.
//!
//! The function is emitted for that variable and those fields, and is passed the indices.

use super::function::Bound;
use super::{Keyed, Object, Term, key};
use crate::base::source::Span;
use crate::ir::{Argument, Lvalue, Rvalue};
use crate::sema::{Checker, Outcome, REPORTED};
use crate::types::Type;

#[derive(Clone)]
pub struct Alias {
    pub whole: Lvalue,
    /// The way down to the part: the position of each field, and `None` for each index.
    path: Vec<Option<u32>>,
}

impl Alias {
    pub fn of(whole: Lvalue) -> Alias {
        Alias { whole, path: Vec::new() }
    }

    /// The type of the argument that holds its indices, if it has any.
    pub fn indices(&self) -> Type {
        Type::U32.with_rows(self.path.iter().filter(|step| step.is_none()).count().max(1) as u32)
    }
}

impl Checker<'_> {
    /// Binds the next parameter to a place if it can, and says whether it has.
    pub(super) fn alias(
        &mut self,
        place: Lvalue,
        bound: &mut Bound,
        passed: &mut Vec<Argument>,
        span: Span,
    ) -> Outcome<bool> {
        let Some((whole, steps)) = self.builder.within_global(&place).filter(|_| place.writable)
        else {
            return Ok(false);
        };
        let (mut path, mut indices) = (Vec::new(), Vec::new());
        for (is_field, index) in steps {
            path.push(self.builder.number(index).filter(|_| is_field).map(|it| it.as_int() as u32));
            indices.extend((!is_field).then_some(index));
        }
        if indices.len() > 4 {
            return Ok(false);
        }
        let words = &mut path.iter().map(|step| step.map_or(u64::MAX, u64::from));
        let key = key(Keyed::Alias, whole.root.key() as u32, words);
        let is_it = |at: u32| matches!(self.hlsl.objects.get(at as usize), Some(Object::Alias(known)) if known.whole.root == whole.root && known.path == path);
        let position = self.hlsl.index.find(key, is_it).unwrap_or(self.hlsl.objects.len() as u32);
        if position as usize == self.hlsl.objects.len() {
            self.hlsl.index.insert(key, position);
            self.add_object(Object::Alias(Alias { whole, path }));
        }
        bound.push(Some((position, !indices.is_empty())));
        if !indices.is_empty() {
            let (ty, parts) = (Type::U32.with_rows(indices.len() as u32), indices.into_iter());
            passed.push(self.assembled(ty, parts.map(Term::Value).collect(), span)?.into());
        }
        Ok(true)
    }

    /// The place that a parameter stands for, given these indices.
    pub(super) fn aliased_place(
        &mut self,
        alias: Alias,
        indices: Option<Rvalue>,
        span: Span,
    ) -> Outcome<Lvalue> {
        let indices = indices.map_or(Ok(Vec::new()), |indices| self.scalars_of(indices, span))?;
        let (mut place, mut indices) = (alias.whole, indices.into_iter());
        for step in alias.path {
            place = match step {
                Some(position) => self.builder.field(place, position, span)?,
                None => self.builder.element(place, indices.next().ok_or(REPORTED)?, span)?,
            };
        }
        Ok(place)
    }
}

//! The methods of buffers and streams, and atomic operations.

use super::call::Call;
use super::types::Class;
use super::{Given, Object, Term};
use crate::base::source::Span;
use crate::ir::{Argument, Lvalue, Operator, Rvalue};
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::{Layout, Number, Scalar, Type};

fn number(value: u32) -> Term {
    Term::Literal(Number::Int(value.into()))
}

impl Checker<'_> {
    /// `None` if there is no such method.
    pub(super) fn buffer_method(
        &mut self,
        receiver: Term,
        class: Class,
        element: Type,
        call: &Call,
    ) -> Outcome<Option<Term>> {
        let (name, span) = (self.text(call.name.symbol).to_owned(), call.span);
        if let (Class::Stream(_), Term::Object(object, _)) = (class, receiver)
            && let Object::Ports(ports, _) = self.hlsl.objects[object as usize].clone()
        {
            return match (&*name, call.arguments) {
                ("Append", [vertex]) => {
                    let vertex = self.implicit(vertex.term, element, vertex.span)?;
                    self.write_ports(&mut { ports.start }, vertex, None, span)?;
                    self.call_row("emit_vertex", &[], span).map(Some)
                }
                ("RestartStrip", []) => self.call_row("end_primitive", &[], span).map(Some),
                _ => Ok(None),
            };
        }
        let buffer = self.resource_place(receiver, span)?;
        let index = match (class, &*name, call.arguments) {
            (Class::Bytes { .. }, ..) => return self.byte_method(buffer, &name, call),
            (Class::Structured { .. }, "GetDimensions", [count, stride]) => {
                let length = self.builder.length(buffer, span)?;
                let stored = self.builder.pointer(&buffer, span)?.ty.pointee();
                let bytes = self
                    .builder
                    .module
                    .types
                    .as_array(stored)
                    .and_then(|array| array.stride)
                    .unwrap_or(0);
                self.put(count.target, Term::Value(length), count.span)?;
                return self
                    .put(stride.target, number(bytes), stride.span)
                    .map(|_| Some(Term::Void));
            }
            (Class::Structured { .. }, "Load", [index]) => {
                self.implicit(index.term, Type::U32, index.span)?
            }
            (Class::Structured { is_writable: true, .. }, "IncrementCounter", [])
            | (Class::Structured { is_counted: true, .. }, "Append", [_]) => {
                self.count(receiver, 1, span)?
            }
            (Class::Structured { is_writable: true, .. }, "DecrementCounter", [])
            | (Class::Structured { is_counted: true, .. }, "Consume", []) => {
                self.count(receiver, -1, span)?
            }
            _ => return Ok(None),
        };
        if name.ends_with("Counter") {
            return Ok(Some(Term::Value(index)));
        }
        let place = Term::Place(self.builder.element(buffer, index, span)?);
        match (&*name, call.arguments) {
            ("Append", [value]) => {
                self.put(place, value.term, value.span).map(|_| Some(Term::Void))
            }
            _ => self.settled(place, span).map(Some),
        }
    }

    /// Changes a buffer's counter, and gives the lesser of its values before and after.
    fn count(&mut self, buffer: Term, change: i32, span: Span) -> Outcome<Rvalue> {
        let Term::Object(object, index) = buffer else { return Err(REPORTED) };
        let whole = self.resource_place(Term::Object(object, None), span)?;
        let mut counter = self.counter(whole, span)?;
        if let Some(index) = index {
            counter = self.builder.element(counter, index, span)?;
        }
        let step = self.builder.i32(change);
        let before = self.row_value("atomic_add", &[counter.into(), step.into()], span)?;
        let lesser = if change < 0 {
            self.calculate(before, Operator::Subtract, number(1), span)?
        } else {
            before
        };
        Ok(self.builder.convert(lesser, Type::U32, span)?)
    }

    fn byte_method(&mut self, buffer: Lvalue, name: &str, call: &Call) -> Outcome<Option<Term>> {
        let ([first, rest @ ..], span) = (call.arguments, call.span) else { return Ok(None) };
        if let ("GetDimensions", []) = (name, rest) {
            let words = self.builder.length(buffer, span)?;
            let bytes = self.calculate(words, Operator::Multiply, number(4), span)?;
            return self
                .put(first.target, Term::Value(bytes), first.span)
                .map(|_| Some(Term::Void));
        }
        let address = self.implicit(first.term, Type::U32, first.span)?;
        if let Some(operation) = name.strip_prefix("Interlocked") {
            let word = self.word_at(buffer, address, 0, span)?;
            return self.interlocked(operation, Term::Place(word), rest, span);
        }
        let (verb, count) =
            name.split_at(name.len() - usize::from(name.ends_with(['2', '3', '4'])));
        let ty = match (call.template, count.parse(), rest) {
            (&[Term::Type(ty)], ..) => ty,
            (_, Ok(count), _) => Type::U32.with_rows(count),
            // `Store` is a template too, which keeps the bits of what it is given.
            (_, _, [Given { term: term @ (Term::Value(_) | Term::Place(_)), .. }])
                if verb == "Store" && !self.type_of(*term).is_bool() =>
            {
                self.type_of(*term)
            }
            _ => Type::U32,
        };
        let offsets = self.scalar_offsets(ty, span)?;
        match (verb, rest) {
            ("Load", []) => {
                let mut scalars = Vec::new();
                for &(offset, scalar) in &offsets {
                    scalars.push(Term::Value(
                        self.load_scalar(buffer, address, offset, scalar, span)?,
                    ));
                }
                Ok(Some(Term::Value(self.assembled(ty, scalars, span)?)))
            }
            ("Store", [value]) => {
                let value = self.implicit(value.term, ty, value.span)?;
                for (scalar, (offset, _)) in self.scalars_of(value, span)?.into_iter().zip(offsets)
                {
                    self.store_scalar(buffer, address, offset, scalar, span)?;
                }
                Ok(Some(Term::Void))
            }
            _ => Ok(None),
        }
    }

    /// Where each scalar of a `ty` is when it is packed as in C, with matrices column by column.
    pub(super) fn scalar_offsets(&mut self, ty: Type, span: Span) -> Outcome<Vec<(u32, Scalar)>> {
        let ty = self.builder.data_type(ty, "a value in a buffer", span)?;
        self.spend(self.builder.module.types.facts(ty).scalars as usize / 16 * 256, span)?;
        let types = &mut self.builder.module.types;
        let is_matrix = types.facts(ty).depth == 0
            || types.as_array(ty).is_some_and(|array| array.element.is_matrix());
        let (mut offsets, mut pending) = (
            Vec::new(),
            vec![(0, types.lay_out(ty, Layout::Scalar, is_matrix, span)?.ty, is_matrix)],
        );
        while let Some((start, ty, by_columns)) = pending.pop() {
            if let Some(record) = types.as_struct(ty) {
                pending.extend(record.members.iter().rev().map(|member| {
                    (start + member.offset.unwrap_or(0), member.ty, member.row_major)
                }));
            } else if let Some(array) = types.as_array(ty) {
                let elements = (0..types.part_count(ty).unwrap_or(0)).rev();
                pending.extend(
                    elements.map(|at| {
                        (start + at * array.stride.unwrap_or(0), array.element, by_columns)
                    }),
                );
            } else if let Some(scalar) = types.logical(ty).scalar() {
                for at in 0..ty.rows() * ty.columns() {
                    let slot = if by_columns {
                        at % ty.rows() * ty.columns() + at / ty.rows()
                    } else {
                        at
                    };
                    offsets.push((start + slot * scalar.bits() / 8, scalar));
                }
            }
        }
        Ok(offsets)
    }

    fn word_at(
        &mut self,
        buffer: Lvalue,
        address: Rvalue,
        offset: u32,
        span: Span,
    ) -> Outcome<Lvalue> {
        let byte = if offset == 0 {
            address
        } else {
            self.calculate(address, Operator::Add, number(offset), span)?
        };
        let index = self.calculate(byte, Operator::ShiftRight, number(2), span)?;
        Ok(self.builder.element(buffer, index, span)?)
    }

    /// How far up its word the 16 bits at this address are.
    fn half_shift(&mut self, address: Rvalue, offset: u32, span: Span) -> Outcome<Term> {
        let byte = self.calculate(address, Operator::Add, number(offset), span)?;
        self.calculate(byte, Operator::Multiply, number(8), span).map(Term::Value)
    }

    fn load_scalar(
        &mut self,
        buffer: Lvalue,
        address: Rvalue,
        offset: u32,
        scalar: Scalar,
        span: Span,
    ) -> Outcome<Rvalue> {
        let word = self.word_at(buffer, address, offset, span)?;
        let mut bits = self.builder.load(word, span)?;
        if scalar.bits() == 64 {
            let high = self.load_scalar(buffer, address, offset + 4, Scalar::U32, span)?;
            bits = self.builder.construct(Type::U32.with_rows(2), &[bits, high], span)?;
        } else if scalar.bits() == 16 {
            let shift = self.half_shift(address, offset, span)?;
            bits = self.calculate(bits, Operator::ShiftRight, shift, span)?;
            bits = self.builder.convert(bits, Type::U16, span)?;
        }
        Ok(if scalar == Scalar::Bool {
            self.builder.convert(bits, Type::BOOL, span)?
        } else {
            self.builder.bitcast(bits, Type::of(scalar), span)?
        })
    }

    fn store_scalar(
        &mut self,
        buffer: Lvalue,
        address: Rvalue,
        offset: u32,
        value: Rvalue,
        span: Span,
    ) -> Outcome<()> {
        let word = self.word_at(buffer, address, offset, span)?;
        let bits = match value.ty.scalar().map_or(32, Scalar::bits) {
            _ if value.ty.is_bool() => self.builder.convert(value, Type::U32, span)?,
            32 => self.builder.bitcast(value, Type::U32, span)?,
            64 => {
                let halves = self.builder.bitcast(value, Type::U32.with_rows(2), span)?;
                let high = self.builder.extract(halves, 1, span)?;
                self.store_scalar(buffer, address, offset + 4, high, span)?;
                self.builder.extract(halves, 0, span)?
            }
            _ => {
                // Another invocation may be writing the other half.
                let (shift, half, mask) = (
                    self.half_shift(address, offset, span)?,
                    self.builder.bitcast(value, Type::U16, span)?,
                    self.builder.u32(0xFFFF),
                );
                let half = self.builder.convert(half, Type::U32, span)?;
                let (half, mask) = (
                    self.calculate(half, Operator::ShiftLeft, shift, span)?,
                    self.calculate(mask, Operator::ShiftLeft, shift, span)?,
                );
                let others = self.builder.not(mask, span)?;
                self.call_row("atomic_and", &[word.into(), others.into()], span)?;
                return self.call_row("atomic_or", &[word.into(), half.into()], span).map(drop);
            }
        };
        Ok(self.builder.store(word, bits, span)?)
    }

    /// `InterlockedAdd` and its like, by what follows `Interlocked`. `None` if there is no such form.
    pub(super) fn interlocked(
        &mut self,
        operation: &str,
        target: Term,
        arguments: &[Given],
        span: Span,
    ) -> Outcome<Option<Term>> {
        let (row, operands) = match operation {
            "Add" | "Min" | "Max" | "And" | "Or" | "Xor" | "Exchange" => {
                (operation.to_ascii_lowercase(), 1)
            }
            "CompareExchange" | "CompareStore" => ("comp_swap".into(), 2),
            _ => return Ok(None),
        };
        let Some((values, original @ ([] | [_]))) = arguments.split_at_checked(operands) else {
            return Ok(None);
        };
        let (prefix, mut passed): (_, Vec<Argument>) = match target {
            Term::Texel(object, index, at) => {
                ("image_", vec![self.handle(Term::Object(object, index), span)?.into(), at.into()])
            }
            Term::Place(place) => ("", vec![place.into()]),
            _ => {
                return fail(crate::error!(
                    InvalidArgument,
                    span,
                    "an atomic operation needs an element of a buffer or a texture, or a `groupshared` variable"
                ));
            }
        };
        for value in values {
            passed.push(self.implicit(value.term, self.type_of(target), value.span)?.into());
        }
        let before = self.call_row(&format!("{prefix}atomic_{row}"), &passed, span)?;
        if let [original] = original {
            self.put(original.target, before, original.span)?;
        }
        Ok(Some(Term::Void))
    }
}

//! The methods of structured buffers and streams, and atomic operations.

use super::call::Call;
use super::types::Class;
use super::{Given, Object, Term};
use crate::base::source::Span;
use crate::ir::{Argument, Operator, Rvalue};
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::Type;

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
                    self.on_stream(ports.start, ["emit_vertex", "emit_stream_vertex"], span)
                        .map(Some)
                }
                ("RestartStrip", []) => self
                    .on_stream(ports.start, ["end_primitive", "end_stream_primitive"], span)
                    .map(Some),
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
                    .put(stride.target, Term::number(bytes), stride.span)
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

    /// Calls the first row or, if the stream whose ports start there is one of several, the second.
    fn on_stream(&mut self, first_port: usize, rows: [&str; 2], span: Span) -> Outcome<Term> {
        let Some(stream) = self.hlsl.ports.get(first_port).and_then(|port| port.side.stream) else {
            return self.call_row(rows[0], &[], span);
        };
        let stream = self.builder.i32(stream as i32);
        self.call_row(rows[1], &[stream.into()], span)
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
            self.calculate(before, Operator::Subtract, Term::number(1), span)?
        } else {
            before
        };
        Ok(self.builder.convert(lesser, Type::U32, span)?)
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
            "CompareExchangeFloatBitwise" | "CompareStoreFloatBitwise" => {
                return fail(super::unsupported(
                    &format!("`Interlocked{operation}` outside a `RWByteAddressBuffer`"),
                    span,
                ));
            }
            _ => return Ok(None),
        };
        let Some((values, original @ ([] | [_]))) = arguments.split_at_checked(operands) else {
            return Ok(None);
        };
        let (prefix, mut passed): (_, Vec<Argument>) = match target {
            Term::Texel(object, index, at) => (
                "image_",
                vec![self.descriptor(Term::Object(object, index), span)?.into(), at.into()],
            ),
            Term::Place(place) => ("", vec![place.into()]),
            Term::Choice(choice) => {
                let work = &mut |this: &mut Self, case| {
                    this.interlocked(operation, case, arguments, span)?.ok_or(REPORTED)
                };
                return self.with_chosen(choice, span, work).map(Some);
            }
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

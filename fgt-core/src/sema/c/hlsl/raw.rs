//! Memory that is addressed by the byte: byte-address buffers, and what `vk::` functions reach.
//!
//! Values are packed as in C, and moved word by word. Where there is no `buffer`, the address is the
//! device's, of 64 bits.

use super::call::Call;
use super::{Given, Term, unsupported};
use crate::base::source::Span;
use crate::ir::{Lvalue, Operator, Rvalue};
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Layout, Number, Scalar, Type};

impl Checker<'_> {
    pub(super) fn byte_method(
        &mut self,
        buffer: Lvalue,
        name: &str,
        call: &Call,
    ) -> Outcome<Option<Term>> {
        let ([first, rest @ ..], span) = (call.arguments, call.span) else { return Ok(None) };
        if let ("GetDimensions", []) = (name, rest) {
            let words = self.builder.length(buffer, span)?;
            let bytes = self.calculate(words, Operator::Multiply, Term::number(4), span)?;
            return self
                .put(first.target, Term::Value(bytes), first.span)
                .map(|_| Some(Term::Void));
        }
        let address = self.implicit(first.term, Type::U32, first.span)?;
        if let Some(operation) = name.strip_prefix("Interlocked") {
            let word = self.word_at(Some(buffer), address, 0, span)?;
            return self.on_word(operation, word, rest, span);
        }
        self.transfer(Some(buffer), address, name, rest, call)
    }

    /// `vk::name(...)`
    pub(super) fn vulkan_intrinsic(&mut self, call: &Call) -> Outcome<Term> {
        let (name, span) = (self.text(call.name.symbol).to_owned(), call.span);
        let result = match (&*name, call.arguments) {
            // The alignment is only a promise, and any is enough for words.
            ("RawBufferLoad", [address] | [address, _])
            | ("RawBufferStore", [address, _] | [address, _, _]) => {
                let (address, values) = (
                    self.implicit(address.term, Type::U64, address.span)?,
                    &call.arguments[1..][..usize::from(name.ends_with("Store"))],
                );
                self.transfer(None, address, &name["RawBuffer".len()..], values, call)?
            }
            ("ReadClock", [scope]) => {
                let scope = self.implicit(scope.term, Type::U32, scope.span)?;
                let row = match self.builder.number(scope) {
                    Some(Number::Int(1)) => "clockRealtimeEXT",
                    Some(Number::Int(3)) => "clockARB",
                    _ => {
                        return fail(unsupported(
                            "a clock other than the device's and the subgroup's",
                            span,
                        ));
                    }
                };
                Some(Term::Value(self.extension(row, Type::U64, &[], span)?))
            }
            ("BufferPointer" | "static_pointer_cast" | "reinterpret_pointer_cast", _) => {
                self.made_pointer(call)?
            }
            ("RawBufferLoad" | "RawBufferStore" | "ReadClock", _) => None,
            _ => return fail(unsupported(&format!("`vk::{name}`"), call.name.span)),
        };
        result.ok_or_else(|| self.no_such_form(call).into())
    }

    /// An atomic operation on a word, which its operands say the type of.
    fn on_word(
        &mut self,
        operation: &str,
        word: Lvalue,
        arguments: &[Given],
        span: Span,
    ) -> Outcome<Option<Term>> {
        let is_signed = |term: Term| match term {
            Term::Literal(number) => number.as_int() < 0,
            _ => self.type_of(term).is_signed(),
        };
        let (plain, ty, operands) = match (operation, arguments) {
            _ if operation.ends_with("64") => {
                return fail(
                    unsupported(&format!("`Interlocked{operation}`"), span)
                        .help("use a `RWStructuredBuffer<uint64_t>`"),
                );
            }
            ("Min" | "Max", [value, ..]) if is_signed(value.term) => (operation, Type::I32, 1),
            ("ExchangeFloat", _) => ("Exchange", Type::F32, 1),
            ("CompareExchangeFloatBitwise" | "CompareStoreFloatBitwise", _) => {
                ("CompareExchange", Type::F32, 2)
            }
            _ => return self.interlocked(operation, Term::Place(word), arguments, span),
        };
        let Some((values, original @ ([] | [_]))) = arguments.split_at_checked(operands) else {
            return Ok(None);
        };
        let (before, mut passed) = (self.builder.variable(Type::U32, span)?, Vec::new());
        for value in values {
            let value = self.implicit(value.term, ty, value.span)?;
            passed
                .push(Given::new(Term::Value(self.builder.bitcast(value, Type::U32, span)?), span));
        }
        if ty == Type::I32 {
            self.signed_extreme(
                if plain == "Min" { "min" } else { "max" },
                word,
                passed[0].term,
                before,
                span,
            )?;
        } else {
            passed.push(Given::new(Term::Place(before), span));
            self.interlocked(plain, Term::Place(word), &passed, span)?;
        }
        if let [original] = original {
            let bits = self.builder.load(before, span)?;
            let value = self.builder.bitcast(bits, ty, span)?;
            self.put(original.target, Term::Value(value), original.span)?;
        }
        Ok(Some(Term::Void))
    }

    /// The words are unsigned, so a signed `min` or `max` is tried until no other write comes between.
    fn signed_extreme(
        &mut self,
        row: &str,
        word: Lvalue,
        value: Term,
        before: Lvalue,
        span: Span,
    ) -> Outcome<()> {
        self.builder.check_writable(&word, span)?;
        let (value, guess) =
            (self.implicit(value, Type::I32, span)?, self.builder.load(word, span)?);
        let expected = self.builder.begin_loop(&[guess], span)?[0];
        let signed = self.builder.convert(expected, Type::I32, span)?;
        let extreme = self.call_row(row, &[signed.into(), value.into()], span)?;
        let wanted = self.implicit(extreme, Type::U32, span)?;
        let found = self.row_value(
            "atomic_comp_swap",
            &[word.into(), expected.into(), wanted.into()],
            span,
        )?;
        self.builder.store(before, found, span)?;
        let has_changed = self.builder.binary(Operator::NotEqual, found, expected, span)?;
        self.builder.break_unless(has_changed, span)?;
        self.builder.begin_continuing(span)?;
        let found = self.builder.load(before, span)?;
        Ok(self.builder.end_loop(&[found], span)?)
    }

    /// `Load`, `Store` or one of those with a count. `rest` are the arguments after the address.
    fn transfer(
        &mut self,
        buffer: Option<Lvalue>,
        address: Rvalue,
        name: &str,
        rest: &[Given],
        call: &Call,
    ) -> Outcome<Option<Term>> {
        let span = call.span;
        let (verb, count) =
            name.split_at(name.len() - usize::from(name.ends_with(['2', '3', '4'])));
        let ty = match (call.template, count.parse(), rest) {
            (&[Term::Type(ty)], ..) => ty,
            (_, Ok(count), _) => Type::U32.with_rows(count),
            // `Store` is a template too, which keeps the bits of what it is given.
            (_, _, [value])
                if verb == "Store" && !matches!(value.term, Term::Literal(Number::Int(_))) =>
            {
                self.type_of(value.term)
            }
            _ => Type::U32,
        };
        let offsets = self.scalar_offsets(ty, span)?.0;
        match (verb, rest) {
            ("Load", []) => {
                let mut scalars = Vec::new();
                for &(offset, scalar) in &offsets {
                    scalars.push(self.load_scalar(buffer, address, offset, scalar, span)?);
                }
                Ok(Some(Term::Value(self.of_scalars(ty, &mut scalars.into_iter(), span)?)))
            }
            ("Store", [value]) => {
                let value = self.implicit(value.term, ty, value.span)?;
                for (scalar, (offset, kind)) in
                    self.scalars_of(value, span)?.into_iter().zip(offsets)
                {
                    let scalar = self.cast(Term::Value(scalar), Type::of(kind), span)?;
                    self.store_scalar(buffer, address, offset, scalar, span)?;
                }
                Ok(Some(Term::Void))
            }
            _ => Ok(None),
        }
    }

    /// Where each scalar of a `ty` is, and its size. A matrix is column-major unless a field says otherwise.
    pub(super) fn scalar_offsets(
        &mut self,
        ty: Type,
        span: Span,
    ) -> Outcome<(Vec<(u32, Scalar)>, u32)> {
        let (ty, mut offsets) =
            (self.builder.data_type(ty, "a value in a buffer", span)?, Vec::new());
        if self.holds_resources(ty) {
            return fail(crate::error!(
                InvalidType,
                span,
                "{} has no bytes",
                self.builder.quote(ty)
            ));
        }
        self.spend(self.builder.module.types.facts(ty).scalars as usize / 16 * 256, span)?;
        let size = self.place_scalars(ty, 0, true, &mut offsets);
        Ok((offsets, size as u32))
    }

    /// Returns where the value ends.
    fn place_scalars(
        &self,
        ty: Type,
        start: u64,
        by_columns: bool,
        offsets: &mut Vec<(u32, Scalar)>,
    ) -> u64 {
        let types = &self.builder.module.types;
        let alignment = |ty: Type| {
            let inside = Scalar::ALL
                .into_iter()
                .filter(|&scalar| types.facts(ty).scalar_set >> scalar as u16 & 1 != 0);
            let least = if types.facts(ty).has_address { 8 } else { 1 };
            inside.map(|scalar| u64::from(scalar.bits() / 8)).fold(least, u64::max)
        };
        let ty = if self.is_pointer(ty) { Type::U64 } else { ty };
        if let Some(shape) = self.shape_of(ty) {
            let bytes = shape.scalar.bits() / 8;
            for at in 0..shape.count() {
                let slot = if by_columns {
                    at % shape.columns * shape.rows + at / shape.columns
                } else {
                    at
                };
                offsets.push(((start + u64::from(slot * bytes)) as u32, shape.scalar));
            }
            return start + u64::from(shape.count() * bytes);
        }
        let mut end = start;
        for position in 0..types.part_count(ty).unwrap_or(0) {
            let (part, member) = (
                types.part(ty, position).unwrap_or(Type::U32),
                types.as_struct(ty).map(|record| &record.members[position as usize]),
            );
            let offset = member
                .and_then(|member| member.offset)
                .map_or(end.next_multiple_of(alignment(part)), |offset| start + u64::from(offset));
            end = self.place_scalars(
                part,
                offset,
                member.map_or(by_columns, |member| member.row_major),
                offsets,
            );
        }
        end.next_multiple_of(alignment(ty))
    }

    fn word_at(
        &mut self,
        buffer: Option<Lvalue>,
        address: Rvalue,
        offset: u32,
        span: Span,
    ) -> Outcome<Lvalue> {
        let byte = if offset == 0 {
            address
        } else {
            self.calculate(address, Operator::Add, Term::number(offset), span)?
        };
        let Some(buffer) = buffer else {
            let ty = match self.hlsl.word_address {
                Some(ty) => ty,
                None => {
                    let ty = self.builder.address_type(Layout::Std430, false);
                    self.builder.set_pointee(ty, Type::U32, span)?;
                    *self.hlsl.word_address.insert(ty)
                }
            };
            let word =
                self.calculate(byte, Operator::BitAnd, Term::Literal(Number::Int(!3)), span)?;
            let (word, first) = (self.builder.bitcast(word, ty, span)?, self.builder.u32(0));
            let words = self.builder.dereference(word, span)?;
            return Ok(self.builder.element(words, first, span)?);
        };
        let index = self.calculate(byte, Operator::ShiftRight, Term::number(2), span)?;
        Ok(self.builder.element(buffer, index, span)?)
    }

    /// How far up its word the 16 bits at this address are.
    fn half_shift(&mut self, address: Rvalue, offset: u32, span: Span) -> Outcome<Term> {
        let byte = self.calculate(address, Operator::Add, Term::number(offset), span)?;
        self.calculate(byte, Operator::Multiply, Term::number(8), span).map(Term::Value)
    }

    fn load_scalar(
        &mut self,
        buffer: Option<Lvalue>,
        address: Rvalue,
        offset: u32,
        scalar: Scalar,
        span: Span,
    ) -> Outcome<Rvalue> {
        let word = self.word_at(buffer, address, offset, span)?;
        let mut bits = self.builder.load(word, span)?;
        if scalar.bits() == 64 {
            let high =
                self.load_scalar(buffer, address, offset.wrapping_add(4), Scalar::U32, span)?;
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
        buffer: Option<Lvalue>,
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
                self.store_scalar(buffer, address, offset.wrapping_add(4), high, span)?;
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
}

//! Making values from parts and taking them apart, and conversions.

use super::{Builder, Lvalue, Rvalue};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::limit;
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::error;
use crate::ir::{Op, Swizzle, Value};
use crate::types::{Image, Number, Type, TypeKind};

/// A longer repeat is filled by a loop, so that the module stays as small as the source.
pub const MOST_WRITTEN_OUT: u32 = 256;

impl Builder {
    /// A value of type `ty`, by GLSL's rules for constructors: a conversion, a splat, a vector or
    /// matrix from any mix of components, an array or struct from its parts, a combined sampler from
    /// a texture and a sampler, or an address from a `u64` or `uvec2` and back.
    pub fn construct(&mut self, ty: Type, parts: &[Rvalue], at: Span) -> Fallible<Rvalue> {
        self.check_type(ty, at)?;
        let ty = self.module.types.logical(ty);
        let (mut all_numeric, mut rest) = (true, parts);
        while let [part, after @ ..] = rest {
            self.check_scope(part.scope, at)?;
            all_numeric &= part.ty.is_numeric();
            rest = after;
        }
        if ty.is_numeric() && all_numeric {
            return self.construct_numeric(ty, parts, at);
        }
        let types = &self.module.types;
        match (types.kind(ty), parts) {
            (TypeKind::Array(_) | TypeKind::Struct(_), _) => {
                return self.construct_aggregate(ty, parts, at);
            }
            (&TypeKind::SampledImage(image), [texture, sampler]) => {
                let plain = Image { shadow: false, ..image };
                if matches!(types.kind(texture.ty), TypeKind::Image(given) if *given == plain)
                    && matches!(types.kind(sampler.ty), TypeKind::Sampler { .. })
                {
                    return self.perform(Op::Construct, ty, parts, at);
                }
            }
            (_, &[value]) if self.is_address(ty) || self.is_address(value.ty) => {
                return self.bitcast(value, ty, at);
            }
            _ => {}
        }
        Err(self.cannot_construct(ty, parts, at))
    }

    /// `value` with each component converted to the scalar type of `ty`, which has its shape. Floats
    /// truncate to integers, integers wrap, and anything but zero is `true`.
    pub fn convert(&mut self, value: Rvalue, ty: Type, at: Span) -> Fallible<Rvalue> {
        self.check_type(ty, at)?;
        if value.ty == ty {
            return self.expect(value, ty, at).map(|()| value);
        }
        if !ty.is_numeric() || !value.ty.is_numeric() || (ty.0 ^ value.ty.0) > 15 {
            return Err(error!(
                InvalidConstructor,
                at,
                "cannot convert {} to {}",
                self.quote(value.ty),
                self.quote(ty)
            ));
        }
        if ty.is_matrix() {
            return self.resize_matrix(ty, value, at);
        }
        self.compute(Op::Convert, ty, &[value], at)
    }

    /// The bits of `value` as a `ty` of the same size: between scalars and vectors of numbers, or
    /// between an address and a `u64`, a `uvec2` or another address.
    pub fn bitcast(&mut self, value: Rvalue, ty: Type, at: Span) -> Fallible<Rvalue> {
        self.check_type(ty, at)?;
        self.check_scope(value.scope, at)?;
        if value.ty == ty {
            return Ok(value);
        }
        let holds_address =
            |ty: Type| self.is_address(ty) || ty == Type::U64 || ty == Type::U32.with_rows(2);
        if (self.is_address(ty) || self.is_address(value.ty))
            && holds_address(ty)
            && holds_address(value.ty)
        {
            #[cfg(feature = "c-family")]
            if let Some(bits) = self.known_address(value) {
                return self.cast_known_address(bits, ty, at);
            }
            return self.perform(Op::Bitcast, ty, &[value], at);
        }
        let size = |ty: Type| {
            Some(
                ty.scalar().filter(|_| ty.is_scalar_or_vector() && !ty.is_bool())?.bits()
                    * ty.rows(),
            )
        };
        if size(ty).is_none() || size(ty) != size(value.ty) {
            return Err(self.cannot_construct(ty, &[value], at));
        }
        self.compute(Op::Bitcast, ty, &[value], at)
    }

    /// The bits of an address, or of what holds one, if GLSL knows them. Its `sizeof` idiom needs that.
    #[cfg(feature = "c-family")]
    fn known_address(&self, value: Rvalue) -> Option<Rvalue> {
        let (Value::Const(id), crate::config::Language::Glsl) = (value.value, self.module.language)
        else {
            return None;
        };
        let bits = match &self.module.constants.get(id).kind {
            crate::ir::ConstantKind::Derived(Op::Bitcast, parts) if self.is_address(value.ty) => {
                parts[0]
            }
            _ => id,
        };
        let bits = self.rvalue(Value::Const(bits), self.module.constants.get(bits).ty);
        self.known(bits).filter(|_| bits.ty.is_numeric()).map(|_| bits)
    }

    #[cfg(feature = "c-family")]
    fn cast_known_address(&mut self, bits: Rvalue, ty: Type, at: Span) -> Fallible<Rvalue> {
        let (Some(id), true) = (self.known(bits), self.is_address(ty)) else {
            return self.bitcast(bits, ty, at);
        };
        let address = crate::ir::ConstantKind::Derived(Op::Bitcast, [id].into());
        let address = self.module.constants.intern(ty, address);
        Ok(self.rvalue(Value::Const(address), ty))
    }

    /// A vector with a scalar in each of its `rows`; any other value as it is.
    pub(crate) fn splat(&mut self, value: Rvalue, rows: u32, at: Span) -> Fallible<Rvalue> {
        if rows == 1 || !value.ty.is_scalar() {
            return Ok(value);
        }
        self.compute(Op::Construct, value.ty.with_rows(rows), &[value; 4][..rows as usize], at)
    }

    /// An array with `value` in each of its `count` elements.
    pub fn repeat(&mut self, value: Rvalue, count: u32, at: Span) -> Fallible<Rvalue> {
        self.check_scope(value.scope, at)?;
        let ty = self.array_type(value.ty, count, at)?;
        if self.known(value).is_some_and(|id| self.module.constants.is_zero(id)) {
            return self.zero(ty, at);
        }
        if count <= MOST_WRITTEN_OUT || self.constants_only {
            check_part_count(count as usize, at)?;
            return self.construct(ty, &vec![value; count as usize], at);
        }
        let array = self.variable(ty, at)?;
        let (start, end) = (self.u32(0), self.u32(count));
        let index = self.begin_for(start, end, false, None, at)?;
        let element = self.element(array, index, at)?;
        self.store(element, value, at)?;
        self.end_for(at)?;
        self.load(array, at)
    }

    /// A component of a vector, a column of a matrix, an element of an array or a field of a struct.
    pub fn extract(&mut self, value: Rvalue, position: u32, at: Span) -> Fallible<Rvalue> {
        self.check_scope(value.scope, at)?;
        match self.module.types.part(value.ty, position) {
            Some(ty) => self.compute(Op::Extract(position), ty, &[value], at),
            None => Err(self.bad_index(value.ty, position as i128, at)),
        }
    }

    /// `value[index]`, for a vector, matrix or array.
    pub fn index(&mut self, value: Rvalue, index: Rvalue, at: Span) -> Fallible<Rvalue> {
        self.check_scope(value.scope, at)?;
        if let Some(position) = self.check_index(value.ty, index, at)? {
            return self.extract(value, position, at);
        }
        if value.ty.is_vector() {
            return self.compute(Op::ExtractDynamic, value.ty.component(), &[value, index], at);
        }
        let whole = self.spill(value, at)?;
        let element = self.element(whole, index, at)?;
        self.load(element, at)
    }

    /// Components of a vector or scalar by number, as in `value.zyx`.
    pub fn swizzle(&mut self, value: Rvalue, components: &[u8], at: Span) -> Fallible<Rvalue> {
        self.check_scope(value.scope, at)?;
        let (swizzle, count) =
            (self.check_swizzle(value.ty, components, at)?, components.len() as u32);
        if value.ty.is_scalar() {
            self.splat(value, count, at)
        } else if count == 1 {
            self.compute(Op::Extract(swizzle[0] as u32), value.ty.component(), &[value], at)
        } else {
            self.compute(Op::Shuffle(swizzle), value.ty.with_rows(count), &[value, value], at)
        }
    }

    /// Only memory can be indexed at run time. A known constant is stored once for the whole module.
    pub(crate) fn spill(&mut self, value: Rvalue, at: Span) -> Fallible<Lvalue> {
        self.check_in_function(at)?;
        let Some(id) = self.known(value) else { return self.local(value, at) };
        self.tables.resize(self.module.constants.count(), None);
        if let Some(table) = self.tables[id.0 as usize] {
            return Ok(table);
        }
        let table = self.constant_table(id, at);
        self.tables[id.0 as usize] = Some(table);
        Ok(table)
    }

    /// Checks that `ty` can be indexed by `index`, and gives the position if it is known.
    pub(super) fn check_index(&self, ty: Type, index: Rvalue, at: Span) -> Fallible<Option<u32>> {
        self.check_scope(index.scope, at)?;
        if !ty.is_vector()
            && !ty.is_matrix()
            && !matches!(self.module.types.kind(ty), TypeKind::Array(_) | TypeKind::Cooperative(_))
        {
            return Err(error!(
                InvalidIndex,
                at,
                "cannot index a value of type {}",
                self.quote(ty)
            ));
        }
        if index.ty != Type::I32 && index.ty != Type::U32 {
            return Err(super::mismatch(
                "an index of type `i32` or `u32`",
                &self.quote(index.ty),
                at,
            ));
        }
        let Value::Const(_) = index.value else { return Ok(None) };
        let Some(Number::Int(position)) = self.number(index) else { return Ok(None) };
        if position >= 0 && self.module.types.part(ty, position as u32).is_some() {
            return Ok(Some(position as u32));
        }
        if self.cursor.reachable { Err(self.bad_index(ty, position, at)) } else { Ok(Some(0)) }
    }

    pub(super) fn check_swizzle(&self, ty: Type, components: &[u8], at: Span) -> Fallible<Swizzle> {
        let (mut swizzle, mut count) = ([0; 4], 0);
        while count < components.len() && count < 4 && (components[count] as u32) < ty.rows() {
            swizzle[count] = components[count];
            count += 1;
        }
        if count == 0 || count < components.len() || !ty.is_scalar_or_vector() {
            return Err(error!(UnknownField, at, "{} has no such swizzle", self.quote(ty)));
        }
        Ok(swizzle)
    }

    pub(super) fn bad_index(&self, ty: Type, position: i128, at: Span) -> Box<Diagnostic> {
        let error =
            error!(InvalidIndex, at, "index {position} is out of range for {}", self.quote(ty));
        match self.module.types.part_count(ty) {
            Some(count) => error.label(&format!("the indices are 0 to {}", count - 1)),
            None => error,
        }
    }

    fn is_address(&self, ty: Type) -> bool {
        matches!(self.module.types.kind(ty), TypeKind::Address(_))
    }

    fn construct_aggregate(&mut self, ty: Type, parts: &[Rvalue], at: Span) -> Fallible<Rvalue> {
        self.data_type(ty, "a value", at)?;
        check_part_count(parts.len(), at)?;
        if self.module.types.part_count(ty) != Some(parts.len() as u32) {
            return Err(self.cannot_construct(ty, parts, at));
        }
        for (position, &part) in parts.iter().enumerate() {
            self.expect(part, self.module.types.part(ty, position as u32).unwrap_or(ty), at)?;
        }
        self.compute(Op::Construct, ty, parts, at)
    }

    fn construct_numeric(&mut self, ty: Type, parts: &[Rvalue], at: Span) -> Fallible<Rvalue> {
        match *parts {
            [value] if value.ty.is_scalar() => {
                let value = self.convert(value, ty.component(), at)?;
                return if ty.is_matrix() {
                    self.diagonal(ty, value, at)
                } else {
                    self.splat(value, ty.rows(), at)
                };
            }
            [value] if value.ty.is_matrix() && ty.is_matrix() => {
                return self.resize_matrix(ty, value, at);
            }
            _ => {}
        }
        let needed = ty.rows() * ty.columns();
        let (mut given, mut is_exact) = (0, true);
        for part in parts {
            if given >= needed || part.ty.is_matrix() && ty.is_matrix() {
                return Err(self.cannot_construct(ty, parts, at).label("too many arguments"));
            }
            given += part.ty.rows() * part.ty.columns();
            is_exact &= if ty.is_matrix() {
                part.ty == ty.column()
            } else {
                part.ty == ty.with_rows(part.ty.rows())
            };
        }
        if given < needed {
            return Err(self
                .cannot_construct(ty, parts, at)
                .label(&format!("{needed} components are needed, not {given}")));
        }
        match *parts {
            [value] if value.ty.is_vector() && ty.is_vector() => {
                let value = if given == needed {
                    value
                } else {
                    self.swizzle(value, &[0, 1, 2][..needed as usize], at)?
                };
                self.convert(value, ty, at)
            }
            _ if is_exact && given == needed => self.compute(Op::Construct, ty, parts, at),
            _ => self.regroup(ty, parts, at),
        }
    }

    /// Builds `ty` from the first of the components of `parts`, converted one by one.
    fn regroup(&mut self, ty: Type, parts: &[Rvalue], at: Span) -> Fallible<Rvalue> {
        let mut pending = parts.to_vec();
        pending.reverse();
        let mut scalars = Vec::new();
        while scalars.len() < (ty.rows() * ty.columns()) as usize
            && let Some(part) = pending.pop()
        {
            match self.module.types.part_count(part.ty) {
                Some(count) => {
                    for position in (0..count).rev() {
                        pending.push(self.extract(part, position, at)?);
                    }
                }
                None => scalars.push(self.convert(part, ty.component(), at)?),
            }
        }
        self.assemble(ty, &scalars, at)
    }

    /// A scalar, vector or matrix from exactly its components, column by column.
    fn assemble(&mut self, ty: Type, scalars: &[Rvalue], at: Span) -> Fallible<Rvalue> {
        if ty.is_scalar() {
            return Ok(scalars[0]);
        }
        let mut columns = Vec::new();
        for column in scalars.chunks(ty.rows() as usize) {
            columns.push(self.compute(Op::Construct, ty.column(), column, at)?);
        }
        if ty.is_vector() { Ok(columns[0]) } else { self.compute(Op::Construct, ty, &columns, at) }
    }

    fn diagonal(&mut self, ty: Type, value: Rvalue, at: Span) -> Fallible<Rvalue> {
        let mut scalars =
            vec![self.filled(value.ty, Number::Int(0)); (ty.rows() * ty.columns()) as usize];
        for step in 0..ty.rows().min(ty.columns()) {
            scalars[(step * ty.rows() + step) as usize] = value;
        }
        self.assemble(ty, &scalars, at)
    }

    /// The corner that both matrix types have comes from `source`, and the rest from the identity.
    fn resize_matrix(&mut self, ty: Type, source: Rvalue, at: Span) -> Fallible<Rvalue> {
        let mut columns = Vec::new();
        for column in 0..ty.columns() {
            let mut parts = Vec::new();
            if column < source.ty.columns() {
                parts.push(self.extract(source, column, at)?);
            }
            for row in parts.len() as u32 * source.ty.rows()..ty.rows() {
                parts.push(self.filled(ty.component(), Number::Bool(row == column)));
            }
            columns.push(self.construct_numeric(ty.column(), &parts, at)?);
        }
        self.compute(Op::Construct, ty, &columns, at)
    }

    fn cannot_construct(&self, ty: Type, parts: &[Rvalue], at: Span) -> Box<Diagnostic> {
        let mut given = parts[..parts.len().min(16)].mapped(|part| self.module.type_name(part.ty));
        if parts.len() > given.len() {
            given.push("…".into());
        }
        let error = error!(
            InvalidConstructor,
            at,
            "cannot make {} from `({})`",
            self.quote(ty),
            given.join(", ")
        );
        match self.module.type_name(ty).starts_with("texture") {
            true => error.help("this is a type; to sample, call `texture(s, at)`"),
            false => error,
        }
    }
}

fn check_part_count(count: usize, at: Span) -> Fallible<()> {
    let most = limit::COMPOSITE_PARTS;
    if count > most {
        return Err(error!(
            InputTooLarge,
            at, "this array is written with more than {most} elements"
        )
        .help("keep data of this size in a buffer"));
    }
    Ok(())
}

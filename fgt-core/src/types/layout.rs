//! The one place that works out offsets and strides. Everything else reads them from the types.

use super::{Array, Length, Member, Role, Scalar, Struct, Type, TypeKind, Types};
use crate::base::diagnostic::Fallible;
use crate::base::hash::mix;
use crate::base::source::Span;
use crate::error;

/// The rules that place data in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// As `Std430`, with arrays, structs and matrix columns aligned to 16 bytes.
    Std140,
    /// A vector is aligned to its size, and one of three components as one of four.
    Std430,
    /// Everything is aligned to its scalars. Unlike in C, a field can start in the padding at the
    /// end of a struct before it.
    Scalar,
}

impl Layout {
    /// GLSL's name.
    pub const fn name(self) -> &'static str {
        ["std140", "std430", "scalar"][self as usize]
    }

    /// The rules with this [name](Layout::name).
    pub(crate) fn from_name(name: &str) -> Option<Layout> {
        [Layout::Std140, Layout::Std430, Layout::Scalar].into_iter().find(|it| it.name() == name)
    }

    pub(crate) fn aggregate_alignment(self, inner: u32) -> u32 {
        if self == Layout::Std140 { inner.max(16) } else { inner }
    }

    /// The size and alignment of a scalar or vector.
    fn vector(self, scalar: Scalar, rows: u32) -> (u32, u32) {
        let bytes = scalar.bits() / 8;
        (
            bytes * rows,
            if self == Layout::Scalar { bytes } else { bytes * rows.next_power_of_two() },
        )
    }
}

/// How much closer than its `Layout` says a language puts the fields that have no offsets.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "hlsl"), allow(dead_code, reason = "only HLSL packs"))]
pub enum Packing {
    Strict,
    /// A vector is aligned as its scalar, unless it would then cross a multiple of 16 bytes.
    Relaxed,
    /// Also, under `Std140` a field can start in the padding of the one before, which makes the
    /// layout `Scalar` to the device; under `Scalar` it cannot, as in C.
    DirectX,
}

/// A type with its layout.
#[derive(Clone, Copy)]
pub struct Placed {
    pub ty: Type,
    /// With tail padding. A run-time array counts as empty.
    pub size: u32,
    /// How much of that padding the next field can start in: see `Types::has_slack`.
    pub slack: u32,
    pub alignment: u32,
    /// Not 0 for a matrix or an array of them.
    pub matrix_stride: u32,
}

/// Keeps every sum of an offset and a size inside `u32`.
pub const MOST_BYTES: u64 = 1 << 30;

impl Types {
    /// The twin of `ty` under `layout`. Offsets and strides that `ty` already has are kept, and
    /// checked. The same arguments always give the same twin.
    pub fn lay_out(
        &mut self,
        ty: Type,
        layout: Layout,
        row_major: bool,
        span: Span,
    ) -> Fallible<Placed> {
        if let Some(scalar) = ty.scalar() {
            let mut placed = place_numeric(ty, scalar, layout, row_major);
            if self.packing == Packing::DirectX && ty.is_matrix() {
                placed.slack = placed.matrix_stride
                    - layout.vector(scalar, if row_major { ty.columns() } else { ty.rows() }).0;
            }
            return Ok(placed);
        }
        let rules = layout as u32 * 2 + row_major as u32;
        self.remembered(ty, rules, &mut |types| match types.kind(ty) {
            &TypeKind::Array(array) => types.place_array(array, layout, row_major, span),
            TypeKind::Struct(definition) => {
                types.place_struct(definition.clone(), types.logical(ty), layout, row_major)
            }
            TypeKind::Cooperative(_) => {
                Err(error!(InvalidType, span, "a buffer cannot hold a cooperative matrix"))
            }
            TypeKind::Address(_) => {
                Ok(Placed { ty, size: 8, slack: 0, alignment: 8, matrix_stride: 0 })
            }
            _ => Err(error!(InvalidType, span, "a buffer cannot hold a texture or other resource")),
        })
    }

    /// The type of a whole buffer that holds a `ty` at `offset`: a `Block` if it can be the struct
    /// itself, else a `Wrapper`.
    pub fn block(
        &mut self,
        ty: Type,
        layout: Layout,
        row_major: bool,
        offset: u32,
        span: Span,
    ) -> Fallible<Type> {
        let own = self.as_struct(ty).filter(|_| offset == 0).cloned();
        let build = &mut |types: &mut Types| match own.clone() {
            Some(definition) => {
                let block = Struct { role: Role::Block, ..definition };
                types.place_struct(block, types.logical(ty), layout, row_major)
            }
            None => {
                let member = Member { offset: Some(offset), ..Member::new(None, ty, span) };
                let wrapper =
                    Struct { role: Role::Wrapper, ..Struct::new(None, vec![member], span) };
                types.place_struct(wrapper, Type::VOID, layout, row_major)
            }
        };
        let rules = 8 + layout as u32 * 2 + row_major as u32;
        Ok(if offset == 0 { self.remembered(ty, rules, build)? } else { build(self)? }.ty)
    }

    /// Completes an address type. A sized `pointee` is the first element of a run-time array.
    pub fn set_pointee(&mut self, address: Type, mut pointee: Type, span: Span) -> Fallible<()> {
        let Some(&mut super::Address { layout, block: Type::VOID, .. }) = self.address_mut(address)
        else {
            return Err(error!(
                InvalidType,
                span, "this is not an address type that lacks a pointee"
            ));
        };
        if !self.facts(pointee).is_unsized {
            pointee = self
                .array(Array { element: pointee, length: Length::Runtime, stride: None }, span)?;
        }
        let block = self.block(pointee, layout, false, 0, span)?;
        if let Some(address) = self.address_mut(address) {
            address.block = block;
        }
        Ok(())
    }

    /// Types share their parts, so laying each out once keeps the work linear.
    fn remembered(
        &mut self,
        ty: Type,
        rules: u32,
        place: &mut dyn FnMut(&mut Types) -> Fallible<Placed>,
    ) -> Fallible<Placed> {
        let key = mix(mix(3, ty.index() as u64), rules as u64);
        let (known, index) = &self.placed;
        if let Some(at) =
            index.find(key, |at| known[at as usize].0 == ty && known[at as usize].1 == rules)
        {
            return Ok(known[at as usize].2);
        }
        let placed = place(self)?;
        self.placed.1.insert(key, self.placed.0.len() as u32);
        self.placed.0.push((ty, rules, placed));
        Ok(placed)
    }

    /// Whether a field can start in the padding at the end of the one before.
    fn has_slack(&self, layout: Layout) -> bool {
        layout == if self.packing == Packing::DirectX { Layout::Std140 } else { Layout::Scalar }
    }

    fn place_array(
        &mut self,
        array: Array,
        layout: Layout,
        row_major: bool,
        span: Span,
    ) -> Fallible<Placed> {
        let element = self.lay_out(array.element, layout, row_major, span)?;
        let alignment = layout.aggregate_alignment(element.alignment);
        let least = element.size.next_multiple_of(alignment);
        let stride = array.stride.unwrap_or(least);
        if stride < least || !stride.is_multiple_of(alignment) {
            let rules = layout.name();
            return Err(error!(InvalidLayout, span, "this array cannot have a stride of {stride}")
                .note(&format!(
                    "under {rules} it must be a multiple of {alignment}, at least {least}"
                )));
        }
        let count = match (self.default_length(array.length), array.length) {
            (Some(count), _) => count,
            (_, Length::Runtime) => 0,
            _ => {
                return Err(error!(
                    InvalidType,
                    span, "an array in a buffer cannot have a specialized length"
                ));
            }
        };
        let slack = if count > 0 && self.has_slack(layout) {
            stride - element.size + element.slack
        } else {
            0
        };
        let size = within_limit(stride as u64 * count as u64, span)?;
        let ty = self.array(Array { element: element.ty, stride: Some(stride), ..array }, span)?;
        Ok(Placed { ty, size, slack, alignment, ..element })
    }

    fn place_struct(
        &mut self,
        mut definition: Struct,
        logical: Type,
        layout: Layout,
        row_major: bool,
    ) -> Fallible<Placed> {
        let (mut end, mut alignment) = (0u32, layout.aggregate_alignment(1));
        for member in &mut definition.members {
            let placed =
                self.lay_out(member.ty, layout, row_major || member.row_major, member.span)?;
            if member.follows_empty && member.offset.is_none() {
                end = end.next_multiple_of(layout.aggregate_alignment(1));
            }
            let offset = match member.offset {
                Some(offset) => self.check_offset(offset, end, placed, layout, member.span)?,
                None if self.packing != Packing::Strict
                    && placed.ty.is_vector()
                    && layout != Layout::Scalar =>
                {
                    let closest = end.next_multiple_of(placed.size / placed.ty.rows());
                    if closest % 16 + placed.size <= 16 {
                        closest
                    } else {
                        end.next_multiple_of(16)
                    }
                }
                None => end.next_multiple_of(placed.alignment),
            };
            self.relaxed_offsets |= !offset.is_multiple_of(placed.alignment);
            end = within_limit(offset as u64 + placed.size as u64, member.span)? - placed.slack;
            alignment = alignment.max(placed.alignment);
            member.ty = placed.ty;
            member.offset = Some(offset);
            member.matrix_stride = placed.matrix_stride;
            member.row_major = placed.matrix_stride != 0 && (row_major || member.row_major);
        }
        definition.layout =
            Some(if self.packing == Packing::DirectX { Layout::Scalar } else { layout });
        let ty = match logical {
            Type::VOID => self.add_struct(definition)?,
            _ => self.add_twin(definition, logical)?,
        };
        let size = end.next_multiple_of(alignment);
        let slack = if self.has_slack(layout) { size - end } else { 0 };
        Ok(Placed { ty, size, slack, alignment, matrix_stride: 0 })
    }

    fn check_offset(
        &self,
        offset: u32,
        end: u32,
        placed: Placed,
        layout: Layout,
        span: Span,
    ) -> Fallible<u32> {
        if offset < end {
            return Err(error!(InvalidLayout, span, "offset {offset} overlaps the field before")
                .note(&format!("under {} the fields before end at {end}", layout.name())));
        }
        // Relaxed block layout: aligned as its scalar, and not across a multiple of 16 bytes.
        let fits_relaxed = placed.ty.is_vector()
            && offset.is_multiple_of(placed.size / placed.ty.rows())
            && (offset.is_multiple_of(16) || offset % 16 + placed.size <= 16);
        if offset.is_multiple_of(placed.alignment)
            || fits_relaxed && (self.relaxed_offsets || self.packing != Packing::Strict)
        {
            return Ok(offset);
        }
        let error = error!(
            InvalidLayout,
            span, "offset {offset} is not a multiple of {}", placed.alignment
        )
        .note(&format!("that is this type's alignment under {}", layout.name()));
        Err(if fits_relaxed {
            error.help("the option `relaxed_offsets` allows this offset")
        } else {
            error
        })
    }
}

pub fn place_numeric(ty: Type, scalar: Scalar, layout: Layout, row_major: bool) -> Placed {
    if !ty.is_matrix() {
        let (size, alignment) = layout.vector(scalar, ty.rows());
        let ty = if ty.is_bool() { ty.with_scalar(Scalar::StoredBool) } else { ty };
        return Placed { ty, size, slack: 0, alignment, matrix_stride: 0 };
    }
    let (count, length) =
        if row_major { (ty.rows(), ty.columns()) } else { (ty.columns(), ty.rows()) };
    let (size, alignment) = layout.vector(scalar, length);
    let alignment = layout.aggregate_alignment(alignment);
    let matrix_stride = size.next_multiple_of(alignment);
    Placed { ty, size: matrix_stride * count, slack: 0, alignment, matrix_stride }
}

fn within_limit(bytes: u64, span: Span) -> Fallible<u32> {
    if bytes > MOST_BYTES {
        return Err(error!(InputTooLarge, span, "this type takes more than {MOST_BYTES} bytes"));
    }
    Ok(bytes as u32)
}

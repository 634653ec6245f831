//! How GLSL can say where the members of a block are.
//!
//! It has rules for a whole block, and an offset and a matrix order for each of the block's own
//! members. What is inside those must lie where the rules put it.

use crate::config::GlslVersion;
use crate::types::{Layout, Member, Space, Struct, Type, TypeKind, Types, place_numeric};

/// A type under some rules.
#[derive(Clone, Copy)]
pub struct Extent {
    /// Where the next member can start.
    pub size: u32,
    pub alignment: u32,
    /// Whether the matrices in it are stored by rows, if it has any.
    pub row_major: Option<bool>,
}

/// Remembers the extents of structs, which share their parts.
#[derive(Default)]
pub struct Packing(Vec<[Option<Option<Extent>>; 3]>);

impl Packing {
    /// The rules that can describe `block`, if some of this version's can.
    pub fn rules(
        &mut self,
        types: &Types,
        block: &Struct,
        space: Space,
        version: GlslVersion,
    ) -> Option<Layout> {
        let own = block.layout.unwrap_or(Layout::Std430);
        'rules: for layout in [own, Layout::Std430, Layout::Std140, Layout::Scalar] {
            let is_standard =
                layout == Layout::Std140 || layout == Layout::Std430 && space != Space::Uniform;
            if !is_standard && !version.is_vulkan() {
                continue;
            }
            let mut end = 0;
            for member in &block.members {
                match (member.offset.unwrap_or(0), self.extent(types, member, layout)) {
                    (at, Some(extent)) if at >= end && at.is_multiple_of(extent.alignment) => {
                        end = at + extent.size;
                    }
                    _ => continue 'rules,
                }
            }
            return Some(layout);
        }
        None
    }

    /// The extent of a member, if all inside it lies where `layout` puts it.
    pub fn extent(&mut self, types: &Types, member: &Member, layout: Layout) -> Option<Extent> {
        self.measure(types, member.ty, member, layout)
    }

    fn measure(
        &mut self,
        types: &Types,
        ty: Type,
        member: &Member,
        layout: Layout,
    ) -> Option<Extent> {
        match types.kind(ty) {
            TypeKind::Array(array) => {
                let element = self.measure(types, array.element, member, layout)?;
                let alignment = layout.aggregate_alignment(element.alignment);
                let stride = element.size.next_multiple_of(alignment);
                let mut size =
                    stride.checked_mul(types.default_length(array.length).unwrap_or(1))?;
                if layout == Layout::Scalar {
                    size -= stride - element.size;
                }
                (array.stride == Some(stride)).then_some(Extent { size, alignment, ..element })
            }
            TypeKind::Struct(definition) => {
                if self.0.len() <= ty.index() {
                    self.0.resize(types.index_bound(), [None; 3]);
                }
                if self.0[ty.index()][layout as usize].is_none() {
                    let extent = self.measure_struct(types, definition, layout);
                    self.0[ty.index()][layout as usize] = Some(extent);
                }
                self.0[ty.index()][layout as usize]?
            }
            TypeKind::Address(_) => Some(Extent { size: 8, alignment: 8, row_major: None }),
            _ => {
                let placed = place_numeric(ty, ty.scalar()?, layout, member.row_major);
                let row_major = if ty.is_matrix() { Some(member.row_major) } else { None };
                let extent = Extent { size: placed.size, alignment: placed.alignment, row_major };
                (!ty.is_matrix() || placed.matrix_stride == member.matrix_stride).then_some(extent)
            }
        }
    }

    fn measure_struct(&mut self, types: &Types, whole: &Struct, layout: Layout) -> Option<Extent> {
        let mut extent =
            Extent { size: 0, alignment: layout.aggregate_alignment(1), row_major: None };
        for member in &whole.members {
            let part = self.extent(types, member, layout)?;
            let offset = extent.size.next_multiple_of(part.alignment);
            let is_mixed =
                matches!((extent.row_major, part.row_major), (Some(a), Some(b)) if a != b);
            if member.offset != Some(offset) || is_mixed {
                return None;
            }
            extent = Extent {
                size: offset + part.size,
                alignment: extent.alignment.max(part.alignment),
                row_major: extent.row_major.or(part.row_major),
            };
        }
        if layout != Layout::Scalar {
            extent.size = extent.size.next_multiple_of(extent.alignment);
        }
        Some(extent)
    }
}

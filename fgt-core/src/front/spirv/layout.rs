//! Laid-out twins, with exactly the offsets and strides that the module gives.
//!
//! SPIR-V does not say which rules placed a buffer, so a twin is labelled with the first whose
//! strides it has, or failing that with the first that it does not break.

use spirv::Op as Opcode;

use super::binary::Instruction;
use super::decoration::Decorations;
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::base::hash::{HashIndex, mix};
use crate::error;
use crate::ir::Flags;
use crate::types::{
    Array, Layout, Length, MOST_BYTES, Member, Role, Space, Struct, Type, place_numeric,
};

#[derive(Default)]
pub struct Layouts {
    /// What is known of each struct under each layout, and an index of that.
    structs: Vec<Known>,
    index: HashIndex,
    /// Address types that lack their pointee, each with its id.
    pending: Vec<(Type, u32)>,
    /// By `Type::index`, how many indices lead from an address's block to what the module points to.
    wrappings: Vec<u8>,
}

impl Layouts {
    pub fn wrapping(&self, block: Type) -> u8 {
        self.wrappings.get(block.index()).copied().unwrap_or(0)
    }
}

struct Known {
    key: u64,
    footprint: Option<Footprint>,
    /// Its twin in each `Role`, or `VOID`.
    twins: [Type; 3],
}

/// The room that a type takes under a layout whose rules it keeps.
#[derive(Clone, Copy)]
struct Footprint {
    size: u64,
    alignment: u32,
    has_default_strides: bool,
    /// Whether it has a vector that is only aligned as its scalar.
    is_relaxed: bool,
}

impl Reader<'_> {
    /// The type of a whole buffer.
    pub(super) fn block(&mut self, declared: &Instruction, space: Space) -> Fallible<Type> {
        if declared.opcode != Opcode::TypeStruct {
            return Err(self.expected(declared.id, "a struct"));
        }
        let layout = self.infer_layout(declared, space)?.0;
        let is_bare =
            declared.operands.len() == 1 && self.decorations.of_member(declared, 0).name.is_none();
        let is_wrapper = is_bare && space != Space::Physical;
        self.twin(declared, layout, if is_wrapper { Role::Wrapper } else { Role::Block })
    }

    pub(super) fn address_type(&mut self, id: u32) -> Fallible<Type> {
        let ty = self.module.types.address(Layout::Std430, false);
        self.define(self.definition(id)?, Id::Type(ty));
        self.layouts.pending.push((ty, id));
        // An address promises no more alignment than its scalars need.
        self.module.types.relaxed_offsets = true;
        Ok(ty)
    }

    /// Gives address types their pointees. Those may be declared later, and hold more addresses.
    pub(super) fn complete_addresses(&mut self) -> Fallible<()> {
        while let Some((ty, id)) = self.layouts.pending.pop() {
            let pointee = self.pointee(id)?.0;
            let (mut layout, footprint) = self.infer_layout(pointee, Space::Physical)?;
            // The host lays out the vectors behind an address by that address's stride.
            let given = self.decorations.of(self.definition(id)?).stride;
            let mut stride = (footprint.size as u32).next_multiple_of(footprint.alignment);
            if pointee.opcode == Opcode::TypeVector
                && given as u64 == footprint.size
                && given != stride
            {
                (layout, stride) = (Layout::Scalar, given);
            }
            let block = if pointee.opcode == Opcode::TypeStruct {
                self.block(pointee, Space::Physical)?
            } else {
                let (span, mut array) = (pointee.span, self.twin(pointee, layout, Role::Plain)?);
                let types = &mut self.module.types;
                if pointee.opcode != Opcode::TypeRuntimeArray {
                    let stride = Some(stride);
                    array = types
                        .array(Array { element: array, length: Length::Runtime, stride }, span)?;
                }
                let members = vec![Member { offset: Some(0), ..Member::new(None, array, span) }];
                let plain = Struct::new(None, members, span);
                let block = types.add_struct(Struct {
                    role: Role::Wrapper,
                    layout: Some(layout),
                    ..plain
                })?;
                self.layouts.wrappings.resize(block.index(), 0);
                self.layouts.wrappings.push(if pointee.opcode == Opcode::TypeRuntimeArray {
                    1
                } else {
                    2
                });
                block
            };
            let flags = if pointee.opcode == Opcode::TypeStruct {
                self.member_flags(pointee)
            } else {
                Flags::NONE
            };
            if let Some(address) = self.module.types.address_mut(ty) {
                (address.block, address.layout) = (block, layout);
                address.coherent |= flags.has(Flags::COHERENT);
                address.volatile |= flags.has(Flags::VOLATILE);
            }
        }
        Ok(())
    }

    fn infer_layout(&mut self, ty: &Instruction, space: Space) -> Fallible<(Layout, Footprint)> {
        use Layout::*;
        let order = if space == Space::Uniform { [Std140, Std430] } else { [Std430, Std140] };
        let mut best = None;
        for layout in [order[0], order[1], Scalar] {
            match self.measure(ty, layout, &Decorations::default())? {
                // Scalar layout needs a device feature, so it is the last resort.
                Some(_) if layout == Scalar && best.is_some() => {}
                Some(footprint) if footprint.has_default_strides => {
                    best = Some((layout, footprint));
                    break;
                }
                Some(footprint) => best = best.or(Some((layout, footprint))),
                None => {}
            }
        }
        let Some(best) = best else {
            return Err(error!(InvalidLayout, ty.span, "no layout allows this type in a buffer")
                .note("each part needs an offset or stride that aligns it and keeps it apart"));
        };
        self.module.types.relaxed_offsets |= best.1.is_relaxed;
        Ok(best)
    }

    /// `member` is the member that `ty` is, or is an element of. Types nest only so deep.
    fn measure(
        &mut self,
        ty: &Instruction,
        layout: Layout,
        member: &Decorations,
    ) -> Fallible<Option<Footprint>> {
        let logical = self.ty(ty.id)?;
        let leaf = |size: u32, alignment| Footprint {
            size: size as u64,
            alignment,
            has_default_strides: true,
            is_relaxed: false,
        };
        let (part, count, stride) = match (ty.opcode, logical.scalar()) {
            (Opcode::TypeStruct, _) if !ty.operands.is_empty() => {
                let known = self.known(ty, layout)?;
                return Ok(self.layouts.structs[known].footprint);
            }
            (Opcode::TypePointer, _) => return Ok(Some(leaf(8, 8))),
            (_, Some(scalar)) if !logical.is_bool() => {
                let (mut count, mut rows) = (logical.columns(), logical.rows());
                if logical.is_matrix() && member.row_major {
                    (count, rows) = (rows, count);
                }
                let vector = place_numeric(logical.with_rows(rows), scalar, layout, false);
                if !logical.is_matrix() {
                    return Ok(Some(leaf(vector.size, vector.alignment)));
                }
                (leaf(vector.size, vector.alignment), count, member.stride)
            }
            _ if let Some(element) = self.element(ty) => {
                let Some(part) = self.measure(element, layout, member)? else { return Ok(None) };
                let types = &self.module.types;
                let count = types
                    .as_array(logical)
                    .and_then(|array| types.default_length(array.length))
                    .unwrap_or(1);
                (part, count, self.decorations.of(ty).stride)
            }
            _ => return Err(error!(InvalidType, ty.span, "a buffer cannot hold this type")),
        };
        let (alignment, stride) = (layout.aggregate_alignment(part.alignment), stride as u64);
        let last = if layout == Layout::Scalar { part.size } else { stride };
        let size = stride * (count as u64 - 1) + last;
        let is_default = stride == part.size.next_multiple_of(alignment as u64);
        let has_default_strides = part.has_default_strides && is_default;
        let fits = stride >= part.size && stride.is_multiple_of(alignment as u64);
        let fits = fits && stride * count as u64 <= MOST_BYTES;
        Ok(fits.then_some(Footprint { size, alignment, has_default_strides, ..part }))
    }

    /// The position in `Layouts::structs` of a struct, which is measured if it is new.
    fn known(&mut self, ty: &Instruction, layout: Layout) -> Fallible<usize> {
        let key = (ty.id as u64) << 2 | layout as u64;
        let Layouts { structs, index, .. } = &self.layouts;
        if let Some(at) = index.find(mix(10, key), |at| structs[at as usize].key == key) {
            return Ok(at as usize);
        }
        let footprint = self.measure_struct(ty, layout)?;
        self.layouts.index.insert(mix(10, key), self.layouts.structs.len() as u32);
        self.layouts.structs.push(Known { key, footprint, twins: [Type::VOID; 3] });
        Ok(self.layouts.structs.len() - 1)
    }

    fn measure_struct(&mut self, ty: &Instruction, layout: Layout) -> Fallible<Option<Footprint>> {
        let alignment = layout.aggregate_alignment(1);
        let mut whole =
            Footprint { size: 0, alignment, has_default_strides: true, is_relaxed: false };
        for (position, id) in self.members(ty)? {
            let given = *self.decorations.of_member(ty, position);
            let (Some(part), Some(offset)) =
                (self.measure(self.definition(id)?, layout, &given)?, given.offset)
            else {
                return Ok(None);
            };
            let (offset, logical) = (offset as u64, self.ty(id)?);
            let is_aligned = offset.is_multiple_of(part.alignment as u64);
            let is_relaxed = logical.is_vector()
                && offset.is_multiple_of(part.size / logical.rows() as u64)
                && (offset.is_multiple_of(16) || offset % 16 + part.size <= 16);
            if offset < whole.size || offset + part.size > MOST_BYTES || !is_aligned && !is_relaxed
            {
                return Ok(None);
            }
            whole.size = offset + part.size;
            whole.alignment = whole.alignment.max(part.alignment);
            whole.has_default_strides &= part.has_default_strides;
            whole.is_relaxed |= part.is_relaxed || !is_aligned;
        }
        if layout != Layout::Scalar {
            whole.size = whole.size.next_multiple_of(whole.alignment as u64);
        }
        Ok(Some(whole))
    }

    /// SPIR-V's position and the type of each member of a struct, in the IR's order.
    pub(super) fn members(&mut self, ty: &Instruction) -> Fallible<Vec<(usize, u32)>> {
        let (logical, mut members) = (self.ty(ty.id)?, vec![(0, 0); ty.operands.len()]);
        for (position, &id) in ty.operands.iter().enumerate() {
            members[self.part(logical, position as u32)?.0 as usize] = (position, id);
        }
        Ok(members)
    }

    /// The twin of a type that has been measured. `role` is for a struct.
    fn twin(&mut self, ty: &Instruction, layout: Layout, role: Role) -> Fallible<Type> {
        let logical = self.ty(ty.id)?;
        if let (Some(element), Some(array)) =
            (self.element(ty), self.module.types.as_array(logical))
        {
            let stride = Some(self.decorations.of(ty).stride);
            let element = self.twin(element, layout, Role::Plain)?;
            return self.module.types.array(Array { element, stride, ..array }, ty.span);
        }
        let Some(definition) = self.module.types.as_struct(logical) else { return Ok(logical) };
        let mut definition = Struct { role, layout: Some(layout), ..definition.clone() };
        let known = self.known(ty, layout)?;
        if self.layouts.structs[known].twins[role as usize] != Type::VOID {
            return Ok(self.layouts.structs[known].twins[role as usize]);
        }
        for (member, (position, id)) in definition.members.iter_mut().zip(self.members(ty)?) {
            let given = *self.decorations.of_member(ty, position);
            let mut inner = member.ty;
            while let Some(array) = self.module.types.as_array(inner) {
                inner = array.element;
            }
            if inner.is_matrix() {
                (member.matrix_stride, member.row_major) = (given.stride, given.row_major);
            }
            member.ty = self.twin(self.definition(id)?, layout, Role::Plain)?;
            member.offset = given.offset;
        }
        if role == Role::Wrapper {
            (definition.name, definition.members[0].name) = (None, None);
        }
        let twin = self.module.types.add_twin(definition, logical)?;
        self.layouts.structs[known].twins[role as usize] = twin;
        Ok(twin)
    }
}

//! The operands that say more of an access to memory: its alignment behind an address and, under the
//! Vulkan memory model, who must see it.

use spirv::{ImageOperands, MemoryAccess, Scope};

use super::Writer;
use crate::ir::{Flags, Value};
use crate::types::{Layout, Scalar, Space, TypeKind};

impl Writer<'_> {
    /// Whether `memory_operands` surely has none for this pointer.
    #[inline(always)]
    pub(super) fn is_plain(&self, pointer: Value) -> bool {
        !self.memory_model
            && !matches!(pointer, Value::Inst(id) if matches!(self.function.inst(id).ty.space(), Some(Space::Physical)))
    }

    /// `first`, then the operands of a load or store through `pointer`.
    pub(super) fn memory_operands(
        &mut self,
        first: &[u32],
        pointer: Value,
        is_store: bool,
    ) -> Vec<u32> {
        let (mut words, mut mask) = ([first, &[0]].concat(), MemoryAccess::NONE);
        if self.type_of(pointer).space() == Some(Space::Physical) {
            mask = MemoryAccess::ALIGNED;
            words.push(self.physical_alignment(pointer));
        }
        let (scope, is_volatile) = self.coherence(pointer);
        mask.set(MemoryAccess::VOLATILE, is_volatile);
        if scope != 0 {
            mask |= MemoryAccess::NON_PRIVATE_POINTER;
            mask |= if is_store {
                MemoryAccess::MAKE_POINTER_AVAILABLE
            } else {
                MemoryAccess::MAKE_POINTER_VISIBLE
            };
            words.push(scope);
        }
        words[first.len()] = mask.bits();
        words.truncate(if mask.is_empty() { first.len() } else { words.len() });
        words
    }

    /// The bits for the mask of a storage image's read or write, and the scope that follows, or 0.
    pub(super) fn texel_access(&mut self, image: Value, is_store: bool) -> (u32, u32) {
        let (scope, is_volatile) = self.coherence(image);
        let mut mask = if is_store {
            ImageOperands::MAKE_TEXEL_AVAILABLE
        } else {
            ImageOperands::MAKE_TEXEL_VISIBLE
        };
        mask.set(ImageOperands::VOLATILE_TEXEL, is_volatile);
        (if scope == 0 { 0 } else { (mask | ImageOperands::NON_PRIVATE_TEXEL).bits() }, scope)
    }

    /// The id of the scope in which an access must be seen, or 0, and whether it is volatile.
    fn coherence(&mut self, place: Value) -> (u32, bool) {
        let (scope, is_volatile) = match (self.address_of(place), self.origin(place)) {
            (Some(address), _) if address.coherent || address.volatile => {
                (Scope::QueueFamily, address.volatile)
            }
            (None, Some(global)) => {
                let flags = global.qualifiers.flags;
                let scope = match global.builtin {
                    Some(variable) => return (0, self.is_volatile(variable)),
                    _ if global.space == Space::Workgroup => Scope::Workgroup,
                    _ if flags.has(Flags::DEVICE) => Scope::Device,
                    _ if flags.has(Flags::COHERENT.with(Flags::VOLATILE)) => Scope::QueueFamily,
                    _ => return (0, false),
                };
                (scope, flags.has(Flags::VOLATILE))
            }
            _ => return (0, false),
        };
        (if self.memory_model { self.scope(scope as u32) } else { 0 }, is_volatile)
    }

    /// The type of the address that `pointer` leads into, if it is behind one.
    fn address_of(&self, pointer: Value) -> Option<crate::types::Address> {
        let (Value::Inst(root), Some(Space::Physical)) =
            (self.function.root(pointer), self.type_of(pointer).space())
        else {
            return None;
        };
        match self
            .module
            .types
            .kind(self.type_of(self.function.operand(self.function.inst(root), 0)))
        {
            TypeKind::Address(address) => Some(*address),
            _ => None,
        }
    }

    /// What an access behind a buffer address can promise.
    fn physical_alignment(&self, pointer: Value) -> u32 {
        let (types, ty) = (&self.module.types, self.type_of(pointer).pointee());
        let facts = types.facts(ty);
        let mut bytes = if facts.has_address { 8 } else { 1 };
        for scalar in Scalar::ALL {
            if facts.scalar_set & 1 << scalar as u16 != 0 {
                bytes = bytes.max(scalar.bits() / 8);
            }
        }
        // A column of a row-major matrix is a vector whose components lie apart.
        let is_column = matches!(pointer, Value::Inst(id)
            if self.type_of(self.function.operand(self.function.inst(id), 0)).pointee().is_matrix());
        let block = types.as_struct(self.type_of(self.function.root(pointer)).pointee());
        let is_packed = block.is_none_or(|block| block.layout == Some(Layout::Scalar));
        if ty.is_vector() && !is_column && !is_packed && !types.relaxed_offsets {
            let most = match self.address_of(pointer) {
                Some(address) if address.alignment != 0 => address.alignment.clamp(bytes, 16),
                _ => 16,
            };
            return (bytes * ty.rows().next_power_of_two()).min(most);
        }
        bytes
    }
}

//! Descriptor heaps. The IR has a view of a heap for each type that is taken from it.

use spirv::{BuiltIn, Op as Opcode};

use super::binary::Instruction;
use super::place::{Place, Root};
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::ir::{Flags, Global, Qualifiers, Value};
use crate::types::{Array, Length, Space};

impl Reader<'_> {
    /// Whether it declares something that only says where a descriptor is in its heap.
    pub(super) fn describes_heap(&self, instruction: &Instruction) -> bool {
        use Opcode::*;
        match instruction.opcode {
            TypeUntypedPointerKHR | TypeBufferEXT | ConstantSizeOfEXT => true,
            TypeRuntimeArray => {
                self.element(instruction).is_some_and(|it| it.opcode == TypeBufferEXT)
            }
            UntypedVariableKHR => matches!(
                self.decorations.of(instruction).builtin,
                Some(BuiltIn::ResourceHeapEXT | BuiltIn::SamplerHeapEXT)
            ),
            _ => false,
        }
    }

    /// Reads an untyped access chain, or the `OpBufferPointerEXT` of one.
    pub(super) fn heap_access(&mut self, instruction: &Instruction) -> Fallible<()> {
        let is_buffer = instruction.opcode == Opcode::BufferPointerEXT;
        let chain = if is_buffer { self.definition(instruction.operands[0])? } else { instruction };
        let refused =
            || self.unsupported("an untyped pointer, other than to one descriptor in a heap");
        let (
            Opcode::UntypedAccessChainKHR | Opcode::UntypedInBoundsAccessChainKHR,
            &[array, heap, index],
        ) = (chain.opcode, chain.operands)
        else {
            return Err(refused());
        };
        let (array, heap) = (self.definition(array)?, self.definition(heap)?);
        let stride = self.definition(self.decorations.of(array).stride_id);
        let (Some(element), Ok(stride), true) =
            (self.element(array), stride, self.describes_heap(heap))
        else {
            return Err(refused());
        };
        if (stride.opcode, stride.operands) != (Opcode::ConstantSizeOfEXT, &[element.id]) {
            return Err(self.unsupported("a heap whose stride is not the size of its descriptors"));
        }
        if !is_buffer && element.opcode == Opcode::TypeBufferEXT {
            return Ok(());
        }

        // The view is noted under the type of the buffer's pointer, or under the array's.
        let key = if is_buffer { instruction.ty } else { array.id };
        let (inner, ty) =
            if is_buffer { self.pointee(key)? } else { (element, self.ty(element.id)?) };
        self.spend(self.variables.views.len())?;
        let view = match self.variables.views.iter().find(|view| view.0 == key) {
            Some(view) => view.1,
            None => {
                let space = if is_buffer {
                    self.space(self.definition(key)?.operands[0])?
                } else {
                    Space::Handle
                };
                let (mut element, mut given) = (ty, Qualifiers::default());
                if is_buffer {
                    element = self.block(inner, space)?;
                    given.flags = self.member_flags(inner);
                }
                let array = Array { element, length: Length::Runtime, stride: None };
                let name = self.decorations.of(inner).name.unwrap_or(self.name_or(heap, "heap"));
                let mut global =
                    Global::new(name, space, self.module.types.array(array, self.span)?, self.span);
                global.qualifiers = self.resource_qualifiers(&global, inner, given)?;
                global.qualifiers.flags = global.qualifiers.flags.with(Flags::HEAP);
                let view = self.add_global(global);
                self.variables.views.push((key, view));
                view
            }
        };
        let (whole, index) =
            (Place::whole(Root::Pointer(Value::Global(view)), ty), self.index(index)?);
        let place = self.extend(whole, index, ty);
        self.define(instruction, Id::Pointer(place));
        Ok(())
    }
}

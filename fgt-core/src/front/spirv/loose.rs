//! What OpenGL has outside blocks: uniforms, atomic counters, and structs that hold samplers.
//!
//! The uniforms join one block, and the counters at each binding a storage buffer. A struct that holds
//! samplers is taken apart, and each of its members takes on the arrays around it.

use spirv::{Op as Opcode, StorageClass};

use super::binary::Instruction;
use super::place::{Place, Root};
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::base::intern::Symbol;
use crate::ir::{ConstId, Flags, Global, Value};
use crate::types::{Array, Layout, Length, Member, Space, Struct};

/// The least binding of the block of uniforms, to which the number of its stage is added. The stages
/// of a program come as separate modules, each with other uniforms.
const FIRST_BLOCK: u32 = 32;
/// How deep structs that hold samplers, and arrays of those, can nest.
const DEEPEST: usize = 16;

#[derive(Default)]
pub struct Loose {
    members: Vec<Gathered>,
    parts: Vec<Part>,
    /// Whether some texture or image has no binding.
    pub has_unbound: bool,
}

struct Gathered {
    /// The binding of a counter.
    buffer: Option<u32>,
    member: Member,
    default: Option<ConstId>,
    owner: Owner,
}

#[derive(Clone, Copy)]
enum Owner {
    /// The position of an `OpVariable`.
    Variable(u32),
    /// A position in `Loose::parts`.
    Part(usize),
}

/// A variable that holds samplers, or a part of one.
#[derive(Clone, Copy)]
enum Part {
    Whole(Place),
    /// Where the members of a struct start in `Loose::parts`, and how many they are.
    Struct(usize, usize),
    /// Where its element is.
    Array(usize),
}

impl Reader<'_> {
    /// Whether this declares a struct with a sampler somewhere in it, or an array of such.
    pub(super) fn holds_samplers(&self, ty: &Instruction) -> bool {
        let is_struct = ty.opcode == Opcode::TypeStruct;
        ty.operands.iter().any(|&id| match self.id(id) {
            Ok(Id::Type(ty)) => {
                is_struct && !ty.is_numeric() && self.module.types.facts(ty).is_opaque
            }
            meaning => matches!(meaning, Ok(Id::HolderType)),
        })
    }

    /// Takes a variable if it is one of these, and tells whether it is.
    pub(super) fn loose_variable(&mut self, variable: &Instruction) -> Fallible<bool> {
        let is_counter = variable.operands[0] == StorageClass::AtomicCounter as u32;
        if !is_counter && variable.operands[0] != StorageClass::UniformConstant as u32 {
            return Ok(false);
        }
        let pointer = self.definition(variable.ty)?;
        if let (Opcode::TypePointer, false) = (pointer.opcode, is_counter)
            && let Id::HolderType = self.id(pointer.operands[1])?
        {
            let (name, at) = (self.loose_name(variable), self.loose.parts.len());
            self.loose.parts.push(Part::Struct(0, 0));
            self.take_apart(pointer.operands[1], name, &mut Vec::new(), at)?;
            self.define(variable, Id::Holder(at as u32));
            return Ok(true);
        }
        let ty = self.pointee(variable.ty)?.1;
        if self.module.types.facts(ty).is_opaque {
            return Ok(false);
        }
        let default = match variable.operands.get(1).map(|&id| self.value_as(id, ty)).transpose()? {
            None => None,
            Some(Value::Const(id)) if self.module.constants.is_known(id) && !is_counter => Some(id),
            Some(_) => return Err(self.unsupported("this first value")),
        };
        let given = *self.decorations.of(variable);
        let mut member = Member::new(Some(self.loose_name(variable)), ty, self.span);
        (member.relaxed, member.offset) = (given.is_relaxed(), given.offset.filter(|_| is_counter));
        let buffer = is_counter.then(|| given.qualifiers.binding.unwrap_or(0));
        let owner = Owner::Variable(variable.position);
        self.loose.members.push(Gathered { buffer, member, default, owner });
        Ok(true)
    }

    /// Stages match uniforms by location, so that names one which has no name.
    fn loose_name(&mut self, variable: &Instruction) -> Symbol {
        let given = self.decorations.of(variable);
        match (given.name, given.qualifiers.location) {
            (None, Some(location)) => self.module.names.intern(&format!("uniform{location}")),
            _ => self.name_or(variable, "global"),
        }
    }

    /// Fills in the part `at`, which has the type `id`. `around` has a length for each array on the
    /// way to it, and nothing for each struct.
    fn take_apart(
        &mut self,
        id: u32,
        name: Symbol,
        around: &mut Vec<Option<Length>>,
        at: usize,
    ) -> Fallible<()> {
        self.spend(64 + self.module.names.text(name).len())?;
        let Id::HolderType = self.id(id)? else { return self.whole_part(id, name, around, at) };
        if around.len() >= DEEPEST {
            return Err(self.unsupported("a sampler that is this deep in structs"));
        }
        let (ty, first) = (self.definition(id)?, self.loose.parts.len());
        if ty.opcode == Opcode::TypeArray {
            self.loose.parts[at] = Part::Array(first);
            self.loose.parts.push(Part::Struct(0, 0));
            around.push(Some(self.length(ty.operands[1])?));
            self.take_apart(ty.operands[0], name, around, first)?;
        } else {
            self.loose.parts[at] = Part::Struct(first, ty.operands.len());
            self.loose.parts.resize(first + ty.operands.len(), Part::Struct(0, 0));
            around.push(None);
            for (position, &member) in ty.operands.iter().enumerate() {
                let names = &mut self.module.names;
                let path = match self.decorations.of_member(ty, position).name {
                    Some(own) => format!("{}.{}", names.text(name), names.text(own)),
                    None => format!("{}.field{position}", names.text(name)),
                };
                let path = names.intern(&path);
                self.take_apart(member, path, around, first + position)?;
            }
        }
        around.pop();
        Ok(())
    }

    fn whole_part(
        &mut self,
        id: u32,
        name: Symbol,
        around: &[Option<Length>],
        at: usize,
    ) -> Fallible<()> {
        let mut ty = self.ty(id)?;
        for &length in around.iter().flatten().rev() {
            ty = self.module.types.array(Array { element: ty, length, stride: None }, self.span)?;
        }
        if self.module.types.facts(ty).is_opaque {
            let global = self.add_global(Global::new(name, Space::Handle, ty, self.span));
            let place = Place::whole(Root::Pointer(Value::Global(global)), ty);
            (self.loose.parts[at], self.loose.has_unbound) = (Part::Whole(place), true);
        } else {
            let (member, owner) = (Member::new(Some(name), ty, self.span), Owner::Part(at));
            self.loose.members.push(Gathered { buffer: None, member, default: None, owner });
        }
        Ok(())
    }

    /// Follows `ids` from the part `at`. If they reach a variable, gives that and the indices into it.
    pub(super) fn enter_holder(
        &mut self,
        chain: &Instruction,
        mut at: usize,
        mut ids: &[u32],
    ) -> Fallible<Option<(Place, Vec<u32>)>> {
        let mut indices = Vec::new();
        loop {
            (at, ids) = match (self.loose.parts[at], ids) {
                (Part::Whole(place), _) => return Ok(Some((place, [&indices, ids].concat()))),
                (Part::Array(element), [id, rest @ ..]) => {
                    indices.push(*id);
                    (element, rest)
                }
                (Part::Struct(first, count), [id, rest @ ..]) => match self.known_integer(*id)? {
                    position if (position as usize) < count => (first + position as usize, rest),
                    _ => return Err(self.malformed("the struct has no such member")),
                },
                _ if indices.is_empty() => {
                    self.define(chain, Id::Holder(at as u32));
                    return Ok(None);
                }
                _ => return Err(self.unsupported("a whole element that holds a sampler")),
            };
        }
    }

    /// Declares the blocks, and gives a binding to whatever has none.
    pub(super) fn gather_loose(&mut self) -> Fallible<()> {
        let mut all = std::mem::take(&mut self.loose.members);
        if all.is_empty() && !self.loose.has_unbound {
            return Ok(());
        }
        let Self { module, .. } = self;
        let after = |binding: u32, global: &Global| {
            let count = module.types.as_array(global.ty).and(module.types.part_count(global.ty));
            binding.saturating_add(count.unwrap_or(1))
        };
        let (mut free, mut last_buffer) = (0, None);
        for global in &module.globals {
            let Some(binding) = global.qualifiers.binding else { continue };
            free = free.max(after(binding, global));
            if global.space == Space::Storage {
                last_buffer = last_buffer.max(Some(binding));
            }
        }
        for global in &mut module.globals {
            if global.space == Space::Handle && global.qualifiers.binding.is_none() {
                global.qualifiers.binding = Some(free);
                free = after(free, global);
            }
        }
        let stage = self.entries.first_model(self.instructions).min(7);
        all.sort_by_key(|it| (it.buffer, it.member.offset));
        for group in all.chunk_by(|one, other| one.buffer == other.buffer) {
            // OpenGL numbers the buffers of counters apart from the others.
            let binding = match group[0].buffer {
                Some(own) if last_buffer.is_none() => own,
                Some(own) => free.saturating_add(own),
                None => free.max(FIRST_BLOCK + stage),
            };
            self.loose_block(group, binding)?;
        }
        Ok(())
    }

    fn loose_block(&mut self, group: &[Gathered], binding: u32) -> Fallible<()> {
        let (name, space, layout) = match group[0].buffer {
            Some(own) => (format!("AtomicCounters{own}"), Space::Storage, Layout::Std430),
            None => ("LooseUniforms".to_owned(), Space::Uniform, Layout::Std140),
        };
        let (name, span) = (self.module.names.intern(&name), group[0].member.span);
        let members = group.iter().map(|it| it.member.clone()).collect();
        let logical = self.module.types.add_struct(Struct::new(Some(name), members, span))?;
        let ty = self.module.types.block(logical, layout, false, 0, span)?;
        let mut global = Global::new(name, space, ty, span);
        global.qualifiers.binding = Some(binding);
        if space == Space::Storage {
            global.qualifiers.flags = Flags::COHERENT;
        } else {
            let constants = &mut self.module.constants;
            let parts: Vec<ConstId> = group
                .iter()
                .map(|it| it.default.unwrap_or_else(|| constants.zero(it.member.ty)))
                .collect();
            global.initializer = Some(constants.composite(logical, &parts));
        }
        let block = Place::whole(Root::Pointer(Value::Global(self.add_global(global))), logical);
        for (position, gathered) in group.iter().enumerate() {
            let place = self.part_of(block, position as u32)?;
            match gathered.owner {
                Owner::Variable(at) => self.meanings[at as usize] = Id::Pointer(place),
                Owner::Part(at) => self.loose.parts[at] = Part::Whole(place),
            }
        }
        Ok(())
    }
}

//! The types that a handle cannot spell out: arrays, structs, opaque types and buffer addresses.
//!
//! Every type here is well formed and within the limits, because the constructors refuse others.

use std::sync::atomic::{AtomicU32, Ordering};

use super::{Address, Array, Image, Layout, Length, Member, Placed, Role, Struct, Type, TypeKind};
use crate::base::diagnostic::Fallible;
use crate::base::hash::{HashIndex, mix};
use crate::base::limit;
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::error;

/// What is known of a type without walking it.
#[derive(Clone, Copy)]
pub struct Facts {
    /// The same type without layout; itself if it has none.
    pub logical: Type,
    /// How many scalars it holds, with a run-time array counted as one element.
    pub scalars: u64,
    pub depth: u32,
    /// Bit `1 << scalar as u16` for each `Scalar` inside it.
    pub scalar_set: u16,
    /// Whether it is or ends in an array that has no length, nor a default one.
    pub is_unsized: bool,
    /// Whether it is, or is an array of, something that has no bits: a texture, say.
    pub is_opaque: bool,
    pub has_address: bool,
    /// Whether it holds an array of specialized length or a cooperative matrix, so that its parts
    /// cannot be listed.
    pub is_uncounted: bool,
    pub has_cooperative: bool,
}

#[derive(Clone)]
pub struct Types {
    /// Tells this table's handles from those of any other.
    owner: u32,
    entries: Vec<(TypeKind, Facts)>,
    index: HashIndex,
    /// The results of `lay_out` by its arguments, and an index of them.
    pub(super) placed: (Vec<(Type, u32, Placed)>, HashIndex),
    /// Whether an explicit offset may align a vector as its scalar.
    pub relaxed_offsets: bool,
    pub packing: super::Packing,
    /// By `ConstId`: the value of a specialized length unless the host changes it, or 0.
    pub default_lengths: Vec<u32>,
}

impl Default for Types {
    fn default() -> Types {
        static OWNERS: AtomicU32 = AtomicU32::new(1);
        let owner = OWNERS.fetch_add(1, Ordering::Relaxed);
        let (entries, index, placed) = Default::default();
        Types {
            owner,
            entries,
            index,
            placed,
            relaxed_offsets: false,
            packing: super::Packing::Strict,
            default_lengths: Vec::new(),
        }
    }
}

impl Types {
    pub fn owner(&self) -> u32 {
        self.owner
    }

    /// Whether `ty` is spelled out in its handle or belongs to this table.
    #[inline(always)]
    pub fn owns(&self, ty: Type) -> bool {
        ty.index() < Type::FIRST_IN_TABLE || (ty.0 >> 32) as u32 == self.owner
    }

    /// One more than the greatest `Type::index`.
    pub fn index_bound(&self) -> usize {
        Type::FIRST_IN_TABLE + self.entries.len()
    }

    /// The type whose `Type::index` this is. Parts come before what holds them, except that an
    /// address may come before its pointee.
    pub fn at(&self, index: usize) -> Type {
        let owner = if index < Type::FIRST_IN_TABLE { 0 } else { self.owner as u64 };
        Type(owner << 32 | index as u64)
    }

    #[inline(always)]
    pub fn kind(&self, ty: Type) -> &TypeKind {
        if ty.index() < Type::FIRST_IN_TABLE || ty.is_pointer() {
            return &TypeKind::Plain;
        }
        &self.entries.as_slice()[ty.index() - Type::FIRST_IN_TABLE].0
    }

    /// A pointer has the facts of its pointee.
    pub fn facts(&self, ty: Type) -> Facts {
        let ty = ty.pointee();
        if ty.index() >= Type::FIRST_IN_TABLE {
            return self.entries.as_slice()[ty.index() - Type::FIRST_IN_TABLE].1;
        }
        Facts {
            logical: self.logical(ty),
            scalars: (ty.rows() * ty.columns()) as u64,
            scalar_set: 1 << ty.component().0,
            ..Facts::LEAF
        }
    }

    /// The type of the values that memory of type `ty` holds.
    #[inline(always)]
    pub fn logical(&self, ty: Type) -> Type {
        if ty.index() >= Type::FIRST_IN_TABLE {
            self.entries.as_slice()[ty.index() - Type::FIRST_IN_TABLE].1.logical
        } else if ty.component().0 == super::Scalar::StoredBool as u64 {
            ty.with_scalar(super::Scalar::Bool)
        } else {
            ty
        }
    }

    /// Whether variables, arrays and structs can hold values of this type.
    #[inline(always)]
    pub fn is_data(&self, ty: Type) -> bool {
        ty.is_numeric() || {
            let facts = self.facts(ty);
            ty != Type::VOID && !ty.is_pointer() && !facts.is_unsized && !facts.is_opaque
        }
    }

    /// Whether it is a texture, an image, a sampler or an acceleration structure.
    pub fn is_handle(&self, ty: Type) -> bool {
        use TypeKind::*;
        matches!(self.kind(ty), Image(_) | SampledImage(_) | Sampler { .. } | AccelerationStructure)
    }

    /// Whether it is an array of textures, images, samplers or acceleration structures.
    pub fn is_handle_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array(array) if self.facts(ty).is_opaque
        && !matches!(self.kind(array.element), TypeKind::Array(_) | TypeKind::RayQuery))
    }

    /// Whether it is a ray query, or an array of them.
    pub fn holds_queries(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Array(Array { element, length: Length::Fixed(_), .. }) => {
                self.holds_queries(*element)
            }
            kind => matches!(kind, TypeKind::RayQuery),
        }
    }

    pub fn as_array(&self, ty: Type) -> Option<Array> {
        if let TypeKind::Array(array) = self.kind(ty) { Some(*array) } else { None }
    }

    pub fn as_struct(&self, ty: Type) -> Option<&Struct> {
        if let TypeKind::Struct(definition) = self.kind(ty) { Some(definition) } else { None }
    }

    /// The type of a vector's component, a matrix's column, an array's element or a struct's member.
    pub fn part(&self, ty: Type, position: u32) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Array(Array { length: Length::Fixed(count), .. }) if position >= *count => {
                None
            }
            TypeKind::Array(array) => Some(array.element),
            TypeKind::Cooperative(matrix) => Some(matrix.component),
            TypeKind::Struct(definition) => Some(definition.members.get(position as usize)?.ty),
            _ if ty.is_vector() && position < ty.rows() => Some(ty.component()),
            _ if ty.is_matrix() && position < ty.columns() => Some(ty.column()),
            _ => None,
        }
    }

    /// How many parts a vector, a matrix, a struct or an array of fixed length has.
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match self.kind(ty) {
            TypeKind::Array(Array { length: Length::Fixed(count), .. }) => Some(*count),
            TypeKind::Struct(definition) => Some(definition.members.len() as u32),
            _ if ty.is_vector() => Some(ty.rows()),
            _ if ty.is_matrix() => Some(ty.columns()),
            _ => None,
        }
    }

    /// The length that an array is laid out by, and that the host sees.
    pub fn default_length(&self, length: Length) -> Option<u32> {
        match length {
            Length::Fixed(count) => Some(count),
            Length::Runtime => None,
            Length::Specialized(id) => match self.default_lengths.get(id as usize) {
                Some(&count @ 1..) => Some(count),
                _ => None,
            },
        }
    }

    /// How many locations an input or output takes. A run-time array, being one element for each
    /// vertex, counts as one element.
    #[cfg(any(feature = "c-family", feature = "spirv-in"))]
    pub fn locations(&self, ty: Type) -> u32 {
        match self.kind(ty) {
            // More scalars than any device passes, in a type that may take long to walk.
            _ if self.facts(ty).scalars > 4096 => 4096,
            TypeKind::Array(array) => {
                self.default_length(array.length).unwrap_or(1) * self.locations(array.element)
            }
            TypeKind::Struct(definition) => {
                definition.members.iter().map(|member| self.locations(member.ty)).sum()
            }
            _ => {
                ty.columns()
                    * (ty.scalar().map_or(32, super::Scalar::bits).max(32) * ty.rows())
                        .div_ceil(128)
            }
        }
    }

    /// An image, a sampler, an acceleration structure, a ray query or text.
    pub fn opaque(&mut self, kind: TypeKind) -> Type {
        let key = opaque_key(&kind);
        match self.find(key, &|known| opaque_key(known) == key) {
            Some(known) => known,
            None => self.push(kind, Facts { is_opaque: true, ..Facts::LEAF }, Some(key)),
        }
    }

    pub fn array(&mut self, array: Array, span: Span) -> Fallible<Type> {
        let Array { element, length, stride } = array;
        let (count, tag) = match length {
            Length::Fixed(count) => (count, count as u64),
            Length::Runtime => (1, 0),
            Length::Specialized(id) => (self.default_length(length).unwrap_or(1), !(id as u64)),
        };
        let key = mix(mix(mix(1, element.index() as u64), tag), stride.unwrap_or(0) as u64);
        if let Some(known) =
            self.find(key, &|kind| matches!(kind, TypeKind::Array(a) if *a == array))
        {
            return Ok(known);
        }
        let inner = self.facts(element);
        if count == 0 || element == Type::VOID || element.is_pointer() {
            return Err(error!(InvalidType, span, "an array needs at least one element"));
        }
        // Arrays of buffers and of clip distances, whose elements are unsized, have no stride.
        if inner.is_unsized && stride.is_some() {
            return Err(error!(InvalidType, span, "the elements of an array need a fixed size"));
        }
        let mut facts = Facts {
            logical: Type::VOID,
            scalars: inner.scalars * count as u64,
            depth: inner.depth + 1,
            is_unsized: inner.is_unsized || self.default_length(length).is_none(),
            is_uncounted: inner.is_uncounted || matches!(length, Length::Specialized(_)),
            ..inner
        };
        facts.check_limits(span)?;
        if stride.is_some() || inner.logical != element {
            facts.logical =
                self.array(Array { element: inner.logical, length, stride: None }, span)?;
        }
        Ok(self.push(TypeKind::Array(array), facts, Some(key)))
    }

    #[cfg(feature = "ir-extensions")]
    #[cfg_attr(
        not(any(feature = "c-family", feature = "spirv-in")),
        allow(dead_code, reason = "only readers make one")
    )]
    pub fn cooperative(&mut self, matrix: super::Cooperative) -> Type {
        let super::Cooperative { component, shape } = matrix;
        let key = shape.iter().fold(mix(9, component.0), |hash, &id| mix(hash, id.into()));
        let scalar_set = self.facts(component).scalar_set;
        let facts = Facts { scalar_set, is_uncounted: true, has_cooperative: true, ..Facts::LEAF };
        self.find(key, &|kind| matches!(kind, TypeKind::Cooperative(known) if *known == matrix))
            .unwrap_or_else(|| self.push(TypeKind::Cooperative(matrix), facts, Some(key)))
    }

    /// A new struct, which differs from every other.
    pub fn add_struct(&mut self, definition: Struct) -> Fallible<Type> {
        let mut logical = Type::VOID;
        if definition.layout.is_some()
            || definition.members.iter().any(|m| self.logical(m.ty) != m.ty)
        {
            let mut plain = Struct { role: Role::Plain, layout: None, ..definition.clone() };
            for member in &mut plain.members {
                member.ty = self.logical(member.ty);
            }
            logical = self.add_struct(plain)?;
        }
        self.add_twin(definition, logical)
    }

    /// A new struct that holds the values of the struct `logical`, or of itself if that is `VOID`.
    pub fn add_twin(&mut self, definition: Struct, logical: Type) -> Fallible<Type> {
        let facts = Facts { logical, ..self.struct_facts(&definition)? };
        Ok(self.push(TypeKind::Struct(definition), facts, None))
    }

    /// The nameless struct of these data types, for an instruction with several results.
    pub fn tuple(&mut self, parts: &[Type]) -> Fallible<Type> {
        let key = parts.iter().fold(2, |hash, part| mix(hash, part.index() as u64));
        let same = |kind: &TypeKind| matches!(kind, TypeKind::Struct(s) if s.members.iter().map(|m| &m.ty).eq(parts));
        if let Some(known) = self.find(key, &same) {
            return Ok(known);
        }
        let members = parts.mapped(|&ty| Member::new(None, ty, Span::NONE));
        let tuple = Struct::new(None, members, Span::NONE);
        let facts = self.struct_facts(&tuple)?;
        Ok(self.push(TypeKind::Struct(tuple), facts, Some(key)))
    }

    /// A new address type, which differs from every other.
    pub fn address(&mut self, layout: Layout, read_only: bool) -> Type {
        let (block, coherent, volatile) = (Type::VOID, false, false);
        let kind = TypeKind::Address(Address {
            block,
            layout,
            read_only,
            coherent,
            volatile,
            alignment: 0,
        });
        self.push(kind, Facts { has_address: true, ..Facts::LEAF }, None)
    }

    /// Makes a laid-out array or struct a type of values alone. No buffer may hold it any longer.
    pub fn forget_layout(&mut self, ty: Type) {
        let (kind, facts) = &mut self.entries[ty.index() - Type::FIRST_IN_TABLE];
        facts.logical = ty;
        match kind {
            TypeKind::Array(array) => array.stride = None,
            TypeKind::Struct(definition) => {
                (definition.layout, definition.role) = (None, Role::Plain)
            }
            _ => {}
        }
    }

    pub fn address_mut(&mut self, ty: Type) -> Option<&mut Address> {
        match &mut self.entries.get_mut(ty.index().checked_sub(Type::FIRST_IN_TABLE)?)?.0 {
            TypeKind::Address(address) => Some(address),
            _ => None,
        }
    }

    fn struct_facts(&self, definition: &Struct) -> Fallible<Facts> {
        let (span, count) = (definition.span, definition.members.len());
        if count == 0 {
            return Err(error!(InvalidType, span, "a struct needs at least one field"));
        }
        if count > limit::MEMBERS {
            let most = limit::MEMBERS;
            return Err(error!(InputTooLarge, span, "this struct has more than {most} fields"));
        }
        let mut facts = Facts { scalars: 0, ..Facts::LEAF };
        for (position, member) in definition.members.iter().enumerate() {
            let inner = self.facts(member.ty);
            let is_tail = position + 1 == count
                && !inner.is_opaque
                && self.as_array(member.ty).is_some_and(|array| {
                    array.length == Length::Runtime && self.is_data(array.element)
                });
            if !is_tail && !self.is_data(member.ty) {
                let error = error!(InvalidType, member.span, "a field cannot have this type");
                return Err(error.note(if inner.is_unsized {
                    "every field needs a fixed size, except that the last may be an array `[T]`"
                } else {
                    "a texture, sampler or other resource needs a `uniform` declaration of its own"
                }));
            }
            facts.scalars += inner.scalars;
            facts.depth = facts.depth.max(inner.depth + 1);
            facts.scalar_set |= inner.scalar_set;
            facts.has_address |= inner.has_address;
            facts.is_uncounted |= inner.is_uncounted;
            facts.has_cooperative |= inner.has_cooperative;
            facts.is_unsized = is_tail;
        }
        facts.check_limits(span)?;
        Ok(facts)
    }

    fn find(&self, key: u64, matches: &dyn Fn(&TypeKind) -> bool) -> Option<Type> {
        let position = self.index.find(key, |at| matches(&self.entries[at as usize].0))?;
        Some(self.at(Type::FIRST_IN_TABLE + position as usize))
    }

    /// A `facts.logical` of `VOID` stands for the new type itself.
    fn push(&mut self, kind: TypeKind, mut facts: Facts, key: Option<u64>) -> Type {
        let ty = self.at(self.index_bound());
        if facts.logical == Type::VOID {
            facts.logical = ty;
        }
        if let Some(key) = key {
            self.index.insert(key, self.entries.len() as u32);
        }
        self.entries.push((kind, facts));
        ty
    }
}

impl Facts {
    const LEAF: Facts = Facts {
        logical: Type::VOID,
        scalars: 1,
        depth: 0,
        scalar_set: 0,
        is_unsized: false,
        is_opaque: false,
        has_address: false,
        is_uncounted: false,
        has_cooperative: false,
    };

    fn check_limits(&self, span: Span) -> Fallible<()> {
        let (scalars, depth) = (limit::TYPE_SCALARS, limit::TYPE_DEPTH);
        if self.scalars > scalars {
            return Err(error!(InputTooLarge, span, "this type holds more than {scalars} scalars")
                .help("keep data of this size in a buffer, as an array `[T]`"));
        }
        if self.depth > depth {
            return Err(error!(NestingTooDeep, span, "this type is nested more than {depth} deep"));
        }
        Ok(())
    }
}

/// A number that differs for every opaque type.
fn opaque_key(kind: &TypeKind) -> u64 {
    let image_bits = |image: &Image| {
        let Image { texel, dimension, arrayed, multisampled, shadow, storage } = *image;
        let flags = arrayed as u64 | (multisampled as u64) << 1 | (shadow as u64) << 2;
        (flags | (storage as u64) << 3 | (texel as u64) << 4 | (dimension as u64) << 8) << 3
    };
    let number = match kind {
        TypeKind::Image(image) => 1 | image_bits(image),
        TypeKind::SampledImage(image) => 2 | image_bits(image),
        TypeKind::Sampler { comparison } => 3 + *comparison as u64,
        TypeKind::AccelerationStructure => 5,
        TypeKind::RayQuery => 6,
        TypeKind::Text => 7,
        _ => 0,
    };
    // An odd multiplier spreads the bits and loses none.
    number.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(32)
}

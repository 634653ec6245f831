//! Making types and asking about them.

use super::{Builder, Rvalue, foreign};
use crate::base::diagnostic::Fallible;
use crate::base::sort::sort;
use crate::base::source::Span;
use crate::error;
use crate::ir::{ConstId, ConstantKind, Value};
use crate::types::{Array, Layout, Length, Member, Scalar, Struct, Type, TypeKind};

/// A field of a struct.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Field<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its type. Only the last field may be a run-time array.
    pub ty: Type,
    /// Its offset in a buffer; by default the first that the buffer's layout allows.
    pub offset: Option<u32>,
    /// Whether a buffer holds its matrices row by row. They are indexed by column all the same.
    pub row_major: bool,
}

impl<'a> Field<'a> {
    /// A field with the default layout.
    pub fn new(name: &'a str, ty: Type) -> Field<'a> {
        Field { name, ty, offset: None, row_major: false }
    }

    /// The field at this offset.
    pub fn at_offset(self, offset: u32) -> Field<'a> {
        Field { offset: Some(offset), ..self }
    }

    /// The field with its matrices stored row by row.
    pub fn row_major(self) -> Field<'a> {
        Field { row_major: true, ..self }
    }
}

impl Builder {
    /// The integer type of 8, 16, 32 or 64 bits.
    pub fn integer_type(&self, bits: u32, signed: bool, at: Span) -> Fallible<Type> {
        Scalar::integer(bits, signed)
            .map(Type::of)
            .ok_or_else(|| error!(InvalidType, at, "no integer type has {bits} bits"))
    }

    /// A vector of 2 to 4 scalars.
    pub fn vector_type(&self, scalar: Type, count: u32, at: Span) -> Fallible<Type> {
        self.check_type(scalar, at)?;
        if !scalar.is_scalar() || !(2..=4).contains(&count) {
            return Err(error!(InvalidType, at, "a vector has 2 to 4 scalars"));
        }
        Ok(scalar.with_rows(count))
    }

    /// A matrix of floats, with 2 to 4 columns and rows. Its order in a buffer is set on the
    /// [`Field`] or [`Declaration`](super::Declaration) that holds it.
    pub fn matrix_type(&self, scalar: Type, columns: u32, rows: u32, at: Span) -> Fallible<Type> {
        match self.vector_type(scalar, rows, at).ok().and_then(Type::scalar) {
            Some(scalar) if scalar.is_float() && (2..=4).contains(&columns) => {
                Ok(Type::numeric(scalar, columns, rows))
            }
            _ => Err(error!(InvalidType, at, "a matrix has 2 to 4 columns and rows of floats")),
        }
    }

    /// An array of `count` elements.
    pub fn array_type(&mut self, element: Type, count: u32, at: Span) -> Fallible<Type> {
        self.array_of(element, Length::Fixed(count), at)
    }

    /// An array whose length the host or the stage decides: the end of a storage buffer, or an input
    /// or output with an element for each vertex.
    pub fn unsized_array_type(&mut self, element: Type, at: Span) -> Fallible<Type> {
        self.array_of(element, Length::Runtime, at)
    }

    /// An array whose length is a `u32` constant. If that depends on a specialization constant, only a
    /// `Workgroup` variable can have the type.
    pub fn array_type_of_length(
        &mut self,
        element: Type,
        length: Rvalue,
        at: Span,
    ) -> Fallible<Type> {
        let id = self.size_constant(length, at)?;
        let length = self.module.length(id, at)?;
        self.array_of(element, length, at)
    }

    /// The array type with its elements `stride` bytes apart in a buffer. Values read from such a
    /// buffer have the type `array`.
    pub fn with_stride(&mut self, array: Type, stride: u32, at: Span) -> Fallible<Type> {
        self.check_type(array, at)?;
        match self.module.types.as_array(array) {
            Some(array) if stride != 0 => {
                self.module.types.array(Array { stride: Some(stride), ..array }, at)
            }
            _ => Err(error!(
                InvalidType,
                at, "only an array can have a stride, and that cannot be 0"
            )),
        }
    }

    fn array_of(&mut self, element: Type, length: Length, at: Span) -> Fallible<Type> {
        self.data_type(element, "an element of an array", at)?;
        self.module.types.array(Array { element, length, stride: None }, at)
    }

    /// A new struct type.
    pub fn struct_type(&mut self, name: &str, fields: &[Field], at: Span) -> Fallible<Type> {
        let mut members = Vec::new();
        for &Field { name, ty, offset, row_major } in fields {
            self.check_type(ty, at)?;
            members.push(Member {
                offset,
                row_major,
                ..Member::new(Some(self.module.names.intern(name)), ty, at)
            });
        }
        let name = Some(self.module.names.intern(name));
        self.add_struct(Struct::new(name, members, at))
    }

    pub(crate) fn add_struct(&mut self, definition: Struct) -> Fallible<Type> {
        let mut names: Vec<u64> = Vec::with_capacity(definition.members.len());
        for (position, member) in definition.members.iter().enumerate() {
            if let Some(name) = member.name {
                names.push((name.0 as u64) << 32 | position as u64);
            }
        }
        sort(&mut names);
        if let Some(pair) = names.windows(2).find(|pair| pair[0] >> 32 == pair[1] >> 32) {
            let [first, second] =
                [pair[0], pair[1]].map(|key| &definition.members[key as u32 as usize]);
            let name = second.name.map_or("", |name| self.module.names.text(name));
            return Err(error!(DuplicateName, second.span, "the field `{name}` is declared twice")
                .related(first.span, "first declared here"));
        }
        self.module.types.add_struct(definition)
    }

    /// The built-in type that `.fgt` calls `name`, such as `uvec3`, `sampler2D` or `image3D`.
    pub fn named_type(&mut self, name: &str, at: Span) -> Fallible<Type> {
        self.module
            .types
            .named(name)
            .ok_or_else(|| error!(UnknownName, at, "no built-in type is called `{name}`"))
    }

    /// A new type of buffer address. Give it its pointee with [`Builder::set_pointee`], which is a step
    /// of its own so that a struct can point to itself.
    pub fn address_type(&mut self, layout: Layout, read_only: bool) -> Type {
        self.module.types.address(layout, read_only)
    }

    /// Completes an address type.
    pub fn set_pointee(&mut self, address: Type, pointee: Type, at: Span) -> Fallible<()> {
        self.check_type(address, at)?;
        self.check_type(pointee, at)?;
        self.module.types.set_pointee(address, pointee, at)
    }

    /// The bytes that a type takes in a buffer, tail padding included. A run-time array counts as empty.
    pub fn size_of(&mut self, ty: Type, layout: Layout, at: Span) -> Fallible<u32> {
        self.check_type(ty, at)?;
        Ok(self.module.types.lay_out(ty, layout, false, at)?.size)
    }

    /// The type of a vector's component, a matrix's column, an array's element or a struct's field.
    pub fn element_type(&self, ty: Type, position: u32) -> Option<Type> {
        self.module.types.owns(ty).then(|| self.module.types.part(ty, position))?
    }

    /// How many of those it has, if that is fixed.
    pub fn element_count(&self, ty: Type) -> Option<u32> {
        self.module.types.owns(ty).then(|| self.module.types.part_count(ty))?
    }

    #[inline(always)]
    pub(super) fn check_type(&self, ty: Type, at: Span) -> Fallible<()> {
        let is_internal = ty.is_numeric() && ty.component().0 == Scalar::StoredBool as u64;
        if self.module.types.owns(ty) && !is_internal { Ok(()) } else { Err(foreign(at)) }
    }

    /// The logical twin of `ty`, if `what` can have that type.
    pub(crate) fn data_type(&self, ty: Type, what: &str, at: Span) -> Fallible<Type> {
        self.check_type(ty, at)?;
        let types = &self.module.types;
        if types.is_data(ty) {
            return Ok(types.logical(ty));
        }
        let error = error!(InvalidType, at, "{what} cannot have the type {}", self.quote(ty));
        Err(match types.kind(ty) {
            TypeKind::Array(Array { length: Length::Specialized(_), .. }) => {
                error.note("only the length of a `shared` array can depend on a specialization constant")
            }
            _ if types.facts(ty).is_unsized => error.note("the type has no fixed size"),
            TypeKind::Plain | TypeKind::Text | TypeKind::RayQuery => error,
            _ => error.note("a texture, sampler or other resource is not data; for several, write `uniform name[N]`"),
        })
    }

    /// A `u32` constant for a length or a workgroup size. If it is derived from specialization
    /// constants, every step must be one that SPIR-V's `OpSpecConstantOp` has in shaders.
    pub(crate) fn size_constant(&self, size: Rvalue, at: Span) -> Fallible<ConstId> {
        self.expect(size, Type::U32, at)?;
        let Value::Const(root) = size.value else { return Err(super::not_constant(at)) };
        let constants = &self.module.constants;
        let (mut pending, mut seen) = (vec![root], crate::base::hash::HashIndex::default());
        while let Some(id) = pending.pop() {
            let constant = constants.get(id);
            let ConstantKind::Derived(op, parts) = &constant.kind else { continue };
            let hash = crate::base::hash::mix(5, id.0 as u64);
            if seen.find(hash, |known| known == id.0).is_some() {
                continue;
            }
            seen.insert(hash, id.0);
            if !constants.can_derive_size(*op, constant.ty, parts) {
                return Err(error!(NotConstant, at, "this size cannot be derived from a specialization constant")
                    .note("a size can use only operators, `if` and conversions, on integer and `bool` scalars"));
            }
            pending.extend_from_slice(parts);
        }
        Ok(root)
    }
}

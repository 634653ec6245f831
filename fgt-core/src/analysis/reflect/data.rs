//! The types of the data that a host sees, with their offsets and strides.
//!
//! Structs and pointees are described once and referred to by position, so the description is no
//! larger than the types, however often they hold one another.

use crate::base::hash::{HashIndex, hash_bytes, mix};
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::ir::Module;
use crate::types::{Layout, Member, Number, Role, Scalar, Type, TypeKind, place_numeric};

/// The type of a field, an input or an output, or of what a buffer holds.
#[derive(Clone, Debug, PartialEq)]
pub enum DataType {
    /// A scalar, vector or matrix.
    Numeric(Numeric),
    /// An array.
    Array {
        /// The type of its elements.
        element: Box<DataType>,
        /// `None` if the host decides. A specialization constant counts as its default.
        length: Option<u32>,
        /// The bytes from one element to the next, or 0 in an input or output.
        stride: u32,
    },
    /// A position in [`Reflection::structs`](super::Reflection).
    Struct(usize),
    /// A buffer address of 8 bytes: a position in [`Reflection::pointees`](super::Reflection).
    Address(usize),
}

/// A scalar, vector or matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numeric {
    /// The type of each component. In a buffer a `bool` takes 32 bits.
    pub scalar: Scalar,
    /// More than 1 only for a matrix.
    pub columns: u32,
    /// The components of a vector, or of a column.
    pub rows: u32,
    /// For a matrix in a buffer, the bytes from one column to the next, or from one row.
    pub matrix_stride: u32,
    /// Whether a matrix is stored by rows.
    pub row_major: bool,
}

/// A struct under one layout.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Struct {
    /// The name.
    pub name: String,
    /// Its doc comment, or nothing.
    pub doc: String,
    /// Its declaration, in the sources of [`Compilation::warnings`](crate::Compilation).
    pub span: Span,
    /// `None` in an input or output, where offsets and sizes mean nothing.
    pub layout: Option<Layout>,
    /// Its bytes with the padding after them; or those before a last array that has no length.
    pub size: u32,
    /// The fields, by rising offset.
    pub fields: Vec<Field>,
    alignment: u32,
    /// A hash of the name and of each byte's meaning.
    pub(crate) fingerprint: u64,
}

/// A field of a struct.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// The name.
    pub name: String,
    /// Its doc comment, or nothing.
    pub doc: String,
    /// The bytes before it in the struct.
    pub offset: u32,
    /// The type.
    pub ty: DataType,
    /// The initial value of a loose GLSL uniform, which the host must write: its scalars in order, a
    /// matrix by columns. It is empty if they are all zero.
    pub default: Vec<Number>,
}

/// All that a buffer, a push constant or the memory at an address holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Block {
    /// The type as it was declared.
    pub ty: DataType,
    /// The rules that it is laid out by.
    pub layout: Layout,
    /// The first byte that means something: the declaration's `offset`, or its first field's.
    pub offset: u32,
    /// Where it ends, with the padding after it; or where a last array that has no length starts.
    pub size: u32,
}

impl DataType {
    /// Equal for types whose names, offsets and strides are, in this reflection or another.
    pub(crate) fn fingerprint(&self, structs: &[Struct]) -> u64 {
        match self {
            &DataType::Numeric(Numeric { scalar, columns, rows, matrix_stride, row_major }) => {
                let shape = scalar as u32 | columns << 8 | rows << 16 | (row_major as u32) << 24;
                mix(mix(1, shape as u64), matrix_stride as u64)
            }
            DataType::Array { element, length, stride } => mix(
                element.fingerprint(structs),
                (length.unwrap_or(0) as u64) << 32 | *stride as u64,
            ),
            DataType::Struct(position) => structs[*position].fingerprint,
            DataType::Address(_) => 2,
        }
    }

    /// Its bytes in a buffer, given [`Reflection::structs`](super::Reflection). An array that has
    /// no length counts as empty.
    pub fn size(&self, structs: &[Struct]) -> u32 {
        match *self {
            DataType::Numeric(Numeric { scalar, columns, rows, matrix_stride, row_major }) => {
                let vectors = if row_major { rows } else { columns };
                vectors * if matrix_stride == 0 { rows * scalar.bits() / 8 } else { matrix_stride }
            }
            DataType::Array { length, stride, .. } => length.unwrap_or(0) * stride,
            DataType::Struct(position) => structs[position].size,
            DataType::Address(_) => 8,
        }
    }

    /// Whether this is an array whose length the host decides.
    pub fn is_runtime_array(&self) -> bool {
        matches!(self, DataType::Array { length: None, .. })
    }
}

/// Describes the types of one module.
pub(super) struct Describer<'a> {
    module: &'a Module,
    pub structs: Vec<Struct>,
    /// Finds one of `structs` by its fingerprint: a block and its plain twin are one struct here.
    index: HashIndex,
    /// By `Type::index`, less `Type::FIRST_IN_TABLE`: one more than the position of its description.
    known: Vec<u32>,
    /// The block of each address seen. They are described last, since their chains have no bound.
    addressed: Vec<Type>,
}

impl<'a> Describer<'a> {
    pub fn new(module: &'a Module) -> Describer<'a> {
        let known = vec![0; module.types.index_bound() - Type::FIRST_IN_TABLE];
        let (structs, index, addressed) = (Vec::new(), HashIndex::default(), Vec::new());
        Describer { module, structs, index, known, addressed }
    }

    pub fn text(&self, symbol: Option<Symbol>) -> String {
        match symbol {
            Some(symbol) => self.module.names.text(symbol).to_owned(),
            None => String::new(),
        }
    }

    /// Without the space that follows each `///`.
    pub fn doc(&self, symbol: Option<Symbol>) -> String {
        let Some(symbol) = symbol else { return String::new() };
        let text = self.module.names.text(symbol);
        text.strip_prefix(' ').unwrap_or(text).replace("\n ", "\n")
    }

    pub fn block(&mut self, ty: Type) -> Option<Block> {
        let definition = self.module.types.as_struct(ty)?;
        let (layout, first) = (definition.layout?, &definition.members[0]);
        let offset = first.offset.unwrap_or(0);
        if definition.role != Role::Wrapper {
            let ty = self.ty(ty, None);
            return Some(Block { size: ty.size(&self.structs), ty, layout, offset });
        }
        let ty = self.ty(first.ty, Some(first));
        let (size, alignment) = (ty.size(&self.structs), self.alignment(&ty, layout));
        let alignment =
            if ty.is_runtime_array() { 1 } else { layout.aggregate_alignment(alignment) };
        Some(Block { ty, layout, offset, size: (offset + size).next_multiple_of(alignment) })
    }

    /// Gives the fields of the struct at `position` the parts of `value` as their defaults.
    #[cfg(feature = "ir-extensions")]
    pub fn set_defaults(&mut self, position: usize, value: crate::ir::ConstId) {
        use crate::ir::{ConstId, ConstantKind};
        fn flatten(module: &Module, id: ConstId, into: &mut Vec<Number>) {
            let constant = module.constants.get(id);
            match &constant.kind {
                ConstantKind::Composite(parts) => {
                    parts.iter().for_each(|&part| flatten(module, part, into))
                }
                _ => {
                    let count = module.types.facts(constant.ty).scalars as usize;
                    into.resize(
                        into.len() + count,
                        module.constants.number(id).unwrap_or(Number::Int(0)),
                    );
                }
            }
        }
        let ConstantKind::Composite(parts) = &self.module.constants.get(value).kind else { return };
        let definition = &mut self.structs[position];
        for (field, &part) in definition.fields.iter_mut().zip(parts) {
            if !self.module.constants.is_zero(part) {
                flatten(self.module, part, &mut field.default);
                let add = |hash, number: &Number| mix(hash, number.as_float().to_bits());
                definition.fingerprint = field
                    .default
                    .iter()
                    .fold(mix(definition.fingerprint, field.offset.into()), add);
            }
        }
    }

    pub fn pointees(&mut self) -> Vec<Block> {
        let mut pointees = Vec::new();
        while let Some(&block) = self.addressed.get(pointees.len())
            && let Some(block) = self.block(block)
        {
            pointees.push(block);
        }
        pointees
    }

    /// `member` is the field that holds it, which says how a matrix is stored.
    pub fn ty(&mut self, ty: Type, member: Option<&Member>) -> DataType {
        let types = &self.module.types;
        match types.kind(ty) {
            TypeKind::Array(array) => DataType::Array {
                element: Box::new(self.ty(array.element, member)),
                length: types.default_length(array.length),
                stride: array.stride.unwrap_or(0),
            },
            TypeKind::Struct(definition) => {
                let slot = ty.index() - Type::FIRST_IN_TABLE;
                if self.known[slot] == 0 {
                    self.known[slot] = self.structure(definition) + 1;
                }
                DataType::Struct(self.known[slot] as usize - 1)
            }
            TypeKind::Address(address) => {
                let slot = &mut self.known[ty.index() - Type::FIRST_IN_TABLE];
                if *slot == 0 {
                    self.addressed.push(address.block);
                    *slot = self.addressed.len() as u32;
                }
                DataType::Address(*slot as usize - 1)
            }
            _ => {
                let (matrix_stride, row_major) = match member {
                    Some(member) if member.matrix_stride != 0 => {
                        (member.matrix_stride, member.row_major)
                    }
                    _ => (0, false),
                };
                let Some(scalar) = types.logical(ty).scalar() else { unreachable!("not data") };
                let (columns, rows) = (ty.columns(), ty.rows());
                DataType::Numeric(Numeric { scalar, columns, rows, matrix_stride, row_major })
            }
        }
    }

    fn structure(&mut self, definition: &crate::types::Struct) -> u32 {
        let (name, layout) = (self.text(definition.name), definition.layout);
        let (mut size, mut alignment, mut fingerprint) = (0, 1, hash_bytes(name.as_bytes()));
        let mut fields = Vec::with_capacity(definition.members.len());
        for member in &definition.members {
            let (name, ty) = (self.text(member.name), self.ty(member.ty, Some(member)));
            let mut offset = 0;
            if let (Some(layout), Some(given)) = (layout, member.offset) {
                alignment = layout.aggregate_alignment(self.alignment(&ty, layout).max(alignment));
                let step = if ty.is_runtime_array() { 1 } else { alignment };
                (offset, size) = (given, (given + ty.size(&self.structs)).next_multiple_of(step));
            }
            fingerprint = mix(mix(fingerprint, hash_bytes(name.as_bytes())), offset as u64);
            fingerprint = mix(fingerprint, ty.fingerprint(&self.structs));
            fields.push(Field { name, doc: self.doc(member.doc), offset, ty, default: Vec::new() });
        }
        let (fingerprint, span, structs) =
            (mix(fingerprint, size as u64), definition.span, &self.structs);
        let is_same = |at: u32| {
            let other = &structs[at as usize];
            other.span == span && other.layout == layout && other.fields == fields
        };
        if let Some(position) = self.index.find(fingerprint, is_same) {
            return position;
        }
        let (position, doc) = (self.structs.len() as u32, self.doc(definition.doc));
        self.index.insert(fingerprint, position);
        self.structs.push(Struct { name, doc, span, layout, size, fields, alignment, fingerprint });
        position
    }

    fn alignment(&self, ty: &DataType, layout: Layout) -> u32 {
        match ty {
            &DataType::Numeric(Numeric { scalar, columns, rows, row_major, .. }) => {
                place_numeric(Type::numeric(scalar, columns, rows), scalar, layout, row_major)
                    .alignment
            }
            DataType::Array { element, .. } => {
                layout.aggregate_alignment(self.alignment(element, layout))
            }
            DataType::Struct(position) => self.structs[*position].alignment,
            DataType::Address(_) => 8,
        }
    }
}

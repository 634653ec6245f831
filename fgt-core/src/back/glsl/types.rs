//! Names types, and declares structs. A laid-out type is written as its logical twin: in GLSL the
//! block decides the layout.

use super::names::Scope;
use super::plan::NONE;
use super::{Declared, Section, Writer};
use crate::base::intern::Symbol;
use crate::config::glsl_feature::*;
use crate::ir::ConstId;
use crate::types::{Dimension, Image, Length, Scalar, Struct, Type, TypeKind};

impl Writer<'_> {
    /// Names the structs that are not named yet, but for the twins of blocks, which are rarely values.
    pub(super) fn name_structs(&mut self) {
        let types = &self.module.types;
        for index in Type::FIRST_IN_TABLE..types.index_bound() {
            let ty = types.at(index);
            if types.logical(ty) == ty && self.types[index].stage == 0 {
                self.name_struct(ty);
            }
        }
    }

    pub(super) fn name_struct(&mut self, ty: Type) {
        if let Some(&Struct { name: Some(name), .. }) = self.module.types.as_struct(ty)
            && self.types[ty.index()].name.0 == NONE
        {
            self.types[ty.index()].name = self.take(name, Scope::Module);
        }
    }

    /// The type without its array lengths.
    pub(super) fn innermost(&self, mut ty: Type) -> Type {
        while let TypeKind::Array(array) = self.module.types.kind(ty) {
            ty = array.element;
        }
        ty
    }

    /// Writes a type as a constructor has it.
    pub(super) fn ty(&mut self, ty: Type) {
        if ty.is_numeric() {
            return self.base_type(ty);
        }
        self.base_type(self.innermost(ty));
        if self.module.types.as_array(ty).is_some() {
            self.need(&ARRAY_VALUES);
            self.lengths(ty, false);
        }
    }

    /// Writes a declaration up to its name. Its lengths come after that.
    pub(super) fn declared_type(&mut self, ty: Type, is_relaxed: bool) {
        let ty = if ty.is_numeric() { ty } else { self.innermost(ty) };
        if self.version.is_es() || is_relaxed && self.version.is_vulkan() {
            let is_image = matches!(
                self.module.types.kind(ty),
                TypeKind::Image(_) | TypeKind::SampledImage(_) | TypeKind::Sampler { .. }
            );
            if is_relaxed
                && (is_image
                    || matches!(ty.component(), Type::F32 | Type::I32 | Type::U32)
                        && ty.is_numeric())
            {
                self.put("mediump ");
            } else if is_image {
                // Most of these have no default precision, and the others a low one.
                self.put("highp ");
            }
        }
        self.base_type(ty);
        self.put(" ");
    }

    /// `is_per_vertex` is whether the first length is that of an input or output's vertices.
    pub(super) fn lengths(&mut self, mut ty: Type, is_per_vertex: bool) {
        let mut count = if is_per_vertex { -1 } else { 0 };
        while let &TypeKind::Array(array) = self.module.types.kind(ty) {
            self.put("[");
            match array.length {
                Length::Fixed(length) if count >= 0 => self.put_number(length.into()),
                Length::Specialized(length) => self.size(ConstId(length)),
                _ => {}
            }
            self.put("]");
            (ty, count) = (array.element, count + 1);
        }
        if count > 1 {
            self.need(&NESTED_ARRAYS);
        }
    }

    /// Writes a type that is no array.
    #[inline(always)]
    fn base_type(&mut self, ty: Type) {
        let ty = self.module.types.logical(ty);
        if self.types.as_slice()[ty.index()].stage != self.stage {
            self.declare_type(ty);
        }
        self.put_name(self.types.as_slice()[ty.index()].name);
    }

    fn declare_type(&mut self, ty: Type) {
        let module = self.module;
        let text = match module.types.kind(ty) {
            TypeKind::Struct(definition) => return self.declare_struct(ty, definition),
            TypeKind::Address(address) => {
                let block = module.types.as_struct(address.block).and_then(|block| block.name);
                let name = match block {
                    Some(name) => self.names.identifier(name),
                    None => self.names.table.intern("Pointer"),
                };
                let name = self.names.take(name, Scope::Stage);
                self.types[ty.index()] = Declared { name, stage: self.stage };
                self.need(&ADDRESSES);
                let forward = format!("layout(buffer_reference) buffer {};\n", self.text(name));
                self.sections[Section::Addresses as usize].push_str(&forward);
                return self.addresses.push(ty);
            }
            TypeKind::Cooperative(matrix) => {
                self.need(&SCOPES);
                self.need(&COOPERATIVE);
                let interrupted = std::mem::replace(&mut self.out, "coopmat<".into());
                self.ty(matrix.component);
                for size in matrix.shape {
                    self.put(", ");
                    self.size(ConstId(size));
                }
                std::mem::replace(&mut self.out, interrupted) + ">"
            }
            TypeKind::AccelerationStructure | TypeKind::RayQuery => {
                let is_tracing = self.extensions.contains(&"GL_EXT_ray_tracing");
                if !is_tracing || matches!(module.types.kind(ty), TypeKind::RayQuery) {
                    self.need(&RAY_QUERY);
                }
                module.types.name(ty, &module.names) + "EXT"
            }
            TypeKind::Image(image) | TypeKind::SampledImage(image) => {
                self.need_image(image);
                module.types.name(ty, &module.names)
            }
            _ => self.plain_type(ty),
        };
        self.types[ty.index()] =
            Declared { name: self.names.table.intern(&text), stage: self.stage };
    }

    fn plain_type(&mut self, ty: Type) -> String {
        let (scalar, feature) = match ty.scalar() {
            Some(Scalar::I8) => ("int8_t", Some(&INT8)),
            Some(Scalar::U8) => ("uint8_t", Some(&INT8)),
            Some(Scalar::I16) => ("int16_t", Some(&INT16)),
            Some(Scalar::U16) => ("uint16_t", Some(&INT16)),
            Some(Scalar::I64) => ("int64_t", Some(&INT64)),
            Some(Scalar::U64) => ("uint64_t", Some(&INT64)),
            Some(Scalar::F16) => ("float16_t", Some(&FLOAT16)),
            Some(Scalar::F64) => ("double", Some(&DOUBLE)),
            Some(Scalar::U32) => ("uint", Some(&UNSIGNED)),
            Some(Scalar::I32) => ("int", None),
            Some(Scalar::F32) => ("float", None),
            Some(_) => ("bool", None),
            None => ("void", None),
        };
        if let Some(feature) = feature {
            self.need(feature);
        }
        if ty.is_matrix() && ty.rows() != ty.columns() {
            self.need(&OBLONG);
        }
        if ty.is_scalar() || ty == Type::VOID {
            return scalar.into();
        }
        self.module.types.name(ty, &self.module.names)
    }

    /// Asks for what values of a numeric type need, whether or not its name is written.
    #[inline(always)]
    pub(super) fn need_type(&mut self, ty: Type) {
        if ty.is_numeric() && self.types.as_slice()[ty.index()].stage != self.stage {
            self.declare_type(ty);
        }
    }

    fn need_image(&mut self, image: &Image) {
        let is_plain = !image.arrayed && image.texel == Scalar::F32;
        for (is_needed, feature) in [
            (image.storage, &IMAGES),
            (image.storage && image.multisampled, &DESKTOP_IMAGES),
            (image.texel.bits() == 64, &IMAGE_INT64),
            (image.dimension == Dimension::D1, &TEXTURE_1D),
            (image.dimension == Dimension::D3, &TEXTURE_3D),
            (image.dimension == Dimension::Rect, &TEXTURE_RECT),
            (image.dimension == Dimension::Buffer, &TEXTURE_BUFFER),
            (image.dimension == Dimension::Cube && image.arrayed, &CUBE_ARRAY),
            (image.multisampled, if image.arrayed { &MULTISAMPLE_ARRAY } else { &MULTISAMPLE }),
            (image.shadow, &SHADOW),
            (!is_plain || image.shadow && image.dimension == Dimension::Cube, &TEXTURE_KINDS),
        ] {
            if is_needed {
                self.need(feature);
            }
        }
    }

    fn declare_struct(&mut self, ty: Type, definition: &Struct) {
        let mut name = self.types[ty.index()].name;
        if name.0 == NONE {
            let base = match definition.name {
                Some(name) => self.names.identifier(name),
                None => self.names.table.intern("Struct"),
            };
            name = self.names.take(base, Scope::Module);
        }
        self.types[ty.index()] = Declared { name, stage: self.stage };
        self.aside(Section::Structs, &mut |writer| {
            writer.put("struct ");
            writer.put_name(name);
            writer.put(" {\n");
            for (position, member) in definition.members.iter().enumerate() {
                writer.put("    ");
                writer.declared_type(member.ty, member.relaxed);
                let name = writer.member(ty, position as u32);
                writer.put_name(name);
                writer.lengths(member.ty, false);
                writer.put(";\n");
            }
            writer.put("};\n\n");
        });
    }

    /// The name of a struct's member.
    pub(super) fn member(&mut self, ty: Type, position: u32) -> Symbol {
        let (module, ty) = (self.module, self.module.types.logical(ty));
        if self.members[ty.index()] == NONE {
            self.members[ty.index()] = self.parts.len() as u32;
            let members = module.types.as_struct(ty).map_or(&[][..], |whole| &whole.members);
            for (position, member) in members.iter().enumerate() {
                let table = &mut self.names.table;
                let base = match member.name.filter(|&name| !module.names.text(name).is_empty()) {
                    Some(name) => table.identifier(name, true),
                    None if members.len() == 1 => table.intern("data"),
                    None => table.intern(&format!("member{position}")),
                };
                let name = self.names.take_member(base, ty.index() as u32);
                self.parts.push(name.0);
            }
        }
        Symbol(self.parts[(self.members[ty.index()] + position) as usize])
    }
}

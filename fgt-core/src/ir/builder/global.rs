//! Resources, inputs, outputs and the other variables outside functions.
//!
//! Only types are checked here. The rules about qualifiers, stages and targets are in `analysis`.

use super::{Builder, Entry, Lvalue, Rvalue};
use crate::base::diagnostic::Fallible;
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::builtin::Variable;
use crate::error;
use crate::ir::{ConstId, Flags, Global, GlobalId, Qualifiers, SpecConstant, Value};
use crate::types::{Array, Layout, Length, Space, Type, TypeKind};

/// How many descriptors an array of resources has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptors {
    /// This many.
    Fixed(u32),
    /// As many as the host binds.
    Unbounded,
}

/// A variable outside functions, for [`Builder::global`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Declaration {
    /// Where it lives. `Uniform` also serves for textures, samplers and images.
    pub space: Space,
    /// The type of its value, or of each value in an array of descriptors.
    pub ty: Type,
    /// Its binding or location, and the like.
    pub qualifiers: Qualifiers,
    /// Makes it an array of descriptors.
    pub descriptors: Option<Descriptors>,
    /// The layout of a buffer: by default std140 for a uniform buffer, and std430 for any other.
    pub layout: Option<Layout>,
    /// Whether the buffer holds all its matrices row by row.
    pub row_major: bool,
    /// Where push constants start.
    pub offset: u32,
    /// The known value that a `Private` variable starts with; by default zero.
    pub initial: Option<Rvalue>,
    /// The stage that it belongs to, used or not. By default, each stage that uses it.
    pub entry: Option<Entry>,
}

impl Declaration {
    /// A variable with no qualifiers.
    pub fn new(space: Space, ty: Type) -> Declaration {
        let (descriptors, layout, initial, entry) = (None, None, None, None);
        Declaration {
            space,
            ty,
            qualifiers: Qualifiers::default(),
            descriptors,
            layout,
            row_major: false,
            offset: 0,
            initial,
            entry,
        }
    }

    /// The resource at this set and binding.
    pub fn binding(mut self, set: u32, binding: u32) -> Declaration {
        (self.qualifiers.set, self.qualifiers.binding) = (set, Some(binding));
        self
    }

    /// The input or output at this location.
    pub fn location(mut self, location: u32) -> Declaration {
        self.qualifiers.location = Some(location);
        self
    }

    /// The variable with these flags too.
    pub fn flags(mut self, flags: Flags) -> Declaration {
        self.qualifiers.flags = self.qualifiers.flags.with(flags);
        self
    }
}

impl Builder {
    /// Declares a resource, an input, an output, or a shared or private variable.
    pub fn global(&mut self, name: &str, declaration: Declaration, at: Span) -> Fallible<Lvalue> {
        let name = self.module.names.intern(name);
        self.global_named(name, &declaration, at)
    }

    pub(crate) fn global_named(
        &mut self,
        name: Symbol,
        declaration: &Declaration,
        at: Span,
    ) -> Fallible<Lvalue> {
        let count = declaration.descriptors.map(|count| match count {
            Descriptors::Fixed(count) => Length::Fixed(count),
            Descriptors::Unbounded => Length::Runtime,
        });
        self.global_array(name, declaration, count, at)
    }

    /// `count` stands for `declaration.descriptors`, and may be specialized.
    pub(crate) fn global_array(
        &mut self,
        name: Symbol,
        declaration: &Declaration,
        count: Option<Length>,
        at: Span,
    ) -> Fallible<Lvalue> {
        self.check_type(declaration.ty, at)?;
        if let Some(entry) = declaration.entry {
            self.entry_mut(entry, at)?;
        }
        let (space, mut ty) = self.global_type(declaration, at)?;
        if let Some(length) = count {
            if !matches!(space, Space::Handle | Space::Uniform | Space::Storage) {
                return Err(error!(
                    InvalidType,
                    at, "only a `uniform` or `buffer` can be an array of descriptors"
                )
                .help("for an array of values, write the type as `[T; N]`"));
            }
            ty = self.module.types.array(Array { element: ty, length, stride: None }, at)?;
        }
        let initializer = match declaration.initial {
            Some(value) if space == Space::Private => {
                self.expect(value, ty, at)?;
                Some(self.known(value).ok_or_else(|| {
                    error!(NotConstant, at, "a `private` variable must start as a known constant")
                })?)
            }
            Some(_) => {
                return Err(error!(
                    InvalidIr,
                    at, "only a `private` variable can have an initial value"
                ));
            }
            None if space == Space::Private && self.module.types.is_data(ty) => {
                Some(self.module.constants.zero(ty))
            }
            None => None,
        };
        let (qualifiers, entry) =
            (declaration.qualifiers, declaration.entry.map(|entry| entry.position));
        Ok(self.add_global(Global {
            qualifiers,
            initializer,
            entry,
            ..Global::new(name, space, ty, at)
        }))
    }

    /// The space and the type that the IR gives a declaration.
    fn global_type(&mut self, declaration: &Declaration, at: Span) -> Fallible<(Space, Type)> {
        let Declaration { space, ty, layout, row_major, offset, .. } = *declaration;
        let types = &mut self.module.types;
        let facts = types.facts(ty);
        let element = types.as_array(ty).map(|array| array.length);
        let fits = match (space, types.kind(ty)) {
            (Space::Function | Space::Physical, _) | (_, TypeKind::Text) => false,
            _ if types.holds_queries(ty) => space == Space::Private,
            _ if facts.has_cooperative && space != Space::Private => false,
            (Space::Uniform | Space::Handle, _) if facts.is_opaque => {
                return Ok((Space::Handle, ty));
            }
            (Space::Handle, _) => false,
            (Space::Storage | Space::ShaderRecord, _) => !facts.is_opaque && ty != Type::VOID,
            (Space::Input | Space::Output, _) if element == Some(Length::Runtime) => true,
            (Space::Workgroup, _) if matches!(element, Some(Length::Specialized(_))) => true,
            _ => types.is_data(ty),
        };
        if !fits {
            let error = error!(
                InvalidType,
                at,
                "`{}` cannot have the type {}",
                space.keyword(),
                self.quote(ty)
            );
            return Err(match space {
                _ if facts.is_opaque => {
                    error.help("declare a texture, sampler or image with `uniform`")
                }
                _ if facts.is_unsized && matches!(element, Some(Length::Specialized(_))) => error.note(
                    "only the length of a `shared` array can depend on a specialization constant",
                ),
                _ if facts.is_unsized => {
                    error.help("give the array a length, or declare it with `buffer`")
                }
                _ => error,
            });
        }
        let is_shared_block =
            space == Space::Workgroup && declaration.qualifiers.flags.has(Flags::ALIASED);
        if !space.is_laid_out() && !is_shared_block {
            return Ok((space, facts.logical));
        }
        let layout =
            layout.unwrap_or(if space == Space::Uniform { Layout::Std140 } else { Layout::Std430 });
        Ok((space, types.block(ty, layout, row_major, offset, at)?))
    }

    /// The built-in variable that `.fgt` calls `name`, as an `Input` or an `Output`. A member of one of
    /// GLSL's blocks is an array of its own, named as in `gl_in.gl_position`. An array whose length the
    /// shader chooses, such as `gl_clip_distance`, has `length` elements or, if that is 0, as many as
    /// its constant indices need.
    pub fn builtin_variable(
        &mut self,
        name: &str,
        space: Space,
        length: u32,
        at: Span,
    ) -> Fallible<Lvalue> {
        match Variable::find(name) {
            Some(variable) if matches!(space, Space::Input | Space::Output) => {
                Ok(self.builtin_global(variable, space, length, at))
            }
            _ => Err(error!(UnknownName, at, "no built-in input or output is called `{name}`")),
        }
    }

    pub(crate) fn builtin_global(
        &mut self,
        variable: Variable,
        space: Space,
        length: u32,
        at: Span,
    ) -> Lvalue {
        let known = self.builtin_globals.iter().position(|&(id, _)| {
            let global = self.module.global(id);
            global.builtin == Some(variable) && global.space == space
        });
        let position = known.unwrap_or_else(|| {
            let (name, ty) =
                (self.module.names.intern(variable.name()), variable.ty(&mut self.module.types));
            let mut global = Global { builtin: Some(variable), ..Global::new(name, space, ty, at) };
            if variable.is_patch() {
                global.qualifiers.flags = Flags::PATCH;
            } else if variable.is_per_primitive() {
                global.qualifiers.flags = Flags::PER_PRIMITIVE;
            }
            self.builtin_globals.push((GlobalId(self.module.globals.len() as u32), 0));
            self.module.globals.push(global);
            self.builtin_globals.len() - 1
        });
        let (id, declared) = &mut self.builtin_globals[position];
        let (id, global) = (*id, &mut self.module.globals[id.0 as usize]);
        *declared = length;
        global.implicit_length = global.implicit_length.max(length);
        self.global_place(id)
    }

    /// The variable and the declared length, or 0, of a built-in array that the shader sizes.
    pub(crate) fn implicit_array(&self, place: &Lvalue) -> Option<(GlobalId, u32)> {
        let Value::Global(id) = place.root else { return None };
        let is_per_vertex =
            self.module.global(id).builtin?.is_per_vertex() && place.pointer.value == place.root;
        let array = self.module.types.as_array(place.ty).filter(|_| !is_per_vertex)?;
        self.builtin_globals
            .iter()
            .copied()
            .find(|known| known.0 == id && array.length == Length::Runtime)
    }

    /// Makes such an array long enough for an index, which must be known unless its length is declared.
    pub(super) fn reserve_implicit(
        &mut self,
        (id, declared): (GlobalId, u32),
        index: Option<u32>,
        at: Span,
    ) -> Fallible<()> {
        let global = &mut self.module.globals[id.0 as usize];
        match index {
            _ if !self.cursor.reachable => {}
            Some(index) if declared == 0 => {
                global.implicit_length = global.implicit_length.max(index.saturating_add(1))
            }
            Some(index) if index >= declared => {
                return Err(error!(
                    InvalidIndex,
                    at, "index {index} is past the declared length, {declared}"
                ));
            }
            None if declared == 0 => {
                let (keyword, name) = (
                    global.space.keyword(),
                    self.module.names.text(global.name).rsplit('.').next().unwrap_or(""),
                );
                return Err(error!(InvalidIndex, at, "the length of `{name}` is not known").help(
                    &format!(
                        "index it with constants, or declare it: `{keyword} {name} : [f32; 2]`"
                    ),
                ));
            }
            _ => {}
        }
        Ok(())
    }

    /// A scalar that the host may replace when it makes a pipeline. It is never folded.
    pub fn specialization_constant(
        &mut self,
        name: &str,
        id: u32,
        default: Rvalue,
        at: Span,
    ) -> Fallible<Rvalue> {
        let name = self.module.names.intern(name);
        let constant =
            SpecConstant { id, name, default: ConstId(0), span: at, doc: None, entry: None };
        self.specialize(constant, default)
    }

    /// `default` replaces `constant.default`.
    pub(crate) fn specialize(
        &mut self,
        constant: SpecConstant,
        default: Rvalue,
    ) -> Fallible<Rvalue> {
        let (Some(known), true) = (self.known(default), default.ty.is_scalar()) else {
            return Err(error!(
                InvalidType,
                constant.span, "a specialization constant must be a scalar with a known default"
            ));
        };
        let id = self.module.constants.specialize(SpecConstant { default: known, ..constant });
        Ok(self.rvalue(Value::Const(id), default.ty))
    }

    /// Takes away every global so far.
    #[cfg(feature = "c-family")]
    pub(crate) fn take_globals(&mut self) -> Vec<Global> {
        self.builtin_globals.clear();
        std::mem::take(&mut self.module.globals)
    }

    /// A variable that holds a constant, and that nothing writes.
    pub(super) fn constant_table(&mut self, constant: ConstId, at: Span) -> Lvalue {
        let (name, ty) =
            (self.module.names.intern("table"), self.module.constants.get(constant).ty);
        let mut table = self.add_global(Global {
            initializer: Some(constant),
            ..Global::new(name, Space::Private, ty, at)
        });
        table.writable = false;
        table
    }

    fn add_global(&mut self, global: Global) -> Lvalue {
        self.module.globals.push(global);
        self.global_place(GlobalId(self.module.globals.len() as u32 - 1))
    }

    pub(super) fn global_place(&self, id: GlobalId) -> Lvalue {
        let global = self.module.global(id);
        self.place(
            self.rvalue(Value::Global(id), global.ty.pointer(global.space)),
            global.qualifiers.flags,
        )
    }
}

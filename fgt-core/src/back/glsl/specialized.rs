//! Declares specialization constants: with their ids for Vulkan, and from macros for OpenGL.
//!
//! In SPIR-V several constants can have one id, each with its own default. glslang writes that for a
//! constant with the id of a workgroup's extent.

use std::fmt::Write;

use super::expression::Level;
use super::names::Scope;
use super::{Declared, Section, UNDECLARED, Writer};
use crate::base::intern::Symbol;
use crate::base::sort::sort;
use crate::ir::{ConstId, ConstantKind, Module, SpecConstant};
use crate::types::{Number, Type};

/// An id that several constants have, and the name and default of the first that a stage declares.
#[derive(Clone, Copy)]
pub struct SharedId {
    id: u32,
    first: Declared,
    default: ConstId,
}

/// In the order of their ids.
pub fn shared_ids(module: &Module) -> Vec<SharedId> {
    let mut ids: Vec<u32> = module.constants.specialized.iter().map(|it| it.id).collect();
    sort(&mut ids);
    let runs = ids.chunk_by(|one, other| one == other).filter(|run| run.len() > 1);
    runs.map(|run| SharedId { id: run[0], first: UNDECLARED, default: ConstId(0) }).collect()
}

impl Writer<'_> {
    /// The name of a specialization constant, which is declared now if it was not.
    pub(super) fn specialized(&mut self, id: ConstId) -> Symbol {
        let (constants, known) = (&self.module.constants, self.constants[id.0 as usize]);
        let (&ConstantKind::Specialized(at), true) =
            (&constants.get(id).kind, known.stage != self.stage)
        else {
            return known.name;
        };
        let (constant, extent) = (&constants.specialized[at as usize], self.shared_extent(id));
        let name = match extent {
            Some(axis) => self.names.table.intern(&format!("gl_WorkGroupSize.{axis}")),
            None => self.take(constant.name, Scope::Stage),
        };
        let declared = Declared { name, stage: self.stage };
        self.constants[id.0 as usize] = declared;
        if extent.is_some() {
            return name;
        }
        self.aside(Section::Constants, &mut |writer| match writer.shared_id(constant.id) {
            Some(at) if writer.shared_ids[at].first.stage == writer.stage => {
                writer.declare_later(constant, name, writer.shared_ids[at])
            }
            shared => {
                if let Some(at) = shared {
                    writer.shared_ids[at] =
                        SharedId { id: constant.id, first: declared, default: constant.default };
                }
                writer.declare_first(constant, name, shared.is_some());
            }
        });
        name
    }

    fn shared_id(&self, id: u32) -> Option<usize> {
        self.shared_ids.binary_search_by_key(&id, |shared| shared.id).ok()
    }

    /// The axis of the workgroup whose extent this constant is, if several constants have its id. Vulkan's
    /// GLSL can declare an id only once, so it is read from `gl_WorkGroupSize`.
    pub(super) fn shared_extent(&self, id: ConstId) -> Option<&'static str> {
        let constants = &self.module.constants;
        let key = |id| match constants.get(id).kind {
            ConstantKind::Specialized(at) if constants.get(id).ty == Type::U32 => {
                let constant = &constants.specialized[at as usize];
                Some((constant.id, constant.default))
            }
            _ => None,
        };
        let (own, (size, _)) =
            (key(id)?, self.entry.workgroup_size.filter(|_| self.version.is_vulkan())?);
        self.shared_id(own.0)?;
        let axis = size
            .iter()
            .position(|&it| it == id)
            .or_else(|| size.iter().position(|&it| key(it) == Some(own)))?;
        Some(["x", "y", "z"][axis])
    }

    fn declare_first(&mut self, constant: &SpecConstant, name: Symbol, is_shared: bool) {
        let number = constant.id;
        if self.version.is_vulkan() {
            _ = write!(self.out, "layout(constant_id = {number}) ");
            self.define_constant(constant, name, None);
            return self.glsl.constants.push((number, self.text(name).to_owned()));
        }
        let given = format!("FGT_CONSTANT_{number}");
        _ = write!(self.out, "#ifndef {given}\n#define {given} ");
        self.constant(constant.default, Level::Argument);
        if is_shared {
            _ = write!(self.out, "\n#define FGT_DEFAULT_{number}");
        }
        self.put("\n#endif\n");
        self.define_constant(constant, name, Some(&given));
        self.glsl.constants.push((number, given));
    }

    fn declare_later(&mut self, constant: &SpecConstant, name: Symbol, shared: SharedId) {
        let (constants, number) = (&self.module.constants, constant.id);
        let integer = |id| {
            constants.number(id).filter(|_| constants.get(id).ty.is_integer()).map(Number::as_int)
        };
        let is_alike = shared.default == constant.default
            || integer(shared.default).is_some_and(|it| Some(it) == integer(constant.default));
        if is_alike {
            let first = self.text(shared.first.name).to_owned();
            self.define_constant(constant, name, Some(&first));
        } else if self.version.is_vulkan() {
            self.refuse("two constants with one id and different values");
        } else {
            _ = writeln!(self.out, "#ifdef FGT_DEFAULT_{number}");
            self.define_constant(constant, name, None);
            self.put("#else\n");
            self.define_constant(constant, name, Some(&format!("FGT_CONSTANT_{number}")));
            self.put("#endif\n");
        }
    }

    /// Its value is `source`, converted so that the host need not know how each type's literals are
    /// spelled, or else its default.
    fn define_constant(&mut self, constant: &SpecConstant, name: Symbol, source: Option<&str>) {
        let ty = self.module.constants.get(constant.default).ty;
        self.put("const ");
        self.declared_type(ty, false);
        self.put_name(name);
        self.put(" = ");
        match source {
            Some(source) => {
                self.ty(ty);
                _ = write!(self.out, "({source})");
            }
            None => self.constant(constant.default, Level::Argument),
        }
        self.put(";\n");
    }
}

//! Rewrites that more than one target needs, and the plan that says which globals they apply to.

#[cfg(feature = "autodiff")]
mod exchange;
pub mod functions;
pub mod varyings;
pub mod words;

#[cfg(feature = "autodiff")]
pub use exchange::add_by_exchange;

use super::edit::Editor;
use crate::analysis::Uses;
use crate::base::diagnostic::Fallible;
use crate::base::sort::sort;
use crate::base::source::Span;
use crate::builtin::Variable;
use crate::ir::{Global, GlobalId, Module, Value};
use crate::types::{Array, Space, Type, TypeKind, Types};

/// The numbers of the functions and of the globals that some entry point reaches, in order.
pub fn reached(uses: &Uses) -> (Vec<u32>, Vec<u32>) {
    let (mut functions, mut globals) = (Vec::new(), Vec::new());
    for entry in &uses.entries {
        for function in &entry.functions {
            functions.push(function.0);
        }
        for used in &entry.globals {
            globals.push(used.global.0);
        }
    }
    for ids in [&mut functions, &mut globals] {
        sort(ids);
        ids.dedup();
    }
    (functions, globals)
}

/// What becomes of a global, and so of the instructions that reach it.
#[derive(Clone, Copy, PartialEq)]
pub enum Rewrite {
    None,
    /// It was a combined sampler. It is now the texture, and this is the sampler.
    Sampler(GlobalId),
    /// Atomic operations reach it, and wgpu cannot load or store whole what holds their places.
    Atomic,
    /// Its bytes are reached as words, in this variable.
    Words(GlobalId),
    /// It was an input or output, and is now a private copy of the variables from this one on.
    Copy(GlobalId),
}

pub fn rewrite_of(editor: &Editor, plan: &[Rewrite], pointer: Value) -> Rewrite {
    match editor.function.root(pointer) {
        Value::Global(global) => plan[global.0 as usize],
        _ => Rewrite::None,
    }
}

pub fn add_global(module: &mut Module, global: Global) -> GlobalId {
    module.globals.push(global);
    GlobalId(module.globals.len() as u32 - 1)
}

/// `ty` as an array like `outer`, if that is one.
pub fn arrayed_as(types: &mut Types, outer: Type, ty: Type, span: Span) -> Fallible<Type> {
    match types.as_array(outer) {
        Some(array) => types.array(Array { element: ty, ..array }, span),
        None => Ok(ty),
    }
}

/// The kind of `ty`, or of its elements if it is an array.
pub fn element_kind(types: &Types, ty: Type) -> &TypeKind {
    types.kind(types.as_array(ty).map_or(ty, |array| array.element))
}

/// The built-in input with this name, which is declared now if it was not.
pub fn builtin_input(module: &mut Module, name: &str) -> GlobalId {
    let builtin = Variable::find(name);
    if let Some(known) = module.globals.iter().position(|global| global.builtin == builtin) {
        return GlobalId(known as u32);
    }
    let ty = builtin.expect("the table has it").ty(&mut module.types);
    let global = Global::new(module.names.intern(name), Space::Input, ty, Span::NONE);
    add_global(module, Global { builtin, ..global })
}

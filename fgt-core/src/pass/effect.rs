//! What the passes must respect about built-ins and variables.

use crate::base::stage::Stage;
use crate::builtin::{Effect, Form};
use crate::ir::{Flags, Module, Value};
use spirv::BuiltIn;

#[derive(Clone, Copy)]
pub enum Kind {
    /// The result follows from the operands.
    Pure,
    /// It changes nothing, but its result depends on memory or on which invocations run it.
    Varying,
    /// It must happen, in its place.
    Effect,
}

#[inline(always)]
pub fn kind(form: Form) -> Kind {
    match form.effect() {
        Effect::Pure => Kind::Pure,
        Effect::Convergent | Effect::Reads => Kind::Varying,
        Effect::Writes | Effect::Barrier | Effect::Terminates => Kind::Effect,
    }
}

/// Whether every access to this variable must stay. That holds for an input of one sample too,
/// since reading it makes the stage run for each.
pub fn is_volatile(module: &Module, variable: Value) -> bool {
    const FLAGS: Flags = Flags::VOLATILE.with(Flags::COHERENT).with(Flags::SAMPLE);
    let Value::Global(id) = variable else { return false };
    let global = module.global(id);
    match global.builtin {
        None => global.qualifiers.flags.has(FLAGS),
        Some(builtin) => matches!(
            builtin.spirv(Stage::Fragment, false),
            BuiltIn::SampleId | BuiltIn::SamplePosition
        ),
    }
}

//! The values that constants have where the host leaves every specialization constant alone.

use std::cell::OnceCell;

use crate::ir::{ConstId, ConstantKind, Module, eval};

/// Evaluates the derived constants of a module, all at once and only if one is asked for.
#[derive(Default)]
pub struct Defaults(OnceCell<Vec<Option<u32>>>);

impl Defaults {
    /// The value of a length or size, unless it is undefined.
    pub fn count(&self, module: &Module, id: ConstId) -> Option<u32> {
        match module.constants.get(id).kind {
            ConstantKind::Scalar(bits) => Some(bits as u32),
            ConstantKind::Specialized(position) => {
                self.count(module, module.constants.specialized[position as usize].default)
            }
            _ => self.0.get_or_init(|| evaluate(module))[id.0 as usize],
        }
    }
}

fn evaluate(module: &Module) -> Vec<Option<u32>> {
    let (types, constants) = (module.types.clone(), module.constants.clone());
    let mut scratch = Module { types, constants, ..Module::default() };
    let mut counts = Vec::new();
    for id in 0..module.constants.count() as u32 {
        let value = eval::default(&mut scratch, ConstId(id));
        counts.push(value.and_then(|id| Some(scratch.constants.number(id)?.as_int() as u32)));
    }
    counts
}

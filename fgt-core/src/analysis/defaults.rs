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
    let (mut values, mut counts) = (Vec::<ConstId>::new(), Vec::new());
    for id in 0..module.constants.count() as u32 {
        let constant = module.constants.get(ConstId(id));
        let mut value = ConstId(id);
        match &constant.kind {
            &ConstantKind::Specialized(at) => {
                value = module.constants.specialized[at as usize].default
            }
            ConstantKind::Derived(op, parts) => {
                let (mut operands, mut all_known) = (Vec::new(), true);
                for part in parts {
                    operands.push(values[part.0 as usize]);
                    all_known &= scratch.constants.is_known(values[part.0 as usize]);
                }
                if all_known {
                    value = eval::fold(&mut scratch, *op, constant.ty, &operands).unwrap_or(value);
                }
            }
            _ => {}
        }
        values.push(value);
        counts.push(scratch.constants.number(value).map(|number| number.as_int() as u32));
    }
    counts
}

//! The variants of functions that a round derives, each written once.
//!
//! A variant takes its function's parameters and gives its result. Then, for each parameter that
//! varies and holds floats, and for a result that holds floats, it takes:
//!
//! | | Forward | Reverse |
//! | --- | --- | --- |
//! | a value | its tangent | a pointer, to store its adjoint |
//! | a pointer | a pointer to its tangent | a pointer to its adjoint |
//! | the result | a pointer, to store its tangent | its adjoint |

use super::flatten::flatten;
use super::reach::Reach;
use super::sweep::Sweep;
use super::writer::Writer;
use super::{activity, rules};
use crate::analysis::Uses;
use crate::base::diagnostic::Fallible;
use crate::base::limit;
use crate::builtin::Lowering;
use crate::error;
use crate::ir::{Function, FunctionId, Module, Op, Value};

// The traits of a function, counting its callees.
pub const READS_PARAMETERS: u8 = 1;
pub const REINTERPRETS: u8 = 2;
pub const USES_SUBGROUP: u8 = 4;
/// It may compute a value and then drop it.
pub const CHOOSES: u8 = 8;

/// A function with this many variants has the rest in common, so that code stays linear.
const MOST_VARIANTS: usize = 8;

#[derive(Clone, PartialEq)]
pub struct Key {
    pub function: FunctionId,
    pub is_reverse: bool,
    /// Whether parameter buffers vary.
    pub is_backward: bool,
    /// Whether a caller may drop what it gives.
    pub may_drop: bool,
    /// By parameter.
    pub varied: Vec<bool>,
}

pub struct Variants<'a> {
    pub reach: &'a Reach,
    pub is_nested: bool,
    /// By `FunctionId`, as is `known`.
    pub traits: Vec<u8>,
    known: Vec<Vec<(Key, FunctionId)>>,
    unwritten: Vec<(Key, FunctionId)>,
}

/// The traits of one operation, not counting a callee.
pub fn traits_of(op: Op, operands: usize) -> u8 {
    match op {
        _ if activity::reinterprets(op) => REINTERPRETS,
        Op::If(_) | Op::Switch(_) | Op::Select | Op::ExtractDynamic => CHOOSES,
        Op::Builtin(form) => match form.lowering() {
            Lowering::Subgroup(_) | Lowering::Reduce(..) | Lowering::QuadSwap(_) => USES_SUBGROUP,
            _ if rules::find(op, operands).is_some_and(|rule| rule.chooses()) => CHOOSES,
            _ => 0,
        },
        _ => 0,
    }
}

impl<'a> Variants<'a> {
    pub fn new(module: &Module, reach: &'a Reach, is_nested: bool) -> Fallible<Variants<'a>> {
        let (uses, count) = (Uses::new(module)?, module.functions.len());
        let mut traits = vec![0; count];
        for &id in &uses.order {
            let (function, mut found, mut regions) =
                (module.function(id), 0, vec![(Function::BODY, false)]);
            while let Some((region, is_loop)) = regions.pop() {
                for (position, &inst) in function.region(region).body.iter().enumerate() {
                    let inst = function.inst(inst);
                    // Comparing a counter with a constant drops nothing.
                    let is_test = is_loop && position == 1 && is_counted(function, inst);
                    found |= match inst.op {
                        Op::Call(callee) => traits[callee.0 as usize],
                        _ if is_test => 0,
                        op => traits_of(op, inst.operand_count as usize),
                    };
                    for &inner in
                        inst.op.control().iter().flat_map(|&it| &function.control(it).regions)
                    {
                        regions.push((inner, matches!(inst.op, Op::Loop(_))));
                    }
                }
            }
            let touches = &uses.function(id).touches;
            if touches.iter().any(|touch| module.derivatives.gradient(touch.global).is_some()) {
                found |= READS_PARAMETERS;
            }
            traits[id.0 as usize] = found;
        }
        Ok(Variants {
            reach,
            is_nested,
            traits,
            known: vec![Vec::new(); count],
            unwritten: Vec::new(),
        })
    }

    /// The variant for `key`, which this may widen. Its body is written later.
    pub fn get(&mut self, module: &mut Module, key: &mut Key) -> FunctionId {
        let at = key.function.0 as usize;
        key.is_backward &= self.traits[at] & READS_PARAMETERS != 0;
        let find =
            |key: &Key| self.known[at].iter().find(|known| known.0 == *key).map(|known| known.1);
        if find(key).is_none() && self.known[at].len() >= MOST_VARIANTS {
            let function = module.function(key.function);
            for (varied, &parameter) in key.varied.iter_mut().zip(&function.parameters) {
                *varied |= module.has_floats(function.inst(parameter).ty);
            }
        }
        if let Some(known) = find(key) {
            return known;
        }
        let &Function { name, result, span, .. } = module.function(key.function);
        let mode = if key.is_reverse { "reverse" } else { "forward" };
        let name = module.names.intern(&format!("{}_{mode}", module.names.text(name)));
        let id = FunctionId(module.functions.len() as u32);
        module.functions.push(Function::new(name, result, span));
        self.known[at].push((key.clone(), id));
        self.unwritten.push((key.clone(), id));
        id
    }

    pub fn write_all(&mut self, module: &mut Module) -> Fallible<()> {
        let mut size = 0;
        while let Some((key, id)) = self.unwritten.pop() {
            let flat = flatten(module, key.function)?;
            let active = activity::find(module, &flat, &key, &self.traits)?;
            let out = Writer::new(module, id, self.is_nested);
            Sweep::new(out, self, &flat, &active, &key).write()?;
            size += module.function(id).insts.len();
            if size > limit::DERIVED_INSTRUCTIONS {
                let (at, most) = (flat.function.span, limit::DERIVED_INSTRUCTIONS);
                return Err(error!(
                    InputTooLarge,
                    at, "the derivatives have more than {most} instructions"
                )
                .note("each order of derivative is several times as large as the one before"));
            }
        }
        Ok(())
    }
}

/// Whether it only leaves its loop, on comparing something with a constant integer.
fn is_counted(function: &Function, branch: &crate::ir::Inst) -> bool {
    let (Op::If(control), &[Value::Inst(test)]) = (branch.op, function.operands(branch)) else {
        return false;
    };
    let is_bare = |&arm| function.region(arm).body.len() == 1;
    let is_integer =
        |it: &Value| matches!(it, Value::Inst(id) if function.inst(*id).ty.is_integer());
    let operands = function.operands(function.inst(test));
    function.control(control).regions.iter().all(is_bare)
        && operands.iter().any(is_integer)
        && operands.iter().any(|operand| matches!(operand, Value::Const(_)))
}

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
use super::hoist::hoist;
use super::reach::Reach;
use super::sweep::Sweep;
use super::unroll::unroll;
use super::writer::Writer;
use super::{activity, counting, rules, sign};
use crate::analysis::Uses;
use crate::base::diagnostic::Fallible;
use crate::base::limit;
use crate::builtin::Lowering;
use crate::error;
use crate::ir::{BinaryOp, Function, FunctionId, Inst, Module, Op, Value};

// The traits of a function, counting its callees.
pub const READS_PARAMETERS: u8 = 1;
/// It may turn floats into their bits.
pub const TAKES_BITS: u8 = 2;
pub const USES_SUBGROUP: u8 = 4;
/// It may drop a value, or make a NaN of ordinary numbers in a part that nothing uses. So an adjoint
/// may be zero beside a NaN.
pub const MAY_DROP: u8 = 8;
/// It has a root, whose slope may be infinite.
pub const IS_STEEP: u8 = 16;

/// A function with this many variants has the rest in common, so that code stays linear.
const MOST_VARIANTS: usize = 8;

#[derive(Clone, PartialEq)]
pub struct Key {
    pub function: FunctionId,
    pub is_reverse: bool,
    /// Whether parameter buffers vary.
    pub is_backward: bool,
    /// Whether a caller has the trait `MAY_DROP`.
    pub may_drop: bool,
    /// Whether its result is sure, as `sure` means it.
    pub is_sure: bool,
    /// Whether a derivative that it is given may be infinite.
    pub is_steep: bool,
    /// By parameter.
    pub varied: Vec<bool>,
    /// The positions of the parameters whose integers hold the bits of what varies.
    pub with_bits: Vec<usize>,
}

pub struct Variants<'a> {
    pub reach: &'a Reach,
    pub is_nested: bool,
    /// By `FunctionId`, as is `known`.
    pub traits: Vec<u8>,
    known: Vec<Vec<(Key, FunctionId)>>,
    unwritten: Vec<(Key, FunctionId)>,
}

/// The traits of one instruction. `traits` has those of callees.
pub fn traits_of(module: &Module, function: &Function, inst: &Inst, traits: &[u8]) -> u8 {
    let first = || module.type_of(function, function.operand(inst, 0));
    match inst.op {
        Op::Call(callee) => {
            match module.derivatives.own(callee).and_then(|own| own.jvp.or(own.vjp)) {
                Some(_) => traits[callee.0 as usize] | MAY_DROP,
                None => traits[callee.0 as usize],
            }
        }
        Op::If(_) | Op::Switch(_) | Op::Select | Op::ExtractDynamic => MAY_DROP,
        Op::Binary(BinaryOp::Divide) if matches!(function.operand(inst, 1), Value::Const(_)) => 0,
        Op::Builtin(form)
            if matches!(
                form.lowering(),
                Lowering::Subgroup(_) | Lowering::Reduce(..) | Lowering::QuadSwap(_)
            ) =>
        {
            USES_SUBGROUP
        }
        op if rules::reinterprets(op) && first().is_float() => TAKES_BITS,
        _ if sign::is_steep(module, function, inst) => MAY_DROP | IS_STEEP,
        op if inst.ty.is_float() => match rules::find(op, inst.operand_count as usize) {
            Some(rule) if rule.chooses || rule.has_pole || rule.is_singular => MAY_DROP,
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
            let (function, mut found) = (module.function(id), 0);
            // Each with the loop whose body it is.
            let mut regions = vec![(Function::BODY, None)];
            while let Some((region, around)) = regions.pop() {
                for (position, &inst) in function.region(region).body.iter().enumerate() {
                    let inst = function.inst(inst);
                    if position != 1 || !around.is_some_and(|it| is_counted(module, function, it)) {
                        found |= traits_of(module, function, inst, &traits);
                    }
                    let Some(control) = inst.op.control() else { continue };
                    let mut around = matches!(inst.op, Op::Loop(_)).then_some(inst);
                    for &inner in &function.control(control).regions {
                        regions.push((inner, around.take()));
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
            let mut source = module.function(key.function).clone();
            if key.is_reverse {
                hoist(&mut source);
                unroll(module, &mut source);
            }
            let flat = flatten(module, &source)?;
            drop(source);
            let activity = activity::find(module, &flat, &key, &self.traits)?;
            let out = Writer::new(module, id, self.is_nested);
            Sweep::new(out, self, &flat, &activity, &key).write()?;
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

/// Whether the loop begins with a test that its first pass is known to get by. That drops nothing.
fn is_counted(module: &Module, function: &Function, repeat: &Inst) -> bool {
    let Op::Loop(control) = repeat.op else { return false };
    let control = function.control(control);
    let counters = counting::counters(module, function, repeat, control, false);
    counting::test(module, function, control, &counters).is_some()
}

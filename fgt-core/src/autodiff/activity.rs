//! Finds the *active* values: those that depend on what varies, and that the result depends on.
//! Only they get derivatives, and only they can be refused for having none.
//!
//! A variable is active everywhere or nowhere. Integers, also those in a struct, are active only if
//! they hold a float's bits, so that making a float of them again is an error and not a zero.

use super::flat::Flat;
use super::variant::{IS_STEEP, Key, READS_PARAMETERS, TAKES_BITS};
use super::{rules, sign, sure};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::error;
use crate::ir::{Flags, Inst, InstId, Module, Op, Value};
use crate::types::Type;

// The nodes of an instruction: the two kinds of scalar in its value, and for a call those inside it.
const FLOATS: u32 = 0;
const BITS: u32 = 1;
const INSIDE: u32 = 2;
const NODES: u32 = 4;

/// All are by `InstId`.
pub struct Activity {
    /// A store is active if its variable is.
    pub active: Vec<bool>,
    /// Whether its integers are.
    pub has_bits: Vec<bool>,
    /// As `sure` finds. Only reverse mode has any.
    pub is_sure: Vec<bool>,
    /// Whether its derivative has come through a root, and so may be infinite.
    pub is_steep: Vec<bool>,
}

struct Graph<'a> {
    module: &'a Module,
    flat: &'a Flat,
    edges: Vec<[u32; 2]>,
    varied: Vec<u32>,
    steep: Vec<u32>,
}

#[inline(always)]
fn node(id: InstId, kind: u32) -> u32 {
    NODES * id.0 + kind
}

/// `traits` is by `FunctionId`.
pub fn find(module: &Module, flat: &Flat, key: &Key, traits: &[u8]) -> Fallible<Activity> {
    let (function, mut useful) = (&flat.function, Vec::new());
    let mut graph =
        Graph { module, flat, edges: Vec::new(), varied: Vec::new(), steep: Vec::new() };
    for (position, &parameter) in function.parameters.iter().enumerate() {
        let ty = function.inst(parameter).ty;
        if key.varied[position] && module.has_floats(ty) {
            graph.varied.push(node(parameter, FLOATS));
            useful.extend(ty.is_pointer().then_some(node(parameter, FLOATS)));
        }
        graph.varied.extend(key.with_bits.contains(&position).then_some(node(parameter, BITS)));
    }
    if let Some(Value::Inst(result)) = flat.result {
        useful.push(node(result, FLOATS));
    }
    for &id in &flat.order {
        graph.add(id, key, traits)?;
    }
    let (varied, mut steep) = (std::mem::take(&mut graph.varied), std::mem::take(&mut graph.steep));
    if key.is_steep {
        steep.extend_from_slice(if key.is_reverse { &useful } else { &varied });
    }
    let mut is_steep = vec![false; function.insts.len()];
    if !steep.is_empty() {
        let reached = graph.spread(steep, key.is_reverse as usize);
        is_steep = reached.chunks(NODES as usize).map(|nodes| nodes[FLOATS as usize]).collect();
    }
    let (varied, useful) = (graph.spread(varied, 0), graph.spread(useful, 1));
    let (varied, useful) = (varied.as_slice(), useful.as_slice());
    let is_active = |id, kind| varied[node(id, kind) as usize] && useful[node(id, kind) as usize];
    let (mut active, mut has_bits) = (Vec::new(), Vec::new());
    for id in 0..function.insts.len() as u32 {
        active.push(is_active(InstId(id), FLOATS));
        has_bits.push(is_active(InstId(id), BITS));
    }
    for &id in &flat.order {
        let (inst, at) = (function.inst(id), id.0 as usize);
        active[at] = match inst.op {
            Op::Call(_) => is_active(id, INSIDE + FLOATS),
            Op::Store => {
                let variable = flat.variable(module, function.operand(inst, 0));
                variable.is_some_and(|variable| is_active(variable, FLOATS))
                    && graph.has_floats(function.operand(inst, 0))
            }
            _ => active[at],
        };
    }
    let is_sure = sure::find(flat, &active, key.is_reverse && key.is_sure);
    let activity = Activity { active, has_bits, is_sure, is_steep };
    for &id in &flat.order {
        if activity.active[id.0 as usize] {
            graph.check(function.inst(id), &activity, key, traits)?;
        }
    }
    Ok(activity)
}

impl Graph<'_> {
    fn type_of(&self, value: Value) -> Type {
        self.module.type_of(&self.flat.function, value)
    }

    fn has_floats(&self, value: Value) -> bool {
        self.module.has_floats(self.type_of(value))
    }

    /// Whether it, or what it points to, can hold this kind of scalar.
    fn holds(&self, id: InstId, kind: u32) -> bool {
        let ty = self.flat.function.inst(id).ty;
        if kind == FLOATS { self.module.has_floats(ty) } else { !ty.pointee().is_float() }
    }

    fn link(&mut self, from: InstId, from_kind: u32, to: InstId, to_kind: u32) {
        if self.holds(from, from_kind) && self.holds(to, to_kind) {
            self.edges.push([node(from, from_kind), node(to, to_kind)]);
        }
    }

    fn flow(&mut self, from: Value, to: InstId, op: Op) {
        let Value::Inst(from) = from else { return };
        self.link(from, FLOATS, to, FLOATS);
        self.link(from, BITS, to, BITS);
        if let Op::Bitcast | Op::Builtin(_) = op {
            self.link(from, BITS, to, FLOATS);
            if rules::reinterprets(op) {
                self.link(from, FLOATS, to, BITS);
            }
        }
    }

    fn add(&mut self, id: InstId, key: &Key, traits: &[u8]) -> Fallible<()> {
        let (module, function) = (self.module, &self.flat.function);
        let inst = function.inst(id);
        let operands = function.operands(inst);
        let sources = match inst.op {
            Op::Load => {
                match function.root(operands[0]) {
                    Value::Global(global) if key.is_backward => {
                        let buffer = module.global(global);
                        if buffer.qualifiers.flags.has(Flags::GRADIENT) {
                            let name = module.names.text(buffer.name);
                            return Err(error!(
                                NotDifferentiable,
                                inst.span,
                                "`backward` adds to `{name}`, so its function cannot read it"
                            )
                            .help("read it before the call, and pass the value as an argument"));
                        }
                        if module.derivatives.gradient(global).is_some()
                            && module.has_floats(inst.ty)
                        {
                            self.varied.push(node(id, FLOATS));
                        }
                    }
                    root => self.flow(root, id, inst.op),
                }
                return Ok(());
            }
            Op::Store => {
                if let Some(variable) = self.flat.variable(module, operands[0]) {
                    self.flow(operands[1], variable, inst.op);
                }
                return Ok(());
            }
            Op::Call(callee) => {
                let is_constant =
                    module.derivatives.own(callee).is_some_and(|own| own.jvp.or(own.vjp).is_none());
                if !is_constant {
                    self.call(id, operands, traits[callee.0 as usize], key);
                }
                return Ok(());
            }
            _ if inst.ty.is_bool() || inst.ty.is_pointer() => return Ok(()),

            Op::Builtin(form) if rules::is_stepped(form) => return Ok(()),
            Op::Select => &operands[1..],
            Op::ExtractDynamic => &operands[..1],
            _ => operands,
        };
        let rule =
            if let Op::Builtin(_) = inst.op { rules::find(inst.op, sources.len()) } else { None };
        if sign::is_steep(module, function, inst) {
            self.steep.push(node(id, FLOATS));
        }
        for (position, &source) in sources.iter().enumerate() {
            if rule.is_none_or(|rule| rule.formulas[position] != "_") {
                self.flow(source, id, inst.op);
            }
        }
        Ok(())
    }

    /// Whatever goes into a call may reach whatever comes out.
    fn call(&mut self, id: InstId, arguments: &[Value], traits: u8, key: &Key) {
        let (floats, bits) = (node(id, INSIDE + FLOATS), node(id, INSIDE + BITS));
        self.edges.push([bits, floats]);
        if traits & TAKES_BITS != 0 {
            self.edges.push([floats, bits]);
        }
        if traits & IS_STEEP != 0 {
            self.steep.push(floats);
        }
        if traits & READS_PARAMETERS != 0 && key.is_backward {
            self.varied.push(floats);
        }
        for &value in arguments.iter().chain(&[Value::Inst(id)]) {
            let Value::Inst(own) = value else { continue };
            for kind in [FLOATS, BITS] {
                let (outside, inside) = (node(own, kind), node(id, INSIDE + kind));
                if !self.holds(own, kind) {
                    continue;
                }
                if own != id {
                    self.edges.push([outside, inside]);
                }
                if own == id || self.type_of(value).is_pointer() {
                    self.edges.push([inside, outside]);
                }
            }
        }
    }

    /// The nodes that `pending` reach, going along each edge from its end `side`.
    fn spread(&self, mut pending: Vec<u32>, side: usize) -> Vec<bool> {
        let count = NODES as usize * self.flat.function.insts.len();
        let (mut firsts, mut nexts) = (vec![u32::MAX; count], Vec::new());
        for (position, edge) in self.edges.iter().enumerate() {
            nexts.push(std::mem::replace(&mut firsts[edge[side] as usize], position as u32));
        }
        let mut reached = vec![false; count];
        while let Some(node) = pending.pop() {
            reached[node as usize] = true;
            let mut position = std::mem::replace(&mut firsts[node as usize], u32::MAX);
            while position != u32::MAX {
                pending.push(self.edges[position as usize][1 - side]);
                position = nexts[position as usize];
            }
        }
        reached
    }

    /// Refuses an active instruction that has no derivative.
    fn check(&self, inst: &Inst, activity: &Activity, key: &Key, traits: &[u8]) -> Fallible<()> {
        let (module, function) = (self.module, &self.flat.function);
        let operands = function.operands(inst);
        let is_active = |value: &Value| matches!(value, Value::Inst(id) if activity.active[id.0 as usize] || activity.has_bits[id.0 as usize]);
        let refuse = |what: &str, label: &str| -> Box<Diagnostic> {
            error!(NotDifferentiable, inst.span, "{what} cannot be differentiated")
                .label(label)
                .help("to treat it as constant, put it or its argument in `stop_gradient(...)`")
        };
        let whole = match inst.op {
            Op::Builtin(form) if rules::find(inst.op, operands.len()).is_none() => {
                let label = rules::why_none(form).unwrap_or("its argument depends on what varies");
                return Err(refuse(&format!("`{}`", form.builtin.name()), label));
            }
            Op::Bitcast => {
                return Err(refuse("a float made from bits", "they depend on what varies"));
            }
            Op::Call(callee) if module.derivatives.own(callee).is_some() => {
                let name = module.names.text(module.function(callee).name);
                let label = if operands[1..].iter().any(is_active) {
                    "an argument after the first depends on what varies"
                } else if key.is_backward && traits[callee.0 as usize] & READS_PARAMETERS != 0 {
                    "it reads a parameter buffer"
                } else {
                    return Ok(());
                };
                return Err(refuse(&format!("this call of `{name}`"), label).note(
                    "its own derivative is with respect to its first parameter alone, which can be a struct",
                ));
            }
            _ if module.derivatives.declared.is_empty() => return Ok(()),
            Op::Load | Op::Store => {
                let (mut pointer, mut whole) = (operands[0], None);
                while let Value::Inst(id) = pointer
                    && function.inst(id).op == Op::Access
                {
                    pointer = function.operand(function.inst(id), 0);
                    let ty = module.types.logical(self.type_of(pointer).pointee());
                    whole = whole.or(module.derivatives.declared(ty).map(|_| ty));
                }
                if matches!(pointer, Value::Global(_)) && module.has_declared(inst.ty) {
                    return Err(refuse("this parameter", "its derivative has another type"));
                }
                whole.unwrap_or(Type::VOID)
            }
            Op::Extract(_) => self.type_of(operands[0]),
            Op::Construct | Op::Insert(_) => inst.ty,
            _ => return Ok(()),
        };
        if module.derivatives.declared(whole).is_none() {
            return Ok(());
        }
        let what = format!("a field of `{}`", module.type_name(whole));
        Err(refuse(&what, "its derivative has another type")
            .note("a function with its own derivative can use the fields"))
    }
}

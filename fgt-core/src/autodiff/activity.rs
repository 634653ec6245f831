//! Finds the *active* values: those that depend on what varies, and that the result depends on.
//! Only they get derivatives, and only they can be refused for having none.
//!
//! A variable is active everywhere or nowhere. An integer is active only if it holds a float's bits,
//! so that making a float of them again is an error and not a derivative of zero.

use super::flat::Flat;
use super::rules;
use super::variant::{Key, READS_PARAMETERS, REINTERPRETS};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::builtin::Lowering;
use crate::error;
use crate::ir::{Flags, Inst, InstId, Module, Op, Value};
use crate::types::Type;

struct Graph<'a> {
    module: &'a Module,
    flat: &'a Flat,
    /// Each instruction has three nodes: its value, and for a call its floats and its integers.
    edges: Vec<[u32; 2]>,
    varied: Vec<u32>,
}

/// Whether the operation gives the bits of floats as integers.
pub fn reinterprets(op: Op) -> bool {
    match op {
        Op::Builtin(form) => form.builtin.name().contains("pack"),
        _ => op == Op::Bitcast,
    }
}

/// By `InstId`. A store is active if its variable is. `traits` is by `FunctionId`.
pub fn find(module: &Module, flat: &Flat, key: &Key, traits: &[u8]) -> Fallible<Vec<bool>> {
    let (function, mut useful) = (&flat.function, Vec::new());
    let mut graph = Graph { module, flat, edges: Vec::new(), varied: Vec::new() };
    for (&parameter, _) in function.parameters.iter().zip(&key.varied).filter(|pair| *pair.1) {
        graph.varied.push(3 * parameter.0);
        useful.extend(function.inst(parameter).ty.is_pointer().then_some(3 * parameter.0));
    }
    if let Some(Value::Inst(result)) = flat.result {
        useful.push(3 * result.0);
    }
    for &id in &flat.order {
        graph.add(id, key, traits)?;
    }
    let varied = std::mem::take(&mut graph.varied);
    let (varied, useful) = (graph.spread(varied, 0), graph.spread(useful, 1));
    let is_active = |node: usize| varied[node] && useful[node];
    let mut active: Vec<bool> = (0..function.insts.len()).map(|id| is_active(3 * id)).collect();
    for &id in &flat.order {
        let (inst, at) = (function.inst(id), id.0 as usize);
        active[at] = match inst.op {
            Op::Call(_) => is_active(3 * at + 1),
            Op::Store => {
                let variable = flat.variable(module, function.operand(inst, 0));
                variable.is_some_and(|variable| is_active(3 * variable.0 as usize))
                    && graph.has_floats(function.operand(inst, 0))
            }
            _ => active[at],
        };
        if active[at] && (inst.op == Op::Store || module.has_floats(inst.ty)) {
            graph.check(inst, &active, key, traits)?;
        }
    }
    Ok(active)
}

impl Graph<'_> {
    fn type_of(&self, value: Value) -> Type {
        self.module.type_of(&self.flat.function, value)
    }

    fn has_floats(&self, value: Value) -> bool {
        self.module.has_floats(self.type_of(value))
    }

    fn flow(&mut self, from: Value, to: InstId, takes_bits: bool) {
        if let Value::Inst(id) = from
            && (takes_bits || self.has_floats(Value::Inst(to)) || !self.has_floats(from))
        {
            self.edges.push([3 * id.0, 3 * to.0]);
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
                            self.varied.push(3 * id.0);
                        }
                    }
                    root => self.flow(root, id, false),
                }
                return Ok(());
            }
            Op::Store => {
                if let Some(variable) = self.flat.variable(module, operands[0]) {
                    self.flow(operands[1], variable, false);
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
            Op::Convert if inst.ty.is_float() && !self.has_floats(operands[0]) => return Ok(()),
            Op::Builtin(form) if rules::is_stepped(form) => return Ok(()),
            Op::Select => &operands[1..],
            Op::ExtractDynamic => &operands[..1],
            _ => operands,
        };
        let rule =
            if let Op::Builtin(_) = inst.op { rules::find(inst.op, sources.len()) } else { None };
        for (position, &source) in sources.iter().enumerate() {
            if rule.is_none_or(|rule| rule.formulas[position] != "_") {
                self.flow(source, id, reinterprets(inst.op));
            }
        }
        Ok(())
    }

    /// Whatever goes into a call may reach whatever comes out.
    fn call(&mut self, id: InstId, arguments: &[Value], traits: u8, key: &Key) {
        let (floats, integers) = (3 * id.0 + 1, 3 * id.0 + 2);
        self.edges.push([integers, floats]);
        if traits & REINTERPRETS != 0 {
            self.edges.push([floats, integers]);
        }
        if traits & READS_PARAMETERS != 0 && key.is_backward {
            self.varied.push(floats);
        }
        for &value in arguments.iter().chain(&[Value::Inst(id)]) {
            let Value::Inst(own) = value else { continue };
            let inside = if self.has_floats(value) { floats } else { integers };
            if own != id {
                self.edges.push([3 * own.0, inside]);
            }
            if own == id || self.type_of(value).is_pointer() {
                self.edges.push([inside, 3 * own.0]);
            }
        }
    }

    /// The nodes that `pending` reach, going along each edge from its end `side`.
    fn spread(&self, mut pending: Vec<u32>, side: usize) -> Vec<bool> {
        let count = 3 * self.flat.function.insts.len();
        let (mut firsts, mut nexts) = (vec![usize::MAX; count], Vec::new());
        for (position, edge) in self.edges.iter().enumerate() {
            nexts.push(std::mem::replace(&mut firsts[edge[side] as usize], position));
        }
        let mut reached = vec![false; count];
        while let Some(node) = pending.pop() {
            reached[node as usize] = true;
            let mut position = std::mem::replace(&mut firsts[node as usize], usize::MAX);
            while position != usize::MAX {
                pending.push(self.edges[position][1 - side]);
                position = nexts[position];
            }
        }
        reached
    }

    /// Refuses an active instruction that has no derivative.
    fn check(&self, inst: &Inst, active: &[bool], key: &Key, traits: &[u8]) -> Fallible<()> {
        let (module, function) = (self.module, &self.flat.function);
        let operands = function.operands(inst);
        let is_active = |value: &Value| matches!(value, Value::Inst(id) if active[id.0 as usize]);
        let refuse = |what: &str, label: &str| -> Box<Diagnostic> {
            error!(NotDifferentiable, inst.span, "{what} cannot be differentiated")
                .label(label)
                .help("to treat it as constant, put it or its argument in `stop_gradient(...)`")
        };
        const VARIES: &str = "its argument depends on what varies";
        let whole = match inst.op {
            Op::Builtin(form) if rules::find(inst.op, operands.len()).is_none() => {
                let is_texture = matches!(form.lowering(), Lowering::Texture(_));
                let label =
                    if is_texture { "where it reads depends on what varies" } else { VARIES };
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

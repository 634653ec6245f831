//! The functions that a round differentiates: what they may do, and their copies.
//!
//! Reverse mode runs parts of a function again, so a copy has no effect but on its parameters: the
//! private variables that change are passed to it by pointer, and it prints nothing.

use crate::analysis::{Usage, Uses};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Span;
use crate::builtin::{Effect, Lowering};
use crate::error;
use crate::ir::derivative::Request;
use crate::ir::{Function, FunctionId, GlobalId, Inst, InstId, Module, Op, Value};
use crate::types::{Space, Type};

/// Longer chains of calls are cut short in messages.
const CALLS_SHOWN: usize = 8;

pub struct Reach {
    /// Each function, after the one that it was reached from, with that one's position and the call.
    found: Vec<(FunctionId, Option<usize>, Span)>,
    /// By `FunctionId`, as are the rest.
    pub copies: Vec<Option<FunctionId>>,
    /// The private variables that it and its callees use, of those that change in this round.
    pub privates: Vec<Vec<GlobalId>>,
    /// Whether it or a callee prints.
    pub prints: Vec<bool>,
}

/// The functions that differentiating `id` involves, each with where it is named.
fn needs(module: &Module, uses: &Uses, id: FunctionId) -> Vec<(FunctionId, Span)> {
    let mut needs = Vec::new();
    for &(callee, call) in &uses.function(id).calls {
        needs.push((callee, module.function(id).inst(call).span));
    }
    let own = module.derivatives.own(id).unwrap_or_default();
    for rule in [own.jvp, own.vjp].into_iter().flatten() {
        needs.push((rule, module.function(id).span));
    }
    needs
}

/// Drops the requests that nothing needs, such as those in a branch that a constant turned off.
pub fn drop_uncalled(module: &Module, uses: &Uses, waiting: &mut Vec<Request>) {
    let mut is_needed = vec![false; module.functions.len()];
    for &caller in &uses.order {
        for (callee, _) in needs(module, uses, caller) {
            is_needed[callee.0 as usize] = true;
        }
    }
    // A derivative is declared after its function.
    for request in waiting.iter().rev() {
        is_needed[request.target.0 as usize] |= is_needed[request.stub.0 as usize];
    }
    waiting.retain(|request| is_needed[request.stub.0 as usize]);
}

/// Takes the requests that reach no other request.
pub fn take_ready(module: &Module, uses: &Uses, waiting: &mut Vec<Request>) -> Vec<Request> {
    let mut callers = vec![Vec::new(); module.functions.len()];
    for &caller in &uses.order {
        for (callee, _) in needs(module, uses, caller) {
            callers[callee.0 as usize].push(caller);
        }
    }
    let mut is_blocked = vec![false; callers.len()];
    let mut pending: Vec<FunctionId> = waiting.iter().map(|request| request.stub).collect();
    while let Some(id) = pending.pop() {
        is_blocked[id.0 as usize] = true;
        pending.append(&mut callers[id.0 as usize]);
    }
    waiting.extract_if(.., |request| !is_blocked[request.target.0 as usize]).collect()
}

impl Reach {
    pub fn new(module: &Module, uses: &Uses, requests: &[Request]) -> Reach {
        let count = module.functions.len();
        let (mut found, mut is_found, mut next) = (Vec::new(), vec![false; count], 0);
        for request in requests {
            if !std::mem::replace(&mut is_found[request.target.0 as usize], true) {
                found.push((request.target, None, module.function(request.stub).span));
            }
            while let Some(&(caller, ..)) = found.get(next) {
                for (callee, at) in needs(module, uses, caller) {
                    if !std::mem::replace(&mut is_found[callee.0 as usize], true) {
                        found.push((callee, Some(next), at));
                    }
                }
                next += 1;
            }
        }
        let (copies, privates) = (vec![None; count], vec![Vec::new(); count]);
        Reach { found, copies, privates, prints: vec![false; count] }
    }

    /// Adds the chain of calls from a derivative to the place of the error.
    pub fn explain(&self, module: &Module, mut error: Box<Diagnostic>) -> Box<Diagnostic> {
        let mut place = error.primary.span;
        let holds = |id| module.function(id).insts.iter().any(|inst: &Inst| inst.span == place);
        let mut next = self.found.iter().position(|step| holds(step.0));
        while let Some(position) = next {
            let (function, caller, at) = self.found[position];
            let name = module.names.text(module.function(function).name);
            if caller.is_none() {
                error = error.related(at, &format!("`{name}` is differentiated here"));
            } else if error.related.len() < CALLS_SHOWN && at.start != place.start {
                error = error.related(at, &format!("`{name}` is reached from here"));
            }
            (next, place) = (caller, at);
        }
        error
    }

    /// Refuses effects that others could see, and finds those that stay within the invocation.
    pub fn check(&mut self, module: &Module, uses: &Uses) -> Fallible<()> {
        let mut changes = vec![false; module.globals.len()];
        let mut is_found = vec![false; module.functions.len()];
        for &(id, ..) in &self.found {
            is_found[id.0 as usize] = true;
            self.prints[id.0 as usize] = check_effects(module, uses, id)?;
            for touch in &uses.function(id).touches {
                changes[touch.global.0 as usize] |= touch.usage.has(Usage::WRITE);
            }
        }
        for &id in uses.order.iter().filter(|id| is_found[id.0 as usize]) {
            let mut privates: Vec<u32> = Vec::new();
            for touch in &uses.function(id).touches {
                privates.extend(changes[touch.global.0 as usize].then_some(touch.global.0));
            }
            for &(callee, _) in &uses.function(id).calls {
                privates.extend(self.privates[callee.0 as usize].iter().map(|global| global.0));
                self.prints[id.0 as usize] |= self.prints[callee.0 as usize];
            }
            crate::base::sort::sort(&mut privates);
            privates.dedup();
            self.privates[id.0 as usize] = privates.into_iter().map(GlobalId).collect();
        }
        for &(id, ..) in &self.found {
            let Some(own) = module.derivatives.own(id) else { continue };
            for part in [Some(id), own.jvp, own.vjp].into_iter().flatten() {
                let what = match self.privates[part.0 as usize].first() {
                    Some(&global) => {
                        format!("use `{}`", module.names.text(module.global(global).name))
                    }
                    None if self.prints[part.0 as usize] => "print".to_owned(),
                    None => continue,
                };
                let Function { span, name, .. } = module.function(part);
                let name = module.names.text(*name);
                return Err(error!(NotDifferentiable, *span, "`{name}` cannot {what}")
                    .note("a function with its own derivative may run more than once, as may that derivative")
                    .help("pass what it needs as arguments"));
            }
        }
        Ok(())
    }

    /// Adds a copy of each function to the module. Gives those that will be differentiated whole.
    pub fn copy(
        &mut self,
        module: &mut Module,
        uses: &Uses,
        requests: &[Request],
    ) -> Vec<FunctionId> {
        for (position, &(id, ..)) in self.found.iter().enumerate() {
            self.copies[id.0 as usize] =
                Some(FunctionId((module.functions.len() + position) as u32));
        }
        let mut roots: Vec<FunctionId> = requests.iter().map(|request| request.target).collect();
        for &(id, ..) in &self.found {
            let copy = match module.derivatives.own(id) {
                None => self.copy_function(module, uses, id),
                Some(own) => {
                    // The mode that it lacks is the transpose of the one that it has.
                    roots.extend(own.jvp.xor(own.vjp));
                    forwarder(module.function(id), id)
                }
            };
            module.functions.push(copy);
        }
        roots.iter().filter_map(|root| self.copies[root.0 as usize]).collect()
    }

    fn copy_function(&self, module: &Module, uses: &Uses, id: FunctionId) -> Function {
        let (mut copy, privates) = (module.function(id).clone(), &self.privates[id.0 as usize]);
        let first = copy.parameters.len();
        for &global in privates {
            let ty = module.global(global).ty.pointer(Space::Function);
            let parameter = copy.add_inst(Op::Parameter, ty, &[], copy.span);
            copy.parameters.push(parameter);
        }
        for &(callee, call) in &uses.function(id).calls {
            if module.derivatives.own(callee).is_some() {
                continue;
            }
            let inst = *copy.inst(call);
            let mut operands = copy.operands(&inst).to_vec();
            operands.extend(self.privates[callee.0 as usize].iter().map(|&it| Value::Global(it)));
            let op = Op::Call(self.copies[callee.0 as usize].unwrap_or(callee));
            let longer = copy.add_inst(op, inst.ty, &operands, inst.span);
            *copy.inst_mut(call) = *copy.inst(longer);
        }
        for operand in &mut copy.operands {
            if let Value::Global(global) = *operand
                && let Ok(position) = privates.binary_search_by_key(&global.0, |it| it.0)
            {
                *operand = Value::Inst(copy.parameters[first + position]);
            }
        }
        for id in (0..copy.insts.len() as u32).map(InstId) {
            if copy.inst(id).ty.space() == Some(Space::Private)
                && let Value::Inst(_) = copy.root(Value::Inst(id))
            {
                copy.inst_mut(id).ty = copy.inst(id).ty.pointee().pointer(Space::Function);
            }
        }
        for region in &mut copy.regions {
            region.body.retain(|id| !is_print(copy.insts[id.0 as usize].op));
        }
        crate::pass::pin_costly_variables(&mut copy);
        copy
    }
}

fn is_print(op: Op) -> bool {
    matches!(op, Op::Builtin(form) if matches!(form.lowering(), Lowering::DebugPrintf))
}

/// A function that only calls `function`.
fn forwarder(function: &Function, id: FunctionId) -> Function {
    let (mut new, at) =
        (Function::new(function.name, function.result, function.span), function.span);
    let mut arguments = Vec::new();
    for &parameter in &function.parameters {
        let parameter = new.add_inst(Op::Parameter, function.inst(parameter).ty, &[], at);
        new.parameters.push(parameter);
        arguments.push(Value::Inst(parameter));
    }
    let value = new.append(Function::BODY, Op::Call(id), function.result, &arguments, at);
    new.append(Function::BODY, Op::Return, Type::VOID, &[Value::Inst(value)], at);
    new
}

/// Tells whether the function prints.
fn check_effects(module: &Module, uses: &Uses, id: FunctionId) -> Fallible<bool> {
    let function = module.function(id);
    let (mut regions, mut prints) = (vec![Function::BODY], false);
    let refuse = |at, what: &str| {
        error!(NotDifferentiable, at, "a function that {what} cannot be differentiated")
            .note("a derivative runs parts of its function again, and cannot follow a value through memory that others see")
            .help("move this out of the function, and pass in what it needs; `stop_gradient` holds a value constant, but does not hide an effect")
    };
    for &call in &uses.function(id).builtins {
        match *function.inst(call) {
            Inst { op, .. } if is_print(op) => prints = true,
            Inst { op: Op::Builtin(form), .. } if form.effect() as u8 <= Effect::Reads as u8 => {}
            Inst { op: Op::Builtin(form), span, .. } => {
                return Err(refuse(span, &format!("calls `{}`", form.builtin.name())));
            }
            Inst { span, .. } => return Err(refuse(span, "discards")),
        }
    }
    while let Some(region) = regions.pop() {
        for inst in function.region(region).body.iter().map(|&id| function.inst(id)) {
            if let Some(control) = inst.op.control() {
                regions.extend_from_slice(&function.control(control).regions);
            }
            if inst.op != Op::Store {
                continue;
            }
            let pointer = function.operand(inst, 0);
            let name = match (module.type_of(function, pointer).space(), function.root(pointer)) {
                (Some(Space::Function | Space::Private), _) => continue,
                (_, Value::Global(global)) => {
                    format!("to `{}`", module.names.text(module.global(global).name))
                }
                _ => "through a `Ptr`".to_owned(),
            };
            return Err(refuse(inst.span, &format!("writes {name}")));
        }
    }
    Ok(prints)
}

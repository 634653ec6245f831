//! What each function and each entry point uses, from one walk of the module.
//!
//! The time is linear in the module plus, for each entry point, in what it reaches. The facts hold
//! until a pass changes calls or accesses.

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::sort::sort;
use crate::base::source::Span;
use crate::builtin::Access;
use crate::error;
use crate::ir::{Function, FunctionId, GlobalId, Inst, InstId, Module, Op, RegionId, Value};
use crate::types::Space;

/// What is done to a variable or, for a storage image, to its texels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Usage(u8);

impl Usage {
    /// It is only declared, or only asked for its size.
    pub const NONE: Usage = Usage(0);
    pub const READ: Usage = Usage(1);
    pub const WRITE: Usage = Usage(2);
    /// Comes with `READ`, `WRITE` or both.
    pub const ATOMIC: Usage = Usage(4);

    #[inline(always)]
    pub const fn with(self, other: Usage) -> Usage {
        Usage(self.0 | other.0)
    }

    /// Whether the two have anything in common.
    #[inline(always)]
    pub const fn has(self, other: Usage) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Copy)]
pub struct GlobalUse {
    pub global: GlobalId,
    pub usage: Usage,
}

/// One instruction's use of a global.
#[derive(Clone, Copy)]
pub struct Touch {
    pub global: GlobalId,
    pub usage: Usage,
    pub inst: InstId,
}

/// What a function does itself, not counting its callees.
#[derive(Default)]
pub struct FunctionUses {
    /// Each call, in order.
    pub calls: Vec<(FunctionId, InstId)>,
    /// Each use of a global, in order, and then those of resources that it passes to a callee.
    pub touches: Vec<Touch>,
    /// Each `Builtin` and `Discard`, in order.
    pub builtins: Vec<InstId>,
    /// What it and its callees do to the resources that it is given, by `Parameter` instruction.
    parameters: Vec<(InstId, Usage)>,
}

/// What an entry point reaches.
pub struct EntryUses {
    /// Callees before their callers, so the entry point's own function is last.
    pub functions: Vec<FunctionId>,
    /// Those that it uses and the inputs and outputs that its block declares, by rising id.
    pub globals: Vec<GlobalUse>,
}

pub struct Uses {
    /// By `FunctionId`.
    pub functions: Vec<FunctionUses>,
    /// Every function, callees before their callers.
    pub order: Vec<FunctionId>,
    /// By position in `Module::entry_points`.
    pub entries: Vec<EntryUses>,
}

impl Uses {
    /// Fails if a function calls itself.
    pub fn new(module: &Module) -> Fallible<Uses> {
        let count = module.functions.len();
        let mut uses =
            Uses { functions: Vec::with_capacity(count), order: Vec::new(), entries: Vec::new() };
        for function in &module.functions {
            uses.functions.push(FunctionUses::of(module, function));
        }
        let mut search = Search { marks: vec![0; count], round: 0, path: Vec::new() };
        let mut order = Vec::with_capacity(count);
        for root in 0..count as u32 {
            search.visit(module, &uses, FunctionId(root), &mut order)?;
        }
        for &caller in &order {
            uses.pass_resources(module, caller);
        }
        uses.order = order;
        uses.find_entries(module, &mut search)?;
        Ok(uses)
    }

    /// Takes in changes to these functions' accesses. Their calls must be as they were, and none may
    /// take a resource.
    #[cfg(feature = "glsl-out")]
    pub fn refresh(&mut self, module: &Module, changed: &[FunctionId]) -> Fallible<()> {
        for &id in changed {
            self.functions[id.0 as usize] = FunctionUses::of(module, module.function(id));
            self.pass_resources(module, id);
        }
        self.entries.clear();
        let marks = vec![0; self.functions.len()];
        self.find_entries(module, &mut Search { marks, round: 0, path: Vec::new() })
    }

    #[inline(always)]
    pub fn function(&self, id: FunctionId) -> &FunctionUses {
        &self.functions.as_slice()[id.0 as usize]
    }

    /// Counts what callees do to a texture or image against the variable that it came from.
    fn pass_resources(&mut self, module: &Module, caller: FunctionId) {
        let function = module.function(caller);
        for at in 0..self.function(caller).calls.len() {
            let (callee, call) = self.function(caller).calls[at];
            for known in 0..self.function(callee).parameters.len() {
                let (parameter, usage) = self.function(callee).parameters[known];
                let parameters = &module.function(callee).parameters;
                if let Some(position) = parameters.iter().position(|&other| other == parameter) {
                    let argument = function.operand(function.inst(call), position as u32);
                    self.functions[caller.0 as usize].resource(function, argument, usage, call);
                }
            }
        }
    }

    fn find_entries(&mut self, module: &Module, search: &mut Search) -> Fallible<()> {
        let mut declared: Vec<Vec<u32>> = vec![Vec::new(); module.entry_points.len()];
        for (id, global) in module.globals.iter().enumerate() {
            if let (Some(entry), Space::Input | Space::Output) = (global.entry, global.space) {
                declared[entry as usize].push(id as u32);
            }
        }
        // The top bit says that the global is already in this entry point's list.
        const LISTED: u8 = 0x80;
        let mut usages = vec![0; module.globals.len()];
        let usages = usages.as_mut_slice();
        for (entry, mut ids) in module.entry_points.iter().zip(declared) {
            let mut functions = Vec::with_capacity(self.functions.len().min(16));
            ids.reserve(usages.len().min(64));
            search.round += 2;
            search.visit(module, self, entry.function, &mut functions)?;
            for &id in &ids {
                usages[id as usize] = LISTED;
            }
            for &function in &functions {
                let mut touches = self.function(function).touches.as_slice();
                while let [touch, rest @ ..] = touches {
                    let usage = &mut usages[touch.global.0 as usize];
                    if *usage == 0 {
                        ids.push(touch.global.0);
                    }
                    *usage |= touch.usage.0 | LISTED;
                    touches = rest;
                }
            }
            sort(&mut ids);
            let mut globals = Vec::with_capacity(ids.len());
            for &id in &ids {
                let usage = Usage(usages[id as usize] & !LISTED);
                globals.push(GlobalUse { global: GlobalId(id), usage });
                usages[id as usize] = 0;
            }
            self.entries.push(EntryUses { functions, globals });
        }
        Ok(())
    }
}

impl FunctionUses {
    fn of(module: &Module, function: &Function) -> FunctionUses {
        let mut found = FunctionUses::default();
        found.touches.reserve(function.insts.len().min(256) / 8);
        found.builtins.reserve(function.insts.len().min(256) / 8);
        found.walk(module, function, Function::BODY);
        found
    }

    fn walk(&mut self, module: &Module, function: &Function, region: RegionId) {
        let (insts, operands) = (function.insts.as_slice(), function.operands.as_slice());
        let mut body = function.region(region).body.as_slice();
        while let [id, rest @ ..] = body {
            body = rest;
            let inst = &insts[id.0 as usize];
            let usage = match inst.op {
                Op::Load => Usage::READ,
                Op::Store => Usage::WRITE,
                Op::ArrayLength => Usage::NONE,
                Op::Call(callee) => {
                    self.calls.push((callee, *id));
                    continue;
                }
                Op::Builtin(_) | Op::Discard => {
                    self.builtin(module, function, *id);
                    continue;
                }
                Op::If(control) | Op::Switch(control) | Op::Loop(control) => {
                    for &inner in &function.control(control).regions {
                        self.walk(module, function, inner);
                    }
                    continue;
                }
                _ => continue,
            };
            let mut pointer = operands[inst.first_operand as usize];
            while let Value::Inst(base) = pointer
                && let Inst { op: Op::Access, first_operand, .. } = insts[base.0 as usize]
            {
                pointer = operands[first_operand as usize];
            }
            if let Value::Global(global) = pointer {
                // Loading a descriptor reads no texel.
                let is_handle = matches!(module.global(global).space, Space::Handle);
                let usage = if is_handle { Usage::NONE } else { usage };
                self.touches.push(Touch { global, usage, inst: *id });
            }
        }
    }

    fn builtin(&mut self, module: &Module, function: &Function, id: InstId) {
        self.builtins.push(id);
        let inst = function.inst(id);
        let Op::Builtin(form) = inst.op else { return };
        let mut position = 0;
        while position < inst.operand_count {
            let operand = function.operand(inst, position);
            position += 1;
            let ty = module.type_of(function, operand);
            if ty.is_numeric() {
                continue;
            }
            let usage = match form.access(position as usize - 1) {
                Access::None => Usage::NONE,
                Access::Read => Usage::READ,
                Access::Write => Usage::WRITE,
                Access::ReadWrite => Usage::READ.with(Usage::WRITE),
            };
            let usage = if form.is_atomic() { usage.with(Usage::ATOMIC) } else { usage };
            if ty.is_pointer() || module.types.facts(ty).is_opaque {
                self.resource(function, operand, usage, id);
            }
        }
    }

    /// Records a use of the variables or parameters that a pointer or an opaque value comes from.
    fn resource(&mut self, function: &Function, value: Value, usage: Usage, user: InstId) {
        let id = match function.root(value) {
            Value::Global(global) => return self.touches.push(Touch { global, usage, inst: user }),
            Value::Inst(id) => id,
            Value::Const(_) => return,
        };
        let inst = function.inst(id);
        match inst.op {
            Op::Parameter => match self.parameters.iter_mut().find(|known| known.0 == id) {
                Some(known) => known.1 = known.1.with(usage),
                None => self.parameters.push((id, usage)),
            },
            Op::Load | Op::Construct => {
                for &source in function.operands(inst) {
                    self.resource(function, source, usage, user);
                }
            }
            _ => {}
        }
    }
}

/// A depth-first search of the call graph, without recursion.
struct Search {
    /// `round + 1` for a function on the path, `round + 2` for one that is done.
    marks: Vec<u32>,
    round: u32,
    /// Each function, with how many of its calls have been followed.
    path: Vec<(FunctionId, usize)>,
}

impl Search {
    fn visit(
        &mut self,
        module: &Module,
        uses: &Uses,
        root: FunctionId,
        order: &mut Vec<FunctionId>,
    ) -> Fallible<()> {
        let (marks, open, done) = (self.marks.as_mut_slice(), self.round + 1, self.round + 2);
        if marks[root.0 as usize] == done {
            return Ok(());
        }
        marks[root.0 as usize] = open;
        self.path.push((root, 0));
        while let [.., (caller, followed)] = self.path.as_mut_slice() {
            let calls = uses.function(*caller).calls.as_slice();
            if *followed == calls.len() {
                marks[caller.0 as usize] = done;
                order.push(*caller);
                self.path.pop();
                continue;
            }
            let callee = calls[*followed].0;
            *followed += 1;
            if marks[callee.0 as usize] == open {
                let start = self.path.iter().position(|step| step.0 == callee).unwrap_or(0);
                return Err(recursion(module, uses, &self.path[start..]));
            }
            if marks[callee.0 as usize] != done {
                marks[callee.0 as usize] = open;
                self.path.push((callee, 0));
            }
        }
        Ok(())
    }
}

/// Longer chains of calls are cut short in messages.
pub(super) const CALLS_SHOWN: usize = 6;

fn recursion(module: &Module, uses: &Uses, cycle: &[(FunctionId, usize)]) -> Box<Diagnostic> {
    let name = |id| module.names.text(module.function(id).name);
    let call = |&(caller, followed): &(FunctionId, usize)| -> (Span, String) {
        let (callee, inst) = uses.function(caller).calls[followed - 1];
        let words = format!("`{}` calls `{}` here", name(caller), name(callee));
        (module.function(caller).inst(inst).span, words)
    };
    let (span, words) = call(&cycle[0]);
    let mut error = error!(Recursion, span, "`{}` calls itself", name(cycle[0].0));
    error = error.label(if cycle.len() == 1 { "recursive call" } else { &words });
    for step in cycle[1..].iter().rev().take(CALLS_SHOWN).rev() {
        let (span, words) = call(step);
        error = error.related(span, &words);
    }
    error.note("a shader has no call stack").help("write a loop, with an array if it needs a stack")
}

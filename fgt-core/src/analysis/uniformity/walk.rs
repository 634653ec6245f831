//! Makes the graph of one function.
//!
//! Besides following its operands, a value differs where paths that parted meet again: in the results
//! of a control instruction, and in a variable that only some of those paths store to.

use super::graph::{Graph, Node};
use super::{ALWAYS, AXIS, COMMON, Doubt, Solved, Sources, parameter};
use crate::analysis::{Usage, Uses};
use crate::base::mapped::Mapped;
use crate::builtin::{Effect, Form, Lowering, Uniformity};
use crate::ir::{
    Control, Flags, Function, FunctionId, GlobalId, Inst, InstId, Module, Op, RegionId, Value,
};
use crate::types::{Space, TypeKind};

// The kinds of jump, as bits.
const BREAK: u8 = 1;
const CONTINUE: u8 = 2;
const BREAK_SWITCH: u8 = 4;
const RETURN: u8 = 8;

/// A region that is being walked.
#[derive(Clone, Copy)]
struct Frame {
    region: RegionId,
    /// Differs if those who reach its control instruction together part on the way to this point.
    flow: Node,
    /// The same, for those who start the function together.
    total: Node,
    /// The step at which `flow` was last replaced.
    since: u32,
    /// The jumps found in it so far.
    jumps: u8,
    /// For the body of a loop, what differs if invocations leave the loop apart.
    exit: Option<Node>,
}

/// Where jumps from a region lead.
#[derive(Clone, Copy)]
struct Targets<'a> {
    yielded: &'a [InstId],
    broken: &'a [InstId],
    switched: &'a [InstId],
    continued: &'a [InstId],
    repeated: &'a [InstId],
}

/// Where a variable's life starts: the region in which it is first stored whole. What decides whether
/// that region runs does not make the variable differ.
#[derive(Clone, Copy)]
struct Home {
    region: RegionId,
    /// How many frames are open in that region; 0 for what outlives the function.
    depth: u32,
    /// The step of the last store.
    stored: u32,
}

struct Walk<'a> {
    module: &'a Module,
    function: &'a Function,
    callees: &'a [Option<Solved>],
    written: &'a [bool],
    doubt: Doubt,
    graph: Graph,
    frames: Vec<Frame>,
    /// By the `InstId` of a variable or parameter.
    homes: Vec<Option<Home>>,
    /// By `RegionId`: the last `Frame::total` of a region that is done.
    totals: Vec<Node>,
    flows: Vec<(InstId, Node)>,
    result: Node,
    step: u32,
    /// How many `Continue` instructions the innermost loop has so far.
    continues: u32,
}

/// For each global, whether it can change while a stage runs.
pub fn written_globals(module: &Module, uses: &Uses) -> Vec<bool> {
    let shared = Flags::COHERENT.with(Flags::VOLATILE).with(Flags::ALIASED);
    let mut written = Vec::new();
    for global in &module.globals {
        written.push(global.qualifiers.flags.has(shared) && global.space != Space::Uniform);
    }
    for function in &uses.functions {
        for touch in &function.touches {
            written[touch.global.0 as usize] |= touch.usage.has(Usage::WRITE);
        }
    }
    written
}

pub(super) fn solve(
    module: &Module,
    id: FunctionId,
    callees: &[Option<Solved>],
    written: &[bool],
    doubt: Doubt,
) -> Solved {
    let function = module.function(id);
    let mut graph = Graph::new(function.insts.len());
    let (result, start) = (graph.node(), graph.node());
    let mut homes = vec![None; function.insts.len()];
    for (position, id) in function.parameters.iter().enumerate() {
        graph.seed(id.0, parameter(position));
        homes[id.0 as usize] = Some(Home { region: Function::BODY, depth: 0, stored: 0 });
    }
    let (frames, flows, totals) = (Vec::new(), Vec::new(), vec![start; function.regions.len()]);
    let mut walk = Walk {
        module,
        function,
        callees,
        written,
        doubt,
        graph,
        frames,
        homes,
        totals,
        flows,
        result,
        step: 0,
        continues: 0,
    };
    let none = &[];
    let targets =
        Targets { yielded: none, broken: none, switched: none, continued: none, repeated: none };
    walk.region(Function::BODY, start, None, &targets);
    let sources = walk.graph.solve(!0).0;
    let result = sources[result as usize];
    Solved { graph: walk.graph, sources, flows: walk.flows, result, varying: 0 }
}

impl<'a> Walk<'a> {
    /// Walks a region that runs according to `flow`, and gives its last state.
    fn region(&mut self, id: RegionId, flow: Node, exit: Option<Node>, to: &Targets<'a>) -> Frame {
        let total = match self.frames.as_slice() {
            [.., outer] => self.graph.either(outer.total, flow),
            [] => flow,
        };
        self.step += 1;
        self.frames.push(Frame { region: id, flow, total, since: self.step, jumps: 0, exit });
        let mut body = self.function.region(id).body.as_slice();
        while let [inst, rest @ ..] = body {
            body = rest;
            match self.function.inst(*inst).op {
                Op::If(control) | Op::Switch(control) => {
                    self.branch(*inst, self.function.control(control), to);
                }
                Op::Loop(control) => self.repetition(*inst, self.function.control(control), to),
                _ => self.inst(*inst, to),
            }
        }
        let frame = self.frames.pop().expect("the frame was pushed above");
        self.totals[id.0 as usize] = frame.total;
        frame
    }

    fn branch(&mut self, id: InstId, control: &'a Control, outer: &Targets<'a>) {
        let inst = self.function.inst(id);
        self.follow(self.function.operand(inst, 0), id.0);
        let mut targets = Targets { yielded: &control.results, ..*outer };
        let mut caught = 0;
        if let Op::Switch(_) = inst.op {
            (targets.switched, caught) = (&control.results, BREAK_SWITCH);
        }
        let join = self.graph.node();
        for &region in &control.regions {
            let frame = self.region(region, id.0, None, &targets);
            self.graph.edge(frame.flow, join);
            self.escape(frame.flow, frame.jumps & !caught);
        }
        self.spread(join, &control.results);
    }

    /// The node of a `Loop` differs if invocations leave it at different places or times.
    fn repetition(&mut self, id: InstId, control: &'a Control, outer: &Targets<'a>) {
        let (body, continuing) = (control.regions[0], control.regions[1]);
        let targets = Targets {
            broken: &control.results,
            continued: &self.function.region(continuing).parameters,
            repeated: &self.function.region(body).parameters,
            ..*outer
        };
        self.pass(self.function.inst(id), targets.repeated);
        let outer_continues = std::mem::take(&mut self.continues);
        let frame = self.region(body, id.0, Some(id.0), &targets);
        if self.continues > 1 {
            self.spread(frame.flow, targets.continued);
        }
        self.region(continuing, id.0, None, &targets);
        self.continues = outer_continues;
        self.spread(id.0, &control.results);
        self.escape(id.0, frame.jumps & RETURN);
    }

    /// Notes that `jumps` leave the innermost region from here, according to `flow`. What is left of
    /// the region then runs according to that too.
    fn escape(&mut self, flow: Node, jumps: u8) {
        let [.., frame] = self.frames.as_mut_slice() else { return };
        if jumps == 0 {
            return;
        }
        if flow != frame.flow {
            self.step += 1;
            frame.flow = self.graph.either(frame.flow, flow);
            frame.total = self.graph.either(frame.total, flow);
            frame.since = self.step;
        }
        frame.jumps |= jumps;
        if let (Some(exit), 1..) = (frame.exit, jumps & (BREAK | RETURN)) {
            self.graph.edge(frame.flow, exit);
        }
    }

    fn inst(&mut self, id: InstId, to: &Targets) {
        let inst = self.function.inst(id);
        let (targets, jump) = match inst.op {
            Op::Yield => (to.yielded, 0),
            Op::Repeat => (to.repeated, 0),
            Op::Break => (to.broken, BREAK),
            Op::BreakSwitch => (to.switched, BREAK_SWITCH),
            Op::Continue => (to.continued, CONTINUE),
            Op::Return => (&[InstId(self.result)][..], RETURN),
            _ => return self.operation(id, inst),
        };
        self.pass(inst, targets);
        self.continues += u32::from(jump == CONTINUE);
        let here = self.here();
        if jump == RETURN {
            self.graph.edge(here.total, self.result);
        }
        self.escape(here.flow, jump);
    }

    fn here(&self) -> Frame {
        self.frames[self.frames.len() - 1]
    }

    fn operation(&mut self, id: InstId, inst: &Inst) {
        let seed = match inst.op {
            Op::Call(callee) => return self.call(id, inst, callee),
            Op::Store => return self.store(id, inst),
            Op::Load => self.load(self.function.operand(inst, 0)),
            Op::Builtin(form) => self.builtin(id, inst, form),
            Op::NonUniform if self.doubt == Doubt::Varies => ALWAYS,
            Op::Extract(component) => match self.axis(self.function.operand(inst, 0), component) {
                Some(axis) => return self.graph.seed(id.0, axis),
                None => 0,
            },
            _ => 0,
        };
        self.graph.seed(id.0, seed);
        let mut position = 0;
        while position < inst.operand_count {
            self.follow(self.function.operand(inst, position), id.0);
            position += 1;
        }
    }

    #[inline(always)]
    fn follow(&mut self, value: Value, node: Node) {
        if let Value::Inst(id) = value {
            self.graph.edge(id.0, node);
        }
    }

    /// Makes each of `targets` follow the operand in its position.
    fn pass(&mut self, inst: &Inst, targets: &[InstId]) {
        for (&value, target) in self.function.operands(inst).iter().zip(targets) {
            self.follow(value, target.0);
        }
    }

    fn spread(&mut self, from: Node, targets: &[InstId]) {
        for target in targets {
            self.graph.edge(from, target.0);
        }
    }

    fn store(&mut self, id: InstId, inst: &Inst) {
        let pointer = self.function.operand(inst, 0);
        self.follow(pointer, id.0);
        self.follow(self.function.operand(inst, 1), id.0);
        self.change(pointer, id.0, true);
    }

    /// Makes the variable behind `pointer` follow `node`, and all that decides whether this point is
    /// reached from the variable's home. A variable's node stands for what it holds.
    fn change(&mut self, pointer: Value, node: Node, overwrites: bool) {
        let root @ Value::Inst(variable) = self.function.root(pointer) else { return };
        if let Op::Dereference = self.function.inst(variable).op {
            return;
        }
        self.graph.edge(node, variable.0);
        let home = self.home(variable, overwrites && pointer == root);
        for frame in self.frames[home.depth as usize..].iter().rev() {
            // The frames around one that has not changed since the last store have not either.
            if frame.since <= home.stored {
                break;
            }
            self.graph.edge(frame.flow, variable.0);
        }
        self.homes[variable.0 as usize] = Some(Home { stored: self.step, ..home });
    }

    /// The home of a variable that is used here.
    fn home(&mut self, variable: InstId, is_overwritten: bool) -> Home {
        let whole_function = Home { region: Function::BODY, depth: 1, stored: 0 };
        let home = match self.homes[variable.0 as usize] {
            None if is_overwritten => {
                Home { region: self.here().region, depth: self.frames.len() as u32, stored: 0 }
            }
            None => whole_function,
            Some(home @ Home { depth: 0, .. }) => home,
            Some(home) => match self.frames.get(home.depth as usize - 1) {
                Some(frame) if frame.region == home.region => home,
                // It outlives that region after all.
                _ => {
                    self.graph.edge(self.totals[home.region.0 as usize], variable.0);
                    whole_function
                }
            },
        };
        self.homes[variable.0 as usize] = Some(home);
        home
    }

    /// What a load adds to the sources of its pointer.
    fn load(&mut self, pointer: Value) -> Sources {
        let root = match self.function.root(pointer) {
            Value::Global(global) => return self.global(global, pointer),
            Value::Inst(root) => root,
            Value::Const(_) => return 0,
        };
        let inst = self.function.inst(root);
        if let Op::Dereference = inst.op {
            let address = self.module.type_of(self.function, self.function.operand(inst, 0));
            let kind = self.module.types.kind(address);
            return self.doubtful(!matches!(kind, TypeKind::Address(address) if address.read_only));
        }
        self.home(root, false);
        0
    }

    fn doubtful(&self, is_doubtful: bool) -> Sources {
        if is_doubtful && self.doubt == Doubt::Varies { ALWAYS } else { 0 }
    }

    fn global(&self, id: GlobalId, pointer: Value) -> Sources {
        let global = self.module.global(id);
        match (global.space, global.builtin) {
            (_, Some(_)) if self.is_invocation_id(Value::Global(id)) => {
                match self
                    .function
                    .first_index(pointer)
                    .and_then(|index| self.module.integer(index))
                {
                    Some(axis @ 0..3) => AXIS << axis,
                    _ => AXIS * 7,
                }
            }
            (_, Some(variable)) => match variable.uniformity() {
                Uniformity::Uniform => 0,
                Uniformity::Divergent if !variable.is_per_vertex() && !variable.is_patch() => {
                    ALWAYS
                }
                _ => self.doubtful(true),
            },
            (Space::Handle | Space::Uniform | Space::PushConstant, _) => 0,
            (Space::Storage | Space::Private | Space::TaskPayload, _) => {
                self.doubtful(self.written[id.0 as usize])
            }
            // Where there are barriers, inputs and outputs belong to the whole patch.
            _ => self.doubtful(true),
        }
    }

    fn is_invocation_id(&self, pointer: Value) -> bool {
        let Value::Global(id) = pointer else { return false };
        use spirv::BuiltIn::{GlobalInvocationId, LocalInvocationId};
        matches!(
            self.module.global(id).spirv_builtin(),
            Some(LocalInvocationId | GlobalInvocationId)
        )
    }

    /// The axis of the workgroup that a component of `vector` runs along, if it is an invocation's id.
    fn axis(&self, mut vector: Value, mut component: u32) -> Option<Sources> {
        for _ in 0..4 {
            let Value::Inst(id) = vector else { return None };
            let inst = self.function.inst(id);
            match inst.op {
                Op::Load if self.is_invocation_id(self.function.operand(inst, 0)) => {
                    return Some(AXIS << component);
                }
                Op::Convert => {}
                Op::Shuffle(swizzle)
                    if self.function.operand(inst, 0) == self.function.operand(inst, 1) =>
                {
                    let rows =
                        self.module.type_of(self.function, self.function.operand(inst, 0)).rows();
                    component = swizzle[component as usize] as u32 % rows;
                }
                _ => return None,
            }
            vector = self.function.operand(inst, 0);
        }
        None
    }

    fn builtin(&mut self, id: InstId, inst: &Inst, form: Form) -> Sources {
        use spirv::Op::{AtomicLoad, GroupNonUniformElect, GroupNonUniformInverseBallot};
        if super::must_be_uniform(self.module, self.function, inst) {
            self.flows.push((id, self.here().total));
        }
        match (form.effect(), form.lowering()) {
            // Sampling the same place gives the same texel, whatever the neighbours do.
            (Effect::Pure, _) | (Effect::Convergent, Lowering::Texture(_)) => 0,
            // What is left are storage images and subpass inputs.
            (Effect::Reads, Lowering::Texture(_)) => self.doubtful(true),
            (_, Lowering::Subgroup(GroupNonUniformElect | GroupNonUniformInverseBallot)) => ALWAYS,
            // These differ between subgroups at most, unless their operands differ.
            (_, Lowering::Subgroup(_) | Lowering::Reduce(spirv::GroupOperation::Reduce, _))
            | (_, Lowering::Atomic(AtomicLoad, ..)) => self.doubtful(true),
            _ => ALWAYS,
        }
    }

    fn call(&mut self, id: InstId, inst: &Inst, callee: FunctionId) {
        let Some(solved) = &self.callees[callee.0 as usize] else { return };
        let arguments = self.function.operands(inst);
        self.flows.push((id, self.here().total));
        self.apply(solved.result, arguments, id.0);
        for (&argument, formal) in arguments.paired(&self.module.function(callee).parameters) {
            if self.module.type_of(self.function, argument).is_pointer() {
                let node = self.graph.node();
                self.apply(solved.sources[formal.0 as usize], arguments, node);
                self.change(argument, node, false);
            }
        }
    }

    /// Makes `node` follow what a callee's `sources` mean at a call.
    fn apply(&mut self, sources: Sources, arguments: &[Value], node: Node) {
        self.graph.seed(node, sources & COMMON);
        for (position, &argument) in arguments.iter().enumerate() {
            if sources & parameter(position) != 0 {
                self.follow(argument, node);
            }
        }
    }
}

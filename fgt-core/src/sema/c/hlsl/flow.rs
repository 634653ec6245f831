//! Which resources can reach each use of a handle.
//!
//! This reads the IR of the first pass. A function is followed once for each set of resources that it
//! is given, so a texture stays with its sampler. A variable holds all that is ever stored in it, field
//! by field, and the elements of an array are not told apart.

use crate::base::hash::{HashIndex, mix};
use crate::base::sort::sort;
use crate::ir::{ConstId, ConstantKind, Function, Inst, InstId, Module, Op, Value};
use crate::sema::Checker;
use crate::types::Type;

/// A use of a handle that is not a constant.
pub struct Site {
    pub expr: u32,
    pub function: u32,
    pub handle: InstId,
    /// For a sampler, the handle of the texture that it is used on.
    pub texture: Option<InstId>,
}

/// What reaches the sites, in order.
#[derive(Default)]
pub struct Reaches {
    /// An expression, the number of the texture that a sampler is used on there or else 0, and the
    /// number of the resource.
    pub resources: Vec<(u32, u32, u32)>,
    /// The expressions that several resources reach in one call, so that invocations may differ.
    pub varying: Vec<u32>,
}

/// What a value may hold, in order: the position of a handle among all those in it, and its number.
type Held = Vec<(u32, u32)>;

/// A function with what its parameters hold.
struct Context {
    function: u32,
    given: Vec<Held>,
    /// What they hold at its end, and last its result. It is empty until then.
    outcome: Vec<Held>,
}

/// A context that is being followed.
struct Frame {
    context: usize,
    /// By `InstId`. That of a variable is its contents.
    held: Vec<Held>,
    next: usize,
    has_grown: bool,
}

struct Flow<'f, 'a> {
    checker: &'f Checker<'a>,
    module: &'f Module,
    /// By `Type::index`, how many handles come before each field of a struct, and last how many in all.
    starts: Vec<Vec<u32>>,
    globals: Vec<Held>,
    have_globals_grown: bool,
    contexts: Vec<Context>,
    index: HashIndex,
    steps: usize,
}

/// Adds `more`, moved on by `start`, and says whether any of it is new.
fn add(held: &mut Held, more: &[(u32, u32)], start: u32) -> bool {
    let count = held.len();
    for &(position, number) in more {
        let entry = (position.saturating_add(start), number);
        if let Err(at) = held.binary_search(&entry) {
            held.insert(at, entry);
        }
    }
    held.len() > count
}

/// What the `count` handles from `start` on hold.
fn part(held: &Held, start: u32, count: u32) -> Held {
    let rest = held[held.partition_point(|entry| entry.0 < start)..].iter();
    rest.map(|entry| (entry.0 - start, entry.1)).take_while(|entry| entry.0 < count).collect()
}

/// `None` if finding them takes more than `most` steps.
pub(super) fn reaches(checker: &Checker, sites: &[Site], most: usize) -> Option<Reaches> {
    let module = &checker.builder.module;
    let mut flow = Flow {
        checker,
        module,
        starts: vec![Vec::new(); module.types.index_bound()],
        globals: Vec::new(),
        have_globals_grown: true,
        contexts: Vec::new(),
        index: HashIndex::default(),
        steps: 0,
    };
    for global in &module.globals {
        let initial = global.initializer.map_or(Vec::new(), |id| flow.constant(id));
        flow.globals.push(initial);
    }
    let mut by_function = vec![Vec::new(); module.functions.len()];
    sites.iter().for_each(|site| by_function[site.function as usize].push(site));
    let mut found = Reaches::default();
    while std::mem::take(&mut flow.have_globals_grown) {
        (flow.contexts, flow.index) = Default::default();
        for entry in &module.entry_points {
            let mut frames = Vec::from_iter(flow.enter(entry.function.0, Vec::new()).err());
            while let Some(frame) = frames.last_mut() {
                if flow.steps > most {
                    return None;
                }
                if let Some(callee) = flow.advance(frame) {
                    frames.push(callee);
                } else if std::mem::take(&mut frame.has_grown) {
                    frame.next = 0;
                } else {
                    for site in &by_function[flow.contexts[frame.context].function as usize] {
                        flow.steps += site.note(&frame.held, most, &mut found)?;
                    }

                    flow.leave(frames.pop()?);
                }
            }
        }
    }
    sort(&mut found.resources);
    found.resources.dedup();
    sort(&mut found.varying);
    Some(found)
}

impl Site {
    /// Gives how many resources it has added, unless there are then more than `most`.
    fn note(&self, held: &[Held], most: usize, found: &mut Reaches) -> Option<usize> {
        let own = &held[self.handle.0 as usize];
        let textures = self.texture.map_or(&[(0, 0)][..], |texture| &held[texture.0 as usize]);
        let count = Some(own.len() * textures.len())
            .filter(|count| found.resources.len() + count <= most)?;
        for &(_, texture) in textures {
            found.resources.extend(own.iter().map(|it| (self.expr, texture, it.1)));
        }
        found.varying.extend((own.len() > 1).then_some(self.expr));
        Some(count)
    }
}

impl<'f> Flow<'f, '_> {
    fn is_handle(&self, ty: Type) -> bool {
        self.checker.description(ty).is_some_and(|described| described.object.is_some())
    }

    /// How many handles a `ty` has.
    fn count(&mut self, ty: Type) -> u32 {
        if !self.checker.holds_resources(ty) {
            return 0;
        }
        let ty = self.checker.innermost(ty);
        match self.module.types.as_struct(ty) {
            Some(record) if !self.is_handle(ty) => self.start(ty, record.members.len() as u32),
            _ => 1,
        }
    }

    /// How many of them come before this part.
    fn start(&mut self, ty: Type, position: u32) -> u32 {
        let Some(record) = self.module.types.as_struct(ty) else { return 0 };
        if self.starts[ty.index()].is_empty() {
            let mut starts = vec![0u32];
            for member in &record.members {
                starts.push(starts[starts.len() - 1].saturating_add(self.count(member.ty)));
            }
            self.starts[ty.index()] = starts;
        }
        self.starts[ty.index()][position as usize]
    }

    fn constant(&mut self, id: ConstId) -> Held {
        let (constants, mut held) = (&self.module.constants, Held::new());
        let (ty, kind) = (constants.get(id).ty, &constants.get(id).kind);
        if let (ConstantKind::Composite(parts), 1..) = (kind, self.count(ty)) {
            if self.is_handle(ty) {
                return self.numbered(Value::Const(parts[0]));
            }
            self.steps += parts.len();
            for (&part, position) in parts.iter().zip(0..) {
                add(&mut held, &self.constant(part), self.start(ty, position));
            }
        }
        held
    }

    /// What a handle holds whose first part is `number`.
    fn numbered(&self, number: Value) -> Held {
        let Value::Const(id) = number else { return Held::new() };
        let number = self.module.constants.number(id).map(|number| number.as_int() as u32);
        Vec::from_iter(number.filter(|&number| number > 0).map(|number| (0, number)))
    }

    /// The variable that an operand points into, or else the operand, and where in that it starts.
    fn locate(&mut self, function: &Function, mut value: Value) -> (Value, u32) {
        let mut start = 0u32;
        while let Value::Inst(id) = value
            && let access @ Inst { op: Op::Access, .. } = function.inst(id)
        {
            value = function.operand(access, 0);
            if let Value::Const(index) = function.operand(access, 1)
                && let Some(position) = self.module.constants.number(index)
            {
                let whole = self.module.type_of(function, value).pointee();
                start = start.saturating_add(self.start(whole, position.as_int() as u32));
            }
        }
        (value, start)
    }

    /// What a value holds, or what it points to.
    fn read(&mut self, frame: &Frame, value: Value) -> Held {
        let function = self.function(frame);
        let ty = self.module.type_of(function, value);
        let count = self.count(if ty.is_pointer() { ty.pointee() } else { ty });
        if count == 0 {
            return Held::new();
        }
        let held = match self.locate(function, value) {
            (Value::Const(id), _) => self.constant(id),
            (Value::Global(id), start) => part(&self.globals[id.0 as usize], start, count),
            (Value::Inst(id), start) => part(&frame.held[id.0 as usize], start, count),
        };
        self.steps += held.len();
        held
    }

    fn write(&mut self, frame: &mut Frame, target: Value, held: &Held) {
        if held.is_empty() {
            return;
        }
        self.steps += held.len();
        match self.locate(self.function(frame), target) {
            (Value::Global(id), start) => {
                self.have_globals_grown |= add(&mut self.globals[id.0 as usize], held, start)
            }
            (Value::Inst(id), start) => {
                frame.has_grown |= add(&mut frame.held[id.0 as usize], held, start)
            }
            _ => {}
        }
    }

    fn function(&self, frame: &Frame) -> &'f Function {
        &self.module.functions[self.contexts[frame.context].function as usize]
    }

    /// The context of a call, or if that is new the frame that follows it.
    fn enter(&mut self, function: u32, given: Vec<Held>) -> Result<usize, Frame> {
        let key = given.iter().fold(mix(1, function.into()), |key, held| {
            held.iter().fold(mix(key, 0), |key, it| mix(mix(key, it.0.into()), it.1.into()))
        });
        let is_it = |at: u32| {
            let known = &self.contexts[at as usize];
            known.function == function && known.given == given
        };
        if let Some(known) = self.index.find(key, is_it) {
            return Ok(known as usize);
        }
        let (context, body) = (self.contexts.len(), &self.module.functions[function as usize]);
        let mut held = vec![Held::new(); body.insts.len()];
        for (parameter, given) in body.parameters.iter().zip(&given) {
            held[parameter.0 as usize].clone_from(given);
        }
        self.index.insert(key, context as u32);
        self.contexts.push(Context { function, given, outcome: Vec::new() });
        Err(Frame { context, held, next: 0, has_grown: false })
    }

    fn leave(&mut self, frame: Frame) {
        let (function, mut result) = (self.function(&frame), Held::new());
        for inst in function.insts.iter().filter(|inst| inst.op == Op::Return) {
            for &value in function.operands(inst) {
                add(&mut result, &self.read(&frame, value), 0);
            }
        }
        let parameters = function.parameters.iter().map(|id| frame.held[id.0 as usize].clone());
        self.contexts[frame.context].outcome = parameters.chain([result]).collect();
    }

    /// Follows instructions up to the last, or up to a call that must be followed first.
    fn advance(&mut self, frame: &mut Frame) -> Option<Frame> {
        let function = self.function(frame);
        while let Some(inst) = function.insts.get(frame.next) {
            let (own, operands) = (Value::Inst(InstId(frame.next as u32)), function.operands(inst));
            self.steps += 1 + operands.len();
            let mut held = Held::new();
            match inst.op {
                Op::Store => {
                    let stored = self.read(frame, operands[1]);
                    self.write(frame, operands[0], &stored);
                }
                Op::Call(callee) => {
                    let given = operands.iter().map(|&value| self.read(frame, value)).collect();
                    let mut outcome = match self.enter(callee.0, given) {
                        Ok(context) => self.contexts[context].outcome.clone(),
                        Err(callee) => return Some(callee),
                    };
                    held = outcome.pop().unwrap_or_default();
                    for (&argument, after) in operands.iter().zip(&outcome) {
                        if self.module.type_of(function, argument).is_pointer() {
                            self.write(frame, argument, after);
                        }
                    }
                }
                // No other control instruction of the checker's gives a handle.
                Op::If(control) => {
                    let control = function.control(control);
                    let ends =
                        control.regions.iter().flat_map(|&id| function.region(id).body.last());
                    for end in ends.map(|&id| function.inst(id)).filter(|end| end.op == Op::Yield) {
                        for (&result, &value) in control.results.iter().zip(function.operands(end))
                        {
                            let given = self.read(frame, value);
                            self.write(frame, Value::Inst(result), &given);
                        }
                    }
                }
                _ if inst.ty.is_pointer() || self.count(inst.ty) == 0 => {}
                Op::Construct if self.is_handle(inst.ty) => held = self.numbered(operands[0]),
                Op::Construct => {
                    for (&value, position) in operands.iter().zip(0..) {
                        add(&mut held, &self.read(frame, value), self.start(inst.ty, position));
                    }
                }
                Op::Extract(position) => {
                    let start = self.start(self.module.type_of(function, operands[0]), position);
                    held = part(&self.read(frame, operands[0]), start, self.count(inst.ty));
                }
                Op::Load => held = self.read(frame, operands[0]),
                _ => {}
            }
            self.write(frame, own, &held);
            frame.next += 1;
        }
        None
    }
}

//! Decides which values of a function are written where they are used, and which get variables.
//!
//! A value stays in its user's expression unless that would repeat its work, move it into another
//! region, or move it past something that changes what it reads. Memory is tracked in 64 classes; two
//! variables that share one cost a temporary at worst.

mod count;
mod walk;

use crate::builtin::{Form, Lowering};
use crate::ir::{Control, Function, Inst, InstId, Module, Op, RegionId};

pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Facts {
    pub uses: u32,
    /// It has no statement of its own: it is unused, or is written where it is used.
    pub is_inline: bool,
    /// Of a variable, that it is written. Of a loop's parameter, that it holds a result too. Of a
    /// jump, that its values may have to be copied before they are assigned.
    pub is_special: bool,
    /// Of a variable, that a compiler made it to pass a value, and that the callee only reads it.
    is_argument: bool,
    /// The value whose variable holds it too, or `NONE`.
    pub home: u32,
    /// Of a variable, the `Store` that can declare it. Of a result, the `If` that is an expression.
    pub source: u32,
    /// Counted back from the function's end: the last use of a variable, or the end of a loop.
    pub end: u32,
    /// Of a loop, how many `Continue`s it has.
    pub continues: u32,
    /// For the writer.
    pub name: u32,
    /// When it is evaluated, unless it is moved.
    pub time: u32,
    class: u64,
    region: u32,
    loops: u32,
    sum: Sum,
}

/// What evaluating an expression does.
#[derive(Clone, Copy)]
struct Sum {
    reads: u64,
    writes: u64,
    height: u8,
    /// It only names a variable or a part of one.
    is_cheap: bool,
}

const NOTHING: Sum = Sum { reads: 0, writes: 0, height: 0, is_cheap: true };

/// What a call does.
#[derive(Clone, Default)]
pub struct Summary {
    reads: u64,
    writes: u64,
    /// By position: whether it writes through that parameter.
    pub written: Vec<bool>,
}

/// What each jump gives its values to.
#[derive(Clone, Copy, Default)]
pub struct Exits<'a> {
    pub yielded: &'a [InstId],
    pub switch: &'a [InstId],
    pub broken: &'a [InstId],
    pub continued: &'a [InstId],
    pub repeated: &'a [InstId],
}

impl<'a> Exits<'a> {
    pub fn of(&self, jump: Op) -> &'a [InstId] {
        match jump {
            Op::Yield => self.yielded,
            Op::BreakSwitch => self.switch,
            Op::Break => self.broken,
            Op::Continue => self.continued,
            Op::Repeat => self.repeated,
            _ => &[],
        }
    }

    /// Those that hold inside the control instruction `op`.
    pub fn inside(self, function: &'a Function, op: Op, control: &'a Control) -> Exits<'a> {
        let results = control.results.as_slice();
        let parameters = |at: usize| function.region(control.regions[at]).parameters.as_slice();
        match op {
            Op::If(_) => Exits { yielded: results, ..self },
            Op::Switch(_) => Exits { yielded: results, switch: results, ..self },
            _ => {
                Exits { broken: results, continued: parameters(1), repeated: parameters(0), ..self }
            }
        }
    }
}

struct Planner<'a> {
    module: &'a Module,
    function: &'a Function,
    summaries: &'a [Summary],
    facts: &'a mut [Facts],
    time: u32,
    region: u32,
    loops: u32,
    classes: u32,
    continues: u32,
    /// By class: when it was last written, and last read or written.
    written: [u32; 64],
    touched: [u32; 64],
    summary: Summary,
}

/// Fills `facts`, by `InstId`. `summaries` has those of the functions that this one calls.
pub fn plan(
    module: &Module,
    function: &Function,
    summaries: &[Summary],
    facts: &mut Vec<Facts>,
) -> Summary {
    const START: Facts = Facts {
        uses: 0,
        is_inline: false,
        is_special: false,
        is_argument: false,
        home: NONE,
        source: NONE,
        end: 0,
        continues: 0,
        name: NONE,
        time: 0,
        class: 0,
        region: NONE,
        loops: 0,
        sum: NOTHING,
    };
    facts.clear();
    facts.resize(function.insts.len(), START);
    let mut planner = Planner {
        module,
        function,
        summaries,
        facts,
        time: 0,
        region: 0,
        loops: 0,
        classes: 0,
        continues: 0,
        written: [0; 64],
        touched: [0; 64],
        summary: Summary::default(),
    };
    planner.count(Function::BODY);
    for &id in function.parameters.iter().chain(&function.locals) {
        planner.give_class(id);
    }
    planner.time = 0;
    planner.walk(Function::BODY, &Exits::default());
    planner.summary.written.reserve(function.parameters.len());
    for &id in &function.parameters {
        planner.summary.written.push(planner.facts[id.0 as usize].is_special);
    }
    planner.summary
}

/// The value whose variable holds this one.
#[inline(always)]
pub fn home(facts: &[Facts], mut id: InstId) -> InstId {
    while facts[id.0 as usize].home != NONE {
        id = InstId(facts[id.0 as usize].home);
    }
    id
}

/// Whether it is a pointer or an opaque value, which no variable can hold.
#[inline(always)]
pub fn is_path(module: &Module, inst: &Inst) -> bool {
    !inst.ty.is_numeric()
        && match inst.op {
            Op::Access | Op::Dereference => true,
            Op::Load | Op::Construct | Op::Builtin(_) | Op::NonUniform => {
                module.types.facts(inst.ty).is_opaque
            }
            _ => false,
        }
}

/// Whether a built-in function gives results through its arguments.
pub fn has_outputs(form: Form) -> bool {
    matches!(form.lowering(), Lowering::Extension(spirv::Op::CooperativeMatrixLoadKHR))
        || form.slots().iter().any(|slot| slot.is_out())
}

/// The first `If` of a loop's body that gives nothing, if one of its arms only leaves the loop: its
/// position in the body, and that arm's among its regions.
pub fn loop_test(function: &Function, body: RegionId) -> Option<(usize, usize)> {
    let body = &function.region(body).body;
    // An `If` with a result may be a part of the condition.
    let is_statement = |&id: &InstId| match function.inst(id).op {
        Op::If(control) => function.control(control).results.is_empty(),
        op => op.control().is_some(),
    };
    let position = body.iter().position(is_statement)?;
    let Op::If(test) = function.inst(body[position]).op else { return None };
    let test = function.control(test);
    let leaves = |&arm: &RegionId| function.inst(function.region(arm).body[0]).op == Op::Break;
    Some((position, test.regions.iter().position(leaves)?))
}

//! Gives control flow the shapes that naga reads as they are meant.
//!
//! - Results and parameters of regions become variables. naga's text writers put a loop's continuing
//!   region before its body, where the body's values do not exist yet.
//! - A `break` from a loop leaves any switch first. naga takes it for a `break` from the switch.
//! - An arm of a switch ends in a plain `break`. naga takes any other ending for a fall-through.
//! - A function with a result ends in `return`, which naga asks for even after an endless loop.

use crate::base::mapped::Mapped;
use crate::ir::{ControlId, Function, Inst, InstId, Op, RegionId, Value};
use crate::pass::edit::Editor;
use crate::types::Type;

/// The variables that each terminator gives its values to.
#[derive(Clone, Copy)]
struct Exits<'a> {
    yielded: &'a [Value],
    switch: &'a [Value],
    broken: &'a [Value],
    continued: &'a [Value],
    repeated: &'a [Value],
    /// Whether a switch stands between here and the innermost loop.
    in_switch: bool,
}

struct Lowering<'a, 'm> {
    editor: &'a mut Editor<'m>,
    /// By `InstId`: what stands for a parameter of a loop's body in its continuing region.
    renamed: Vec<Option<Value>>,
    /// Says that the innermost loop is being left through a switch, and how many places set it.
    leaving: (Option<Value>, u32),
}

pub fn rewrite(editor: &mut Editor) {
    let renamed = vec![None; editor.function.insts.len()];
    let none = &[];
    let exits = Exits {
        yielded: none,
        switch: none,
        broken: none,
        continued: none,
        repeated: none,
        in_switch: false,
    };
    Lowering { editor, renamed, leaving: (None, 0) }.region(Function::BODY, &[], &exits);
    let (function, result) = (&editor.function, editor.function.result);
    let last = function.region(Function::BODY).body.last();
    if result != Type::VOID && last.is_some_and(|&id| function.inst(id).op != Op::Return) {
        wrap(editor, Function::BODY);
        let zero = Value::Const(editor.module.constants.zero(result));
        editor.add(Op::Return, Type::VOID, &[zero]);
    }
}

/// Puts a region's code inside `if true`, and goes on after that, which now seems reachable.
fn wrap(editor: &mut Editor, region: RegionId) {
    let (inner, yes) = (editor.function.add_region(), editor.filled(Type::BOOL, 1));
    editor.function.regions.swap(region.0 as usize, inner.0 as usize);
    editor.region = region;
    editor.only_if(yes, inner);
}

impl Lowering<'_, '_> {
    /// `variables` hold the values of the region's parameters.
    fn region(&mut self, region: RegionId, variables: &[Value], exits: &Exits) {
        let old = std::mem::take(self.editor.function.region_mut(region));
        let outer = std::mem::replace(&mut self.editor.region, region);
        self.load_all(&old.parameters, variables);
        for id in old.body {
            let inst = self.renamed_operands(id);
            match inst.op {
                Op::If(control) | Op::Switch(control) => self.selection(id, control, exits),
                Op::Loop(control) => self.repetition(id, control, exits),
                _ => self.other(id, &inst, exits),
            }
        }
        self.editor.region = outer;
    }

    fn renamed_operands(&mut self, id: InstId) -> Inst {
        let inst = *self.editor.function.inst(id);
        for position in inst.first_operand..inst.first_operand + inst.operand_count {
            let operand = &mut self.editor.function.operands[position as usize];
            if let Value::Inst(used) = *operand
                && let Some(&Some(new)) = self.renamed.get(used.0 as usize)
            {
                *operand = new;
            }
        }
        self.editor.span = inst.span;
        inst
    }

    fn keep(&mut self, id: InstId) {
        self.editor.function.region_mut(self.editor.region).body.push(id);
    }

    fn variables(&mut self, parameters: &[InstId]) -> Vec<Value> {
        let editor = &mut *self.editor;
        let local = |&id| editor.local(editor.module.types.logical(editor.function.inst(id).ty));
        parameters.mapped(local)
    }

    /// Turns each of `parameters` into a load of its variable.
    fn load_all(&mut self, parameters: &[InstId], variables: &[Value]) {
        for (&parameter, &variable) in parameters.paired(variables) {
            let value = self.editor.load(variable);
            self.editor.as_type(value, self.editor.function.inst(parameter).ty);
            self.editor.take_over(parameter);
            self.keep(parameter);
        }
    }

    /// Stores the operands of an instruction, which then has none.
    fn store_all(&mut self, id: InstId, variables: &[Value]) {
        for (position, &variable) in variables.iter().enumerate() {
            let value =
                self.editor.function.operand(self.editor.function.inst(id), position as u32);
            let value = self.editor.as_type(value, self.editor.type_of(variable).pointee());
            self.editor.store(variable, value);
        }
        self.editor.function.inst_mut(id).operand_count = 0;
    }

    fn other(&mut self, id: InstId, inst: &Inst, exits: &Exits) {
        let variables = match inst.op {
            Op::Yield => exits.yielded,
            Op::BreakSwitch => exits.switch,
            Op::Break => exits.broken,
            Op::Continue => exits.continued,
            Op::Repeat => exits.repeated,
            _ => return self.keep(id),
        };
        self.store_all(id, variables);
        if inst.op == Op::Break && exits.in_switch {
            let flag = self.leaving.0.unwrap_or_else(|| self.editor.local(Type::BOOL));
            self.leaving = (Some(flag), self.leaving.1 + 1);
            let yes = self.editor.filled(Type::BOOL, 1);
            self.editor.store(flag, yes);
            self.editor.function.inst_mut(id).op = Op::BreakSwitch;
        }
        self.keep(id);
    }

    fn selection(&mut self, id: InstId, control: ControlId, outer: &Exits) {
        let results = std::mem::take(&mut self.editor.function.control_mut(control).results);
        let (variables, breaks) = (self.variables(&results), self.leaving.1);
        let is_switch = matches!(self.editor.function.inst(id).op, Op::Switch(_));
        let mut exits = Exits { yielded: &variables, ..*outer };
        if is_switch {
            (exits.switch, exits.in_switch) = (&variables, true);
        }
        for arm in self.editor.function.control(control).regions.clone() {
            self.region(arm, &[], &exits);
            if is_switch {
                self.end_plainly(arm);
            }
        }
        self.keep(id);
        if is_switch && let (Some(flag), true) = (self.leaving.0, self.leaving.1 > breaks) {
            let is_leaving = self.editor.load(flag);
            self.editor
                .exit_if(is_leaving, if outer.in_switch { Op::BreakSwitch } else { Op::Break });
        }
        self.load_all(&results, &variables);
    }

    /// Puts an arm inside `if true`, unless it is straight code that ends in a jump.
    fn end_plainly(&mut self, arm: RegionId) {
        let function = &self.editor.function;
        let is_plain = |&id: &InstId| {
            let op = function.inst(id).op;
            op.control().is_none() && op != Op::Unreachable
        };
        if function.region(arm).body.iter().all(is_plain) {
            return;
        }
        let outer = self.editor.region;
        wrap(self.editor, arm);
        self.editor.add(Op::Yield, Type::VOID, &[]);
        self.editor.region = outer;
    }

    fn repetition(&mut self, id: InstId, control: ControlId, outer: &Exits) {
        let function = &mut self.editor.function;
        let results = std::mem::take(&mut function.control_mut(control).results);
        let (body, continuing) =
            (function.control(control).regions[0], function.control(control).regions[1]);
        let carried = function.region(body).parameters.clone();
        let mut passed = function.region(continuing).parameters.clone();
        let (broken, repeated) = (self.variables(&results), self.variables(&carried));
        let continued = self.variables(&passed);
        let exits = Exits {
            broken: &broken,
            continued: &continued,
            repeated: &repeated,
            in_switch: false,
            ..*outer
        };
        let outer_leaving = std::mem::take(&mut self.leaving);
        self.region(body, &repeated, &exits);
        for &parameter in &carried {
            let again = self.editor.parameter(self.editor.function.inst(parameter).ty);
            self.renamed[parameter.0 as usize] = Some(Value::Inst(again));
            passed.push(again);
        }
        self.editor.function.region_mut(continuing).parameters = passed;
        self.region(continuing, &[continued.as_slice(), &repeated].concat(), &exits);

        if let (Some(flag), _) = std::mem::replace(&mut self.leaving, outer_leaving) {
            let no = self.editor.filled(Type::BOOL, 0);
            self.editor.store(flag, no);
        }
        self.store_all(id, &repeated);
        self.keep(id);
        self.load_all(&results, &broken);
    }
}

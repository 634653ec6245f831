//! Gives control flow the shapes that GLSL has.
//!
//! Its `break` leaves a `switch` before a loop, so one that means the loop sets a flag and is done
//! again after the `switch`. Where there is no `switch`, its arms become `if`s.

use crate::config::GlslVersion;
use crate::config::glsl_feature::MODERN;
use crate::ir::{BinaryOp, Control, ControlId, Function, Inst, InstId, Op, RegionId, Value};
use crate::pass::edit::{Editor, may_have};
use crate::types::Type;

/// The most arms that become a chain of `else if`, which nests.
const CHAINED: usize = 24;

pub fn rewrite(editor: &mut Editor, version: GlslVersion) {
    if editor.function.controls.is_empty()
        || !may_have(&editor.function, |inst| matches!(inst.op, Op::Switch(_)))
    {
        return;
    }
    let has_switch = version.has(&MODERN);
    let (regions, mut in_switch) =
        (editor.function.tree(), vec![false; editor.function.regions.len()]);
    for &region in &regions {
        for &id in &editor.function.region(region).body {
            let op = editor.function.inst(id).op;
            if let Op::If(control) | Op::Switch(control) = op {
                for arm in &editor.function.control(control).regions {
                    in_switch[arm.0 as usize] =
                        in_switch[region.0 as usize] || op == Op::Switch(control);
                }
            }
        }
    }
    // Inner ones first, since each leaves a jump in the one around it.
    for region in regions.into_iter().rev() {
        editor.region = region;
        for id in std::mem::take(&mut editor.function.region_mut(region).body) {
            let inst = *editor.function.inst(id);
            let Op::Switch(control) = inst.op else {
                editor.function.region_mut(region).body.push(id);
                continue;
            };
            editor.span = inst.span;
            let is_chain = !has_switch
                && editor.function.control(control).regions.len() <= CHAINED
                && ending_in(&editor.function, control, Op::BreakSwitch).is_empty();
            if is_chain {
                chain(editor, &inst, control);
                continue;
            }
            let breaks = defer(editor, control, Op::Break);
            // Mesa takes a `continue` in two switches to leave only the inner one.
            let continues = if has_switch && !in_switch[region.0 as usize] {
                None
            } else {
                defer(editor, control, Op::Continue)
            };
            if has_switch {
                editor.function.region_mut(region).body.push(id);
            } else {
                single_pass(editor, &inst, control);
            }
            resume(editor, breaks, Op::Break);
            resume(editor, continues, Op::Continue);
        }
    }
}

/// The regions of a `switch`, and of the `if`s in it, that end in `jump`.
fn ending_in(function: &Function, control: ControlId, jump: Op) -> Vec<RegionId> {
    let (mut pending, mut found) = (function.control(control).regions.clone(), Vec::new());
    while let Some(region) = pending.pop() {
        for &id in &function.region(region).body {
            match function.inst(id).op {
                Op::If(inner) => pending.extend(&function.control(inner).regions),
                op if op == jump => found.push(region),
                _ => {}
            }
        }
    }
    found
}

fn zeros(editor: &mut Editor, control: ControlId) -> Vec<Value> {
    let mut zeros = Vec::new();
    for &result in &editor.function.control(control).results {
        zeros.push(Value::Const(editor.module.constants.zero(editor.function.inst(result).ty)));
    }
    zeros
}

/// Has each `jump` out of a `switch` leave only that. Gives the variables of its flag and values.
fn defer(editor: &mut Editor, control: ControlId, jump: Op) -> Option<Vec<Value>> {
    let (outer, regions) = (editor.region, ending_in(&editor.function, control, jump));
    if regions.is_empty() {
        return None;
    }
    let (flag, zeros) = (editor.local(Type::BOOL), zeros(editor, control));
    if let Value::Inst(id) = flag {
        let name = if jump == Op::Break { "breaks" } else { "continues" };
        editor.function.inst_mut(id).name.offer(editor.module.names.intern(name));
    }
    let (no, yes) = (editor.filled(Type::BOOL, 0), editor.filled(Type::BOOL, 1));
    editor.store(flag, no);
    let mut variables = vec![flag];
    for region in regions {
        editor.region = region;
        let old = *editor.function.inst(editor.function.region(region).body.last().copied()?);
        editor.function.region_mut(region).body.pop();
        for position in 0..old.operand_count {
            let value = editor.function.operand(&old, position);
            if variables.len() <= position as usize + 1 {
                variables.push(editor.local(editor.type_of(value)));
            }
            editor.store(variables[position as usize + 1], value);
        }
        editor.store(flag, yes);
        editor.add(Op::BreakSwitch, Type::VOID, &zeros);
    }
    editor.region = outer;
    Some(variables)
}

fn resume(editor: &mut Editor, variables: Option<Vec<Value>>, jump: Op) {
    let Some(variables) = variables else { return };
    let (outer, arm) = (editor.region, editor.function.add_region());
    let is_set = editor.load(variables[0]);
    editor.region = arm;
    let values: Vec<Value> = variables[1..].iter().map(|&it| editor.load(it)).collect();
    editor.add(jump, Type::VOID, &values);
    editor.region = outer;
    editor.only_if(is_set, arm);
}

/// For each arm but the default, its values.
fn cases(control: &Control) -> Vec<Vec<u32>> {
    let mut cases = vec![Vec::new(); control.regions.len()];
    for &(value, arm) in &control.cases {
        cases[arm as usize].push(value);
    }
    cases.pop();
    cases
}

fn selects(editor: &mut Editor, switch: &Inst, values: &[u32]) -> Value {
    let (selector, mut any) = (editor.function.operand(switch, 0), None);
    for &value in values {
        let equal = editor.with(BinaryOp::Equal, selector, value.into());
        any = Some(any.map_or(equal, |any| editor.binary(BinaryOp::Or, any, equal)));
    }
    any.unwrap_or_else(|| editor.filled(Type::BOOL, 0))
}

fn chain(editor: &mut Editor, switch: &Inst, control: ControlId) {
    let (outer, control) = (editor.region, editor.function.control(control).clone());
    let (mut cases, mut arms) = (cases(&control), control.regions);
    if cases.is_empty() {
        // The default alone, with an arm that never runs.
        arms.insert(0, editor.function.add_region());
        editor.function.append(arms[0], Op::Unreachable, Type::VOID, &[], editor.span);
        cases.push(Vec::new());
    }
    let mut otherwise = arms[cases.len()];
    for (position, values) in cases.iter().enumerate().rev() {
        let mut results = control.results.clone();
        editor.region = outer;
        if position > 0 {
            editor.region = editor.function.add_region();
            for result in &mut results {
                *result = editor.parameter(editor.function.inst(*result).ty);
            }
        }
        let yielded: Vec<Value> = results.iter().map(|&id| Value::Inst(id)).collect();
        let condition = selects(editor, switch, values);
        let branch =
            Control { regions: vec![arms[position], otherwise], results, ..Control::default() };
        let branch = editor.function.add_control(branch);
        editor.add(Op::If(branch), Type::VOID, &[condition]);
        if position > 0 {
            editor.add(Op::Yield, Type::VOID, &yielded);
        }
        otherwise = editor.region;
    }
}

/// Puts the arms in a loop that runs once, so that each can leave with `break`.
fn single_pass(editor: &mut Editor, switch: &Inst, control: ControlId) {
    let (arms, zeros) = (editor.function.control(control).clone(), zeros(editor, control));
    let mut leaving = ending_in(&editor.function, control, Op::BreakSwitch);
    leaving.extend(&arms.regions);
    for region in leaving {
        let last: Option<InstId> = editor.function.region(region).body.last().copied();
        if let Some(inst @ Inst { op: Op::Yield | Op::BreakSwitch, .. }) =
            last.map(|id| editor.function.inst_mut(id))
        {
            inst.op = Op::Break;
        }
    }
    let once = editor.filled(Type::I32, 1);
    let whole = editor.repeat_to(once, &zeros, &mut |editor, _| {
        for (values, &arm) in cases(&arms).iter().zip(&arms.regions) {
            let condition = selects(editor, switch, values);
            editor.only_if(condition, arm);
        }
        let always = editor.filled(Type::BOOL, 1);
        editor.only_if(always, arms.regions[arms.regions.len() - 1]);
    });
    editor.function.control_mut(whole).results = arms.results;
}

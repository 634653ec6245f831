//! The walk over functions: scopes, regions, and where control can go from each.

use super::broken;
use super::typing::{self, is_data, is_index};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::hash::{HashIndex, mix};
use crate::base::limit;
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::builtin::Effect;
use crate::error;
use crate::ir::{ConstantKind, Control, Function, FunctionId, Inst, InstId, Module, Op};
use crate::ir::{Region, Value, check_builtin};
use crate::types::{Space, Type, TypeKind};

/// Where the walk stands with an instruction.
#[derive(Clone, Copy)]
enum State {
    Ahead,
    Visible,
    Behind,
}

/// The places that a region can go to, each as the parameters or results that it gives values to.
#[derive(Clone, Copy)]
struct Exits<'a> {
    on_yield: Option<&'a [InstId]>,
    on_break: Option<&'a [InstId]>,
    on_break_switch: Option<&'a [InstId]>,
    on_continue: Option<&'a [InstId]>,
    on_repeat: Option<&'a [InstId]>,
    /// Whether it is a continuing region, or inside one.
    continuing: bool,
    depth: usize,
}

impl Exits<'_> {
    const NONE: Exits<'static> = Exits {
        on_yield: None,
        on_break: None,
        on_break_switch: None,
        on_continue: None,
        on_repeat: None,
        continuing: false,
        depth: 0,
    };
}

struct Walk<'a> {
    module: &'a Module,
    function: &'a Function,
    /// By `InstId`. Like `operands`, it has room for the largest function.
    states: &'a mut [State],
    /// The types of the current instruction's operands.
    operands: &'a mut [Type],
    /// By `FunctionId`.
    is_entry: &'a [bool],
}

pub fn check(module: &Module) -> Fallible<()> {
    let (mut most_insts, mut most_operands) = (0, 0);
    for function in &module.functions {
        most_insts = function.insts.len().max(most_insts);
        most_operands = function.operands.len().max(most_operands);
    }
    let mut is_entry = vec![false; module.functions.len()];
    for entry in &module.entry_points {
        is_entry[entry.function.0 as usize] = true;
    }
    let states = &mut *vec![State::Ahead; most_insts];
    let operands = &mut *vec![Type::VOID; most_operands.min(limit::COMPOSITE_PARTS)];
    for function in &module.functions {
        states[..function.insts.len()].fill(State::Ahead);
        Walk { module, function, states, operands, is_entry: &is_entry }.function()?;
    }
    Ok(())
}

impl<'a> Walk<'a> {
    fn function(&mut self) -> Fallible<()> {
        let (function, types) = (self.function, &self.module.types);
        if function.result != Type::VOID && !is_data(types, function.result) {
            return Err(broken(function.span, "a function can only return data of a fixed size"));
        }
        for &id in &function.parameters {
            let inst = self.define(id)?;
            let fits = typing::is_value(types, inst.ty)
                || self.is_local_pointer(inst.ty)
                || inst.ty.space() == Some(Space::Handle)
                    && types.is_handle_array(inst.ty.pointee());
            if !matches!(inst.op, Op::Parameter) || !fits {
                let message =
                    "a parameter must be data, a resource or a pointer to a local variable";
                return Err(broken(inst.span, message));
            }
        }
        let mut locals = function.locals.as_slice();
        while let [id, rest @ ..] = locals {
            let inst = self.define(*id)?;
            if !matches!(inst.op, Op::Variable) || !self.is_local_pointer(inst.ty) {
                let message = "a local variable must hold a ray query, or data without a layout";
                return Err(broken(inst.span, message));
            }
            locals = rest;
        }
        self.plain_region(function.region(Function::BODY), &Exits::NONE, function.span)
    }

    fn is_local_pointer(&self, ty: Type) -> bool {
        let (types, pointee) = (&self.module.types, ty.pointee());
        ty.0 == pointee.pointer(Space::Function).0
            && (types.is_data(pointee) && types.logical(pointee).0 == pointee.0
                || types.holds_queries(pointee))
    }

    #[inline(always)]
    fn define(&mut self, id: InstId) -> Fallible<&'a Inst> {
        let (inst, state) = (self.function.inst(id), &mut self.states[id.0 as usize]);
        if !matches!(state, State::Ahead) {
            return Err(broken(inst.span, "this instruction stands in two places"));
        }
        *state = State::Visible;
        Ok(inst)
    }

    /// Brings the parameters of a region, or the results of a control instruction, into scope.
    fn define_all(&mut self, mut ids: &[InstId]) -> Fallible<()> {
        while let [id, rest @ ..] = ids {
            let inst = self.define(*id)?;
            if !matches!(inst.op, Op::Parameter) || !is_data(&self.module.types, inst.ty) {
                return Err(broken(
                    inst.span,
                    "only data of a fixed size can pass between regions",
                ));
            }
            ids = rest;
        }
        Ok(())
    }

    fn hide(&mut self, mut ids: &[InstId]) {
        while let [id, rest @ ..] = ids {
            self.states[id.0 as usize] = State::Behind;
            if let Op::If(control) | Op::Switch(control) | Op::Loop(control) =
                self.function.inst(*id).op
            {
                self.hide(&self.function.control(control).results);
            }
            ids = rest;
        }
    }

    fn plain_region(&mut self, region: &'a Region, exits: &Exits<'a>, span: Span) -> Fallible<()> {
        if !region.parameters.is_empty() {
            return Err(broken(span, "only the regions of a loop have parameters"));
        }
        self.body(region, exits, span)
    }

    fn body(&mut self, region: &'a Region, exits: &Exits<'a>, mut span: Span) -> Fallible<()> {
        let mut ids = region.body.as_slice();
        while let [id, rest @ ..] = ids {
            let inst = self.function.inst(*id);
            let is_last = self.instruction(inst, exits)?;
            if let Op::If(control) | Op::Switch(control) | Op::Loop(control) = inst.op {
                self.control(inst, self.function.control(control), exits)?;
            }
            self.define(*id)?;
            if is_last {
                if !rest.is_empty() {
                    return Err(broken(inst.span, "nothing can follow this in its region"));
                }
                // Nothing follows the body of the function.
                if exits.depth > 0 {
                    self.hide(&region.body);
                }
                return Ok(());
            }
            if let Op::Builtin(form) = inst.op
                && let Effect::Terminates = form.effect()
                && !matches!(rest, [next] if matches!(self.function.inst(*next).op, Op::Unreachable))
            {
                return Err(broken(inst.span, "`unreachable` must follow this at once"));
            }
            (ids, span) = (rest, inst.span);
        }
        Err(broken(span, "the region ends here without saying where control goes"))
    }

    fn control(&mut self, inst: &Inst, control: &'a Control, outer: &Exits<'a>) -> Fallible<()> {
        self.shape(inst, control, outer.depth)?;
        let results = Some(control.results.as_slice());
        let mut exits = Exits { on_yield: None, on_repeat: None, depth: outer.depth + 1, ..*outer };
        let mut regions = control.regions.as_slice();
        if let (Op::Loop(_), &[body, next]) = (inst.op, regions) {
            let (body, next) = (self.function.region(body), self.function.region(next));
            self.define_all(&body.parameters)?;
            (exits.on_break, exits.on_break_switch) = (results, None);
            exits.on_continue = Some(&next.parameters);
            self.body(body, &exits, inst.span)?;
            self.define_all(&next.parameters)?;
            (exits.on_break, exits.on_continue, exits.continuing) = (None, None, true);
            exits.on_repeat = Some(&body.parameters);
            self.body(next, &exits, inst.span)?;
            self.hide(&body.parameters);
            self.hide(&next.parameters);
            return self.define_all(&control.results);
        }
        exits.on_yield = results;
        if let Op::Switch(_) = inst.op {
            exits.on_break_switch = results;
        }
        while let [region, rest @ ..] = regions {
            self.plain_region(self.function.region(*region), &exits, inst.span)?;
            regions = rest;
        }
        self.define_all(&control.results)
    }

    /// Checks the number of regions and the cases.
    fn shape(&self, inst: &Inst, control: &Control, depth: usize) -> Fallible<()> {
        let (span, cases) = (inst.span, control.cases.as_slice());
        if depth >= limit::REGION_DEPTH {
            let most = limit::REGION_DEPTH;
            return Err(error!(
                NestingTooDeep,
                span, "control flow is nested more than {most} deep"
            ));
        }
        if !matches!(inst.op, Op::Switch(_)) {
            return match (control.regions.as_slice(), cases) {
                ([_, _], []) => Ok(()),
                _ => Err(broken(span, "this needs two regions, and no cases")),
            };
        }
        if cases.len() > limit::MEMBERS {
            let most = limit::MEMBERS;
            return Err(error!(InputTooLarge, span, "this tells apart more than {most} values"));
        }
        let (mut seen, mut reached) = (HashIndex::default(), vec![false; control.regions.len()]);
        for (position, &(value, region)) in cases.iter().enumerate() {
            let hash = mix(5, value as u64);
            if seen.find(hash, |at| cases[at as usize].0 == value).is_some() {
                return Err(error!(InvalidIr, span, "there are two cases for {value}"));
            }
            seen.insert(hash, position as u32);
            match reached.get_mut(region as usize) {
                Some(reached) => *reached = true,
                None => return Err(error!(InvalidIr, span, "the case for {value} has no region")),
            }
        }
        match reached.as_slice() {
            [arms @ .., _] if !arms.contains(&false) => Ok(()),
            _ => Err(broken(span, "every arm needs a case, and the default comes last")),
        }
    }

    /// Checks the operands and the type, and tells whether it is a terminator.
    fn instruction(&mut self, inst: &Inst, exits: &Exits<'a>) -> Fallible<bool> {
        let (module, function) = (self.module, self.function);
        let count = inst.operand_count as usize;
        if count > self.operands.len() {
            let most = limit::COMPOSITE_PARTS;
            return Err(error!(InputTooLarge, inst.span, "this has more than {most} operands"));
        }
        let mut at = 0;
        while at < count {
            let value = function.operand(inst, at as u32);
            match value {
                Value::Inst(id) if !matches!(self.states[id.0 as usize], State::Visible) => {
                    return Err(self.out_of_scope(inst, id));
                }
                Value::Const(id)
                    if matches!(module.constants.get(id).kind, ConstantKind::Derived(..))
                        && !inst.op.keeps_constant(at) =>
                {
                    return Err(broken(inst.span, "a derived constant cannot be an operand"));
                }
                _ => self.operands[at] = module.type_of(function, value),
            }
            at += 1;
        }
        let operands = self.operands.split_at(count).0;
        let is_void = inst.ty.0 == Type::VOID.0;
        let fits = match (inst.op, operands) {
            (Op::Access, &[pointer, index]) => is_index(index) && self.access(inst, pointer)?,
            (Op::Call(callee), _) => self.call(inst, callee, operands)?,
            (Op::If(_), &[condition]) => is_void && condition.0 == Type::BOOL.0,
            (Op::Switch(_), &[selector]) => is_void && is_index(selector),
            (Op::Loop(control), _) => match function.control(control).regions.as_slice() {
                [body, ..] => {
                    is_void && gives(function, operands, &function.region(*body).parameters)
                }
                [] => false,
            },
            (Op::Parameter | Op::Variable, _) => {
                return Err(broken(inst.span, "this cannot stand in the body of a region"));
            }
            (op, _) if op.is_terminator() => {
                if self.terminator(inst, operands, exits)? && is_void {
                    return Ok(true);
                }
                false
            }
            (op, _) => typing::fits(&module.types, op, inst.ty, operands),
        };
        if !fits {
            return Err(typing::misfit(module, inst.op, inst.ty, operands, inst.span));
        }
        if let Op::Builtin(form) = inst.op {
            check_builtin(module, function, form, function.operands(inst), &[], inst.span)?;
        }
        if let (Op::Store, &[pointer, _]) = (inst.op, operands)
            && pointer.0 == pointer.pointee().pointer(Space::Physical).0
            && self.is_read_only(function.operand(inst, 0))
        {
            return Err(error!(NotAssignable, inst.span, "this address is `readonly`"));
        }
        Ok(false)
    }

    fn access(&self, inst: &Inst, pointer: Type) -> Fallible<bool> {
        let (module, whole) = (self.module, pointer.pointee());
        let position = match (module.types.kind(whole), self.function.operand(inst, 1)) {
            (TypeKind::Struct(_), Value::Const(id)) => match module.constants.get(id).kind {
                ConstantKind::Scalar(bits) => bits as u32,
                _ => return Ok(false),
            },
            (TypeKind::Struct(_), _) => return Ok(false),
            _ => 0,
        };
        let (Some(space), Some(part)) = (pointer.space(), module.types.part(whole, position))
        else {
            return Ok(false);
        };
        if inst.flags.non_uniform
            && space != Space::Handle
            && !typing::is_buffer_array(&module.types, whole)
        {
            let message = "only an access into an array of descriptors can be `non_uniform`";
            return Err(broken(inst.span, message));
        }
        Ok(part.pointer(space).0 == inst.ty.0)
    }

    fn is_read_only(&self, pointer: Value) -> bool {
        let function = self.function;
        let Value::Inst(root) = function.root(pointer) else { return false };
        let address = self.module.type_of(function, function.operand(function.inst(root), 0));
        matches!(self.module.types.kind(address), TypeKind::Address(address) if address.read_only)
    }

    fn call(&self, inst: &Inst, callee: FunctionId, arguments: &[Type]) -> Fallible<bool> {
        if self.is_entry[callee.0 as usize] {
            return Err(broken(inst.span, "the function of an entry point cannot be called"));
        }
        let (function, callee) = (self.function, self.module.function(callee));
        // A ray query cannot be copied, so a global one is passed as it is.
        let takes = |(&given, &parameter): (&Type, &InstId)| {
            let wanted = callee.inst(parameter).ty;
            given == wanted
                || given.is_pointer()
                    && wanted.is_pointer()
                    && given.pointee() == wanted.pointee()
                    && self.module.types.holds_queries(given.pointee())
        };
        if callee.result.0 != inst.ty.0
            || arguments.len() != callee.parameters.len()
            || !gives(callee, arguments, &callee.parameters)
                && !arguments.paired(&callee.parameters).all(takes)
        {
            return Ok(false);
        }
        let mut at = 0;
        while at < arguments.len() {
            if !matches!(arguments[at].space(), None | Some(Space::Handle)) {
                let pointer = function.operand(inst, at as u32);
                if function.root(pointer) != pointer {
                    return Err(broken(
                        inst.span,
                        "only a whole variable can be passed by pointer",
                    ));
                }
                if function.operands(inst)[..at].contains(&pointer) {
                    return Err(error!(AliasedInout, inst.span, "one variable is passed twice"));
                }
            }
            at += 1;
        }
        Ok(true)
    }

    fn terminator(&self, inst: &Inst, values: &[Type], exits: &Exits<'a>) -> Fallible<bool> {
        let result = self.function.result;
        let (place, rule) = match inst.op {
            Op::Yield => (exits.on_yield, "it ends a region of an `if` or `switch`"),
            Op::Break => (exits.on_break, "it stands in the body of a loop"),
            Op::Continue => (exits.on_continue, "it stands in the body of a loop"),
            Op::BreakSwitch => {
                (exits.on_break_switch, "it stands in a `switch`, not across a loop")
            }
            Op::Repeat => (exits.on_repeat, "it ends a continuing region"),
            _ if exits.continuing => {
                (None, "every path through a continuing region ends in `repeat`")
            }
            Op::Return if result.0 != Type::VOID.0 => {
                return Ok(matches!(values, [value] if value.0 == result.0));
            }
            _ => return Ok(values.is_empty()),
        };
        match place {
            Some(place) => Ok(gives(self.function, values, place)),
            None => {
                let name = inst.op.name();
                Err(error!(MisplacedJump, inst.span, "`{name}` cannot stand here").note(rule))
            }
        }
    }

    fn out_of_scope(&self, inst: &Inst, operand: InstId) -> Box<Diagnostic> {
        broken(inst.span, "an operand is not in scope here")
            .related(self.function.inst(operand).span, "it is defined here")
            .note("a value is used after its definition, and leaves its region only as a result")
    }
}

/// Whether `values` have the types of `places`, which belong to `function`.
fn gives(function: &Function, mut values: &[Type], mut places: &[InstId]) -> bool {
    while let ([value, more_values @ ..], [place, more_places @ ..]) = (values, places) {
        if value.0 != function.inst(*place).ty.0 {
            return false;
        }
        (values, places) = (more_values, more_places);
    }
    matches!((values, places), ([], []))
}

//! The function being written, and the ways in which a value comes to the region that needs it.
//!
//! SPIR-V lets a value be used wherever its definition dominates, and the IR only in its region. A phi
//! that is needed after its loop becomes one more result of that. Any other value goes through a local
//! variable, which the optimiser turns into a result.

use super::Reader;
use crate::base::diagnostic::Fallible;
use crate::base::hash::{HashIndex, mix};
use crate::ir::{self, ConstId, ConstantKind, ControlId, Function, InstId, Op, RegionId, Value};
use crate::types::{Space, Type};

/// A loop with more exits or results than this gains none, since each exit is written again.
const MOST_EXITS: usize = 32;

/// The function being written.
pub struct Body {
    pub function: Function,
    /// Outside a function, operations make constants.
    pub is_open: bool,
    /// Where instructions go.
    pub region: RegionId,
    /// Whether each region has ended.
    pub ended: Vec<bool>,
    /// By `InstId`.
    homes: Vec<Home>,
    /// Instructions to put in at the end, each with its region and its position there.
    late: Vec<(u32, u32, InstId)>,
    /// The instruction that computes each derived constant, and an index of them.
    derived: Vec<(ConstId, InstId)>,
    derived_index: HashIndex,
    loops: Vec<Loop>,
}

/// A loop whose phis have, at each of its exits, the values that the code after it sees.
struct Loop {
    control: ControlId,
    /// Where its results are defined.
    home: Home,
    exits: Vec<InstId>,
}

/// Where a value is defined.
#[derive(Clone, Copy)]
struct Home {
    /// It is in scope until this region ends.
    scope: RegionId,
    /// It can first be used at this position of this region.
    region: RegionId,
    position: u32,
    /// The variable that holds it too, or the result of its loop that it is.
    copy: Option<InstId>,
    /// For a phi of one of `Body::loops`, the position of that.
    owner: Option<u32>,
}

const EVERYWHERE: Home =
    Home { scope: Function::BODY, region: Function::BODY, position: 0, copy: None, owner: None };

impl Body {
    pub fn none() -> Body {
        let (ended, homes, late, derived, derived_index, loops) = Default::default();
        let (function, region) = (Function::ABSENT, Function::BODY);
        Body { function, is_open: false, region, ended, homes, late, derived, derived_index, loops }
    }

    /// Starts on a function that has `length` instructions in SPIR-V.
    pub fn open(&mut self, mut function: Function, length: usize) {
        function.insts.reserve(length);
        function.operands.reserve(length + length / 2);
        (self.function, self.is_open, self.region) = (function, true, Function::BODY);
        self.ended.clear();
        self.ended.push(false);
        self.homes.clear();
        self.loops.clear();
        self.homes.reserve(length);
    }

    /// Notes that `id` can be used from here until `scope` ends.
    #[inline(always)]
    pub fn settle(&mut self, id: InstId, scope: RegionId) {
        if scope.0 == Function::BODY.0 {
            return;
        }
        let position = self.function.region(self.region).body.len() as u32;
        let home = Home { scope, region: self.region, position, copy: None, owner: None };
        while self.homes.len() < id.0 as usize {
            self.homes.push(EVERYWHERE);
        }
        if self.homes.len() == id.0 as usize {
            self.homes.push(home);
        } else {
            self.homes.as_mut_slice()[id.0 as usize] = home;
        }
    }

    /// Lets these phis become results of the loop that ends `parent`, and gives its position in `loops`.
    pub fn note_loop(&mut self, control: ControlId, parent: RegionId, phis: &[InstId]) -> u32 {
        let (owner, position) =
            (self.loops.len() as u32, self.function.region(parent).body.len() as u32);
        for phi in phis {
            self.homes[phi.0 as usize].owner = Some(owner);
        }
        let home = Home { scope: parent, region: parent, position, ..EVERYWHERE };
        self.loops.push(Loop { control, home, exits: Vec::new() });
        owner
    }

    /// Notes that the last instruction leaves the loop at this position.
    pub fn note_exit(&mut self, owner: u32) {
        self.loops[owner as usize].exits.extend(self.function.region(self.region).body.last());
    }

    /// The result that a phi of a loop which has ended is, if it can be one.
    fn result_for(&mut self, phi: InstId) -> Option<InstId> {
        let (Home { copy, owner, .. }, function) = (self.homes[phi.0 as usize], &mut self.function);
        let Loop { control, home, exits } = &self.loops[owner? as usize];
        if copy.is_some() {
            return copy;
        }
        if exits.len().max(function.control(*control).results.len()) > MOST_EXITS {
            self.homes[phi.0 as usize].owner = None;
            return None;
        }
        for &exit in exits {
            let (inst, first_operand) = (*function.inst(exit), function.operands.len() as u32);
            let old = inst.first_operand as usize;
            function.operands.extend_from_within(old..old + inst.operand_count as usize);
            function.operands.push(Value::Inst(phi));
            *function.inst_mut(exit) =
                ir::Inst { first_operand, operand_count: inst.operand_count + 1, ..inst };
        }
        let result = InstId(function.insts.len() as u32);
        function.insts.push(*function.inst(phi));
        function.control_mut(*control).results.push(result);
        self.homes.resize(result.0 as usize, EVERYWHERE);
        self.homes.push(*home);
        self.homes[phi.0 as usize].copy = Some(result);
        Some(result)
    }

    pub fn finish(&mut self) -> Function {
        // The sort is stable, so derived constants stay after their operands.
        self.late.sort_by_key(|late| (late.0, late.1));
        for late in self.late.chunk_by(|one, other| one.0 == other.0) {
            let body = &mut self.function.region_mut(RegionId(late[0].0)).body;
            let (old, mut taken) = (std::mem::take(body), 0);
            for &(_, position, id) in late {
                body.extend_from_slice(&old[taken..position as usize]);
                body.push(id);
                taken = position as usize;
            }
            body.extend_from_slice(&old[taken..]);
        }
        self.late.clear();
        (self.is_open, self.derived, self.derived_index) = Default::default();
        std::mem::replace(&mut self.function, Function::ABSENT)
    }
}

impl Reader<'_> {
    /// `value`, or a copy of it that is in scope.
    #[inline]
    pub(super) fn reach(&mut self, value: Value) -> Fallible<Value> {
        let (homes, ended) = (self.body.homes.as_slice(), self.body.ended.as_slice());
        match value {
            Value::Const(id) if self.body.is_open && self.is_derived(id) => self.compute(id),
            Value::Inst(id)
                if (id.0 as usize) < homes.len()
                    && ended[homes[id.0 as usize].scope.0 as usize] =>
            {
                self.reload(id)
            }
            _ => Ok(value),
        }
    }

    /// A value whose region has ended.
    fn reload(&mut self, id: InstId) -> Fallible<Value> {
        if let Some(result) = self.body.result_for(id) {
            return self.reach(Value::Inst(result));
        }
        let Body { function, homes, late, .. } = &mut self.body;
        let (home, value) = (&mut homes[id.0 as usize], Value::Inst(id));
        let ir::Inst { ty, span, name, flags, .. } = *function.inst(id);
        let variable = *home.copy.get_or_insert_with(|| {
            let variable = function.add_inst(Op::Variable, ty.pointer(Space::Function), &[], span);
            let inst = function.inst_mut(variable);
            (inst.name, inst.flags.relaxed) = (name, flags.relaxed);
            function.locals.push(variable);
            let store =
                function.add_inst(Op::Store, Type::VOID, &[Value::Inst(variable), value], span);
            late.push((home.region.0, home.position, store));
            variable
        });
        self.emit(Op::Load, ty, &[Value::Inst(variable)])
    }

    #[inline(always)]
    fn is_derived(&self, id: ConstId) -> bool {
        matches!(self.module.constants.get(id).kind, ConstantKind::Derived(..))
    }

    /// A constant as an operand, unless it is derived and this function has yet to compute it.
    fn computed(&self, id: ConstId) -> Option<Value> {
        if !self.is_derived(id) {
            return Some(Value::Const(id));
        }
        let Body { derived, derived_index, .. } = &self.body;
        let at = derived_index.find(mix(11, id.0 as u64), |at| derived[at as usize].0 == id)?;
        Some(Value::Inst(derived[at as usize].1))
    }

    /// Computes a derived constant at the start of the function, operands first.
    fn compute(&mut self, root: ConstId) -> Fallible<Value> {
        let mut pending = vec![root];
        while let Some(&id) = pending.last() {
            let constant = self.module.constants.get(id);
            let (ConstantKind::Derived(op, parts), None) = (&constant.kind, self.computed(id))
            else {
                pending.pop();
                continue;
            };
            let (mut operands, steps) = (Vec::new(), parts.len());
            for &part in parts {
                match self.computed(part) {
                    Some(operand) => operands.push(operand),
                    None => pending.push(part),
                }
            }
            if operands.len() == parts.len() {
                let body = &mut self.body;
                let inst = body.function.add_inst(*op, constant.ty, &operands, self.span);
                body.late.push((Function::BODY.0, 0, inst));
                body.derived_index.insert(mix(11, id.0 as u64), body.derived.len() as u32);
                body.derived.push((id, inst));
            }
            self.spend(steps)?;
        }
        Ok(self.computed(root).unwrap_or(Value::Const(root)))
    }
}

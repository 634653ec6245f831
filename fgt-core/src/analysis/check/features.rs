//! Whether a stage has what it uses.
//!
//! A function may use the features of any stage, so an error stands at the call in the stage block,
//! and shows the way from there to the use.

use spirv::{BuiltIn, Op as Opcode, Scope};

use super::declarations::{RAY_TRACING, stages_of};
use super::modes::WITH_WORKGROUPS;
use super::{Checker, shaders, shaders_of};
use crate::analysis::uniformity::must_be_uniform;
use crate::analysis::uses::CALLS_SHOWN;
use crate::analysis::{Touch, Usage};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::limit::DIAGNOSTICS;
use crate::base::source::Span;
use crate::base::stage::{Stage, Stages};
use crate::builtin::{Effect, Form, Lowering, Slot};
use crate::error;
use crate::ir::{EntryPoint, Function, FunctionId, Global, Inst, Mode, Op};
use crate::types::Space;

/// Past this many in the functions that one stage calls, the rest would only repeat them.
const MOST_IN_CALLEES: usize = 16;

impl Checker<'_> {
    pub(super) fn features(&mut self, position: usize) {
        let (entry, reached) = (self.entry(position as u32), &self.uses.entries[position]);
        // Variables are seldom at fault, so look at them first, and at their uses only if need be.
        let needs_look = self.variables(position);
        let (mut in_callees, mut has_started) = (0, false);
        for &id in reached.functions.iter().rev() {
            let (function, uses) = (self.module.function(id), self.uses.function(id));
            let mut errors = Vec::new();
            let room = if id == entry.function { DIAGNOSTICS } else { MOST_IN_CALLEES };
            let mut builtins = uses.builtins.as_slice();
            while let [inst, rest @ ..] = builtins {
                builtins = rest;
                let inst = function.inst(*inst);
                if errors.len() <= room
                    && let Err(error) = self.operation(entry, function, inst)
                {
                    errors.push(error);
                }
                if let Op::Builtin(form) = inst.op
                    && !matches!(form.effect(), Effect::Pure | Effect::Convergent)
                {
                    self.has_barrier |= must_be_uniform(self.module, function, inst);
                    has_started |= matches!(
                        form.lowering(),
                        Lowering::Spirv(Opcode::EmitMeshTasksEXT | Opcode::SetMeshOutputsEXT)
                    );
                }
            }
            for touch in if needs_look { uses.touches.as_slice() } else { &[] } {
                if errors.len() <= room
                    && let Err(error) = self.touch(entry, function, touch)
                {
                    errors.push(error);
                }
            }
            for error in errors {
                in_callees += usize::from(id != entry.function);
                if in_callees > MOST_IN_CALLEES || self.report.is_full() {
                    return;
                }
                let error = self.at_call(position, id, error);
                self.add(error);
            }
        }
        let has_outputs = || {
            reached
                .globals
                .iter()
                .any(|used| self.module.global(used.global).space == Space::Output)
        };
        let (function, why) = match entry.stage {
            _ if self.module.language != crate::config::Language::Fgt => return,
            Stage::Task if !has_started => ("emit_mesh_tasks", "a task shader ends by calling it"),
            Stage::Mesh if !has_started && has_outputs() => {
                ("set_mesh_outputs", "a mesh shader calls it before it writes any output")
            }
            _ => return,
        };
        let title = self.title(entry);
        self.add(
            error!(MissingModifier, entry.span, "`{title}` never calls `{function}`").note(why),
        );
    }

    /// Checks the variables of which a stage has only one, and says whether any use may be wrong.
    fn variables(&mut self, position: usize) -> bool {
        let entry = self.entry(position as u32);
        let mut only: [Option<&Global>; Space::ALL.len() + 1] = [None; _];
        let mut needs_look = false;
        for used in &self.uses.entries[position].globals {
            let global = self.module.global(used.global);
            needs_look |= !stages_of(global).contains(entry.stage);
            match global.space {
                Space::Input | Space::Output => needs_look |= entry.is_arrayed(global),
                Space::PushConstant
                | Space::RayPayloadIn
                | Space::HitAttribute
                | Space::CallableDataIn
                | Space::ShaderRecord
                | Space::TaskPayload => {
                    needs_look |= used.usage.has(Usage::WRITE);
                    let first = *only[global.space as usize].get_or_insert(global);
                    if !std::ptr::eq(first, global) && !self.report.is_full() {
                        let (title, keyword) = (self.title(entry), global.space.keyword());
                        let message = format!("`{title}` uses more than one `{keyword}` variable");
                        let error = error!(BindingConflict, global.span, "{message}")
                            .label("the second")
                            .related(first.span, "the first")
                            .help("a stage has only one: make them the fields of a struct");
                        self.add(error);
                    }
                }
                _ => {}
            }
        }
        needs_look
    }

    fn operation(&self, entry: &EntryPoint, function: &Function, inst: &Inst) -> Fallible<()> {
        let stage = entry.stage;
        let Op::Builtin(form) = inst.op else {
            return available(stage, Stages::of(&[Stage::Fragment]), "`discard`", inst.span);
        };
        // Interpolation is all that needs more of a fragment than its neighbours.
        let is_derivative =
            || form.effect() == Effect::Convergent && !matches!(form.slots(), [Slot::Input, ..]);
        if !(form.stages().contains(stage) || entry.has_derivatives() && is_derivative()) {
            let name = form.builtin.name();
            if let [.., Slot::Bias] = form.slots()
                && form.builtin.forms().any(|other| other.stages().contains(stage))
            {
                return available(
                    stage,
                    form.stages(),
                    &format!("`{name}` with a bias"),
                    inst.span,
                );
            }
            return available(stage, form.stages(), &format!("`{name}`"), inst.span);
        }
        match form.lowering() {
            Lowering::Atomic(..) | Lowering::ScopedFence => {
                self.scopes(stage, function, inst, form)
            }
            Lowering::Spirv(Opcode::SetMeshOutputsEXT) => self.mesh_counts(entry, function, inst),
            Lowering::Texture(_) | Lowering::Spirv(_) => self.argument_limits(function, inst, form),
            _ => Ok(()),
        }
    }

    fn mesh_counts(&self, entry: &EntryPoint, function: &Function, inst: &Inst) -> Fallible<()> {
        let rows = [(Mode::MaxVertices, "vertices"), (Mode::MaxPrimitives, "primitives")];
        for (position, (mode, what)) in rows.into_iter().enumerate() {
            if let Some(count) = self.module.integer(function.operand(inst, position as u32))
                && let Some(most) = entry.mode(mode)
                && count > most.into()
            {
                return Err(error!(
                    LimitExceeded,
                    inst.span, "this asks for {count} {what}, but the stage has at most {most}"
                ));
            }
        }
        Ok(())
    }

    fn scopes(&self, stage: Stage, function: &Function, inst: &Inst, form: Form) -> Fallible<()> {
        for (position, &operand) in function.operands(inst).iter().enumerate() {
            let Slot::Scope = form.operand_slot(position) else { continue };
            let is_waited_for = position == 0 && form.effect() == Effect::Barrier;
            let scope =
                self.module.integer(operand).and_then(|scope| Scope::from_u32(scope as u32));
            let (stages, what) = match scope {
                Some(Scope::Workgroup) if is_waited_for => (
                    WITH_WORKGROUPS.union(Stages::of(&[Stage::TessControl])),
                    "a barrier that waits for the workgroup",
                ),
                Some(Scope::Workgroup) => (WITH_WORKGROUPS, "the workgroup as a memory scope"),
                Some(Scope::ShaderCallKHR) => (RAY_TRACING, "the shader call as a memory scope"),
                _ => continue,
            };
            available(stage, stages, what, inst.span)?;
        }
        Ok(())
    }

    fn touch(&self, entry: &EntryPoint, function: &Function, touch: &Touch) -> Fallible<()> {
        let (global, inst) = (self.module.global(touch.global), function.inst(touch.inst));
        let (stage, span, name) = (entry.stage, inst.span, self.name(global));
        let declared = if global.builtin.is_some() { Span::NONE } else { global.span };
        if !stages_of(global).contains(stage) {
            // A block's own variable is refused where it is declared.
            if global.entry.is_some() {
                return Ok(());
            }
            let (mut stages, mut what) = (stages_of(global), format!("`{name}`"));
            match global.builtin {
                Some(variable) => stages = variable.input_stages().union(variable.output_stages()),
                None => what = format!("{}, {what}", self.kind_of(global)),
            }
            if stages.contains(stage) {
                let role = if global.space == Space::Input { "an input" } else { "an output" };
                (stages, what) = (stages_of(global), format!("{what} as {role}"));
            }
            return available(stage, stages, &what, span)
                .map_err(|e| e.related(declared, "declared here"));
        }
        let writes = touch.usage.has(Usage::WRITE);
        let error = match (global.space, stage) {
            (Space::HitAttribute, Stage::AnyHit | Stage::ClosestHit)
            | (Space::TaskPayload, Stage::Mesh)
                if writes =>
            {
                let writer = if stage == Stage::Mesh { Stage::Task } else { Stage::Intersection };
                error!(NotAssignable, span, "{} cannot write `{name}`", shaders(stage))
                    .label("written here")
                    .note(&format!("only {} write {}", shaders(writer), self.kind_of(global)))
            }
            (Space::Output, Stage::Mesh) if touch.usage.has(Usage::READ) => {
                error!(NotReadable, span, "mesh shaders cannot read their output `{name}`")
                    .label("read here")
                    .help("keep the value in a variable, and assign the output from that")
            }
            (Space::Input | Space::Output, _) if entry.is_arrayed(global) => {
                match self.element_use(entry, function, global, inst) {
                    Ok(()) => return Ok(()),
                    Err(error) => error,
                }
            }
            _ => return Ok(()),
        };
        Err(error.related(declared, "declared here"))
    }

    /// A use of an input or output that has an element for each vertex or primitive.
    fn element_use(
        &self,
        entry: &EntryPoint,
        function: &Function,
        global: &Global,
        inst: &Inst,
    ) -> Fallible<()> {
        let (span, name) = (inst.span, self.name(global));
        let mode = match global.spirv_builtin() {
            Some(BuiltIn::PrimitivePointIndicesEXT) => Some(Mode::OutputPoints),
            Some(BuiltIn::PrimitiveLineIndicesEXT) => Some(Mode::OutputLines),
            Some(BuiltIn::PrimitiveTriangleIndicesEXT) => Some(Mode::OutputTriangles),
            _ => None,
        };
        if let Some(row) = mode.map(Mode::row)
            && let Some(given) = entry.modes.iter().find(|given| given.0.row().group == row.group)
            && given.0 != row.mode
        {
            return Err(error!(WrongStage, span, "`{name}` needs `{}`", row.spelling)
                .related(given.2, "the stage makes other primitives"));
        }
        // One that is not declared as an array has been reported.
        if self.module.types.as_array(global.ty).is_none() {
            return Ok(());
        }
        let Some(index) = function.first_index(function.operand(inst, 0)) else { return Ok(()) };
        if (entry.stage, global.space) == (Stage::TessControl, Space::Output)
            && inst.op == Op::Store
            && self.module.language != crate::config::Language::Spirv
            && !self.module.is_builtin(function, index, BuiltIn::InvocationId)
        {
            return Err(error!(NotAssignable, span, "this may write another invocation's vertex")
                .label("the index must be `gl_invocation_id` itself")
                .note(
                    "each invocation of a tessellation control shader writes only its own vertex",
                ));
        }
        match (self.module.integer(index), entry.vertex_count(global)) {
            (Some(index), Some(count @ 1..)) if index >= count.into() => {
                Err(error!(InvalidIndex, span, "index {index} is out of range")
                    .label(&format!("in this stage, the length of `{name}` is {count}")))
            }
            _ => Ok(()),
        }
    }

    /// Moves an error in a function that a stage calls to the call in the stage block.
    fn at_call(
        &self,
        position: usize,
        mut id: FunctionId,
        mut error: Box<Diagnostic>,
    ) -> Box<Diagnostic> {
        let reached = self.uses.entries[position].functions.as_slice();
        let name = |id| self.module.names.text(self.module.function(id).name);
        // From the use outwards. Callers come later in `reached`, so one pass finds a whole chain.
        let mut chain = Vec::new();
        for &caller in reached {
            if let Some(call) = self.uses.function(caller).calls.iter().find(|call| call.0 == id) {
                chain.push((self.module.function(caller).inst(call.1).span, id));
                id = caller;
            }
        }
        let (Some(&(_, user)), Some((call, callee))) = (chain.first(), chain.last().copied())
        else {
            return error;
        };
        let place = std::mem::replace(&mut error.primary.span, call);
        let words = match std::mem::take(&mut error.primary.message) {
            words if words.is_empty() => format!("in `{}`, here", name(user)),
            words => words,
        };
        error = error.label(&format!("in this call of `{}`", name(callee))).related(place, &words);
        for &(span, callee) in chain.iter().rev().skip(1).take(CALLS_SHOWN) {
            error = error.related(span, &format!("which calls `{}`", name(callee)));
        }
        error
    }
}

/// Fails unless `stage` is one of the `stages` that have `what`.
fn available(stage: Stage, stages: Stages, what: &str, span: Span) -> Fallible<()> {
    if stages.contains(stage) {
        return Ok(());
    }
    let error = error!(WrongStage, span, "{} cannot use {what}", shaders(stage));
    Err(if stages == Stages::NONE {
        error
    } else {
        error.label(&format!("only for {}", shaders_of(stages)))
    })
}

//! What the checker does differently for the C family: declarations, C's statements, and implicit
//! conversions. Everything else is the checker that `.fgt` uses.
//!
//! A unit is checked in two passes, declarations and then code, because loose uniforms, the
//! workgroup size and automatic bindings depend on all its declarations. Each binding remembers which
//! external declared it, so code still sees only what stands before it.

pub mod ast;

mod argument;
mod block;
mod builtin;
mod convert;
mod cooperative;
mod definition;
mod digits;
mod expression;
mod extension;
mod feedback;
mod function;
mod global;
#[cfg(feature = "hlsl")]
pub mod hlsl;
mod holder;
mod layout;
mod legacy;
mod length;
mod link;
mod local;
mod mode;
mod numbers;
mod placement;
mod precision;
mod resource;
mod statement;
mod switch;
mod types;
mod variable;
mod varying;

pub(super) use convert::{common_scalar, distance};

use ast::{Declarator, External, Pragma, Unit};

use super::ast::Name;
use super::scope::Meaning;
use super::{Checker, Operand, Outcome, REPORTED, fail};
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::config::Target;
use crate::error;
use crate::ir::{Callee, Entry, Flags, Global, Lvalue, Rvalue};
use crate::types::{Space, Type};

#[derive(Default)]
pub struct State<'a> {
    is_for_opengl: bool,
    /// The unit whose declarations are being read, or whose code is being checked.
    unit: Option<&'a Unit>,
    /// Only the shader being compiled has one.
    entry: Option<(Entry, Callee)>,
    specials: Vec<Special>,
    /// The uniforms that stand in no block, of every stage, and the block that gathers them.
    loose: Vec<link::Loose>,
    loose_block: Option<Lvalue>,
    defaults: layout::Defaults,
    workgroup_size: [Option<Rvalue>; 3],
    /// Where the size is first declared, and in which external.
    workgroup_size_from: Option<(Span, usize)>,
    /// Where it was used while none was declared.
    early_workgroup_size: Option<Span>,
    /// The ids of the declared specialization constants, in order.
    constant_ids: Vec<u32>,
    /// The limits, such as `gl_MaxImageUnits`, that have been given an id.
    specialized_limits: Vec<(Symbol, Rvalue)>,
    /// Inputs and outputs with an element for each vertex, and the lengths that are written for them.
    vertex_counts: Vec<(Lvalue, u32, Span)>,
    /// The members that are `readonly` or `writeonly` in a block that is not, by type index and name, in order.
    guarded_members: Vec<((usize, u32), Flags)>,
    /// By binding.
    counters: Vec<legacy::Counters>,
    has_integer_centres: bool,
    /// Whether the code is that of `main`, before any `return`.
    pub(super) is_early_in_main: bool,
    /// Payloads and callable data, by space and location.
    payloads: Vec<(Space, u32, Lvalue)>,
    /// The descriptors in each struct that has any. The IR's struct has only the rest.
    handles: Vec<(Type, Vec<holder::Handle>)>,
    has_holders: bool,
    /// `gl_FragColor` or `gl_FragData`, once it is used.
    legacy_output: Option<(Symbol, Lvalue)>,
    /// The declared stride of each transform feedback buffer.
    strides: Vec<(u32, u32, Span)>,
    precision: precision::State,
    unrounded: digits::Unrounded,
    has_invariant_outputs: bool,
    is_attachment_index_optional: bool,
    has_heaps: bool,
    /// By `Symbol`, how the unit indexes what has that name. It is filled when first needed.
    indexing: Vec<length::Indexing>,
    functions: Vec<function::Declared<'a>>,
    /// By `FunctionId`, a position in `functions`.
    overload_of: Vec<usize>,
    /// Whether some image or parameter is `readonly` or `writeonly`.
    has_guarded_images: bool,
    /// Those of the function being checked.
    parameters: &'a [ast::Declaration],
    /// By `Symbol`, the storage qualifiers of the blocks that have that name.
    block_names: Vec<u64>,
    /// The variables whose initial values are yet to be checked, each with its external.
    initializers: Vec<(usize, &'a Declarator, Lvalue)>,
    has_precise_global: bool,
    /// The `Body::depth` of the statements that stand directly in the innermost `switch`.
    switch_depth: Option<u32>,
    escape: Option<switch::Escape>,
}

impl State<'_> {
    pub fn new(target: Target) -> Self {
        State { is_for_opengl: target == Target::OpenGl45, ..State::default() }
    }
}

/// What a name stands for, where that is not simply one operand.
enum Special {
    /// A member of a block with no instance name.
    Member(Lvalue, u32),
    /// A position in `State::loose`.
    Loose(u32),
    /// A block whose members are variables of their own, each an array if the whole is.
    Group(Vec<(Symbol, Operand)>),
    Holder(holder::Holder),
    /// The data of a holder, where that is one operand.
    Rest(Operand),
    /// An atomic counter: a member of its buffer, once that is declared.
    Counter(Option<(Lvalue, u32)>),
}

impl<'a> Checker<'a> {
    pub(super) fn units(&mut self) {
        let mut stages: Vec<(&Unit, Vec<Global>)> = Vec::new();
        let mut own = None;
        for unit in &self.program.units {
            if unit.is_own {
                // Its names stay bound, so it is read last; but its loose uniforms keep their turn.
                own = Some((stages.len(), self.c.loose.len()));
                stages.push((unit, Vec::new()));
                continue;
            }
            let report = std::mem::take(self.report);
            self.declarations(unit);
            self.leave_scope(0);
            *self.report = report;
            stages.push((unit, self.builder.take_globals()));
        }
        let Some((position, loose_before)) = own else { return };
        let (unit, loose_of_others) = (stages[position].0, self.c.loose.len());
        self.c = State {
            is_for_opengl: self.c.is_for_opengl,
            loose: std::mem::take(&mut self.c.loose),
            ..State::default()
        };
        let entry = self.builder.entry_point(unit.stage, None, unit.span);
        self.c.entry = self.recover(entry.map_err(Into::into));
        self.declarations(unit);
        let counted = self.gather_counters();
        self.recover(counted);
        let linked = self.link(&mut stages, position, loose_before..loose_of_others);
        self.recover(linked);
        let sized = self.finish_modes(unit).and_then(|()| self.finish_workgroup_size());
        self.recover(sized);
        let alone = self.check_shared_blocks();
        self.recover(alone);
        self.complete_references();
        self.code(unit);
        let captured = self.finish_outputs();
        self.recover(captured);
        self.propagate_precision(unit);
    }

    fn declarations(&mut self, unit: &'a Unit) {
        (self.c.unit, self.c.defaults) = (Some(unit), layout::Defaults::default());
        self.c.indexing.clear();
        self.c.counters.clear();
        self.c.block_names.clear();
        for (position, external) in unit.externals.iter().enumerate() {
            self.file = position;
            let checked = match external {
                External::Declaration(declaration) => self.global_declaration(declaration),
                External::Interface(block) => self.interface(block),
                External::Function(function) if unit.is_own => self.declare_function(function),
                External::Function(_) => Ok(()),
                External::Qualify(qualifiers, names) => self.qualify(qualifiers, names),
                External::Pragma(pragma) => self.pragma(*pragma),
            };
            self.recover(checked);
        }
    }

    fn pragma(&mut self, pragma: Pragma) -> Outcome<()> {
        match pragma {
            Pragma::VulkanMemoryModel => {
                self.builder.module.vulkan_memory_model |= self.c.entry.is_some()
            }
            Pragma::OptionalAttachmentIndex => self.c.is_attachment_index_optional = true,
            Pragma::NarrowLiterals => self.c.unrounded.has_narrow_literals = true,
            Pragma::DescriptorHeaps => self.c.has_heaps = true,
            Pragma::InvariantOutputs => self.c.has_invariant_outputs = true,
            Pragma::Mode(mode, span) => return self.add_mode(mode, None, span),
            Pragma::CoverageImpliesEarlyTests | Pragma::CoverageNeedsEarlyTests => {}
        }
        Ok(())
    }

    pub(super) fn unit_stage(&self) -> Stage {
        self.c.unit.map_or(Stage::Vertex, |unit| unit.stage)
    }

    fn add_special(&mut self, special: Special) -> u32 {
        self.c.specials.push(special);
        self.c.specials.len() as u32 - 1
    }

    #[inline(always)]
    fn special_named(&self, name: Name) -> Option<&Special> {
        match self.bindings.as_slice()[self.find(name.symbol)? as usize].meaning {
            Meaning::Special(position) => Some(&self.c.specials.as_slice()[position as usize]),
            _ => None,
        }
    }

    /// A name whose meaning is a `Special`, used as a value.
    pub(super) fn special(&mut self, position: u32, name: Name) -> Outcome<Operand> {
        let (block, member) = match self.c.specials[position as usize] {
            Special::Member(block, member) => (block, member),
            Special::Loose(_) | Special::Counter(_) if self.builder.constants_only => {
                return fail(crate::ir::builder::not_constant(name.span));
            }
            Special::Loose(member) => (self.c.loose_block.ok_or(REPORTED)?, member),
            Special::Counter(member) => {
                let (mut block, member) = member.ok_or(REPORTED)?;
                block.writable = false;
                (block, member)
            }
            Special::Rest(operand) => return Ok(operand),
            Special::Holder(holder::Holder { data: Some(data), .. }) => {
                return self.special(data, name);
            }
            Special::Holder(_) => {
                return fail(holder::lacks_indices(self.text(name.symbol), name.span));
            }
            Special::Group(_) => {
                let text = self.text(name.symbol);
                return fail(error!(
                    WrongKindOfName,
                    name.span, "`{text}` can only be used member by member"
                ));
            }
        };
        let place = self.builder.field(block, member, name.span)?;
        Ok(Operand::Place(self.guarded(place, block.ty, name)))
    }
}

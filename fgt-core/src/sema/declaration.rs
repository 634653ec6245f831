//! Declarations of resources, inputs and outputs, and their modifiers.

use super::ast::{self, Item, Keyword, Modifier, Name};
use super::scope::{Meaning, NONE};
use super::{Checker, Failed, Outcome, fail};
use crate::base::spelling::nearest;
use crate::base::stage::Stage;
use crate::error;
use crate::ir::{Declaration, Descriptors, Flags, Lvalue, Value};
use crate::types::{Format, Layout, Length, Space, Type};

/// An output, which a later stage's input may take after.
pub struct Output {
    name: Name,
    doc: Option<crate::base::intern::Symbol>,
    /// Its type is `VOID` until it is known.
    declaration: Declaration,
    /// The stage and the name of the block that declares it.
    block: Option<(Stage, Option<Name>)>,
    /// The output of the same name before it.
    previous: u32,
}

/// How many outputs a misspelled input is compared with.
const MOST_OUTPUTS: usize = 64;

const MEMORY: [&str; 5] = ["readonly", "writeonly", "coherent", "volatile", "restrict"];
const LAYOUT: [&str; 5] = ["std140", "std430", "scalar", "row_major", "column_major"];
const BINDING: [&str; 3] = ["set", "binding", "aliased"];
const INTERFACE: [&str; 10] = [
    "location",
    "component",
    "flat",
    "smooth",
    "noperspective",
    "centroid",
    "sample",
    "invariant",
    "patch",
    "per_primitive",
];

/// The space that a keyword declares in, and its modifiers.
fn keyword_facts(keyword: Keyword) -> (Space, &'static [&'static [&'static str]]) {
    match keyword {
        Keyword::In => (Space::Input, &[&INTERFACE, &["per_vertex"]]),
        Keyword::Out => (Space::Output, &[&INTERFACE, &["index", "stream"]]),
        Keyword::Uniform => (
            Space::Uniform,
            &[&BINDING, &LAYOUT, &MEMORY, &["sampler_binding", "input_attachment_index"]],
        ),
        Keyword::Buffer => (Space::Storage, &[&BINDING, &LAYOUT, &MEMORY, &["gradient"]]),
        Keyword::PushConstant => (Space::PushConstant, &[&LAYOUT, &["offset"]]),
        Keyword::ShaderRecord => (Space::ShaderRecord, &[&LAYOUT]),
        Keyword::Shared => (Space::Workgroup, &[]),
        Keyword::Private | Keyword::Const => (Space::Private, &[]),
        Keyword::RayPayload => (Space::RayPayload, &[]),
        Keyword::RayPayloadIn => (Space::RayPayloadIn, &[]),
        Keyword::HitAttribute => (Space::HitAttribute, &[]),
        Keyword::CallableData => (Space::CallableData, &[]),
        Keyword::CallableDataIn => (Space::CallableDataIn, &[]),
        Keyword::TaskPayload => (Space::TaskPayload, &[]),
    }
}

impl Checker<'_> {
    pub(super) fn declaration(
        &mut self,
        item: &Item,
        written: &ast::Declaration,
    ) -> Outcome<Meaning> {
        let mut declaration = Declaration::new(keyword_facts(written.keyword).0, Type::VOID);
        declaration.entry = self.stage.as_ref().map(|stage| stage.entry);
        let modifiers = self.modifiers(written, &mut declaration);
        self.recover(modifiers);
        if let Some(ty) = &written.ty {
            declaration.ty = self.resolve_type(ty)?;
        }
        declaration.descriptors = match written.descriptors {
            Some((Some(count), _)) => Some(Descriptors::Fixed(self.known_size(count)?)),
            Some((None, _)) => Some(Descriptors::Unbounded),
            None => None,
        };
        if let Some(value) = written.value {
            let initial = self.constant(value, Some(declaration.ty))?;
            declaration.initial = Some(self.value_of(initial, self.span(value))?);
        }
        if written.keyword == Keyword::In
            && (written.ty.is_none() || declaration.qualifiers.location.is_none())
        {
            self.inherit(item.name, &mut declaration)?;
        }
        if written.keyword == Keyword::Out {
            let position = self.outputs.len() as u32;
            let previous = std::mem::replace(&mut self.facts(item.name.symbol).output, position);
            let block = self.stage.as_ref().map(|stage| (stage.block.stage, stage.block.name));
            self.outputs.push(Output {
                name: item.name,
                doc: item.doc,
                declaration,
                block,
                previous,
            });
            if written.ty.is_none() {
                return Ok(Meaning::UntypedOutput(position));
            }
        }
        let place = self.global(item.name, item.doc, &declaration)?;
        #[cfg(feature = "autodiff")]
        if let Some(modifier) =
            written.modifiers.iter().find(|it| self.text(it.name.symbol) == "gradient")
            && written.keyword == Keyword::Buffer
        {
            let linked = self.gradient(place, modifier);
            self.recover(linked);
        }
        Ok(Meaning::Operand(super::Operand::Place(place)))
    }

    fn global(
        &mut self,
        name: Name,
        doc: Option<crate::base::intern::Symbol>,
        declaration: &Declaration,
    ) -> Outcome<Lvalue> {
        let place = self.builder.global_named(name.symbol, declaration, name.span)?;
        if let Value::Global(id) = place.root {
            self.builder.module.globals[id.0 as usize].doc = doc;
        }
        Ok(place)
    }

    /// Whether a stage before the open one declares `output`.
    fn is_earlier(&self, output: &Output) -> bool {
        matches!((output.block, &self.stage), (Some((stage, _)), Some(here)) if (stage as u8) < here.block.stage as u8)
    }

    /// Where an earlier stage declares an output of this name.
    pub(super) fn earlier_output(&self, name: Name) -> Option<crate::base::source::Span> {
        let output = self.outputs.get(self.symbols[name.symbol.0 as usize].output as usize)?;
        if self.is_earlier(output) { Some(output.name.span) } else { None }
    }

    /// Gives an output the type of its first assignment.
    pub(super) fn type_output(&mut self, position: u32, ty: Type) -> Outcome<Lvalue> {
        let output = &mut self.outputs[position as usize];
        output.declaration.ty = ty;
        let Output { name, doc, declaration, .. } = *output;
        self.global(name, doc, &declaration)
    }

    /// Reports the outputs among the bindings from `scope` on that still have no type.
    pub(super) fn report_untyped_outputs(&mut self, scope: usize) {
        // An earlier error may be why: a misspelled assignment, say.
        let is_sure = self.report.errors == 0;
        for binding in &self.bindings[scope..] {
            if is_sure && matches!(binding.meaning, Meaning::UntypedOutput(_)) {
                let name = self.builder.module.names.text(binding.name.symbol);
                self.report.add(error!(
                    UnassignedOutput,
                    binding.name.span, "the output `{name}` is never assigned"
                ));
            }
        }
    }

    /// Fills in what an input leaves out from the output of its name in the nearest earlier stage.
    fn inherit(&mut self, name: Name, input: &mut Declaration) -> Outcome<()> {
        let mut source: Option<&Output> = None;
        let mut position = self.symbols[name.symbol.0 as usize].output;
        let here = self
            .stage
            .as_ref()
            .map(|stage| stage.block)
            .filter(|block| block.stage != Stage::Vertex);
        while let (Some(output), Some(here)) = (self.outputs.get(position as usize), here) {
            position = output.previous;
            let (stage, block_name) = output.block.unwrap_or((Stage::Vertex, None));
            let is_namesake = block_name.is_some()
                && block_name.map(|name| name.symbol) == here.name.map(|name| name.symbol);
            if (stage as u8) < here.stage as u8 && (source.is_none() || is_namesake) {
                source = Some(output);
                position = if is_namesake || here.name.is_none() { NONE } else { position };
            }
        }
        let (Some(source), Some(here)) = (source, here) else {
            if input.ty != Type::VOID {
                return Ok(());
            }
            let text = self.text(name.symbol);
            let error = error!(MissingModifier, name.span, "the input `{text}` needs a type")
                .label("no earlier stage in this file has an output of this name");
            let mut outputs = Vec::new();
            for output in &self.outputs[..self.outputs.len().min(MOST_OUTPUTS)] {
                if self.is_earlier(output) {
                    outputs.push(self.text(output.name.symbol));
                }
            }
            return fail(match nearest(text, &mut outputs.into_iter()) {
                Some(meant) => {
                    error.suggest("an output with a similar name exists", name.span, meant)
                }
                None => {
                    error.help(&format!("declare it in full, as in `in {text} location(0) : vec4`"))
                }
            });
        };
        let (from, qualifiers) = (source.declaration, &mut input.qualifiers);
        if qualifiers.location.is_none() {
            (qualifiers.location, qualifiers.component) =
                (from.qualifiers.location, from.qualifiers.component);
        }
        if input.ty != Type::VOID {
            return Ok(());
        }
        if from.ty == Type::VOID {
            return Err(super::REPORTED);
        }
        let interpolation = if here.stage == Stage::Fragment {
            &[Flags::FLAT, Flags::NOPERSPECTIVE, Flags::CENTROID, Flags::SAMPLE][..]
        } else {
            &[]
        };
        for &flag in interpolation.iter().chain(&[Flags::PATCH, Flags::PER_PRIMITIVE]) {
            if from.qualifiers.flags.has(flag) {
                qualifiers.flags = qualifiers.flags.with(flag);
            }
        }
        let per_vertex = self
            .builder
            .module
            .types
            .as_array(from.ty)
            .filter(|array| array.length == Length::Runtime);
        input.ty = per_vertex.map_or(from.ty, |array| array.element);
        if here.stage != Stage::Fragment && !qualifiers.flags.has(Flags::PATCH) {
            input.ty = self.builder.unsized_array_type(input.ty, name.span)?;
        }
        Ok(())
    }

    pub(super) fn modifiers(
        &mut self,
        written: &ast::Declaration,
        declaration: &mut Declaration,
    ) -> Outcome<()> {
        let (space, allowed) = keyword_facts(written.keyword);
        for modifier in &written.modifiers {
            self.check_repeats(modifier, &written.modifiers)?;
            let (text, qualifiers) = (self.text(modifier.name.symbol), &mut declaration.qualifiers);
            let Some(&known) =
                allowed.iter().find_map(|group| group.iter().find(|&&name| name == text))
            else {
                match Format::from_name(text) {
                    Some(format) if space == Space::Uniform && qualifiers.format.is_none() => {
                        qualifiers.format = Some(format)
                    }
                    Some(_) if space == Space::Uniform => {
                        return fail(error!(
                            InvalidModifier,
                            modifier.span, "an image has only one format"
                        ));
                    }
                    _ => {
                        return Err(self.unknown_modifier(
                            modifier,
                            &format!("`{}`", space.keyword()),
                            &allowed.concat(),
                        ));
                    }
                }
                self.no_arguments(modifier)?;
                continue;
            };
            match known {
                "set" => qualifiers.set = self.modifier_number(modifier)?,
                "binding" => qualifiers.binding = Some(self.modifier_number(modifier)?),
                "location" => qualifiers.location = Some(self.modifier_number(modifier)?),
                "component" => qualifiers.component = Some(self.modifier_number(modifier)?),
                "index" => qualifiers.index = Some(self.modifier_number(modifier)?),
                "stream" => qualifiers.stream = Some(self.modifier_number(modifier)?),
                "sampler_binding" => {
                    qualifiers.sampler_binding = Some(self.modifier_number(modifier)?)
                }
                "input_attachment_index" => {
                    qualifiers.input_attachment_index = Some(self.modifier_number(modifier)?)
                }
                "gradient" => self.require_derivatives(modifier.name)?,
                "offset" => declaration.offset = self.modifier_number(modifier)?,
                _ => {
                    self.no_arguments(modifier)?;
                    if let Some(&(_, flag)) = Flags::NAMED.iter().find(|flag| flag.0 == known) {
                        qualifiers.flags = qualifiers.flags.with(flag);
                    }
                    declaration.row_major |= known == "row_major";
                    declaration.layout = Layout::from_name(known).or(declaration.layout);
                }
            }
        }
        Ok(())
    }

    /// Refuses a modifier that repeats or contradicts one before it. A list that gets past this is
    /// short, so the time is linear.
    pub(super) fn check_repeats(&self, modifier: &Modifier, all: &[Modifier]) -> Outcome<()> {
        const EXCLUSIVE: [&[&str]; 5] = [
            &["std140", "std430", "scalar"],
            &["row_major", "column_major"],
            &["flat", "smooth", "noperspective"],
            &["centroid", "sample"],
            &["unroll", "dont_unroll"],
        ];
        for earlier in all {
            if std::ptr::eq(earlier, modifier) {
                break;
            }
            let (first, second) = (self.text(earlier.name.symbol), self.text(modifier.name.symbol));
            if earlier.name.symbol == modifier.name.symbol {
                return fail(
                    error!(InvalidModifier, modifier.span, "`{second}` is given twice")
                        .related(earlier.span, "first given here"),
                );
            }
            if earlier.arguments.is_empty()
                && EXCLUSIVE.iter().any(|group| group.contains(&first) && group.contains(&second))
            {
                return fail(
                    error!(InvalidModifier, modifier.span, "`{second}` contradicts `{first}`")
                        .related(earlier.span, "given here"),
                );
            }
        }
        Ok(())
    }

    pub(super) fn modifier_argument(&self, modifier: &Modifier) -> Outcome<ast::ExprId> {
        match modifier.arguments[..] {
            [argument] => Ok(argument),
            _ => fail(error!(
                InvalidModifier,
                modifier.span,
                "`{0}` takes one value, as in `{0}(1)`",
                self.text(modifier.name.symbol)
            )),
        }
    }

    pub(super) fn modifier_number(&mut self, modifier: &Modifier) -> Outcome<u32> {
        self.known_size(self.modifier_argument(modifier)?)
    }

    pub(super) fn no_arguments(&self, modifier: &Modifier) -> Outcome<()> {
        if modifier.arguments.is_empty() {
            return Ok(());
        }
        let text = self.text(modifier.name.symbol);
        fail(error!(InvalidModifier, modifier.span, "`{text}` takes no value").suggest(
            "write the name alone",
            modifier.span,
            text,
        ))
    }

    pub(super) fn unknown_modifier(
        &self,
        modifier: &Modifier,
        owner: &str,
        allowed: &[&str],
    ) -> Failed {
        let text = self.text(modifier.name.symbol);
        let error = error!(InvalidModifier, modifier.name.span, "{owner} has no modifier `{text}`");
        let formats = if owner == "`uniform`" { Format::names() } else { &[] };
        match nearest(text, &mut allowed.iter().chain(formats).copied()) {
            Some(meant) => {
                error.suggest("a modifier with a similar name exists", modifier.name.span, meant)
            }
            None if text == "group" && allowed.contains(&"set") => {
                error.suggest("a group is a set", modifier.name.span, "set")
            }
            None if allowed.is_empty() => error.note("it takes none"),
            None if formats.is_empty() => {
                error.note(&format!("it takes `{}`", allowed.join("`, `")))
            }
            None => error.note(&format!(
                "it takes `{}` and image formats such as `rgba8`",
                allowed.join("`, `")
            )),
        }
        .into()
    }
}

//! GLSL's qualifiers: what the words and the `layout(...)` entries say.

use super::ast::{Qualifiers, Word};
use super::placement::{self, *};
use crate::base::stage::Stage;
use crate::error;
use crate::ir::{self, Flags};
use crate::sema::ast::{Modifier, Name};
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Format, Layout, Space};

/// What a declaration's qualifiers say.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub space: Option<Space>,
    pub qualifiers: ir::Qualifiers,
    pub layout: Option<Layout>,
    pub row_major: Option<bool>,
    pub offset: Option<u32>,
    pub align: Option<u32>,
    pub constant_id: Option<u32>,
    /// The alignment, if it declares a buffer reference.
    pub reference: Option<u32>,
}

/// What `layout(...) uniform;` and its like have set for the declarations after them.
#[derive(Clone, Copy, Default)]
pub struct Defaults {
    uniform: Settings,
    buffer: Settings,
    shared: Settings,
    output: Settings,
}

impl Defaults {
    fn of(&mut self, space: Option<Space>) -> Option<&mut Settings> {
        match space? {
            Space::Uniform => Some(&mut self.uniform),
            Space::Storage => Some(&mut self.buffer),
            Space::Workgroup => Some(&mut self.shared),
            Space::Output => Some(&mut self.output),
            _ => None,
        }
    }
}

const FLAGS: [(Word, Flags); 14] = [
    (Word::Centroid, Flags::CENTROID),
    (Word::Sample, Flags::SAMPLE),
    (Word::Patch, Flags::PATCH),
    (Word::Flat, Flags::FLAT),
    (Word::NoPerspective, Flags::NOPERSPECTIVE),
    (Word::PerPrimitive, Flags::PER_PRIMITIVE),
    (Word::PerVertex, Flags::PER_VERTEX),
    (Word::Invariant, Flags::INVARIANT),
    (Word::Coherent, Flags::COHERENT),
    (Word::DeviceCoherent, Flags::COHERENT.with(Flags::DEVICE)),
    (Word::Volatile, Flags::VOLATILE),
    (Word::Restrict, Flags::RESTRICT),
    (Word::ReadOnly, Flags::READONLY),
    (Word::WriteOnly, Flags::WRITEONLY),
];

impl Checker<'_> {
    /// What `qualifiers` say on top of `inherited`. Any execution modes among them take effect.
    pub(super) fn settings(
        &mut self,
        qualifiers: &Qualifiers,
        subject: Subject,
        inherited: Settings,
    ) -> Outcome<Settings> {
        let mut settings = inherited;
        if qualifiers.span.is_none() {
            return Ok(settings);
        }
        settings.space = self.storage(qualifiers)?.or(inherited.space);
        let site = placement::site(subject, settings.space);
        self.check_words(qualifiers, site)?;
        if qualifiers.has_any(Word::Centroid, Word::WriteOnly) {
            for (word, flag) in FLAGS {
                if qualifiers.has(word) {
                    settings.qualifiers.flags = settings.qualifiers.flags.with(flag);
                }
            }
            self.c.has_precise_global |= qualifiers.has(Word::Precise);
        }
        for entry in &qualifiers.layout {
            self.layout_entry(entry, site, &mut settings)?;
        }
        if let Some(&mut defaults) = self.c.defaults.of(settings.space) {
            settings.layout = settings.layout.or(defaults.layout);
            settings.row_major = settings.row_major.or(defaults.row_major);
            settings.qualifiers.stream = settings.qualifiers.stream.or(defaults.qualifiers.stream);
            settings.qualifiers.xfb_buffer =
                settings.qualifiers.xfb_buffer.or(defaults.qualifiers.xfb_buffer);
        }
        if let Some(stride) = settings.qualifiers.xfb_stride.take() {
            self.declare_stride(
                settings.qualifiers.xfb_buffer.unwrap_or(0),
                stride,
                qualifiers.span,
            )?;
        }
        Ok(settings)
    }

    fn storage(&self, qualifiers: &Qualifiers) -> Outcome<Option<Space>> {
        use Space::*;
        // In the order of `Word`.
        const SPACES: [Space; 14] = [
            Input,
            Output,
            Function,
            Input,
            Output,
            Uniform,
            Storage,
            Workgroup,
            RayPayload,
            RayPayloadIn,
            HitAttribute,
            CallableData,
            CallableDataIn,
            TaskPayload,
        ];
        match qualifiers.storage() {
            0 => Ok(None),
            words
                if words & (words - 1) != 0
                    || qualifiers.has(Word::Inout)
                    || qualifiers.has(Word::Const) =>
            {
                fail(error!(
                    InvalidModifier,
                    qualifiers.span, "a variable can have only one storage qualifier"
                ))
            }
            _ if qualifiers.has(Word::Varying) && self.unit_stage() == Stage::Fragment => {
                Ok(Some(Input))
            }
            word => Ok(Some(SPACES[word.trailing_zeros() as usize])),
        }
    }

    pub(super) fn layout_entry(
        &mut self,
        entry: &Modifier,
        site: Sites,
        settings: &mut Settings,
    ) -> Outcome<()> {
        const BOUND: Sites = UNIFORM | BUFFER_BLOCK;
        const VARYINGS: Sites = VARYING | VARYING_BLOCK | VARYING_MEMBER | BUILTIN;
        // No qualifier is as long as this, and capitals make no difference.
        let (written, mut buffer) = (self.text(entry.name.symbol).as_bytes(), [0; 40]);
        let text = &mut buffer[..written.len().min(40)];
        text.copy_from_slice(&written[..text.len()]);
        text.make_ascii_lowercase();
        let (qualifiers, mut set) = (&mut settings.qualifiers, None);
        let (number, allowed) = match &*text {
            b"location" => (&mut qualifiers.location, VARYINGS | UNIFORM | PAYLOAD),
            b"binding" => (&mut qualifiers.binding, BOUND),
            b"set" => (&mut set, BOUND | BUFFERS),
            b"component" => (&mut qualifiers.component, VARYING | VARYING_MEMBER),
            b"index" => (&mut qualifiers.index, VARYING),
            b"stream" => (&mut qualifiers.stream, VARYINGS | OUTPUTS),
            b"input_attachment_index" => (&mut qualifiers.input_attachment_index, UNIFORM),
            b"xfb_buffer" => (&mut qualifiers.xfb_buffer, VARYINGS | OUTPUTS),
            b"xfb_offset" => (&mut qualifiers.xfb_offset, VARYINGS),
            b"xfb_stride" => (&mut qualifiers.xfb_stride, VARYINGS | OUTPUTS),
            b"offset" => (&mut settings.offset, BUFFER_MEMBER | UNIFORM),
            b"constant_id" => (&mut settings.constant_id, CONSTANT),
            b"align" => (&mut settings.align, BUFFER_BLOCK | BUFFER_MEMBER),
            b"buffer_reference_align" => (&mut settings.reference, BUFFER_BLOCK),
            text => {
                let text = str::from_utf8(text).unwrap_or("");
                return match layout_word(text, settings).filter(|_| entry.arguments.is_empty()) {
                    Some(allowed) if allowed & site == 0 => self.misplaced(entry, site, allowed),
                    Some(_) => Ok(()),
                    None => self.mode_entry(text, entry, site, settings.space),
                };
            }
        };
        if allowed & site == 0 {
            return self.misplaced(entry, site, allowed);
        }
        *number = Some(if text.ends_with(b"align") {
            self.alignment(entry)?
        } else {
            self.layout_number(entry)?
        });
        settings.qualifiers.set = set.unwrap_or(settings.qualifiers.set);
        Ok(())
    }

    pub(super) fn layout_number(&mut self, entry: &Modifier) -> Outcome<u32> {
        match entry.arguments[..] {
            [value] => self.known_size(value),
            _ => fail(error!(
                InvalidModifier,
                entry.span,
                "`{0}` needs a value, as in `{0} = 1`",
                self.text(entry.name.symbol)
            )),
        }
    }

    fn alignment(&mut self, entry: &Modifier) -> Outcome<u32> {
        match self.layout_number(entry)? {
            align if align.is_power_of_two() && align <= 1 << 16 => Ok(align),
            _ => fail(error!(
                InvalidModifier,
                entry.span, "an alignment is a power of two, up to 65536"
            )),
        }
    }

    /// `layout(std430) buffer;`, `invariant gl_Position;`, or any other qualifiers that have no type.
    pub(super) fn qualify(&mut self, qualifiers: &Qualifiers, names: &[Name]) -> Outcome<()> {
        let subject = match names {
            [] => Subject::Default,
            _ if qualifiers.has(Word::Buffer) => Subject::Block,
            _ if qualifiers.words == 0 => Subject::Constant,
            _ => Subject::Variable,
        };
        let settings = self.settings(qualifiers, subject, Settings::default())?;
        if let (Some(defaults), []) = (self.c.defaults.of(settings.space), names) {
            *defaults = settings;
        }
        names.iter().try_for_each(|&name| self.qualify_name(qualifiers, settings, name))
    }

    fn qualify_name(
        &mut self,
        qualifiers: &Qualifiers,
        settings: Settings,
        name: Name,
    ) -> Outcome<()> {
        let text = self.text(name.symbol);
        let others = qualifiers.words & !(1 << Word::Invariant as u8 | 1 << Word::Precise as u8);
        match settings {
            // `layout(buffer_reference) buffer Node;` lets a block point to one that comes later.
            Settings { reference: Some(_), .. } => self.reference_type(name).map(drop),
            _ if text == "atomic_uint" => self.counters(settings, name.span).map(drop),
            Settings { constant_id: Some(id), .. } if text.starts_with("gl_Max") => {
                let default = self.name(name).and_then(|limit| self.value_of(limit, name.span))?;
                let limit = self.specialized(name, id, default)?;
                self.c.specialized_limits.push((name.symbol, limit));
                Ok(())
            }
            _ if others != 0 || !qualifiers.layout.is_empty() => fail(
                error!(InvalidModifier, name.span, "`{text}` needs a type")
                    .note("only `invariant` and `precise` can be added to a variable later"),
            ),
            _ if self.c.entry.is_none() => Ok(()),
            _ if qualifiers.has(Word::Invariant) => self.make_invariant(name),
            _ if self.find(name.symbol).is_some() || self.is_builtin(name) => Ok(()),
            _ => Err(self.unknown_value(name)),
        }
    }
}

/// Takes an entry that has no value and is no mode. Returns where it may stand, if it is one.
fn layout_word(text: &str, settings: &mut Settings) -> Option<Sites> {
    const PACKED: Sites = BUFFER_BLOCK | BUFFERS | UNIFORM;
    let qualifiers = &mut settings.qualifiers;
    match (text, settings.space) {
        ("std140", _) => settings.layout = Some(Layout::Std140),
        ("std430", _) => settings.layout = Some(Layout::Std430),
        ("scalar", _) => settings.layout = Some(Layout::Scalar),
        // SPIR-V has every offset fixed, so these get the usual layout.
        ("shared" | "packed", _) => settings.layout = None,
        ("row_major" | "column_major", _) => {
            settings.row_major = Some(text == "row_major");
            return Some(PACKED | BUFFER_MEMBER);
        }
        ("push_constant", Some(Space::Uniform)) | ("shaderrecordext", Some(Space::Storage)) => {
            settings.space = Some(if text == "push_constant" {
                Space::PushConstant
            } else {
                Space::ShaderRecord
            });
            return Some(BUFFER_BLOCK);
        }
        ("buffer_reference", Some(Space::Storage)) => {
            settings.reference = settings.reference.or(Some(16));
            return Some(BUFFER_BLOCK);
        }
        ("descriptor_heap", _) => {
            qualifiers.flags = qualifiers.flags.with(Flags::HEAP);
            return Some(BUFFER_BLOCK | UNIFORM);
        }
        // The ray flags that need it show that themselves.
        ("primitive_culling", None) => return Some(STANDALONE),
        _ => {
            qualifiers.format = Some(Format::from_name(text)?);
            return Some(UNIFORM | PARAMETER);
        }
    }
    Some(PACKED)
}

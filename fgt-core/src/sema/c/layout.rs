//! GLSL's qualifiers: the words, the `layout(...)` entries and the execution modes among them.

use super::ast::{Qualifiers, Word};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::error;
use crate::ir::{self, Flags, Mode, Rvalue};
use crate::sema::ast::{Modifier, Name};
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Format, Layout, Space, Type};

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
    output: Settings,
}

impl Defaults {
    fn of(&mut self, space: Option<Space>) -> Option<&mut Settings> {
        match space? {
            Space::Uniform => Some(&mut self.uniform),
            Space::Storage => Some(&mut self.buffer),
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

const ENTRIES: [&str; 17] = [
    "location",
    "component",
    "index",
    "set",
    "binding",
    "offset",
    "align",
    "std140",
    "std430",
    "scalar",
    "row_major",
    "push_constant",
    "constant_id",
    "input_attachment_index",
    "buffer_reference",
    "local_size_x",
    "max_vertices",
];

impl Checker<'_> {
    /// What `qualifiers` say on top of `inherited`. Any execution modes among them take effect.
    pub(super) fn settings(
        &mut self,
        qualifiers: &Qualifiers,
        inherited: Settings,
    ) -> Outcome<Settings> {
        let mut settings = inherited;
        if qualifiers.span.is_none() {
            return Ok(settings);
        }
        settings.space = self.storage(qualifiers)?.or(inherited.space);
        if qualifiers.words >> Word::Centroid as u8 != 0 {
            for (word, flag) in FLAGS {
                if qualifiers.has(word) {
                    settings.qualifiers.flags = settings.qualifiers.flags.with(flag);
                }
            }
            self.c.has_precise_global |= qualifiers.has(Word::Precise);
        }
        for entry in &qualifiers.layout {
            self.layout_entry(entry, &mut settings)?;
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

    fn layout_entry(&mut self, entry: &Modifier, settings: &mut Settings) -> Outcome<()> {
        let text = self.text(entry.name.symbol).to_ascii_lowercase();
        let qualifiers = &mut settings.qualifiers;
        let number = match text.as_bytes() {
            b"location" => &mut qualifiers.location,
            b"binding" => &mut qualifiers.binding,
            b"set" => return self.layout_number(entry).map(|set| qualifiers.set = set),
            b"component" => &mut qualifiers.component,
            b"index" => &mut qualifiers.index,
            b"stream" => &mut qualifiers.stream,
            b"input_attachment_index" => &mut qualifiers.input_attachment_index,
            b"xfb_buffer" => &mut qualifiers.xfb_buffer,
            b"xfb_offset" => &mut qualifiers.xfb_offset,
            b"xfb_stride" => &mut qualifiers.xfb_stride,
            b"offset" => &mut settings.offset,
            b"constant_id" => &mut settings.constant_id,
            b"align" => return self.alignment(entry).map(|align| settings.align = Some(align)),
            b"buffer_reference_align" => {
                return self.alignment(entry).map(|align| settings.reference = Some(align));
            }
            _ if self.layout_word(&text, settings) && entry.arguments.is_empty() => return Ok(()),
            _ => return self.mode_entry(&text, entry, settings.space),
        };
        *number = Some(self.layout_number(entry)?);
        Ok(())
    }

    /// Takes an entry that has no value and is no mode, and says whether it is one.
    fn layout_word(&self, text: &str, settings: &mut Settings) -> bool {
        match (text, settings.space) {
            ("std140", _) => settings.layout = Some(Layout::Std140),
            ("std430", _) => settings.layout = Some(Layout::Std430),
            ("scalar", _) => settings.layout = Some(Layout::Scalar),
            // SPIR-V has every offset fixed, so these get the usual layout.
            ("shared" | "packed", _) => settings.layout = None,
            ("row_major", _) => settings.row_major = Some(true),
            ("column_major", _) => settings.row_major = Some(false),
            ("push_constant", Some(Space::Uniform)) => settings.space = Some(Space::PushConstant),
            ("shaderrecordext", Some(Space::Storage)) => settings.space = Some(Space::ShaderRecord),
            ("buffer_reference", Some(Space::Storage)) => {
                settings.reference = settings.reference.or(Some(16))
            }
            ("descriptor_heap", _) => {
                settings.qualifiers.flags = settings.qualifiers.flags.with(Flags::HEAP)
            }
            // The ray flags that need it show that themselves.
            ("primitive_culling", None) => {}
            _ if let Some(format) = Format::from_name(text) => {
                settings.qualifiers.format = Some(format)
            }
            _ => return false,
        }
        true
    }

    fn layout_number(&mut self, entry: &Modifier) -> Outcome<u32> {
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

    fn mode_entry(&mut self, text: &str, entry: &Modifier, space: Option<Space>) -> Outcome<()> {
        if let Some([axis @ b'x'..=b'z', rest @ ..]) =
            text.strip_prefix("local_size_").map(str::as_bytes)
            && let b"" | b"_id" = rest
        {
            return self.local_size((axis - b'x') as usize, !rest.is_empty(), entry);
        }
        let direction = if space == Some(Space::Input) { "input" } else { "output" };
        let spellings = [text.to_owned(), format!("{text}(N)"), format!("{direction}({text})")];
        let Some(row) =
            Mode::ROWS.iter().find(|row| spellings.iter().any(|spelling| spelling == row.spelling))
        else {
            // Each says what the target does anyway.
            if let ("origin_upper_left", false) | ("depth_any", _) = (text, self.c.is_for_opengl) {
                return Ok(());
            }
            let error = error!(
                InvalidModifier,
                entry.span,
                "the layout qualifier `{}` does not apply here",
                self.text(entry.name.symbol)
            );
            return fail(
                match crate::base::spelling::nearest(
                    text,
                    &mut ENTRIES.into_iter().chain(Format::names().iter().copied()),
                ) {
                    Some(meant) => error.suggest("a similar one exists", entry.name.span, meant),
                    None => error,
                },
            );
        };
        let count = if row.mode.takes_count() { Some(self.layout_number(entry)?) } else { None };
        let Some((stage, _)) = self.c.entry else { return Ok(()) };
        if self.builder.entry_mut(stage, entry.span)?.mode(row.mode) == Some(count.unwrap_or(0)) {
            return Ok(());
        }
        Ok(self.builder.add_mode(stage, row.mode, count, entry.span)?)
    }

    fn local_size(&mut self, axis: usize, is_id: bool, entry: &Modifier) -> Outcome<()> {
        let number = self.layout_number(entry)?;
        if self.c.entry.is_none() {
            return Ok(());
        }
        self.c.workgroup_size_span.get_or_insert(entry.span);
        let (earlier, one) = (self.c.workgroup_size[axis], self.builder.u32(1));
        let value = self.builder.u32(number);
        self.c.workgroup_size[axis] =
            Some(match earlier.map(|earlier| (earlier.value, self.builder.known(earlier))) {
                None | Some((_, Some(_))) if is_id => {
                    let name = ["workgroup_size_x", "workgroup_size_y", "workgroup_size_z"][axis];
                    self.builder.specialization_constant(
                        name,
                        number,
                        earlier.unwrap_or(one),
                        entry.span,
                    )?
                }
                // A size after an id is that constant's default.
                Some((ir::Value::Const(id), None)) if !is_id => {
                    let default = self.builder.module.constants.u32(number);
                    let constants = &mut self.builder.module.constants;
                    if let ir::ConstantKind::Specialized(position) = constants.get(id).kind {
                        constants.specialized[position as usize].default = default;
                    }
                    return Ok(());
                }
                Some((_, None)) => return Ok(()),
                Some((known, _)) if known != value.value => {
                    return fail(error!(
                        InvalidModifier,
                        entry.span, "the workgroup size is given again, differently"
                    ));
                }
                _ => value,
            });
        Ok(())
    }

    /// The size as it has been declared so far; an axis that has none is 1.
    fn workgroup_extents(&mut self) -> [Rvalue; 3] {
        let one = self.builder.u32(1);
        self.c.workgroup_size.map(|extent| extent.unwrap_or(one))
    }

    pub(super) fn workgroup_size_constant(&mut self, span: Span) -> Outcome<Rvalue> {
        let (extents, before) =
            (self.workgroup_extents(), std::mem::replace(&mut self.builder.constants_only, true));
        let size = self.builder.construct(Type::U32.with_rows(3), &extents, span);
        self.builder.constants_only = before;
        Ok(size?)
    }

    pub(super) fn finish_workgroup_size(&mut self) -> Outcome<()> {
        let has_workgroup = matches!(self.unit_stage(), Stage::Compute | Stage::Task | Stage::Mesh);
        let span = self.c.workgroup_size_span.or(self
            .c
            .unit
            .filter(|_| has_workgroup)
            .map(|unit| unit.span));
        let (Some((entry, _)), Some(span)) = (self.c.entry, span) else { return Ok(()) };
        let extents = self.workgroup_extents();
        let [x, y, z] =
            extents.map(|extent| self.builder.number(extent).map_or(4, |extent| extent.as_int()));
        let declared = self.builder.entry_mut(entry, span)?;
        if declared.mode(Mode::DerivativeQuads).is_some() && (x | y) & 1 != 0
            || declared.mode(Mode::DerivativeLinear).is_some() && x * y * z % 4 != 0
        {
            return fail(error!(
                InvalidModifier,
                span, "this workgroup does not divide into quads"
            ));
        }
        Ok(self.builder.set_workgroup_size(entry, extents, span)?)
    }

    /// `layout(std430) buffer;` or `invariant gl_Position;`
    pub(super) fn qualify(&mut self, qualifiers: &Qualifiers, names: &[Name]) -> Outcome<()> {
        let settings = self.settings(qualifiers, Settings::default())?;
        if let (Some(defaults), []) = (self.c.defaults.of(settings.space), names) {
            *defaults = settings;
        }
        for &name in names {
            // `layout(buffer_reference) buffer Node;` lets a block point to one that comes later.
            if settings.reference.is_some() {
                self.reference_type(name)?;
            } else if qualifiers.words & !(1 << Word::Invariant as u8 | 1 << Word::Precise as u8)
                != 0
                || !qualifiers.layout.is_empty()
            {
                return fail(
                    error!(InvalidModifier, name.span, "`{}` needs a type", self.text(name.symbol))
                        .note("only `invariant` and `precise` can be added to a variable later"),
                );
            } else if qualifiers.has(Word::Invariant) && self.c.entry.is_some() {
                self.make_invariant(name)?;
            }
        }
        Ok(())
    }
}

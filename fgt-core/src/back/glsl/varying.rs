//! Declares inputs and outputs.
//!
//! Where a version matches stages by name, what is matched is named after its location, so stages
//! link whatever each calls it: a block from 150 on, and before that the variable itself.

use std::fmt::Write;

use spirv::BuiltIn;

use super::builtin::feature;
use super::names::Scope;
use super::{Section, Writer};
use crate::analysis::GlobalUse;
use crate::analysis::reflect::GlslVarying;
use crate::base::sort::sort;
use crate::base::stage::Stage;
use crate::builtin::Variable;
use crate::config::glsl_feature::*;
use crate::ir::{Flags, Global, GlobalId, Mode};
use crate::types::{Scalar, Space};

/// In the order that versions before 420 insist on.
const QUALIFIERS: [(Flags, &str, &Feature); 7] = [
    (Flags::INVARIANT, "invariant ", &INVARIANT),
    (Flags::FLAT, "flat ", &FLAT),
    (Flags::NOPERSPECTIVE, "noperspective ", &NOPERSPECTIVE),
    (Flags::CENTROID, "centroid ", &CENTROID),
    (Flags::SAMPLE, "sample ", &INTERPOLATE_AT),
    (Flags::PER_PRIMITIVE, "perprimitiveEXT ", &MESH),
    (Flags::PER_VERTEX, "pervertexEXT ", &BARYCENTRIC),
];

/// The scalars that can be interpolated.
const SMOOTH: u16 = 1 << Scalar::F16 as u16 | 1 << Scalar::F32 as u16;

impl Writer<'_> {
    pub(super) fn varying(&mut self, id: GlobalId, global: &Global) {
        if let Some(variable) = global.builtin {
            return self.builtin_variable(id, global, variable);
        }
        if global.qualifiers.format.is_some() {
            self.globals[id.0 as usize].name = self.take(global.name, Scope::Stage);
            return;
        }
        let (version, types) = (self.version, &self.module.types);
        let (is_input, location) =
            (global.space == Space::Input, global.qualifiers.location.unwrap_or(0));
        let is_outer = self.entry.stage == if is_input { Stage::Vertex } else { Stage::Fragment };
        let scalars = types.facts(global.ty).scalar_set;
        if scalars & !SMOOTH != 0 {
            self.need(&INTEGER_VARYINGS);
        }
        if types.as_struct(self.innermost(global.ty)).is_some() {
            self.need(&COMPOSITE_VARYINGS);
        }
        if types.facts(global.ty).depth > 1 + u32::from(self.entry.is_arrayed(global)) {
            self.need(&NESTED_VARYINGS);
        }
        if is_outer && scalars >> Scalar::F64 as u16 & 1 != 0 {
            self.need(&DOUBLE_ATTRIBUTES);
        }
        let has_location = version.has(if is_outer { &LOCATIONS } else { &VARYING_LOCATIONS });
        let own = self.take(global.name, Scope::Stage);
        let spelling = &mut self.globals[id.0 as usize];
        (spelling.name, spelling.suffix) = (own, None);
        let (is_matched, is_legacy) = (!is_outer && !has_location, !version.has(&MODERN));
        let linked = is_matched.then(|| match global.qualifiers.component {
            Some(component @ 1..) => format!("fgt_location{location}_{component}"),
            _ => format!("fgt_location{location}"),
        });
        let known_as = if is_outer && is_legacy && !is_input {
            self.fragment_data(id, global, location)
        } else {
            self.varying_layout(global, has_location, is_outer);
            self.declare_varying(id, global, is_outer, linked.as_deref());
            linked.unwrap_or_else(|| self.text(own).into())
        };
        self.end(Section::Varyings);
        let source_name = self.module.names.text(global.name).into();
        let list = if is_input { &mut self.glsl.inputs } else { &mut self.glsl.outputs };
        list.push(GlslVarying { name: known_as, source_name, location });
    }

    fn varying_layout(&mut self, global: &Global, has_location: bool, is_outer: bool) {
        let qualifiers = &global.qualifiers;
        let nonzero = |number: Option<u32>| number.filter(|&number| number > 0);
        for (word, number, feature) in [
            ("location", qualifiers.location.filter(|_| has_location), &LOCATIONS),
            (
                "component",
                nonzero(qualifiers.component).filter(|_| has_location || is_outer),
                &COMPONENTS,
            ),
            ("index", nonzero(qualifiers.index), &DUAL_SOURCE),
            ("stream", nonzero(qualifiers.stream), &STREAMS),
            ("xfb_buffer", qualifiers.xfb_buffer, &FEEDBACK),
            ("xfb_stride", qualifiers.xfb_stride, &FEEDBACK),
            ("xfb_offset", qualifiers.xfb_offset, &FEEDBACK),
        ] {
            if let Some(number) = number {
                self.need(feature);
                self.layout_number(word, number);
            }
        }
        self.end_layout();
    }

    /// `linked` is the name that the stages match, unless they match locations.
    fn declare_varying(
        &mut self,
        id: GlobalId,
        global: &Global,
        is_outer: bool,
        linked: Option<&str>,
    ) {
        let (version, is_input) = (self.version, global.space == Space::Input);
        let (own, is_arrayed) = (self.globals[id.0 as usize].name, self.entry.is_arrayed(global));
        let mut flags = if is_outer { Flags::NONE } else { global.qualifiers.flags };
        let is_whole = self.module.types.facts(global.ty).scalar_set & !SMOOTH != 0;
        if is_whole && !is_outer && !flags.has(Flags::PATCH.with(Flags::PER_VERTEX)) {
            flags = flags.without(Flags::NOPERSPECTIVE).with(Flags::FLAT);
        }
        if is_input && version.has(&MODERN) {
            flags = flags.without(Flags::INVARIANT);
        }
        let keyword = match (version.has(&MODERN), flags.has(Flags::PATCH), is_input) {
            (false, ..) if is_outer => "attribute ",
            (false, ..) => "varying ",
            (_, true, true) => "patch in ",
            (_, true, false) => "patch out ",
            (_, _, true) => "in ",
            _ => "out ",
        };
        let (in_block, mut ty) = (linked.filter(|_| version.has(&VARYING_BLOCKS)), global.ty);
        if let Some(block) = in_block {
            _ = write!(self.out, "{keyword}{block} {{ ");
            ty = self.module.types.part(ty, 0).filter(|_| is_arrayed).unwrap_or(ty);
        }
        for (flag, word, feature) in QUALIFIERS {
            if flags.has(flag) {
                self.need(feature);
                self.put(word);
            }
        }
        self.put(if in_block.is_some() { "" } else { keyword });
        self.declared_type(ty, global.qualifiers.flags.has(Flags::RELAXED));
        match linked {
            Some(linked) => self.put(if in_block.is_some() { "value" } else { linked }),
            None => self.put_name(own),
        }
        if version.is_es() && flags.has(Flags::PER_VERTEX) {
            // ES does not take the three vertices for granted.
            self.put("[3]");
            self.lengths(self.module.types.part(ty, 0).unwrap_or(ty), false);
        } else {
            self.lengths(ty, is_arrayed && in_block.is_none());
        }
        let spelling = &mut self.globals[id.0 as usize];
        if in_block.is_some() {
            spelling.suffix = Some((self.names.table.intern(".value"), is_arrayed));
            self.put("; } ");
            self.put_name(own);
            self.put(if is_arrayed { "[];\n" } else { ";\n" });
        } else if let Some(linked) = linked {
            spelling.name = self.names.table.intern(linked);
            self.put("; // ");
            self.put_name(own);
            self.put("\n");
        } else {
            self.put(";\n");
        }
    }

    /// Before 130, a fragment output is a part of `gl_FragData`. Gives that part's name.
    fn fragment_data(&mut self, id: GlobalId, global: &Global, location: u32) -> String {
        if location > 0 {
            self.need(&DRAW_BUFFERS);
        }
        if global.qualifiers.index.is_some_and(|index| index > 0) {
            self.refuse("dual-source blending");
        }
        let (first, rows) = (global.qualifiers.component.unwrap_or(0), global.ty.rows());
        let mut name = format!("gl_FragData[{location}]");
        if rows < 4 {
            name = name + "." + &"xyzw"[first as usize..(first + rows) as usize];
        }
        self.globals[id.0 as usize].name = self.names.table.intern(&name);
        name
    }

    fn builtin_variable(&mut self, id: GlobalId, global: &Global, variable: Variable) {
        let (version, stage) = (self.version, self.entry.stage);
        let (builtin, mut name) = (variable.spirv(stage, true), variable.glsl_name());
        let (capability, is_fragment) =
            (feature(variable.capability(stage)), stage == Stage::Fragment);
        let own = match builtin {
            BuiltIn::VertexId => {
                name = if version.is_vulkan() { "gl_VertexIndex" } else { "gl_VertexID" }.into();
                Some(&VERTEX_ID)
            }
            BuiltIn::InstanceId => Some(&INSTANCE_ID),
            BuiltIn::BaseVertex | BuiltIn::BaseInstance | BuiltIn::DrawIndex => {
                name += if version.has(&DRAW_PARAMETERS) || stage != Stage::Vertex {
                    ""
                } else {
                    "ARB"
                };
                None
            }
            BuiltIn::FragDepth => {
                if version.is_es() && self.entry.mode(Mode::EarlyFragmentTests).is_some() {
                    self.refuse("`gl_frag_depth` beside `early_fragment_tests`");
                }
                name += if version.has(&FRAG_DEPTH) { "" } else { "EXT" };
                Some(&FRAG_DEPTH)
            }
            BuiltIn::Layer | BuiltIn::ViewportIndex if is_fragment => Some(&FRAGMENT_LAYER),
            BuiltIn::PrimitiveId if is_fragment => Some(&GEOMETRY),
            BuiltIn::InvocationId if stage == Stage::Geometry => Some(&INVOCATIONS),
            BuiltIn::SampleMask => Some(&SAMPLE_VARIABLES),
            BuiltIn::PointCoord => Some(&POINT_COORD),
            BuiltIn::HelperInvocation => Some(&HELPER),
            _ => None,
        };
        [capability, own].into_iter().flatten().for_each(|feature| self.need(feature));
        self.need_type(self.innermost(global.ty));
        let (block, member) = name.split_at(name.find('.').unwrap_or(name.len()));
        let spelling = &mut self.globals[id.0 as usize];
        spelling.name = self.names.table.intern(block);
        spelling.suffix =
            Some((self.names.table.intern(member), true)).filter(|_| !member.is_empty());
        if !member.is_empty() {
            return;
        }
        if global.qualifiers.flags.has(Flags::INVARIANT) && global.space == Space::Output {
            self.need(&INVARIANT);
            _ = writeln!(self.out, "invariant {name};");
        }
        if matches!(builtin, BuiltIn::ClipDistance | BuiltIn::CullDistance)
            && global.qualifiers.xfb_offset.is_none()
        {
            let direction = if is_fragment { "in" } else { "out" };
            _ = writeln!(self.out, "{direction} float {name}[{}];", global.implicit_length.max(1));
        }
        self.end(Section::Varyings);
    }

    /// Declares the blocks of built-in variables again, where a member has a length or a qualifier.
    pub(super) fn builtin_blocks(&mut self, globals: &[GlobalUse]) {
        for (instance, space) in [
            ("gl_in", Space::Input),
            ("gl_out", Space::Output),
            ("gl_MeshVerticesEXT", Space::Output),
            ("", Space::Output),
        ] {
            let mut members = Vec::new();
            for global in globals.iter().map(|used| self.module.global(used.global)) {
                use BuiltIn::*;
                if let (
                    Some(Position | PointSize | ClipDistance | CullDistance),
                    Some(variable),
                    true,
                ) = (global.spirv_builtin(), global.builtin, global.space == space)
                    && let name = variable.glsl_name()
                    && let (block, member) = name.split_once('.').unwrap_or(("", &name))
                    && block == instance
                {
                    members.push((global, member.to_owned()));
                }
            }
            // OpenGL would want every stage to declare the same members, so it sizes them itself.
            let is_sized = !instance.is_empty() && self.version.is_vulkan();
            let is_invariant = |global: &Global| {
                space == Space::Output && global.qualifiers.flags.has(Flags::INVARIANT)
            };
            let is_needed = |(global, _): &(&Global, String)| {
                is_sized && global.implicit_length > 0
                    || global.qualifiers.xfb_offset.is_some()
                    || !instance.is_empty() && is_invariant(global)
            };
            if !members.iter().any(is_needed) {
                continue;
            }
            self.need(&BUILT_IN_BLOCKS);
            if let Some(captured) = members.iter().find(|it| it.0.qualifiers.xfb_offset.is_some()) {
                let mut block = captured.0.clone();
                block.qualifiers.xfb_offset = None;
                self.varying_layout(&block, false, false);
            }
            self.put(if space == Space::Input { "in " } else { "out " });
            self.put(if instance.ends_with("EXT") {
                "gl_MeshPerVertexEXT {\n"
            } else {
                "gl_PerVertex {\n"
            });
            for (global, name) in members {
                self.put("    ");
                if let Some(offset) = global.qualifiers.xfb_offset {
                    self.layout_number("xfb_offset", offset);
                    self.end_layout();
                }
                if is_invariant(global) && !instance.is_empty() {
                    self.put("invariant ");
                }
                let ty = self.innermost(global.ty);
                self.declared_type(ty, false);
                _ = match name.ends_with("Distance") {
                    true => writeln!(self.out, "{name}[{}];", global.implicit_length.max(1)),
                    false => writeln!(self.out, "{name};"),
                };
            }
            _ = if instance.is_empty() {
                writeln!(self.out, "}};")
            } else {
                writeln!(self.out, "}} {instance}[];")
            };
            self.end(Section::Varyings);
        }
    }

    /// Declares the inputs and outputs that have been given formats, as pixel local storage.
    pub(super) fn pixel_local(&mut self, globals: &[GlobalUse]) {
        if self.options.pixel_local.is_empty() {
            return;
        }
        for (space, head) in [
            (Space::Input, "__pixel_local_inEXT fgt_PixelsIn {\n"),
            (Space::Output, "__pixel_local_outEXT fgt_PixelsOut {\n"),
        ] {
            let mut members = Vec::new();
            for used in globals {
                let global = self.module.global(used.global);
                if global.space == space && global.qualifiers.format.is_some() {
                    members.push((global.qualifiers.location.unwrap_or(0), used.global.0));
                }
            }
            sort(&mut members);
            if members.is_empty() {
                continue;
            }
            self.need(&PIXEL_LOCAL);
            self.put(head);
            for (_, id) in members {
                let id = GlobalId(id);
                let global = self.module.global(id);
                let format = global.qualifiers.format.map_or("", |format| format.name());
                _ = write!(self.out, "    layout({format}) ");
                self.declared_type(global.ty, global.qualifiers.flags.has(Flags::RELAXED));
                self.put_name(self.globals[id.0 as usize].name);
                self.put(";\n");
                self.span = global.span;
            }
            self.put("};\n");
            if space == Space::Output && !self.glsl.outputs.is_empty() {
                self.refuse("ordinary outputs beside those in pixel local storage");
            }
            self.end(Section::Varyings);
        }
    }
}

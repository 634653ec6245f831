//! Textures and bindings as OpenGL has them: every texture with its sampler, a subpass input as a
//! texture, and one range of bindings for each kind of resource.

use crate::analysis::Uses;
use crate::analysis::reflect::Origin;
use crate::base::diagnostic::Fallible;
use crate::base::hash::{HashIndex, mix};
use crate::base::sort::sort;
use crate::builtin::Slot;
use crate::config::GlslVersion;
use crate::ir::{Global, GlobalId, Inst, InstId, Module, Op, Qualifiers, Value};
use crate::pass::edit::{Editor, may_have};
use crate::pass::lower::{add_global, arrayed_as, builtin_input, element_kind};
use crate::types::{Dimension, Image, Scalar, Space, Type, TypeKind};

/// A texture, a sampler with its element if that is known, and the combined type.
type Key = (GlobalId, Option<(GlobalId, Option<u32>)>, Type);

/// The combined samplers that stand for separate textures and samplers.
#[derive(Default)]
pub struct Pairs {
    list: Vec<(Key, GlobalId)>,
    index: HashIndex,
}

impl Pairs {
    /// Tells whether the function may have changed.
    pub fn rewrite(
        &mut self,
        editor: &mut Editor,
        version: GlslVersion,
        origins: &mut Vec<Origin>,
    ) -> Fallible<bool> {
        let types = &editor.module.types;
        let is_separate = |ty| {
            matches!(
                types.kind(ty),
                TypeKind::Sampler { .. } | TypeKind::Image(Image { storage: false, .. })
            )
        };
        if version.is_vulkan()
            || !may_have(&editor.function, |it| matches!(it.op, Op::Load) && is_separate(it.ty))
        {
            return Ok(false);
        }
        let mut result = Ok(true);
        let is_wanted = |inst: &Inst| match inst.op {
            Op::Builtin(form) => matches!(form.slots(), [Slot::Image, ..]),
            Op::Construct | Op::Access | Op::Load => !inst.ty.pointee().is_numeric(),
            _ => false,
        };
        editor.each_of(is_wanted, &mut |editor, id, inst| {
            self.edit(editor, id, &inst, version, origins).unwrap_or_else(|error| {
                result = Err(error);
                true
            })
        });
        result
    }

    /// Says whether the instruction stays.
    fn edit(
        &mut self,
        editor: &mut Editor,
        id: InstId,
        inst: &Inst,
        version: GlslVersion,
        origins: &mut Vec<Origin>,
    ) -> Fallible<bool> {
        let ty = match inst.op {
            Op::Builtin(_) if inst.operand_count > 0 => {
                editor.type_of(editor.function.operand(inst, 0))
            }
            _ => inst.ty.pointee(),
        };
        match (inst.op, editor.module.types.kind(ty)) {
            (Op::Builtin(_), &TypeKind::Image(image)) if !image.storage => {
                let texture = editor.function.operand(inst, 0);
                if image.dimension == Dimension::Subpass {
                    self.subpass_load(editor, inst, image, version, origins)?;
                    editor.take_over(id);
                    return Ok(true);
                }
                let ty = editor.module.types.opaque(TypeKind::SampledImage(image));
                let combined = self.load(editor, texture, None, ty, version, origins)?;
                editor.function.operands[inst.first_operand as usize] = combined;
            }
            (Op::Construct, TypeKind::SampledImage(_)) => {
                let [texture, sampler] = [0, 1].map(|at| editor.function.operand(inst, at));
                self.load(editor, texture, Some(sampler), ty, version, origins)?;
                editor.take_over(id);
            }
            (Op::Access | Op::Load, TypeKind::Sampler { .. }) => return Ok(false),
            (Op::Access | Op::Load, TypeKind::Image(image)) => return Ok(image.storage),
            _ => {}
        }
        Ok(true)
    }

    fn subpass_load(
        &mut self,
        editor: &mut Editor,
        inst: &Inst,
        image: Image,
        version: GlslVersion,
        origins: &mut Vec<Origin>,
    ) -> Fallible<()> {
        let input = editor.function.operand(inst, 0);
        if let (global, _) = source(editor, input)
            && editor.module.global(global).space == Space::Input
        {
            // It is in pixel local storage now, with the components that its format has.
            let mut parts = vec![editor.load(Value::Global(global))];
            for row in editor.type_of(parts[0]).rows()..4 {
                parts.push(editor.filled(inst.ty.component(), (row == 3).into()));
            }
            if parts.len() > 1 {
                editor.add(Op::Construct, inst.ty, &parts);
            }
            return Ok(());
        }
        let flat = TypeKind::SampledImage(Image { dimension: Dimension::D2, ..image });
        let ty = editor.module.types.opaque(flat);
        let texture = self.load(editor, input, None, ty, version, origins)?;
        let position = builtin_input(editor.module, "gl_frag_coord");
        let position = editor.load(Value::Global(position));
        let position = editor.add(Op::Shuffle([0, 1, 0, 0]), Type::VEC2, &[position; 2]);
        let texel = editor.cast(Op::Convert, position, Scalar::I32);
        let last = match image.multisampled {
            true => editor.function.operand(inst, 1),
            false => editor.filled(Type::I32, 0),
        };
        editor.call("texel_fetch", &[texture, texel, last]);
        Ok(())
    }

    /// Loads the combined sampler of type `ty` that stands for a texture and a sampler.
    fn load(
        &mut self,
        editor: &mut Editor,
        texture: Value,
        sampler: Option<Value>,
        ty: Type,
        version: GlslVersion,
        origins: &mut Vec<Origin>,
    ) -> Fallible<Value> {
        let (texture, access) = source(editor, texture);
        let index_of = |access: Option<Inst>| access.map(|it| editor.function.operand(&it, 1));
        let index = index_of(access);
        let sampler = match sampler.map(|it| source(editor, it)).map(|it| (it.0, index_of(it.1))) {
            None => None,
            Some((sampler, None)) => Some((sampler, Some(0))),
            Some((sampler, Some(own))) => match editor.module.integer(own) {
                Some(element) => Some((sampler, Some(element as u32))),
                None if index.is_some_and(|index| are_equal(editor, own, index)) => {
                    Some((sampler, None))
                }
                None => {
                    let error = version.cannot_have("samplers apart from textures", editor.span);
                    return Err(
                        error.help("index the samplers with a constant, or as the textures")
                    );
                }
            },
        };
        let global = self.combined(editor.module, (texture, sampler, ty), origins)?;
        let mut pointer = Value::Global(global);
        if let (Some(access), Some(index)) = (access, index) {
            pointer = editor.access(pointer, 0, index);
            if let Value::Inst(id) = pointer {
                editor.function.inst_mut(id).flags = access.flags;
            }
        }
        Ok(editor.load(pointer))
    }

    fn combined(
        &mut self,
        module: &mut Module,
        key: Key,
        origins: &mut Vec<Origin>,
    ) -> Fallible<GlobalId> {
        let (texture, sampler, ty) = key;
        let partner = sampler.map_or(0, |(id, at)| mix(id.0 as u64 + 1, at.unwrap_or(0) as u64));
        let hash = mix(mix(9, texture.0 as u64), partner);
        if let Some(known) = self.index.find(hash, |at| self.list[at as usize].0 == key) {
            return Ok(self.list[known as usize].1);
        }
        let (mut global, mut origin) =
            (module.global(texture).clone(), origins[texture.0 as usize]);
        if let Some((sampler, element)) = sampler {
            let Global { name, qualifiers: Qualifiers { set, binding, .. }, .. } =
                *module.global(sampler);
            origin.sampler = Some((set, binding.unwrap_or(0), element));
            let name = [module.names.text(global.name), module.names.text(name)].join("_");
            global.name = module.names.intern(&name);
        }
        global.ty = arrayed_as(&mut module.types, global.ty, ty, global.span)?;
        global.qualifiers.input_attachment_index = None;
        origins.resize(module.globals.len(), Origin::default());
        origins.push(origin);
        let combined = add_global(module, global);
        self.index.insert(hash, self.list.len() as u32);
        self.list.push((key, combined));
        Ok(combined)
    }
}

/// Whether two indices are one value, or have just been worked out alike, as for `a[i]` and `b[i]`.
fn are_equal(editor: &Editor, one: Value, other: Value) -> bool {
    let function = &editor.function;
    let only_reads = |id: &&InstId| {
        use Op::*;
        matches!(function.inst(**id).op, Load | Access | Extract(_) | Convert | Bitcast | Binary(_))
    };
    let body = &function.region(editor.region).body;
    let recent = &body[body.len() - body.iter().rev().take(32).take_while(only_reads).count()..];
    let (mut pending, mut steps) = (vec![(one, other)], 0..256);
    while let Some((one, other)) = pending.pop() {
        let (one, other) = match (one, other, steps.next()) {
            _ if one == other => continue,
            (Value::Inst(a), Value::Inst(b), Some(_))
                if recent.contains(&a) && recent.contains(&b) =>
            {
                (function.inst(a), function.inst(b))
            }
            _ => return false,
        };
        if (one.op, one.ty) != (other.op, other.ty) {
            return false;
        }
        pending.extend(
            function.operands(one).iter().copied().zip(function.operands(other).iter().copied()),
        );
    }
    true
}

/// The variable that an opaque value is loaded from, and the `Access` into it if it is an array.
fn source(editor: &Editor, mut value: Value) -> (GlobalId, Option<Inst>) {
    let mut access = None;
    while let Value::Inst(id) = value {
        let inst = editor.function.inst(id);
        if inst.op == Op::Access {
            access = Some(*inst);
        }
        value = editor.function.operand(inst, 0);
    }
    let Value::Global(global) = value else { unreachable!("an opaque value traces to a variable") };
    (global, access)
}

/// Gives each resource its binding plus `stride` for each set, or the next that is free.
///
/// So files that are compiled apart agree, unless an array or a second sampler pushes others on.
pub fn flatten_bindings(module: &mut Module, uses: &Uses, origins: &[Origin], stride: u32) {
    let mut order = Vec::new();
    for used in uses.entries.iter().flat_map(|entry| &entry.globals) {
        let (id, global) = (used.global.0, module.global(used.global));
        let Some(binding) = global.qualifiers.binding else { continue };
        let point = match element_kind(&module.types, global.ty) {
            TypeKind::Image(_) => 0,
            _ => global.space as u128,
        };
        let wanted = global.qualifiers.set.saturating_mul(stride).saturating_add(binding);
        let set = global.qualifiers.set as u128;
        order.push(point << 96 | (wanted as u128) << 64 | set << 32 | id as u128);
    }
    sort(&mut order);
    order.dedup();
    let (mut last, mut binding, mut end) = (None, 0, 0u32);
    for key in order {
        let (point, id) = (key >> 96, key as u32 as usize);
        let this = (point, origins[id].binding, origins[id].sampler);
        if last != Some(this) {
            let free = if last.is_some_and(|last| last.0 == point) { end } else { 0 };
            (binding, end) = (free.max((key >> 64) as u32), 0);
        }
        let global = &mut module.globals[id];
        let count = module.types.as_array(global.ty).and(module.types.part_count(global.ty));
        (last, end) = (Some(this), end.max(binding.saturating_add(count.unwrap_or(1))));
        (global.qualifiers.set, global.qualifiers.binding) = (0, Some(binding));
    }
}

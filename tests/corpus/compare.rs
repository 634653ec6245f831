//! Finds the first difference between the reference and our module, in interface or in values.

use std::collections::{BTreeMap, BTreeSet};

use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op};

use crate::execute::{Number, Values};
use crate::interface::Interface;
use crate::module::number;

/// How far two floats may be apart, as a share of the larger or of [`SMALL`].
const TOLERANCE: f64 = 2e-3;
const SMALL: f64 = 0.05;

/// What may be there under each key: aliases share one.
type Facts = BTreeMap<String, BTreeSet<String>>;

fn facts(interface: &Interface, only_used: bool) -> Facts {
    let (module, mut facts) = (&interface.module, Facts::new());
    let mut add = |key: &str, text| _ = facts.entry(key.to_owned()).or_default().insert(text);
    for it in interface.resources.iter().filter(|it| !only_used || interface.is_used(it.variable)) {
        let index = module.decoration((it.variable, None), Decoration::InputAttachmentIndex);
        let ty = interface.describe(it.ty, (0, None), 1);
        let index = index.map_or(String::new(), |index| format!(" at {index}"));
        add(&it.key, format!("{} {:?} {ty}{index}", it.count.unwrap_or(0), it.class));
    }
    for it in interface.varyings.iter().filter(|it| it.location.is_some()) {
        let mut qualifiers = it.qualifiers.clone();
        // Interpolation counts only where it is done.
        if interface.model != ExecutionModel::Fragment || it.is_output {
            qualifiers.retain(|&it| it == Decoration::Patch);
        }
        if !only_used || interface.is_used(it.variable) {
            add(&it.key, format!("{}x{} {qualifiers:?}", it.scalar, it.count));
        }
    }
    facts
}

/// The id, size and default of each specialization constant. Several can have one id.
fn constants(interface: &Interface) -> Vec<(u32, String)> {
    let module = &interface.module;
    let constants = module.raw.types_global_values.iter().filter_map(|it| {
        let id = module.decoration((it.result_id?, None), Decoration::SpecId)?;
        Some((
            id,
            format!(
                "{} bits of {:?}",
                module.components(it.result_type?)?.0.bits,
                module.constant(it.result_id?)?
            ),
        ))
    });
    constants.collect()
}

/// The stage and its execution modes, with the workgroup size however it is given.
fn modes(interface: &Interface) -> BTreeSet<String> {
    use ExecutionMode::*;
    let module = &interface.module;
    let (mut modes, mut size) = (BTreeSet::from([format!("{:?}", interface.model)]), None);
    let sizes = |ids: &[_]| ids.iter().map(|id| module.constant(number(id)).unwrap_or(1)).collect();
    for it in &module.raw.execution_modes {
        let values: Vec<u32> = it.operands[2..].iter().map(number).collect();
        match (it.operands[1].unwrap_execution_mode(), &values[..]) {
            (LocalSize, _) => size = Some(values),
            (LocalSizeId, _) => size = Some(sizes(&it.operands[2..])),
            // These are defaults, or follow from the code.
            (Invocations, [1]) | (SpacingEqual | VertexOrderCcw | DepthReplacing, _) => {}
            (mode, _) => _ = modes.insert(format!("{mode:?} {values:?}")),
        }
    }
    for it in module.raw.types_global_values.iter().filter(|it| it.class.opcode != Op::Variable) {
        let builtin =
            it.result_id.and_then(|id| module.decoration((id, None), Decoration::BuiltIn));
        if builtin == Some(BuiltIn::WorkgroupSize as u32) {
            size = Some(sizes(&it.operands));
        }
    }
    modes.extend(size.map(|size| format!("workgroup size {size:?}")));
    modes
}

/// Ours may leave out inputs and resources, but no output that the reference writes.
pub fn interfaces(theirs: &Interface, ours: &Interface) -> Option<String> {
    let (declared, used) = (facts(theirs, false), facts(ours, true));
    for (key, found) in &used {
        match declared.get(key) {
            Some(expected) if found.is_subset(expected) => {}
            Some(expected) => return Some(format!("{key} is {found:?}, not {expected:?}")),
            // Each compiler has its own name for the block of loose uniforms.
            None if ours.by_name => {}
            None => return Some(format!("{key} is not in the reference")),
        }
    }
    let all = facts(ours, false);
    if let Some(key) =
        facts(theirs, true).keys().find(|&key| key.starts_with("output ") && !all.contains_key(key))
    {
        return Some(format!("{key} is missing"));
    }
    let expected = constants(theirs);
    for (id, found) in constants(ours) {
        let same_id = || expected.iter().filter(|it| it.0 == id);
        if let Some((_, expected)) = same_id().next().filter(|_| same_id().all(|it| it.1 != found))
        {
            return Some(format!("specialization constant {id} is {found}, not {expected}"));
        }
    }
    let (expected, found) = (modes(theirs), modes(ours));
    (expected != found).then(|| format!("the modes are {found:?}, not {expected:?}"))
}

/// Where the reference is not finite, the shader is taken to have left the defined range.
fn agree(expected: Number, found: Number) -> bool {
    match (expected, found) {
        (Number::Float(expected, step), Number::Float(found, _)) => {
            let allowed = TOLERANCE * expected.abs().max(SMALL) + step;
            !expected.is_finite() || (expected - found).abs() <= allowed
        }
        _ => expected == found,
    }
}

/// An output that one module lacks counts as zeros, which is what an unwritten one holds.
pub fn values(expected: &Values, found: &Values) -> Option<String> {
    let keys: BTreeSet<_> = expected.lists.keys().chain(found.lists.keys()).collect();
    keys.into_iter().find_map(|key| {
        let zeros = |like: &Vec<Number>| like.iter().map(|it| it.zero()).collect();
        let (expected, found): (Vec<_>, Vec<_>) =
            match (expected.lists.get(key), found.lists.get(key)) {
                (Some(expected), Some(found)) => (expected.clone(), found.clone()),
                _ if !key.starts_with("output ") => return None,
                (Some(expected), None) => (expected.clone(), zeros(expected)),
                (None, found) => (zeros(found?), found?.clone()),
            };
        let mut wrong =
            (0..expected.len().min(found.len())).filter(|&at| !agree(expected[at], found[at]));
        let at = wrong.next()?;
        let (count, all) = (wrong.count() + 1, expected.len());
        Some(format!(
            "{count} of {all} in {key}; number {at} is {}, not {}",
            found[at], expected[at]
        ))
    })
}

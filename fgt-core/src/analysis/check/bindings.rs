//! The numbers by which the host finds things: bindings, and the ids of specialization constants.

use super::Checker;
use super::declarations::RAY_TRACING;
use crate::base::limit::DIAGNOSTICS;
use crate::base::sort::sort;
use crate::base::stage::Stage;
use crate::error;
use crate::ir::{Flags, Global};
use crate::types::Space;

/// A claim on a number. Sorted, the claims on one number come together: the file's, then each
/// block's. From the top: the number (64 bits), the entry point plus one (32), and the claimant (32).
fn claim(number: u64, entry: Option<u32>, claimant: usize) -> u128 {
    let entry = if let Some(entry) = entry { entry + 1 } else { 0 };
    (number as u128) << 64 | (entry as u128) << 32 | claimant as u128
}

fn entry_of(claim: u128) -> Option<u32> {
    ((claim >> 32) as u32).checked_sub(1)
}

impl<'a> Checker<'a> {
    pub(super) fn bindings(&mut self) {
        let mut claims = Vec::new();
        for (id, global) in self.module.globals.iter().enumerate() {
            let set = (global.qualifiers.set as u64) << 32;
            if let (Space::Handle | Space::Uniform | Space::Storage, Some(binding)) =
                (global.space, global.qualifiers.binding)
            {
                claims.push(claim(set | binding as u64, global.entry, id * 2));
                if let Some(second) = global.qualifiers.sampler_binding {
                    claims.push(claim(set | second as u64, global.entry, id * 2 + 1));
                }
            }
        }
        for (first, second) in self.clashes(claims, Checker::can_share_binding) {
            let describe = |claim| {
                let prefix = if claim & 1 == 1 { "the sampler of " } else { "" };
                format!("{prefix}`{}`", self.name(self.claimant(claim)))
            };
            let (one, other) = (self.claimant(first), self.claimant(second));
            let (set, binding) = ((first >> 96) as u32, (first >> 64) as u32);
            let message = format!("two resources have binding {binding} of set {set}");
            let mut error = error!(BindingConflict, other.span, "{message}")
                .label(&format!("given again to {}", describe(second)))
                .related(one.span, &format!("first given to {}", describe(first)));
            if one.entry.is_some() && one.entry != other.entry {
                error = error.note(
                    "these stages share a pipeline, where a binding is one resource, with one name \
                     and one type",
                );
            }
            self.add(error.help(
                "change one binding or, if these are views of one resource, mark both `aliased`",
            ));
        }
    }

    /// HLSL's classes of registers share one range of bindings, where only a texture and a sampler
    /// can be one descriptor. DXC lets any overlap, so this is a warning.
    #[cfg(feature = "hlsl")]
    pub(super) fn registers(&mut self) {
        use crate::types::TypeKind::{Image, Sampler};
        for entry in &self.uses.entries {
            let mut claims = Vec::new();
            for used in &entry.globals {
                let given = &self.module.global(used.global).qualifiers;
                if let Some(binding) = given.binding {
                    let place = (given.set as u64) << 32 | binding as u64;
                    claims.push(claim(place, None, used.global.0 as usize * 2));
                }
            }
            let can_share = |this: &Checker, first, second| {
                let [one, other] = [first, second].map(|claim| this.claimant(claim));
                match [one, other].map(|global| this.module.types.kind(this.element(global.ty))) {
                    _ if [one, other]
                        .iter()
                        .all(|view| view.qualifiers.flags.has(Flags::ALIASED)) =>
                    {
                        true
                    }
                    [Image(image), Sampler { .. }] | [Sampler { .. }, Image(image)] => {
                        !image.storage
                    }
                    [Image(one), Image(other)] => one.storage == other.storage,
                    _ => one.space == other.space && one.space != Space::Handle,
                }
            };
            for (first, second) in self.clashes(claims, can_share) {
                let (one, other, binding) =
                    (self.claimant(first), self.claimant(second), (first >> 64) as u32);
                let warning = error!(BindingConflict, other.span, "two kinds of resource have binding {binding}, so no pipeline can use this shader")
.related(one.span, "the other")
.help("give them `[[vk::binding]]`, or move the classes of registers apart with the option `hlsl_shift`");
                self.report.add(warning.warning());
            }
        }
    }

    fn claimant(&self, claim: u128) -> &'a Global {
        &self.module.globals[claim as u32 as usize / 2]
    }

    fn can_share_binding(&self, first: u128, second: u128) -> bool {
        let (one, other) = (self.claimant(first), self.claimant(second));
        let is_aliased = |global: &Global| global.qualifiers.flags.has(Flags::ALIASED);
        let is_repeated = one.entry.is_some()
            && one.entry != other.entry
            && (one.name, one.space, one.ty) == (other.name, other.space, other.ty)
            && one.qualifiers.format == other.qualifiers.format;
        first & 1 == second & 1 && (is_repeated || is_aliased(one) && is_aliased(other))
    }

    pub(super) fn specialization_ids(&mut self) {
        let constants = &self.module.constants.specialized;
        if constants.len() < 2 {
            return;
        }
        let mut claims = Vec::new();
        for (position, constant) in constants.iter().enumerate() {
            claims.push(claim(constant.id as u64, constant.entry, position));
        }
        // Each stage of a pipeline is specialized by itself.
        let apart = |_: &Checker, first, second| {
            entry_of(first).is_some() && entry_of(first) != entry_of(second)
        };
        for (first, second) in self.clashes(claims, apart) {
            let [one, other] = [first, second].map(|claim| &constants[claim as u32 as usize]);
            let [first, second] =
                [one, other].map(|constant| self.module.names.text(constant.name));
            let error = error!(BindingConflict, other.span, "two constants have the id {}", one.id)
                .label(&format!("given again to `{second}`"))
                .related(one.span, &format!("first given to `{first}`"));
            self.add(error.help("change one `constant_id`"));
        }
    }

    /// For each claim that meets another on its number and is not `allowed` to, the two.
    fn clashes(
        &self,
        mut claims: Vec<u128>,
        allowed: fn(&Checker<'a>, u128, u128) -> bool,
    ) -> Vec<(u128, u128)> {
        sort(&mut claims);
        let (claims, mut clashes, mut start) = (claims.as_slice(), Vec::new(), 0);
        for (at, &claim) in claims.iter().enumerate() {
            if claim >> 64 != claims[start] >> 64 {
                start = at;
            }
            if start == at && (at + 1 == claims.len() || claims[at + 1] >> 64 != claim >> 64) {
                continue;
            }
            let mut rivals = Vec::new();
            if start < at && entry_of(claims[start]).is_none() {
                rivals.push(claims[start]);
            }
            if start < at && entry_of(claims[at - 1]) == entry_of(claim) {
                rivals.push(claims[at - 1]);
            }
            for partner in entry_of(claim).map_or(Vec::new(), |entry| self.partners(entry)) {
                // A partner may come later in the file without having this block as its own partner.
                let key = claim >> 64 << 64 | (partner as u128 + 1) << 32;
                if let Some(&other) = claims.get(claims.partition_point(|&other| other < key))
                    && other >> 32 == key >> 32
                {
                    rivals.push(other);
                }
            }
            if let Some(&rival) =
                rivals.iter().find(|&&r| !allowed(self, r.min(claim), r.max(claim)))
                && clashes.len() < DIAGNOSTICS
            {
                clashes.push((rival.min(claim), rival.max(claim)));
            }
        }
        clashes
    }

    /// The blocks that are surely meant for one pipeline with this one: of each other stage, the
    /// block of the same name, or else the only one, or else the one with no name.
    fn partners(&self, position: u32) -> Vec<u32> {
        use Stage::*;
        let entry = self.entry(position);
        let mut partners = Vec::new();
        for stage in Stage::ALL {
            let can_meet = match (entry.stage, stage) {
                (Compute, _) | (_, Compute) => false,
                (one, other) if RAY_TRACING.contains(one) || RAY_TRACING.contains(other) => {
                    RAY_TRACING.contains(one) && RAY_TRACING.contains(other)
                }
                (Fragment, _) | (_, Fragment) => true,
                (one, other) => matches!(one, Task | Mesh) == matches!(other, Task | Mesh),
            };
            let blocks = self.stages[stage as usize].as_slice();
            if !can_meet || blocks.is_empty() {
                continue;
            }
            // A ray-tracing pipeline has many blocks of one stage.
            let is_one_pipeline =
                RAY_TRACING.contains(stage) && self.stages[RayGeneration as usize].len() < 2;
            let partner = if blocks.len() == 1 || is_one_pipeline {
                Some(blocks[0])
            } else {
                self.block(stage, entry.name).or(self.block(stage, None))
            };
            if let Some(partner) = partner
                && partner != position
            {
                partners.push(partner);
            }
        }
        partners
    }
}

//! Operations across the invocations of a subgroup.

use spirv::GroupOperation as Group;
use spirv::Op::*;

use super::words::{ANY, BOOL, Cluster, INTEGER, NUMBER, QuadSwap, Reduce, Subgroup, T};
use super::words::{Op, bool, u32, uvec4};

const ADD: &[Op; 4] = &[GroupNonUniformFAdd, GroupNonUniformIAdd, GroupNonUniformIAdd, Nop];
const MUL: &[Op; 4] = &[GroupNonUniformFMul, GroupNonUniformIMul, GroupNonUniformIMul, Nop];
const MIN: &[Op; 4] = &[GroupNonUniformFMin, GroupNonUniformSMin, GroupNonUniformUMin, Nop];
const MAX: &[Op; 4] = &[GroupNonUniformFMax, GroupNonUniformSMax, GroupNonUniformUMax, Nop];
const AND: &[Op; 4] = &logical(GroupNonUniformBitwiseAnd, GroupNonUniformLogicalAnd);
const OR: &[Op; 4] = &logical(GroupNonUniformBitwiseOr, GroupNonUniformLogicalOr);
const XOR: &[Op; 4] = &logical(GroupNonUniformBitwiseXor, GroupNonUniformLogicalXor);
const COUNT: &[Op; 4] = &[GroupNonUniformBallotBitCount; 4];

const fn logical(integers: Op, booleans: Op) -> [Op; 4] {
    [Nop, integers, integers, booleans]
}

sections! {
    /// Subgroups
    Convergent ALL GroupNonUniform {
        () -> bool; {
            /// True in the active invocation with the lowest id.
            "subgroup_elect" Subgroup(GroupNonUniformElect),
        }
    }
    Convergent ALL GroupNonUniformVote {
        (x: bool) -> bool; {
            /// Whether `x` is true in every active invocation.
            "subgroup_all" Subgroup(GroupNonUniformAll),
            /// Whether `x` is true in some active invocation.
            "subgroup_any" Subgroup(GroupNonUniformAny),
            /// `subgroup_all`, by its name in GLSL 4.60, as are the next two.
            "all_invocations" Subgroup(GroupNonUniformAll),
            /// `subgroup_any`.
            "any_invocation" Subgroup(GroupNonUniformAny),
            /// `subgroup_all_equal`.
            "all_invocations_equal" Subgroup(GroupNonUniformAllEqual),
        }
        (x: T) -> bool where NUMBER | BOOL | ANY; {
            /// Whether `x` is the same in every active invocation.
            "subgroup_all_equal" Subgroup(GroupNonUniformAllEqual),
        }
    }
    Convergent ALL GroupNonUniformBallot {
        (x: T, id: u32) -> T where NUMBER | BOOL | ANY; {
            /// The `x` of invocation `id`, which all must agree on. Below SPIR-V 1.5, `id` is a constant.
            "subgroup_broadcast" Subgroup(GroupNonUniformBroadcast),
        }
        (x: T) -> T where NUMBER | BOOL | ANY; {
            /// The `x` of the active invocation with the lowest id.
            "subgroup_broadcast_first" Subgroup(GroupNonUniformBroadcastFirst),
        }
        (x: bool) -> uvec4; {
            /// A bit for each invocation, set if it is active and its `x` is true.
            "subgroup_ballot" Subgroup(GroupNonUniformBallot),
        }
        (ballot: uvec4) -> bool; {
            /// This invocation's bit of a ballot that all agree on.
            "subgroup_inverse_ballot" Subgroup(GroupNonUniformInverseBallot),
        }
        (ballot: uvec4, id: u32) -> bool; {
            /// The bit of invocation `id`.
            "subgroup_ballot_bit_extract" Subgroup(GroupNonUniformBallotBitExtract),
        }
        (ballot: uvec4) -> u32; {
            /// How many of the subgroup's bits are set.
            "subgroup_ballot_bit_count" Reduce(Group::Reduce, COUNT),
            /// How many are set up to and with this invocation's.
            "subgroup_ballot_inclusive_bit_count" Reduce(Group::InclusiveScan, COUNT),
            /// How many are set before this invocation's.
            "subgroup_ballot_exclusive_bit_count" Reduce(Group::ExclusiveScan, COUNT),
            /// The lowest id whose bit is set.
            "subgroup_ballot_find_lsb" as "subgroupBallotFindLSB" Subgroup(GroupNonUniformBallotFindLSB),
            /// The highest id whose bit is set.
            "subgroup_ballot_find_msb" as "subgroupBallotFindMSB" Subgroup(GroupNonUniformBallotFindMSB),
        }
    }
    Convergent ALL GroupNonUniformShuffle {
        (x: T, id: u32) -> T where NUMBER | BOOL | ANY; {
            /// The `x` of invocation `id`.
            "subgroup_shuffle" Subgroup(GroupNonUniformShuffle),
        }
        (x: T, mask: u32) -> T where NUMBER | BOOL | ANY; {
            /// The `x` of the invocation whose id is this one's `^ mask`.
            "subgroup_shuffle_xor" Subgroup(GroupNonUniformShuffleXor),
        }
    }
    Convergent ALL GroupNonUniformShuffleRelative {
        (x: T, delta: u32) -> T where NUMBER | BOOL | ANY; {
            /// The `x` of the invocation `delta` before this one.
            "subgroup_shuffle_up" Subgroup(GroupNonUniformShuffleUp),
            /// The `x` of the invocation `delta` after this one.
            "subgroup_shuffle_down" Subgroup(GroupNonUniformShuffleDown),
        }
    }
    Convergent ALL GroupNonUniformArithmetic {
        (x: T) -> T where NUMBER | ANY; {
            /// The sum over the active invocations.
            "subgroup_add" Reduce(Group::Reduce, ADD),
            /// The product over the active invocations.
            "subgroup_mul" Reduce(Group::Reduce, MUL),
            /// The least over the active invocations.
            "subgroup_min" Reduce(Group::Reduce, MIN),
            /// The greatest over the active invocations.
            "subgroup_max" Reduce(Group::Reduce, MAX),
            /// The sum up to and with this invocation.
            "subgroup_inclusive_add" Reduce(Group::InclusiveScan, ADD),
            /// The product up to and with this invocation.
            "subgroup_inclusive_mul" Reduce(Group::InclusiveScan, MUL),
            /// The least up to and with this invocation.
            "subgroup_inclusive_min" Reduce(Group::InclusiveScan, MIN),
            /// The greatest up to and with this invocation.
            "subgroup_inclusive_max" Reduce(Group::InclusiveScan, MAX),
            /// The sum before this invocation.
            "subgroup_exclusive_add" Reduce(Group::ExclusiveScan, ADD),
            /// The product before this invocation.
            "subgroup_exclusive_mul" Reduce(Group::ExclusiveScan, MUL),
            /// The least before this invocation.
            "subgroup_exclusive_min" Reduce(Group::ExclusiveScan, MIN),
            /// The greatest before this invocation.
            "subgroup_exclusive_max" Reduce(Group::ExclusiveScan, MAX),
        }
        (x: T) -> T where INTEGER | BOOL | ANY; {
            /// The bitwise and over the active invocations.
            "subgroup_and" Reduce(Group::Reduce, AND),
            /// The bitwise or over the active invocations.
            "subgroup_or" Reduce(Group::Reduce, OR),
            /// The bitwise exclusive or over the active invocations.
            "subgroup_xor" Reduce(Group::Reduce, XOR),
            /// The bitwise and up to and with this invocation.
            "subgroup_inclusive_and" Reduce(Group::InclusiveScan, AND),
            /// The bitwise or up to and with this invocation.
            "subgroup_inclusive_or" Reduce(Group::InclusiveScan, OR),
            /// The bitwise exclusive or up to and with this invocation.
            "subgroup_inclusive_xor" Reduce(Group::InclusiveScan, XOR),
            /// The bitwise and before this invocation.
            "subgroup_exclusive_and" Reduce(Group::ExclusiveScan, AND),
            /// The bitwise or before this invocation.
            "subgroup_exclusive_or" Reduce(Group::ExclusiveScan, OR),
            /// The bitwise exclusive or before this invocation.
            "subgroup_exclusive_xor" Reduce(Group::ExclusiveScan, XOR),
        }
    }
    Convergent ALL GroupNonUniformClustered {
        (x: T, size: Cluster) -> T where NUMBER | ANY; {
            /// The sum over each run of `size` invocations.
            "subgroup_clustered_add" Reduce(Group::ClusteredReduce, ADD),
            /// The product over each run of `size` invocations.
            "subgroup_clustered_mul" Reduce(Group::ClusteredReduce, MUL),
            /// The least over each run of `size` invocations.
            "subgroup_clustered_min" Reduce(Group::ClusteredReduce, MIN),
            /// The greatest over each run of `size` invocations.
            "subgroup_clustered_max" Reduce(Group::ClusteredReduce, MAX),
        }
        (x: T, size: Cluster) -> T where INTEGER | BOOL | ANY; {
            /// The bitwise and over each run of `size` invocations.
            "subgroup_clustered_and" Reduce(Group::ClusteredReduce, AND),
            /// The bitwise or over each run of `size` invocations.
            "subgroup_clustered_or" Reduce(Group::ClusteredReduce, OR),
            /// The bitwise exclusive or over each run of `size` invocations.
            "subgroup_clustered_xor" Reduce(Group::ClusteredReduce, XOR),
        }
    }
    Convergent ALL GroupNonUniformQuad {
        (x: T, id: u32) -> T where NUMBER | BOOL | ANY; {
            /// The `x` of member `id` of this quad. Below SPIR-V 1.5, `id` is a constant.
            "subgroup_quad_broadcast" Subgroup(GroupNonUniformQuadBroadcast),
        }
        (x: T) -> T where NUMBER | BOOL | ANY; {
            /// The `x` of the neighbour to the left or right.
            "subgroup_quad_swap_horizontal" QuadSwap(0),
            /// The `x` of the neighbour above or below.
            "subgroup_quad_swap_vertical" QuadSwap(1),
            /// The `x` of the opposite corner.
            "subgroup_quad_swap_diagonal" QuadSwap(2),
        }
    }
}

//! Atomics and barriers.

use super::image::SINGLE_SAMPLED;
use super::words::*;
use crate::builtin::Lowering;

const WORD: u64 = I32 | U32 | I64 | U64;
const SINGLE: u64 = STORAGE | WORD | SINGLE_SAMPLED;
const MULTI: u64 = STORAGE | WORD | MULTISAMPLED;

const fn atomic(op: Op) -> Lowering {
    Atomic(op, op, op)
}
const ADD: Lowering = Atomic(Op::AtomicFAddEXT, Op::AtomicIAdd, Op::AtomicIAdd);
const MIN: Lowering = Atomic(Op::AtomicFMinEXT, Op::AtomicSMin, Op::AtomicUMin);
const MAX: Lowering = Atomic(Op::AtomicFMaxEXT, Op::AtomicSMax, Op::AtomicUMax);

// Scopes, and semantics that acquire and release.
const DEVICE: u8 = 1;
const WORKGROUP: u8 = 2;
const SUBGROUP: u8 = 3;
const BUFFERS: u16 = 0x48;
const SHARED: u16 = 0x108;
const IMAGES: u16 = 0x808;
const EVERYTHING: u16 = BUFFERS | SHARED | IMAGES;

sections! {
    /// Atomics
    Writes ALL Shader {
        (place: Place, value: T) -> T where WORD | FLOAT | SCALAR;
        (place: Place, value: T, scope: Scope, storage: Storage, semantics: Semantics) -> T where WORD | FLOAT | SCALAR; {
            /// Adds, and gives the value before, as all of these do.
            "atomic_add" ADD,
            /// Keeps the lesser.
            "atomic_min" MIN,
            /// Keeps the greater.
            "atomic_max" MAX,
            /// Replaces.
            "atomic_exchange" atomic(Op::AtomicExchange),
        }
        (place: Place, value: T) -> T where WORD | SCALAR;
        (place: Place, value: T, scope: Scope, storage: Storage, semantics: Semantics) -> T where WORD | SCALAR; {
            /// `&=`.
            "atomic_and" atomic(Op::AtomicAnd),
            /// Sets the bits of `value`.
            "atomic_or" atomic(Op::AtomicOr),
            /// `^=`.
            "atomic_xor" atomic(Op::AtomicXor),
        }
        (place: Place, expected: T, value: T) -> T where WORD | SCALAR;
        (place: Place, expected: T, value: T, scope: Scope, storage: Storage, semantics: Semantics, failure_storage: Storage, failure_semantics: Semantics) -> T where WORD | SCALAR; {
            /// Replaces only what equals `expected`.
            "atomic_comp_swap" atomic(Op::AtomicCompareExchange),
        }
        (place: Place) -> T where WORD | FLOAT | SCALAR;
        (place: Place, scope: Scope, storage: Storage, semantics: Semantics) -> T where WORD | FLOAT | SCALAR; {
            /// Reads.
            "atomic_load" atomic(Op::AtomicLoad),
        }
        (place: Place, value: T) -> void where WORD | FLOAT | SCALAR;
        (place: Place, value: T, scope: Scope, storage: Storage, semantics: Semantics) -> void where WORD | FLOAT | SCALAR; {
            /// Writes.
            "atomic_store" atomic(Op::AtomicStore),
        }
    }
    /// Image atomics
    Writes ALL Shader {
        (image: Image, at: Address, value: T) -> T where SINGLE | F32;
        (image: Image, at: Address, sample: Sample, value: T) -> T where MULTI | F32;
        (image: Image, at: Address, value: T, scope: Scope, storage: Storage, semantics: Semantics) -> T where SINGLE | F32;
        (image: Image, at: Address, sample: Sample, value: T, scope: Scope, storage: Storage, semantics: Semantics) -> T where MULTI | F32; {
            /// `atomic_add` on a texel.
            "image_atomic_add" ADD,
            /// `atomic_min` on a texel.
            "image_atomic_min" MIN,
            /// `atomic_max` on a texel.
            "image_atomic_max" MAX,
            /// `atomic_exchange` on a texel.
            "image_atomic_exchange" atomic(Op::AtomicExchange),
        }
        (image: Image, at: Address, value: T) -> T where SINGLE;
        (image: Image, at: Address, sample: Sample, value: T) -> T where MULTI;
        (image: Image, at: Address, value: T, scope: Scope, storage: Storage, semantics: Semantics) -> T where SINGLE;
        (image: Image, at: Address, sample: Sample, value: T, scope: Scope, storage: Storage, semantics: Semantics) -> T where MULTI; {
            /// `atomic_and` on a texel.
            "image_atomic_and" atomic(Op::AtomicAnd),
            /// `atomic_or` on a texel.
            "image_atomic_or" atomic(Op::AtomicOr),
            /// `atomic_xor` on a texel.
            "image_atomic_xor" atomic(Op::AtomicXor),
        }
        (image: Image, at: Address, expected: T, value: T) -> T where SINGLE;
        (image: Image, at: Address, sample: Sample, expected: T, value: T) -> T where MULTI;
        (image: Image, at: Address, expected: T, value: T, scope: Scope, storage: Storage, semantics: Semantics, failure_storage: Storage, failure_semantics: Semantics) -> T where SINGLE;
        (image: Image, at: Address, sample: Sample, expected: T, value: T, scope: Scope, storage: Storage, semantics: Semantics, failure_storage: Storage, failure_semantics: Semantics) -> T where MULTI; {
            /// `atomic_comp_swap` on a texel.
            "image_atomic_comp_swap" atomic(Op::AtomicCompareExchange),
        }
        (image: Image, at: Address) -> T where SINGLE | F32;
        (image: Image, at: Address, sample: Sample) -> T where MULTI | F32;
        (image: Image, at: Address, scope: Scope, storage: Storage, semantics: Semantics) -> T where SINGLE | F32;
        (image: Image, at: Address, sample: Sample, scope: Scope, storage: Storage, semantics: Semantics) -> T where MULTI | F32; {
            /// `atomic_load` on a texel.
            "image_atomic_load" atomic(Op::AtomicLoad),
        }
        (image: Image, at: Address, value: T) -> void where SINGLE | F32;
        (image: Image, at: Address, sample: Sample, value: T) -> void where MULTI | F32;
        (image: Image, at: Address, value: T, scope: Scope, storage: Storage, semantics: Semantics) -> void where SINGLE | F32;
        (image: Image, at: Address, sample: Sample, value: T, scope: Scope, storage: Storage, semantics: Semantics) -> void where MULTI | F32; {
            /// `atomic_store` on a texel.
            "image_atomic_store" atomic(Op::AtomicStore),
        }
    }
    /// Barriers
    Barrier WORKGROUP_OR_PATCH Shader {
        () -> void; {
            /// Waits for the whole workgroup or patch, which then sees its `shared` variables or outputs.
            "barrier" Fence(WORKGROUP, WORKGROUP, SHARED),
        }
    }
    Barrier ALL Shader {
        (execution: Scope, memory: Scope, storage: Storage, semantics: Semantics) -> void; {
            /// Waits for the workgroup or the subgroup, and orders the given memory.
            "control_barrier" ScopedFence,
        }
    }
    Writes ALL Shader {
        () -> void;
        (scope: Scope, storage: Storage, semantics: Semantics) -> void; {
            /// Orders this invocation's accesses to all memory, or to that given. It does not wait.
            "memory_barrier" Each(&[Fence(0, DEVICE, EVERYTHING), ScopedFence]),
        }
        () -> void; {
            /// `memory_barrier` for buffers.
            "memory_barrier_buffer" Fence(0, DEVICE, BUFFERS),
            /// `memory_barrier` for images.
            "memory_barrier_image" Fence(0, DEVICE, IMAGES),
        }
    }
    Writes WORKGROUP Shader {
        () -> void; {
            /// `memory_barrier` for `shared` variables.
            "memory_barrier_shared" Fence(0, DEVICE, SHARED),
            /// `memory_barrier`, as the workgroup sees it.
            "group_memory_barrier" Fence(0, WORKGROUP, EVERYTHING),
        }
    }
    Barrier ALL GroupNonUniform {
        () -> void; {
            /// Waits for the subgroup's active invocations, and orders all memory among them.
            "subgroup_barrier" Fence(SUBGROUP, SUBGROUP, EVERYTHING),
        }
    }
    Writes ALL GroupNonUniform {
        () -> void; {
            /// `memory_barrier`, as the subgroup sees it.
            "subgroup_memory_barrier" Fence(0, SUBGROUP, EVERYTHING),
            /// The same for buffers.
            "subgroup_memory_barrier_buffer" Fence(0, SUBGROUP, BUFFERS),
            /// The same for images.
            "subgroup_memory_barrier_image" Fence(0, SUBGROUP, IMAGES),
        }
    }
    Writes WORKGROUP GroupNonUniform {
        () -> void; {
            /// The same for `shared` variables.
            "subgroup_memory_barrier_shared" Fence(0, SUBGROUP, SHARED),
        }
    }
}

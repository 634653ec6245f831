//! What a built-in function becomes. This is also its fold rule: `fold` goes by the instruction.

use spirv::{GlslStd450Op, GroupOperation, Op};

#[derive(Clone, Copy)]
pub enum Lowering {
    /// Other instructions of the IR, which the builder writes. No `Op::Builtin` has such a form.
    Core(Core),
    /// An instruction of `GLSL.std.450`, on the operands as they stand.
    Glsl(GlslStd450Op),
    /// One such for floats, one for signed integers and one for unsigned.
    GlslBy(GlslStd450Op, GlslStd450Op, GlslStd450Op),
    /// An instruction, on the operands as they stand.
    Spirv(Op),
    /// One such for signed integers and one for unsigned.
    SpirvBy(Op, Op),
    /// An instruction whose image operands follow from the slots. Sampling names the plain
    /// `ImplicitLod` instruction, and the slots and the image's type choose among its siblings.
    Texture(Op),
    /// For floats, signed and unsigned integers; on a place or on a texel.
    Atomic(Op, Op, Op),
    /// The scope that it waits for (0 if none), the memory scope and the memory semantics.
    Fence(u8, u8, u16),
    /// A barrier whose operands say all that.
    ScopedFence,
    /// An instruction on the subgroup scope and then the operands.
    Subgroup(Op),
    /// The same with a group operation, for floats, signed and unsigned integers, and `bool`.
    Reduce(GroupOperation, &'static [Op; 4]),
    /// `OpGroupNonUniformQuadSwap` in this direction.
    QuadSwap(u8),
    DebugPrintf,
    /// An instruction whose types no signature can say: see `extension::fits`.
    #[cfg_attr(not(feature = "ir-extensions"), allow(dead_code, reason = "`.fgt` has none"))]
    Extension(Op),
    /// One for each signature. `Form::lowering` never gives this.
    Each(&'static [Lowering]),
}

#[derive(Clone, Copy)]
pub enum Core {
    Identity,
    Select,
    /// A select with the condition last and the branches swapped.
    Mix,
    NonUniform,
    Bitcast,
    Not,
    /// Component by component, also for matrices.
    Multiply,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    /// A bit function at a width that Vulkan lacks, in terms of its first signature.
    Widen,
}

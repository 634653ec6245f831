//! The compiler's own limits. They bound time, memory and stack for any input, and are listed for
//! users in docs/language.md. What a device can do is `Limits`, among the options.

/// Bytes of source in one compile, imports included.
pub const SOURCE_BYTES: usize = 16 << 20;
/// Bytes of IR text, which is several times as long as its source.
#[cfg(any(test, feature = "ir-text"))]
pub const IR_TEXT_BYTES: usize = 48 << 20;
/// Arrays, structs and addresses in IR text.
#[cfg(any(test, feature = "ir-text"))]
pub const IR_TEXT_TYPES: usize = 1 << 20;
/// Files in one compile.
pub const FILES: usize = 4096;
/// Brackets, blocks and prefix operators open at once.
pub const NESTING: usize = 128;
/// Height of an expression, where an operator chain or an `else if` chain counts as one level.
/// At opt-level 0 the checker needs up to 6 KiB of stack for each.
pub const EXPRESSION_DEPTH: usize = 160;
/// Regions open at once in the IR. SPIR-V allows 1,023.
pub const REGION_DEPTH: usize = 400;
/// Arrays and structs inside one another.
pub const TYPE_DEPTH: u32 = 64;
/// Scalars in one value of a type.
pub const TYPE_SCALARS: u64 = 1 << 24;
/// Parts of one array or struct value written out, so that it fits one SPIR-V instruction.
pub const COMPOSITE_PARTS: usize = 65_000;
/// Fields of a struct, and values of a `match`: SPIR-V's own limit for both.
pub const MEMBERS: usize = 16_383;
/// Parameters of a function: SPIR-V's own limit.
pub const PARAMETERS: usize = 255;
/// Parts of all the composite constants of one compile.
pub const CONSTANT_PARTS: usize = 1 << 23;
/// Instructions made by inlining the functions that take opaque values, which SPIR-V requires.
pub const INLINED_INSTRUCTIONS: u64 = 1 << 20;
/// Tokens that the preprocessor reads or makes for one shader.
#[cfg(feature = "c-family")]
pub const PREPROCESSED_TOKENS: usize = 1 << 23;
/// Includes open at once.
#[cfg(feature = "c-family")]
pub const INCLUDE_DEPTH: usize = 128;
/// Uses of macros inside the arguments of one another.
#[cfg(feature = "c-family")]
pub const MACRO_DEPTH: usize = 64;
/// The bound of a SPIR-V module's ids: SPIR-V's own limit.
#[cfg(feature = "spirv-in")]
pub const SPIRV_IDS: u32 = 4_194_303;
/// Instructions read or made for a SPIR-V module, besides 16 for each of its words.
#[cfg(feature = "spirv-in")]
pub const SPIRV_STEPS: usize = 1 << 21;
/// Instances of templates, and default arguments, that are being made at once.
#[cfg(feature = "hlsl")]
pub const TEMPLATE_DEPTH: u32 = 24;

/// Expressions open at once while one is, with those of the templates around it.
#[cfg(feature = "hlsl")]
pub const DEPTH_IN_TEMPLATES: u32 = 64;

/// Steps, about one for each expression, spent on instances of templates and on flattening values,
/// besides 16 for each expression of the source.
#[cfg(feature = "hlsl")]
pub const INSTANTIATED: usize = 1 << 20;

/// Diagnostics kept from one compile.
pub const DIAGNOSTICS: usize = 200;
/// Instructions that one order of derivatives makes, before they are optimised.
#[cfg(feature = "autodiff")]
pub const DERIVED_INSTRUCTIONS: usize = 1 << 22;

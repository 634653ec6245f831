//! The types of the IR.
//!
//! A value has a *logical* type, which says nothing of bytes. Memory that the host can see has a
//! *laid-out* twin of it, which stores every offset and stride; `Op::Relayout` goes between the two.

mod handle;
mod image;
mod kind;
mod layout;
mod name;
mod scalar;
mod table;

pub use handle::{Space, Type};
pub use image::{Dimension, Format, Image};
#[cfg(feature = "ir-extensions")]
pub use kind::Cooperative;
pub use kind::{Address, Array, Length, Member, Role, Struct, TypeKind};
#[cfg(feature = "spirv-in")]
pub use layout::MOST_BYTES;
pub use layout::{Layout, Packing, Placed, place_numeric};
#[cfg(feature = "c-family")]
pub use name::in_glsl;
#[cfg(feature = "hlsl")]
pub use name::in_hlsl;
#[cfg(feature = "glsl-out")]
pub use name::opaque_named;
pub use scalar::{Number, Scalar};
pub use table::Types;

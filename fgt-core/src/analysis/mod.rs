//! Facts about a module, and the rules that it must keep beyond typing. Nothing here changes it.

mod check;
mod defaults;
#[cfg(feature = "glsl-out")]
mod packing;
pub mod reflect;
mod uniformity;
mod uses;

pub use check::{check, check_outputs};
pub(crate) use reflect::reflect;
pub use uniformity::{Doubt, Uniformity};
pub use uses::{EntryUses, Touch, Usage, Uses};
#[cfg(feature = "glsl-out")]
pub use {packing::Packing, uses::GlobalUse};

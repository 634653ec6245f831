//! Facts about a module, and the rules that it must keep beyond typing. Nothing here changes it.

mod check;
mod defaults;
pub mod reflect;
mod uniformity;
mod uses;

pub use check::check;
pub(crate) use reflect::reflect;
pub use uniformity::{Doubt, Uniformity};
pub use uses::{EntryUses, FunctionUses, GlobalUse, Touch, Usage, Uses};

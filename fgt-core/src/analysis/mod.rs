//! Facts about a module, and the rules that it must keep beyond typing. Nothing here changes it.

mod check;
mod uniformity;
mod uses;

pub use check::check;
pub use uniformity::{Doubt, Uniformity};
pub use uses::{EntryUses, FunctionUses, GlobalUse, Touch, Usage, Uses};

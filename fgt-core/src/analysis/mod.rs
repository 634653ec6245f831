//! Facts about a module, and the rules that it must keep beyond typing. Nothing here changes it.

mod uses;

pub use uses::{EntryUses, FunctionUses, GlobalUse, Touch, Usage, Uses};

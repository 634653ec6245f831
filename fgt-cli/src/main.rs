//! The `fgt` command.

fn main() {}

//! The table of built-in functions and variables.

/// A built-in function: a row of the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Builtin(pub u16);

/// One signature of a built-in function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Form {
    pub builtin: Builtin,
    pub signature: u8,
}

/// A built-in variable: a row of the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Variable(pub u16);

impl Variable {
    /// Whether it is an array with an element for each vertex or primitive.
    pub fn is_per_vertex(self) -> bool {
        false
    }
}

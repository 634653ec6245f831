//! What the comparison of one build with the reference found, and its form as one line of text.

use std::fmt;

macro_rules! kinds {
    ($($kind:ident = $name:literal,)+) => {
        /// Those from `Refused` on are faults.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Kind { $($kind),+ }

        const KINDS: &[(Kind, &str)] = &[$((Kind::$kind, $name)),+];
    };
}

kinds! {
    Same = "same values",
    Trivial = "same values, but only zeros and ones",
    OtherStage = "same interface; not run",
    CannotRun = "same interface; the reference cannot be run",
    OnlyOurs = "valid, and there is no reference",
    Neither = "refused, and there is no reference",
    Refused = "refused",
    Invalid = "invalid module",
    OtherInterface = "other interface",
    OtherValues = "other values",
    DriverFailed = "the driver failed on ours alone",
    Crashed = "the compiler crashed",
}

impl Kind {
    pub fn name(self) -> &'static str {
        KINDS[self as usize].1
    }

    pub fn is_fault(self) -> bool {
        self >= Kind::Refused
    }

    /// The verdict keeps the start of `detail`, on one line.
    pub fn because(self, detail: impl fmt::Display) -> Verdict {
        let words = detail.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        Verdict { kind: self, detail: words.chars().take(400).collect() }
    }
}

#[derive(Clone, PartialEq)]
pub struct Verdict {
    pub kind: Kind,
    detail: String,
}

impl Verdict {
    /// Reads what `Display` wrote.
    pub fn parse(line: &str) -> Option<Verdict> {
        let (name, detail) = line.split_once(": ").unwrap_or((line, ""));
        Some(KINDS.iter().find(|row| row.1 == name)?.0.because(detail))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let colon = if self.detail.is_empty() { "" } else { ": " };
        write!(out, "{}{colon}{}", self.kind.name(), self.detail)
    }
}

//! The stable code of every diagnostic. A code never changes its meaning, and each has a snapshot
//! under tests/errors/.

macro_rules! codes {
    ($($name:ident = $number:literal $title:literal,)*) => {
        /// Which kind of problem a [`Diagnostic`](crate::Diagnostic) reports. It prints as `F0101`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $title] $name = $number,)*
        }

        impl Code {
            /// Every code, with a line on what it means.
            pub const ALL: &[(Code, &str)] = &[$((Code::$name, $title),)*];
        }
    };
}

codes! {
    // Files and options.
    UnreadableFile = 1 "A file cannot be read.",
    ImportNotFound = 2 "An imported file is in none of the folders searched.",
    ImportCycle = 3 "Files import one another.",
    InputTooLarge = 4 "The input is past one of the compiler's limits on size.",
    NestingTooDeep = 5 "The input is past one of the compiler's limits on nesting.",
    InvalidOption = 6 "An option has a value that cannot be used.",
    InvalidDefine = 7 "The value of a define does not suit its constant.",

    MissingFeature = 8 "The language needs a Cargo feature that is off.",

    // Syntax.
    Syntax = 101 "The text does not follow the grammar.",
    InvalidToken = 102 "A character, literal or comment is malformed.",
    UnbalancedBracket = 103 "A bracket is not closed, or closes nothing.",
    ForeignSpelling = 104 "This is spelled as in GLSL or C, and .fgt spells it differently.",

    Directive = 105 "A preprocessor directive, or the use of a macro, is malformed.",
    ErrorDirective = 106 "The source has reached an `#error` line.",
    UnsupportedExtension = 107 "The source asks for an extension that fgt does not have.",
    UnsupportedHlsl = 108 "The source uses a part of HLSL that fgt does not have.",

    // Names.
    UnknownName = 201 "No visible item has this name.",
    DuplicateName = 202 "Two items have one name.",
    ReservedName = 203 "The name is reserved.",
    WrongKindOfName = 204 "The name is a type where a value is needed, or the like.",
    DefinitionCycle = 205 "A constant or struct is defined in terms of itself.",
    Recursion = 206 "A function calls itself, directly or through others.",
    MisspelledAssignment = 207 "An assignment creates a variable whose name looks like a slip.",
    UnknownField = 208 "The type has no such field, swizzle or method.",

    // Types and expressions.
    TypeMismatch = 301 "A value does not have the type that its place needs.",
    InvalidOperands = 302 "An operator does not take these types.",
    NoMatchingCall = 303 "No form of the function takes these arguments.",
    AmbiguousCall = 304 "Several forms of the function take these arguments.",
    InvalidConstructor = 305 "These arguments do not make a value of the type.",
    LiteralOutOfRange = 306 "A literal does not fit its type.",
    InexactDivision = 307 "An integer division that drops a remainder stands where a float is needed.",
    NotConstant = 308 "A constant is needed here.",
    UndefinedArithmetic = 309 "A constant operand makes the operation undefined.",
    InvalidIndex = 310 "The value cannot be indexed, or the index is out of range.",
    InvalidType = 311 "The type cannot be used in this place.",
    NotAssignable = 312 "The place cannot be written.",
    NotReadable = 313 "The place cannot be read.",
    AliasedInout = 314 "One place is passed to two `inout` parameters.",
    InvalidArgument = 315 "An argument of a built-in function breaks one of its rules.",

    // Statements.
    MissingReturn = 401 "A function can end without returning its value.",
    MisplacedJump = 402 "`break`, `continue` or `return` cannot stand here.",
    InvalidMatch = 403 "The patterns of a `match` repeat or cannot be reached.",
    InvalidLoop = 404 "The range or step of a `for` loop cannot be used.",
    NotDifferentiable = 410 "A derivative is asked of something that has none.",

    // Declarations and stages.
    InvalidModifier = 501 "The modifier is unknown, repeated or does not apply here.",
    MissingModifier = 502 "The declaration or stage lacks something that it needs.",
    BindingConflict = 503 "Two resources share a binding, or two constants an id.",
    LocationConflict = 504 "Two inputs or two outputs share a location.",
    StageMismatch = 505 "The stages of one file do not fit together.",
    UnassignedOutput = 506 "An output is never assigned.",
    WrongStage = 507 "The stage does not have this feature.",
    DuplicateStage = 508 "Two stage blocks cannot be told apart.",
    InvalidLayout = 509 "An offset or stride breaks the layout rules.",

    // Targets.
    UnsupportedByTarget = 601 "The target does not have this feature.",
    LimitExceeded = 602 "The shader is past a resource limit.",
    RejectedByValidator = 603 "spirv-val could not be run, or rejected the module.",

    // The IR.
    InvalidIr = 701 "The IR breaks one of its rules.",

    // Macros, build scripts and the command.
    NoSuchShader = 801 "There is no stage block of the kind asked for, or there are several.",
    OutputClash = 802 "Two shaders would have one file name or one Rust name.",
    UnwritableFile = 803 "An output cannot be written.",
    NotSpirv = 804 "A file is not a whole, well-formed SPIR-V module.",
    UnsupportedSpirv = 805 "A SPIR-V module has something that fgt cannot read.",

    // Warnings.
    UnusedVariable = 901 "A variable is never read.",
    UnusedDefine = 902 "A define matches no constant.",
    UnreachableCode = 903 "A statement can never run.",
    UnusedResult = 904 "A call has no effect, and its value is dropped.",
    DivergentBarrier = 905 "Only some invocations of a workgroup may reach a barrier.",
    UnlinkedInput = 906 "Inputs have no locations, and the stage that feeds them was not found.",
}

impl std::fmt::Display for Code {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "F{:04}", *self as u16)
    }
}

//! The tokens of the C family, before and after preprocessing.

use crate::base::intern::{Interner, Symbol};
use crate::base::source::Span;

macro_rules! kinds {
    ($($name:ident $text:literal)+) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Kind {
            $($name,)+
            Name,
            Number,
            /// Its symbol has the quotes.
            String,
            /// A character that starts no token. It is an error only if the parser gets to see it.
            Stray,
            End,
        }

        impl Kind {
            /// The text of a punctuator.
            pub fn text(self) -> &'static str {
                [$($text),+].get(self as usize).unwrap_or(&"")
            }
        }
    };
}

kinds! {
    OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
    Comma "," Semicolon ";" Dot "." Question "?" Colon ":" ColonColon "::" Hash "#" HashHash "##"
    Ellipsis "..." Bang "!" Tilde "~" PlusPlus "++" MinusMinus "--"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Amp "&" Pipe "|" Caret "^"
    LessLess "<<" GreaterGreater ">>" EqualEqual "==" BangEqual "!=" Less "<" LessEqual "<="
    Greater ">" GreaterEqual ">=" AmpAmp "&&" PipePipe "||" CaretCaret "^^"
    Equal "=" PlusEqual "+=" MinusEqual "-=" StarEqual "*=" SlashEqual "/=" PercentEqual "%="
    AmpEqual "&=" PipeEqual "|=" CaretEqual "^=" LessLessEqual "<<=" GreaterGreaterEqual ">>="
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    pub starts_line: bool,
    pub follows_space: bool,
    /// It names a macro that was being expanded when it was met, so it is never expanded.
    pub is_inert: bool,
    /// The text of a name, number, string or stray character.
    pub symbol: Symbol,
    /// A token from a macro's body has the span of the outermost use of a macro.
    pub span: Span,
}

impl Token {
    pub const fn new(kind: Kind, symbol: Symbol, span: Span) -> Token {
        Token { kind, starts_line: false, follows_space: false, is_inert: false, symbol, span }
    }

    #[inline(always)]
    pub fn is(&self, kind: Kind) -> bool {
        self.kind as u8 == kind as u8
    }

    pub fn text<'a>(&self, names: &'a Interner) -> &'a str {
        match self.kind {
            Kind::Name | Kind::Number | Kind::String | Kind::Stray => names.text(self.symbol),
            punctuator => punctuator.text(),
        }
    }

    /// As a message says what it found.
    pub fn describe(&self, names: &Interner) -> String {
        if self.is(Kind::End) {
            "the end of the text".into()
        } else {
            format!("`{}`", self.text(names).escape_debug())
        }
    }
}

/// How tightly a binary operator binds, from 1; 0 for any other token.
#[inline(always)]
pub fn precedence(kind: Kind) -> u8 {
    use Kind::*;
    match kind {
        PipePipe => 1,
        CaretCaret => 2,
        AmpAmp => 3,
        Pipe => 4,
        Caret => 5,
        Amp => 6,
        EqualEqual | BangEqual => 7,
        Less | LessEqual | Greater | GreaterEqual => 8,
        LessLess | GreaterGreater => 9,
        Plus | Minus => 10,
        Star | Slash | Percent => 11,
        _ => 0,
    }
}

/// The operator of a binary operation or a compound assignment.
pub fn operator(kind: Kind) -> Option<crate::ir::Operator> {
    use crate::ir::Operator as Op;
    use Kind::*;
    Some(match kind {
        Plus | PlusEqual => Op::Add,
        Minus | MinusEqual => Op::Subtract,
        Star | StarEqual => Op::Multiply,
        Slash | SlashEqual => Op::Divide,
        Percent | PercentEqual => Op::Remainder,
        Amp | AmpEqual => Op::BitAnd,
        Pipe | PipeEqual => Op::BitOr,
        Caret | CaretEqual => Op::BitXor,
        LessLess | LessLessEqual => Op::ShiftLeft,
        GreaterGreater | GreaterGreaterEqual => Op::ShiftRight,
        EqualEqual => Op::Equal,
        BangEqual | CaretCaret => Op::NotEqual,
        Less => Op::Less,
        LessEqual => Op::LessEqual,
        Greater => Op::Greater,
        GreaterEqual => Op::GreaterEqual,
        AmpAmp => Op::And,
        PipePipe => Op::Or,
        _ => return None,
    })
}

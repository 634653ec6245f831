//! Prints tokens as shader source, and remembers which bytes came from which token.
//!
//! The text depends on the tokens alone, never on where they stand: rust-analyzer gives them no
//! place, and `macro_rules!` gathers them from many.

use proc_macro::{Delimiter, Group, Spacing, Span, TokenTree};

#[derive(Default)]
pub struct Printed {
    pub text: String,
    /// Whether the text is the value of one string literal.
    pub is_string: bool,
    pieces: Vec<Piece>,
    last: Kind,
}

struct Piece {
    start: usize,
    end: usize,
    span: Span,
}

/// What the spaces around a token depend on. Messages quote the text, so it should read well.
#[derive(Clone, Copy, Default)]
enum Kind {
    /// A bracket that opens, or the start of a line.
    #[default]
    Open,
    Close,
    Word,
    Literal,
    Dot,
    /// `,`, `;` or `:`.
    Separator,
    Operator,
    /// Punctuation that runs on into the next.
    Joined,
}

impl Printed {
    pub fn string(text: String, span: Span) -> Printed {
        let pieces = vec![Piece { start: 0, end: text.len(), span }];
        Printed { text, is_string: true, pieces, last: Kind::Literal }
    }

    pub fn new(tokens: &[TokenTree]) -> Printed {
        let mut printed = Printed::default();
        // Groups wait here, not on the stack: nesting is the compiler's to refuse.
        let mut outer = Vec::new();
        let (mut level, mut next) = (tokens.to_vec(), 0);
        loop {
            let rest = &level.as_slice()[next..];
            next += 1;
            match rest {
                [] => {
                    let Some((tokens, position, closer, span)) = outer.pop() else {
                        return printed;
                    };
                    (level, next) = (tokens, position);
                    printed.bracket(closer, Kind::Close, span);
                }
                [TokenTree::Ident(word), ..] => {
                    printed.push(&word.to_string(), Kind::Word, word.span())
                }
                [TokenTree::Literal(literal), ..] => {
                    printed.push(&literal.to_string(), Kind::Literal, literal.span());
                }
                [TokenTree::Punct(mark), after @ ..] => {
                    if mark.as_char() == '#'
                        && let Some(taken) = printed.doc_comment(after)
                    {
                        next += taken;
                        continue;
                    }
                    printed.punctuation(mark.as_char(), mark.spacing(), mark.span());
                }
                [TokenTree::Group(group), after @ ..] => {
                    let inner: Vec<TokenTree> = group.stream().into_iter().collect();
                    let (opener, closer) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::None if is_operation(&inner) && !is_pattern(after) => ("(", ")"),
                        Delimiter::None => ("", ""),
                    };
                    printed.bracket(opener, Kind::Open, group.span_open());
                    let close = group.span_close();
                    outer.push((std::mem::replace(&mut level, inner), next, closer, close));
                    next = 0;
                }
            }
        }
    }

    /// The first and last token of a range of the text. An empty range is an edge of a token.
    pub fn tokens(&self, start: usize, end: usize) -> Option<(Span, Span)> {
        let first = self.pieces.partition_point(|piece| piece.end <= start);
        let after = self.pieces.partition_point(|piece| piece.start < end);
        if first < after {
            return Some((self.pieces[first].span, self.pieces[after - 1].span));
        }
        let edge = match (self.pieces[..after].last(), self.pieces.get(after)) {
            (Some(before), next) if before.end == start || next.is_none() => before.span.end(),
            (_, next) => next?.span.start(),
        };
        Some((edge, edge))
    }

    fn push(&mut self, token: &str, kind: Kind, span: Span) {
        let is_tight = match (self.last, kind) {
            (Kind::Open | Kind::Joined, _) | (_, Kind::Close | Kind::Separator) => true,
            (Kind::Word | Kind::Close, Kind::Open) => token != "{",
            (Kind::Word | Kind::Close, Kind::Dot) | (Kind::Dot, Kind::Word) => true,
            // `1.f` keeps its spelling, for the error that shows the right one.
            (Kind::Literal, Kind::Dot) => !self.text.ends_with('.'),
            (Kind::Dot, Kind::Literal) => {
                !self.text.trim_end_matches('.').ends_with(|last: char| last.is_ascii_digit())
            }
            _ => false,
        };
        if !is_tight {
            self.text.push(' ');
        }
        let start = self.text.len();
        self.text.push_str(token);
        self.pieces.push(Piece { start, end: start + token.len(), span });
        self.last = kind;
    }

    /// Braces stand between lines, which debuggers then step through.
    fn bracket(&mut self, bracket: &str, kind: Kind, span: Span) {
        match bracket.as_bytes() {
            // A fragment's first sign must not run on from the one before it, as in `-$value`.
            [] if matches!(self.last, Kind::Joined) => return self.last = Kind::Operator,
            [] => return,
            [b'}'] => self.end_line(),
            _ => {}
        }
        self.push(bracket, kind, span);
        if let [b'{' | b'}'] = bracket.as_bytes() {
            self.end_line();
        }
    }

    fn punctuation(&mut self, mark: char, spacing: Spacing, span: Span) {
        // `macro_rules!` can join what no one could type, and it must not start a comment.
        if matches!((self.last, mark), (Kind::Joined, '/' | '*')) && self.text.ends_with('/') {
            self.last = Kind::Operator;
        }
        let kind = match mark {
            '.' => Kind::Dot,
            ',' | ';' | ':' => Kind::Separator,
            _ => Kind::Operator,
        };
        self.push(mark.encode_utf8(&mut [0; 4]), kind, span);
        if let Spacing::Joint = spacing {
            self.last = Kind::Joined;
        }
    }

    fn end_line(&mut self) {
        if !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.last = Kind::Open;
    }

    /// Restores the comment that rustc made an attribute of, given the tokens after its `#`.
    /// Returns how many of those it took.
    fn doc_comment(&mut self, tokens: &[TokenTree]) -> Option<usize> {
        match tokens {
            [TokenTree::Group(group), ..] => {
                for line in doc_text(group)?.split('\n') {
                    self.end_line();
                    self.push(&format!("///{}", line.trim_end()), Kind::Word, group.span());
                }
                self.end_line();
                Some(1)
            }
            [TokenTree::Punct(bang), TokenTree::Group(group), ..] if *bang == '!' => {
                doc_text(group).map(|_| 2)
            }
            _ => None,
        }
    }
}

/// The text of `[doc = "text"]`.
pub fn doc_text(group: &Group) -> Option<String> {
    match &group.stream().into_iter().collect::<Vec<_>>()[..] {
        [TokenTree::Group(inner)] if inner.delimiter() == Delimiter::None => doc_text(inner),
        [TokenTree::Ident(name), TokenTree::Punct(_), text] if name.to_string() == "doc" => {
            Some(syn::parse::<syn::LitStr>(text.clone().into()).ok()?.value())
        }
        _ => None,
    }
}

/// A token without the invisible groups that hold nothing else.
pub fn unwrapped(token: &TokenTree) -> TokenTree {
    if let TokenTree::Group(group) = token
        && group.delimiter() == Delimiter::None
        && let [only] = &group.stream().into_iter().collect::<Vec<_>>()[..]
    {
        return unwrapped(only);
    }
    token.clone()
}

/// Whether a fragment from `macro_rules!` is an expression with a binary operator on top, which
/// must keep its precedence. Anything else, such as a place, type or statement, takes no brackets.
fn is_operation(tokens: &[TokenTree]) -> bool {
    const STATEMENTS: [&str; 9] =
        ["let", "return", "for", "while", "loop", "match", "const", "fn", "struct"];
    let first = if let Some(TokenTree::Ident(word)) = tokens.first() {
        word.to_string()
    } else {
        String::new()
    };
    if STATEMENTS.contains(&first.as_str()) {
        return false;
    }
    let (mut operator, mut follows_operand, mut found) = (String::new(), false, false);
    let mut is_in_condition = false;
    for token in tokens {
        match token {
            TokenTree::Punct(mark) => {
                operator.push(mark.as_char());
                if mark.spacing() == Spacing::Joint {
                    continue;
                }
                let is_comparison =
                    ["==", "!=", "<=", ">="].iter().any(|it| operator.starts_with(it));
                let is_assignment = operator.contains('=') && !is_comparison;
                let is_other = operator.contains("..") || operator.starts_with(['#', ':']);
                if !is_in_condition && (is_assignment || is_other) {
                    return false;
                }
                found |= follows_operand && !is_in_condition && operator != "." && operator != ";";
                operator.clear();
                follows_operand = false;
                continue;
            }
            TokenTree::Ident(word) => is_in_condition |= word.to_string() == "if",
            TokenTree::Group(group) => is_in_condition &= group.delimiter() != Delimiter::Brace,
            TokenTree::Literal(_) => {}
        }
        // Punctuation can be joint with what is none, where a fragment was put in.
        if !operator.is_empty() {
            found |= follows_operand && !is_in_condition && operator != ".";
            operator.clear();
        }
        follows_operand = true;
    }
    // Only a type, such as `Ptr<T>`, ends in an operator.
    found && follows_operand && operator.is_empty()
}

/// Whether the tokens after a fragment make it a pattern of a `match`.
fn is_pattern(after: &[TokenTree]) -> bool {
    matches!(after, [TokenTree::Punct(equals), TokenTree::Punct(arrow), ..] if *equals == '=' && *arrow == '>')
}

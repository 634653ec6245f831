//! Hands diagnostics to the user.
//!
//! Stable Rust lets a macro report nothing but `compile_error!`. But Cargo forwards each line of
//! rustc's JSON that comes on stderr, with any file, code, labels and level. So where rustc is
//! writing JSON we print ours, and one `compile_error!` fails the build. Anywhere else, as in
//! rust-analyzer, each diagnostic becomes an expansion with the spans of its tokens.

use std::io::Write;

use fgt_core::host::count;
use fgt_core::{Diagnostic, Message, SourceMap, Style};
use proc_macro::Span;
use proc_macro2::{Literal, TokenStream};
use quote::quote_spanned;

use crate::invocation::{INLINE_STEM, crate_folder};
use crate::printer::Printed;
use crate::rust_source::{Relocation, inline_tokens};

pub struct Reporter {
    /// Items that make rustc report what was not printed.
    items: TokenStream,
    /// The tokens that stand for each error that was printed.
    printed_errors: Vec<Span>,
}

/// How the compiler that runs the macro was told to report.
struct Rustc {
    json: Option<Style>,
    shows_warnings: bool,
}

impl Rustc {
    fn from_arguments() -> Rustc {
        let mut line = String::new();
        for argument in std::env::args_os() {
            line += &argument.to_string_lossy().replace('=', " ");
            line.push(' ');
        }
        let has = |text| line.contains(text);
        let style =
            Style { color: has("diagnostic-rendered-ansi"), short: has("diagnostic-short") };
        let silencers =
            [" --cap-lints allow ", " -Awarnings ", " -A warnings ", " --allow warnings "];
        Rustc {
            json: has(" --error-format json ").then_some(style),
            shows_warnings: !silencers.into_iter().any(has),
        }
    }
}

impl Reporter {
    pub fn new() -> Reporter {
        Reporter { items: TokenStream::new(), printed_errors: Vec::new() }
    }

    /// Reports a fault in the call of the macro itself.
    pub fn syntax_error(&mut self, error: &syn::Error) {
        let span = error.span().unwrap();
        self.expand(true, &error.to_string(), (span, span));
    }

    /// `inline` is the text of the first of `sources`, if it came from tokens. `anchor` stands in
    /// for a place that is in no file.
    pub fn diagnostic(
        &mut self,
        diagnostic: &Diagnostic,
        sources: &SourceMap,
        inline: Option<&Printed>,
        anchor: Span,
    ) {
        let mut message = Message::new(diagnostic, sources);
        let tokens = inline_tokens(diagnostic.primary.span, sources, inline);
        if Rustc::from_arguments().json.is_some()
            && let Some(relocated) = Relocation::new(sources, inline).message(diagnostic, anchor)
        {
            return self.message(relocated, tokens.map_or(anchor, |tokens| tokens.0));
        }
        // rustc shows the tokens, so the text must not show the place in the printed source.
        if tokens.is_some() && inline.is_some_and(|inline| !inline.is_string) {
            message.notes.splice(..0, message.primary.take().map(|place| place.label));
        }
        self.expand(message.is_error(), &plain_text(&message), tokens.unwrap_or((anchor, anchor)));
        for label in &diagnostic.related {
            if let Some(tokens) = inline_tokens(label.span, sources, inline) {
                let text = format!("[{}] {}", message.code, label.message);
                self.expand(message.is_error(), &text, tokens);
            }
        }
    }

    /// Reports a message whose paths start at the crate's folder.
    pub fn message(&mut self, mut message: Message, anchor: Span) {
        let rustc = Rustc::from_arguments();
        if !message.is_error() && !rustc.shows_warnings {
            return;
        }
        let Some(style) = rustc.json else {
            return self.expand(message.is_error(), &plain_text(&message), (anchor, anchor));
        };
        // Cargo runs rustc in the workspace's folder, and editors look for files from there.
        let (root, here) = (crate_folder(), std::env::current_dir().unwrap_or_default());
        message.rename_files(&|path| {
            // Such as `<define N>`.
            if path.starts_with('<') {
                return path.to_owned();
            }
            let path = root.join(path);
            path.strip_prefix(&here).unwrap_or(&path).to_string_lossy().into_owned()
        });
        // With no stderr there is no one to tell, and the build still fails.
        let _ = std::io::stderr().write_all((message.to_json(style) + "\n").as_bytes());
        if message.is_error() {
            self.printed_errors.push(anchor);
        }
    }

    /// The items that the expansion must hold.
    pub fn finish(mut self) -> TokenStream {
        // On the whole call, an editor would underline the whole shader.
        if let Some(&first) = self.printed_errors.first() {
            let errors = count(self.printed_errors.len(), "previous error");
            self.expand(
                true,
                &format!("could not compile the shaders due to {errors}"),
                (first, first),
            );
        }
        self.items
    }

    fn expand(&mut self, is_error: bool, text: &str, (first, last): (Span, Span)) {
        let (first, last) = (first.into(), last.into());
        let mut text = Literal::string(text);
        text.set_span(last);
        let item = if is_error {
            // rustc underlines from the macro's name to its brackets.
            let arguments = quote_spanned!(last=> { #text });
            quote_spanned!(first=> ::core::compile_error! #arguments)
        } else {
            quote_spanned!(first=> const _: () = {
                #[deprecated = #text]
                const SHADER: () = ();
                SHADER
            };)
        };
        self.items.extend([item]);
    }
}

/// Everything that a message says, for where only one string can be shown.
fn plain_text(message: &Message) -> String {
    let at = |place: &fgt_core::Place| {
        format!("{}:{}:{}", place.path, place.start.line, place.start.column)
    };
    let mut text = format!("[{}] {}", message.code, message.text);
    if let Some(place) = &message.primary {
        text = format!("{}: {text}\n{}", at(place), place.label).trim_end().to_owned();
    }
    for place in message.related.iter().filter(|place| !place.path.starts_with(INLINE_STEM)) {
        text += &format!("\n{}: {}", at(place), place.label);
    }
    for note in message.notes.iter().filter(|note| !note.is_empty()) {
        text += &format!("\nnote: {note}");
    }
    for help in &message.help {
        text += &format!("\nhelp: {help}");
    }
    if let Some(edit) = message.suggestion_in_words() {
        text += &format!("\nhelp: {edit}");
    }
    text
}

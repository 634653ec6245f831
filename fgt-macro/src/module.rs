//! `fgt_module!`: all the stage blocks of a shader, with their Rust bindings.

use fgt_core::host::{RustFile, rust_items};
use fgt_core::{Compilation, Language, Span, error};
use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

use crate::invocation::Invocation;
use crate::printer::unwrapped;
use crate::report::Reporter;

pub fn expand(input: TokenStream) -> TokenStream {
    let (mut reporter, mut output) = (Reporter::new(), TokenStream::new());
    // What stands before the braces, such as `pub(crate) mod name`, is for rustc to read.
    let mut head = Vec::new();
    for token in input {
        match unwrapped(&token) {
            TokenTree::Group(body) if body.delimiter() == Delimiter::Brace && is_module(&head) => {
                let attributes = format!("/// Compiled shaders.\n{}", RustFile::ALLOW);
                let contents = Group::new(Delimiter::Brace, parse(&contents(&body, &mut reporter)));
                let keyword = head.iter().rposition(ends_attribute).map_or(0, |at| at + 1);
                let declaration = head.split_off(keyword);
                output.extend([TokenStream::from_iter(head), parse(&attributes)]);
                output.extend(declaration.into_iter().chain([contents.into()]));
                head = Vec::new();
            }
            _ => head.push(token),
        }
    }
    if !head.is_empty() || output.is_empty() {
        let span = head.first().map_or_else(proc_macro::Span::call_site, TokenTree::span);
        let text = "expected a module, as in `mod sky { \"sky.fgt\" }` or `mod sky { vertex_shader { .. } }`";
        reporter.syntax_error(&syn::Error::new(span.into(), text));
    }
    output.extend([TokenStream::from(reporter.finish())]);
    output
}

fn is_module(head: &[TokenTree]) -> bool {
    matches!(head, [.., TokenTree::Ident(keyword), _] if keyword.to_string() == "mod")
}

fn ends_attribute(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket)
}

fn parse(code: &str) -> TokenStream {
    code.parse().expect("the generated code is well formed")
}

/// The source of the module's items. After an error it only has Cargo watch the files.
fn contents(body: &Group, reporter: &mut Reporter) -> String {
    let mut code = String::new();
    match Invocation::parse(body.stream()) {
        Ok(invocation)
            if !invocation.settings.selection.is_all()
                && invocation.language() == Language::Fgt =>
        {
            let text = "`fgt_module!` holds every stage block, so it takes no `stage` or `entry`";
            reporter.syntax_error(&syn::Error::new(body.span_open().into(), text));
        }
        Ok(invocation) => {
            if let Some(compilation) = invocation.compile(reporter, &mut code) {
                code += &bindings(&invocation, &compilation, reporter);
            }
        }
        Err(error) => reporter.syntax_error(&error),
    }
    code
}

fn bindings(invocation: &Invocation, compilation: &Compilation, reporter: &mut Reporter) -> String {
    let items = rust_items(compilation, invocation.settings.rust);
    let mut rust = RustFile::new();
    let clashes = rust.add(&items.iter().collect::<Vec<_>>(), &str::to_owned);
    let error = match clashes[..] {
        [[one, other], ..] => {
            let (name, span) = (&items[one].name, items[other].span);
            error!(OutputClash, span, "two stage blocks would both be the Rust item `{name}`")
                .related(items[one].span, "the first")
                .help("rename one of them")
        }
        [] if items.is_empty() => error!(NoSuchShader, Span::NONE, "the shader has no stage block")
            .help("add one, such as `fragment_shader { .. }`"),
        [] => return rust.finish(),
    };
    invocation.report(&error, &compilation.warnings.sources, reporter);
    String::new()
}

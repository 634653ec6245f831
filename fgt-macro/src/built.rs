//! `include_shaders!`: the module that fgt-build wrote, or its errors.

use std::path::Path;

use fgt_core::Message;
use fgt_core::host::{Reader, messages_variable};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;

use crate::report::Reporter;

pub fn expand(input: TokenStream) -> TokenStream {
    let mut reporter = Reporter::new();
    let mut modules = TokenStream::new();
    let tokens: Vec<TokenTree> = input.into_iter().collect();
    let is_comma =
        |token: &TokenTree| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ',');
    for (position, part) in tokens.split(is_comma).enumerate() {
        // What stands before the name, such as `pub(crate)` or an attribute, is for rustc to read.
        let default = Ident::new("shaders", Span::call_site());
        let (prefix, name) = match part {
            [] if position > 0 => continue,
            [prefix @ .., TokenTree::Ident(name)] if name != "pub" => (prefix, name),
            [] | [.., TokenTree::Ident(_) | TokenTree::Group(_)] => (part, &default),
            [.., other] => {
                let text = "expected the name of a build, as in `include_shaders!(shaders)`: the folder is named in build.rs";
                reporter.syntax_error(&syn::Error::new(other.span(), text));
                continue;
            }
        };
        let contents = contents(name, &mut reporter);
        modules.extend([quote! {
            /// The shaders that the build script compiled.
            #(#prefix)* mod #name { #contents }
        }]);
    }
    modules.extend([reporter.finish()]);
    modules
}

/// Reports the messages of a build, and gives what its module holds.
fn contents(name: &Ident, reporter: &mut Reporter) -> TokenStream {
    let Some(messages) = read_messages(&name.to_string()) else {
        reporter.syntax_error(&syn::Error::new(name.span(), no_such_build(name)));
        return TokenStream::new();
    };
    let has_failed = messages.iter().any(Message::is_error);
    for message in messages {
        reporter.message(message, name.span().unwrap());
    }
    if has_failed {
        return TokenStream::new();
    }
    let file = format!("/{name}.rs");
    quote!(::core::include!(::core::concat!(::core::env!("OUT_DIR"), #file));)
}

fn no_such_build(name: &Ident) -> String {
    let (prefix, mut builds) = (messages_variable(""), Vec::new());
    for (variable, _) in std::env::vars_os() {
        if let Some(build) = variable.to_string_lossy().strip_prefix(&prefix)
            && name != build
        {
            builds.push(build.to_owned());
        }
    }
    let call = match name == "shaders" {
        true => "compile_dir(\"shaders\")".to_owned(),
        false => format!("Build::new().name(\"{name}\").dir(\"shaders\").compile()"),
    };
    let help = match builds.iter().min() {
        Some(build) => format!(
            "it makes `{build}`, with a module for each file: write `include_shaders!({build})`"
        ),
        None => format!(
            "call `fgt_build::{call}` in build.rs, beside Cargo.toml\n\
             help: add `fgt-build` under `[build-dependencies]`, from the same place as `fgt-macro`"
        ),
    };
    format!("the build script makes no shaders named `{name}`\nhelp: {help}")
}

fn read_messages(name: &str) -> Option<Vec<Message>> {
    let path =
        Path::new(&std::env::var_os("OUT_DIR")?).join(std::env::var_os(messages_variable(name))?);
    Reader(&std::fs::read(path).ok()?).messages()
}

//! The input of a macro, which is a path or inline tokens with options, and its compile.

use std::path::{Path, PathBuf};

use fgt_core::host::Snapshot;
use fgt_core::{Code, Compilation, Diagnostic, Source, SourceMap};
use proc_macro::{Delimiter, Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{LitStr, Token};

use crate::printer::{Printed, doc_text, unwrapped};
use crate::report::Reporter;
use crate::settings::Settings;

/// Inline text stands beside `Cargo.toml`, so its imports start there.
pub const INLINE_NAME: &str = "inline.fgt";

pub struct Invocation {
    pub settings: Settings,
    shader: Shader,
}

enum Shader {
    File(LitStr),
    Inline(Printed),
}

/// The folder of the crate that is being compiled.
pub fn crate_folder() -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into()
}

impl Invocation {
    pub fn parse(input: TokenStream) -> syn::Result<Invocation> {
        let mut settings = Settings::default();
        let tokens: Vec<TokenTree> = input.clone().into_iter().collect();
        if let Some(TokenTree::Literal(_)) = tokens.first().map(unwrapped) {
            let file = |input: ParseStream| {
                let path = input.parse()?;
                if !input.is_empty() {
                    input.parse::<Token![,]>()?;
                }
                settings.parse(input).map(|()| Shader::File(path))
            };
            return Ok(Invocation { shader: file.parse(input)?, settings });
        }
        if let [TokenTree::Ident(name), TokenTree::Punct(bang), ..] = &tokens[..]
            && *bang == '!'
        {
            let text = "expected a path in quotes, or a shader: a macro here cannot be expanded";
            return Err(syn::Error::new(name.span().into(), text));
        }

        let mut rest = &tokens[..];
        while let [
            TokenTree::Punct(hash),
            TokenTree::Punct(bang),
            TokenTree::Group(group),
            after @ ..,
        ] = rest
            && (*hash == '#' && *bang == '!' && group.delimiter() == Delimiter::Bracket)
        {
            if doc_text(group).is_none() {
                (|input: ParseStream| settings.parse(input)).parse(group.stream())?;
            }
            rest = after;
        }
        Ok(Invocation { settings, shader: Shader::Inline(Printed::new(rest)) })
    }

    /// Compiles and reports. It adds to `code` an item that makes Cargo watch the files read.
    pub fn compile(&self, reporter: &mut Reporter, code: &mut String) -> Option<Compilation> {
        let root = crate_folder();
        let source = match &self.shader {
            Shader::File(path) => Source::file(path.value()),
            Shader::Inline(printed) => Source::text(INLINE_NAME, &printed.text),
        };
        let (result, dependencies) = Snapshot::new(&root).compile(source, &self.settings.options);

        let mut tracked = String::new();
        for dependency in dependencies.iter().filter(|it| it.contents.is_some()) {
            tracked +=
                &format!("let _ = ::core::include_bytes!({});", literal(&root, &dependency.path));
        }
        // Nothing calls the function, so the bytes stay out of the library.
        if !tracked.is_empty() {
            *code += &format!("const _: () = {{ fn _track() {{ {tracked} }} }};");
        }

        let diagnostics = match &result {
            Ok(compilation) => &compilation.warnings,
            Err(failure) => &failure.diagnostics,
        };
        for diagnostic in &diagnostics.list {
            self.report(diagnostic, &diagnostics.sources, reporter);
        }
        result.ok()
    }

    pub fn report(&self, diagnostic: &Diagnostic, sources: &SourceMap, reporter: &mut Reporter) {
        let (inline, mut anchor) = match &self.shader {
            Shader::File(path) => (None, path.span().unwrap()),
            Shader::Inline(printed) => {
                (Some(printed), printed.tokens(0, 1).map_or_else(Span::call_site, |first| first.0))
            }
        };
        let mut diagnostic = diagnostic.clone();
        let file = sources.file(diagnostic.primary.span).and_then(|file| file.path().to_str());
        // The value of a define is in no file, so its name in the call stands in for it.
        if let Some(name) = file.and_then(|file| file.strip_prefix("<define ")?.strip_suffix('>')) {
            anchor = self.settings.define_named_in(&format!("`{name}`")).unwrap_or(anchor);
            diagnostic.primary.span = fgt_core::Span::NONE;
        } else if let Code::UnusedDefine | Code::InvalidDefine = diagnostic.code {
            anchor = self.settings.define_named_in(&diagnostic.message).unwrap_or(anchor);
        }
        reporter.diagnostic(&diagnostic, sources, inline, anchor);
    }

    /// Options as this form of the macro takes them.
    pub fn spell(&self, options: &str) -> String {
        match self.shader {
            Shader::File(_) => options.to_owned(),
            Shader::Inline(_) => format!("#![{options}]"),
        }
    }
}

/// A Rust expression for the whole path of a file.
fn literal(root: &Path, path: &Path) -> String {
    let whole = std::path::absolute(root.join(path)).unwrap_or_default();
    format!("{:?}", whole.to_string_lossy())
}

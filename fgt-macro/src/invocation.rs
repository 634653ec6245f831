//! The input of a macro, which is a path or inline tokens with options, and its compile.

use std::path::{Path, PathBuf};

use fgt_core::host::Snapshot;
use fgt_core::{Code, Compilation, Diagnostic, FileName, Language, Source, SourceMap};
use proc_macro::{Delimiter, Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{LitStr, Token};

use crate::printer::{Printed, doc_text, unwrapped};
use crate::report::Reporter;
use crate::settings::Settings;

/// What the name of inline text starts with. It stands beside `Cargo.toml`, so its imports start there.
pub const INLINE_STEM: &str = "inline.";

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
        let tokens: Vec<TokenTree> = input.into_iter().collect();
        if let [TokenTree::Ident(name), TokenTree::Punct(bang), ..] = &tokens[..]
            && *bang == '!'
        {
            let text = "expected a path in quotes, or a shader: a macro here cannot be expanded";
            return Err(syn::Error::new(name.span().into(), text));
        }

        // As vulkano-shaders takes them.
        if let [TokenTree::Ident(name), TokenTree::Punct(mark), ..] = &tokens[..]
            && (*mark == ':' || *mark == '=')
        {
            let text = "expected a path in quotes and then its options, as in `\"sky.fgt\", stage = vertex`";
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
        if !matches!(rest.first().map(unwrapped), Some(TokenTree::Literal(_))) {
            if let Some(language) = settings.selection.language.filter(|&it| it != Language::Fgt) {
                let text =
                    format!("with `lang = {language}`, expected the source or its path in quotes");
                let span = rest.first().map_or_else(Span::call_site, TokenTree::span);
                return Err(syn::Error::new(span.into(), text));
            }
            return Ok(Invocation { settings, shader: Shader::Inline(Printed::new(rest)) });
        }
        let string = |input: ParseStream| {
            let string: LitStr = input.parse()?;
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
            settings.parse(input).map(|()| string)
        };
        let string = string.parse(rest.iter().cloned().collect())?;
        let text = string.value();
        let is_source =
            text.contains('\n') || text.contains('{') && FileName::of(text.as_ref()).is_none();
        if is_source && settings.selection.language.is_none() {
            let text =
                "source in quotes needs its language, as in `lang = glsl`; .fgt needs no quotes";
            return Err(syn::Error::new(string.span(), text));
        }
        let shader = match is_source {
            true => Shader::Inline(Printed::string(text, string.span().unwrap())),
            false => Shader::File(string),
        };
        Ok(Invocation { settings, shader })
    }

    pub fn language(&self) -> Language {
        let named = FileName::of(&self.path()).map(|name| name.language);
        self.settings.selection.language.or(named).unwrap_or_default()
    }

    fn path(&self) -> PathBuf {
        match &self.shader {
            Shader::File(path) => path.value().into(),
            Shader::Inline(_) => {
                [INLINE_STEM, self.settings.selection.language.unwrap_or_default().name()]
                    .concat()
                    .into()
            }
        }
    }

    /// Compiles and reports. It adds to `code` an item that makes Cargo watch the files read.
    pub fn compile(&self, reporter: &mut Reporter, code: &mut String) -> Option<Compilation> {
        let (root, path, selection) = (crate_folder(), self.path(), &self.settings.selection);
        let source = match &self.shader {
            Shader::File(_) => Source::file(&path),
            Shader::Inline(printed) => Source::text(&path, &printed.text),
        };
        let source = selection.apply(source, &path, true);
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
        if result.as_ref().is_ok_and(|compilation| compilation.shaders.is_empty())
            && let Some(mut error) = selection.no_stage(&path)
        {
            if let Shader::Inline(_) = self.shader {
                error = fgt_core::error!(
                    NoSuchShader,
                    fgt_core::Span::NONE,
                    "the source names no stage"
                );
            }
            self.report(
                &error.help("give the stage, as with `stage = fragment`"),
                &diagnostics.sources,
                reporter,
            );
            return None;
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
        if diagnostic.code == Code::UnreadableFile && diagnostic.primary.span.is_none() {
            diagnostic.notes.push("a path starts at the folder of the crate's `Cargo.toml`".into());
        }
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
        match &self.shader {
            Shader::Inline(printed) if !printed.is_string => format!("#![{options}]"),
            _ => options.to_owned(),
        }
    }
}

/// A Rust expression for the whole path of a file.
fn literal(root: &Path, path: &Path) -> String {
    let whole = std::path::absolute(root.join(path)).unwrap_or_default();
    format!("{:?}", whole.to_string_lossy())
}

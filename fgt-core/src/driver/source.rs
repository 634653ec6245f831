//! What to compile.

use std::borrow::Cow;
use std::path::PathBuf;

use super::FileSystem;
use crate::base::loader::Loader;
use crate::base::stage::Stage;
use crate::config::{FileName, Language};

/// A shader file or text, and the way to the files that it imports.
#[derive(Clone)]
pub struct Source<'a> {
    pub(super) path: PathBuf,
    /// `None` has the loader read `path`.
    pub(super) bytes: Option<Cow<'a, [u8]>>,
    pub(super) loader: Option<&'a dyn Loader>,
    pub(super) shares_defines: bool,
    pub(super) language: Option<Language>,

    pub(super) stage: Option<Stage>,
    #[cfg_attr(not(feature = "hlsl"), allow(dead_code, reason = "only HLSL asks"))]
    pub(super) entry: Option<&'a str>,
}

impl<'a> Source<'a> {
    /// A file. It and its imports are read from disk, unless a [loader](Source::loader) is set.
    pub fn file(path: impl Into<PathBuf>) -> Source<'a> {
        static DISK: FileSystem = FileSystem::WORKING_DIRECTORY;
        Source { bytes: None, loader: Some(&DISK), ..Source::text(path, "") }
    }

    /// Text that diagnostics call `path`. It can import only through a [loader](Source::loader),
    /// and imports are looked up as if it stood at `path`.
    pub fn text(path: impl Into<PathBuf>, text: &'a (impl AsRef<[u8]> + ?Sized)) -> Source<'a> {
        let bytes = Some(Cow::Borrowed(text.as_ref()));
        let (loader, language, stage, entry) = (None, None, None, None);
        Source { path: path.into(), bytes, loader, shares_defines: false, language, stage, entry }
    }

    /// Reads files through `loader`.
    pub fn loader(self, loader: &'a dyn Loader) -> Source<'a> {
        Source { loader: Some(loader), ..self }
    }

    /// Reads it as `language`. By default that follows from the [path](crate::FileName), or is `.fgt`.
    pub fn language(self, language: Language) -> Source<'a> {
        Source { language: Some(language), ..self }
    }

    /// The stage of a GLSL or HLSL shader that does not say it itself. By default it follows from the
    /// path. With no stage, such a file is a header, and gives no module.
    pub fn stage(self, stage: Stage) -> Source<'a> {
        Source { stage: Some(stage), ..self }
    }

    /// The function of an HLSL shader to compile. By default `main`, or each that has a `[shader]`.
    pub fn entry(self, name: &'a str) -> Source<'a> {
        Source { entry: Some(name), ..self }
    }

    /// The language and the stage: those that were given, or else those of the path.
    pub(super) fn kind(&self) -> (Language, Option<Stage>) {
        let name = FileName::of(&self.path);
        let language = self.language.or(name.as_ref().map(|name| name.language));
        (language.unwrap_or_default(), self.stage.or(name.and_then(|name| name.stage)))
    }

    /// Says that other files are compiled with the same defines, so that one which matches nothing
    /// here draws no warning. [`FilesRead::defines`](crate::FilesRead) tells which did match.
    pub fn sharing_defines(self) -> Source<'a> {
        Source { shares_defines: true, ..self }
    }
}

impl<'a> From<&'a str> for Source<'a> {
    fn from(text: &'a str) -> Source<'a> {
        Source::text("shader.fgt", text)
    }
}

impl<'a> From<&'a String> for Source<'a> {
    fn from(text: &'a String) -> Source<'a> {
        text.as_str().into()
    }
}

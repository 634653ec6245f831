//! The source languages, and what a file's name says about its language and stage.

use std::ops::Range;
use std::path::Path;

use super::named;
use crate::base::stage::Stage;

/// A language that fgt reads. Each but `Fgt` needs the Cargo feature of [its name](Language::feature).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// `.fgt`
    #[default]
    Fgt,
    /// GLSL and ESSL.
    Glsl,
    /// HLSL.
    Hlsl,
    /// A SPIR-V module.
    Spirv,
}

named!(Language, "language", Fgt = "fgt", Glsl = "glsl", Hlsl = "hlsl", Spirv = "spirv");

impl Language {
    /// Whether either tessellation stage may give the modes of both.
    pub(crate) const fn shares_tessellation_modes(self) -> bool {
        matches!(self, Language::Spirv | Language::Hlsl)
    }

    /// Whether the feature that reads it is on.
    #[cfg(feature = "c-family")]
    pub(crate) const fn is_built_in(self) -> bool {
        [true, cfg!(feature = "glsl"), cfg!(feature = "hlsl"), cfg!(feature = "spirv-in")]
            [self as usize]
    }

    /// The Cargo feature that reads it.
    pub const fn feature(self) -> Option<&'static str> {
        [None, Some("glsl"), Some("hlsl"), Some("spirv-in")][self as usize]
    }
}

/// The other words for the stages of a graphics program, and for compute, as engines write them.
const STAGE_WORDS: [[&str; 6]; 3] = [
    ["vs", "tcs", "tes", "gs", "fs", "cs"],
    ["vsh", "tcs", "tes", "gsh", "fsh", "csh"],
    ["vertex", "tess_control", "tess_evaluation", "geometry", "fragment", "compute"],
];
const WORD_STAGES: [Stage; 6] = {
    use Stage::*;
    [Vertex, TessControl, TessEvaluation, Geometry, Fragment, Compute]
};

/// What the name of a shader file says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileName<'a> {
    /// The language.
    pub language: Language,
    /// The stage, from `a.vert`, `a.vert.glsl`, `a.vs`, `a.vsh`, `a_vs.glsl` or `vertex_a.glsl`.
    pub stage: Option<Stage>,
    /// The name without its extension and its word for the stage. Stages of one program share it.
    pub stem: &'a str,
    name: &'a str,
    /// Where the word for the stage is in `name`.
    word: Range<usize>,
}

impl<'a> FileName<'a> {
    /// `None` if the extension is not a shader's.
    pub fn of(path: &'a Path) -> Option<FileName<'a>> {
        let name = path.file_name()?.to_str()?;
        let (stem, extension) = name.rsplit_once('.')?;
        let language = match extension {
            _ if extension.eq_ignore_ascii_case("fgt") => {
                return Some(FileName {
                    language: Language::Fgt,
                    stage: None,
                    stem,
                    name,
                    word: 0..0,
                });
            }
            _ if extension.eq_ignore_ascii_case("glsl") => Language::Glsl,
            _ if extension.eq_ignore_ascii_case("hlsl") => Language::Hlsl,
            _ if extension.eq_ignore_ascii_case("spv") => Language::Spirv,
            _ => {
                let stage = stage_of(extension).filter(|_| extension.len() <= 5);
                let word = stem.len() + 1..name.len();
                return Some(FileName {
                    language: Language::Glsl,
                    stage: Some(stage?),
                    stem,
                    name,
                    word,
                });
            }
        };
        let mut file = FileName { language, stage: None, stem, name, word: 0..0 };
        // After an underscore, `mesh`, `task` and `miss` are as likely to be part of a name.
        let is_plain =
            |word: &str| stage_of(word).is_some_and(|stage| WORD_STAGES.contains(&stage));
        let last = stem.rsplit_once('.').filter(|parts| stage_of(parts.1).is_some());
        if let Some((before, word)) =
            last.or(stem.rsplit_once('_').filter(|parts| is_plain(parts.1)))
        {
            (file.stage, file.stem, file.word) =
                (stage_of(word), before, before.len() + 1..stem.len());
        } else if let Some((word @ ("vertex" | "fragment" | "geometry"), after)) =
            stem.split_once('_')
        {
            (file.stage, file.stem, file.word) = (stage_of(word), after, 0..word.len());
        } else if language == Language::Glsl && stage_of(stem).is_some() {
            file.word = 0..stem.len();
        }
        Some(file)
    }

    /// The stage of `vertex.glsl` or `frag.glsl`, if it turns out to be no header. `geometry.glsl`,
    /// `mesh.glsl` and the others too often mean something else.
    #[cfg(feature = "glsl")]
    pub(crate) fn likely_stage(&self) -> Option<Stage> {
        stage_of(self.stem).filter(|stage| matches!(stage, Stage::Vertex | Stage::Fragment))
    }

    /// The name that the same program's file for another stage would have.
    pub fn sibling(&self, stage: Stage) -> Option<String> {
        self.sibling_spelled(stage, 0)
    }

    /// The same, in each `spelling` from 0 that has this file's word: `a.tcs` goes with `a.vs` and `a.vsh`.
    pub(crate) fn sibling_spelled(&self, stage: Stage, mut spelling: usize) -> Option<String> {
        let own = &self.name[self.word.clone()];
        let mut word = (spelling == 0 && !own.is_empty()).then_some(stage.extension());
        for words in &STAGE_WORDS {
            if !words.contains(&&*own.to_ascii_lowercase()) {
                continue;
            }
            if spelling == 0 {
                word = Some(words[WORD_STAGES.iter().position(|&other| other == stage)?]);
                break;
            }
            spelling -= 1;
        }
        let word = word?;
        let is_capital = !own.contains(|letter: char| letter.is_ascii_lowercase());
        let word = if is_capital { word.to_ascii_uppercase() } else { word.to_owned() };
        Some([&self.name[..self.word.start], &word, &self.name[self.word.end..]].concat())
    }
}

fn stage_of(word: &str) -> Option<Stage> {
    let word = word.to_ascii_lowercase();
    let position =
        STAGE_WORDS.iter().find_map(|words| words.iter().position(|&known| known == word));
    position
        .map(|at| WORD_STAGES[at])
        .or_else(|| Stage::ALL.into_iter().find(|stage| stage.extension() == word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_language_stage_stem_and_siblings() {
        let cases = [
            ("dir/a.b.vert", Language::Glsl, "a.b", "a.b.frag"),
            ("sky.vs", Language::Glsl, "sky", "sky.fs"),
            ("sky.vsh", Language::Glsl, "sky", "sky.fsh"),
            ("Sky.VERT", Language::Glsl, "Sky", "Sky.FRAG"),
            ("SKY_VS.GLSL", Language::Glsl, "SKY", "SKY_FS.GLSL"),
            ("box_vs.glsl", Language::Glsl, "box", "box_fs.glsl"),
            ("a.vert.hlsl", Language::Hlsl, "a", "a.frag.hlsl"),
            ("vertex_core.glsl", Language::Glsl, "core", "fragment_core.glsl"),
        ];
        for (path, language, stem, sibling) in cases {
            let file = FileName::of(Path::new(path)).expect(path);
            assert_eq!(
                (file.language, file.stage, file.stem),
                (language, Some(Stage::Vertex), stem)
            );
            assert_eq!(file.sibling(Stage::Fragment).as_deref(), Some(sibling));
        }
        for header in ["common.glsl", "load_mesh.glsl"] {
            assert_eq!(FileName::of(Path::new(header)).map(|file| file.stage), Some(None));
        }
        assert_eq!(FileName::of(Path::new("notes.txt")), None);
    }
}

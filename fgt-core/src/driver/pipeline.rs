//! The steps of a compile, in order. Each runs only if those before it found no error.

use std::sync::Arc;
use std::time::Instant;

use super::{Compilation, Failure, FilesRead, Phase, Shader, Source, spirv_val};
use crate::analysis::reflect::Reflection;
use crate::analysis::{self, Uses};
use crate::base::diagnostic::{Diagnostics, Fallible, Report, Severity};
use crate::base::intern::Interner;
use crate::base::limit;
use crate::base::mapped::Mapped;
use crate::base::source::{SourceMap, Span};
use crate::config::{Language, Options};
use crate::front::files::Files;
use crate::ir::{self, Module};
use crate::{back, error, front, pass, sema};

pub struct Pipeline<'a> {
    options: &'a Options,
    pub report: Report,
    pub sources: SourceMap,
    files: FilesRead,
    reflection: Reflection,
    timings: Vec<Phase>,
    phase_start: Instant,
    #[cfg(feature = "glsl")]
    is_glsl: bool,
    /// The path and the words of a module that was read from SPIR-V.
    #[cfg(feature = "spirv-in")]
    binary: Option<(std::path::PathBuf, Vec<u32>)>,
}

impl<'a> Pipeline<'a> {
    pub fn new(options: &'a Options) -> Pipeline<'a> {
        let (mut report, sources, files): (Report, _, _) = Default::default();
        let (target, highest) = (options.target, options.target.highest_spirv());
        if let Some(version) = options.spirv.filter(|&version| version > highest) {
            let error = error!(InvalidOption, Span::NONE, "{target} cannot load SPIR-V {version}");
            report.add(error.note(&format!("the newest version that it loads is {highest}")));
        }
        Pipeline {
            options,
            report,
            sources,
            files,
            reflection: Reflection::empty(target),
            timings: Vec::with_capacity(8),
            phase_start: Instant::now(),
            #[cfg(feature = "glsl")]
            is_glsl: false,
            #[cfg(feature = "spirv-in")]
            binary: None,
        }
    }

    pub fn end_phase(&mut self, name: &'static str) {
        let start = std::mem::replace(&mut self.phase_start, Instant::now());
        self.timings.push(Phase { name, time: self.phase_start - start });
    }

    /// Whether the module was read from SPIR-V.
    #[cfg(feature = "glsl-out")]
    pub fn is_binary(&self) -> bool {
        #[cfg(feature = "spirv-in")]
        return self.binary.is_some();
        #[cfg(not(feature = "spirv-in"))]
        false
    }

    /// Reads source in any language into IR.
    pub fn read(&mut self, source: &Source) -> Option<Module> {
        let kind = source.kind();
        let language = kind.0;
        match language {
            Language::Fgt => self.read_fgt(source),
            #[cfg(feature = "spirv-in")]
            Language::Spirv => self.read_spirv(source),
            #[cfg(feature = "c-family")]
            Language::Glsl | Language::Hlsl if language.is_built_in() => {
                self.read_c(source, language, kind.1)
            }
            _ => {
                let (path, feature) = (source.path.display(), language.feature().unwrap_or(""));
                let error = error!(
                    MissingFeature,
                    Span::NONE,
                    "reading `{path}` needs the Cargo feature `{feature}`"
                );
                self.report.add(error.help(&format!(
                    "add `features = [\"{feature}\"]` to the fgt crates in Cargo.toml"
                )));
                None
            }
        }
    }

    #[cfg(feature = "c-family")]
    fn read_c(
        &mut self,
        source: &Source,
        language: Language,
        stage: Option<crate::Stage>,
    ) -> Option<Module> {
        #[cfg(feature = "glsl")]
        {
            self.is_glsl = language == Language::Glsl;
        }
        // A macro may be tested for without ever being used, so no define counts as unused.
        self.files.defines = self.options.define.mapped(|define| define.0.clone());
        let mut files = self.open(source)?;
        let mut names =
            Interner::with_room((files.sources.files()[0].text().len() / 24).clamp(48, 1024));
        let (program, macro_uses) = match language {
            #[cfg(feature = "glsl")]
            Language::Glsl => {
                front::glsl::load(&mut files, stage, self.options, &mut names, &mut self.report)
            }
            #[cfg(feature = "hlsl")]
            Language::Hlsl => front::hlsl::load(
                &mut files,
                stage,
                source.entry,
                self.options,
                &mut names,
                &mut self.report,
            ),
            _ => return None,
        };
        self.close(files);
        let checked = (self.report.errors == 0).then(|| {
            sema::check(&program, names, &self.sources, language, self.options, &mut self.report)
        });
        front::c::preprocess::note_macros(&macro_uses, &mut self.report.list);
        self.end_phase("check");
        Some(checked?.module)
    }

    #[cfg(feature = "spirv-in")]
    fn read_spirv(&mut self, source: &Source) -> Option<Module> {
        let mut files = front::files::Files::new(source.loader, &[]);
        let bytes = files.root_bytes(&source.path, source.bytes.as_deref());
        (self.files.read, self.files.missing) = (files.read, files.missing);
        let words = &mut self.binary.insert((source.path.clone(), Vec::new())).1;
        let module = bytes.and_then(|bytes| {
            *words = front::spirv::words(&bytes)?;
            front::spirv::read(words)
        });
        self.end_phase("parse");
        module.map_err(|error| self.report.add(error)).ok()
    }

    /// Reads the file that is being compiled.
    pub fn open<'s>(&mut self, source: &Source<'s>) -> Option<Files<'s>>
    where
        'a: 's,
    {
        let mut files = Files::new(source.loader, &self.options.include);
        let Err(error) = files.add_root(&source.path, source.bytes.as_deref()) else {
            return Some(files);
        };
        self.report.add(error);
        self.close(files);
        None
    }

    /// Keeps what parsing has read, and has failed to find.
    pub fn close(&mut self, files: Files) {
        (self.sources, self.files.read, self.files.missing) =
            (files.sources, files.read, files.missing);
        self.end_phase("parse");
    }

    fn read_fgt(&mut self, source: &Source) -> Option<Module> {
        let (mut files, mut names) = (self.open(source)?, Interner::default());
        let program = front::fgt::load(&mut files, self.options, &mut names, &mut self.report);
        self.close(files);
        let program = program?;
        let checked = sema::check(
            &program,
            names,
            &self.sources,
            Language::Fgt,
            self.options,
            &mut self.report,
        );
        for (define, &is_used) in program.defines.paired(&checked.used_defines) {
            let name = checked.module.names.text(define.name);
            if is_used {
                self.files.defines.push(name.to_owned());
            } else if !source.shares_defines && self.report.errors == 0 {
                self.report.add(super::unused_define(name));
            }
        }
        drop(program);
        self.end_phase("check");
        Some(checked.module)
    }

    /// Checks a module against the rules of stages and targets, and writes it. Unless it
    /// `is_source` it is from IR text, which has had `.fgt`'s rules about outputs applied.
    pub fn finish(
        mut self,
        module: Option<Module>,
        is_source: bool,
    ) -> Result<Compilation, Failure> {
        let mut shaders = Vec::new();
        if let Some(module) = module.filter(|_| self.report.errors == 0)
            && let Err(error) = self.write(module, is_source, &mut shaders)
        {
            self.report.add(error);
        }
        #[cfg(feature = "spirv-in")]
        if let Some((path, words)) = &self.binary {
            front::spirv::locate(words, path, &mut self.report.list, &mut self.sources);
        }
        #[cfg(feature = "glsl")]
        if self.is_glsl {
            front::glsl::respell(&mut self.report.list, &self.sources);
        }
        let Pipeline { mut report, sources, files, reflection, timings, options, .. } = self;
        if report.errors > limit::DIAGNOSTICS
            && let Some(last) = report.list.last_mut()
        {
            last.notes
                .push(format!("{} more errors are not shown", report.errors - limit::DIAGNOSTICS));
        }
        for warning in &mut report.list {
            if options.deny_warnings && warning.severity == Severity::Warning {
                warning.severity = Severity::Error;
                warning.notes.push("`deny_warnings` makes this warning an error".to_owned());
                report.errors += 1;
            }
        }
        let diagnostics =
            Diagnostics { list: report.in_source_order(), sources: Arc::new(sources) };
        if report.errors > 0 {
            return Err(Failure { diagnostics, files });
        }
        Ok(Compilation { shaders, reflection, warnings: diagnostics, files, timings })
    }

    /// Writes out derivatives, checks the rules of stages and targets, and takes the reflection.
    /// Gives the uses, as they were before the outputs of `.fgt` source were set to zero.
    pub fn analyse(&mut self, module: &mut Module, is_source: bool) -> Fallible<Uses> {
        #[cfg(feature = "autodiff")]
        crate::autodiff::expand(module)?;
        let uses = Uses::new(module)?;
        analysis::check(module, &uses, self.options, &mut self.report);
        let has_output_rules = is_source && module.language == Language::Fgt;
        if has_output_rules {
            analysis::check_outputs(module, &uses, &mut self.report);
        }
        if self.report.errors == 0 {
            self.reflection = analysis::reflect(module, &uses, self.options);
            if has_output_rules {
                pass::zero_outputs(module, &uses);
            }
        }
        self.end_phase("analyse");
        Ok(uses)
    }

    fn write(
        &mut self,
        mut module: Module,
        is_source: bool,
        shaders: &mut Vec<Shader>,
    ) -> Fallible<()> {
        let options = self.options;
        let mut uses = self.analyse(&mut module, is_source)?;
        if self.report.errors > 0 || module.entry_points.is_empty() {
            return Ok(());
        }
        let mut texts = Vec::new();
        if let Some(version) = options.glsl.version {
            if is_source && module.language == Language::Fgt {
                uses = Uses::new(&module)?;
            }
            texts = match options.glsl.only {
                true => self.write_glsl(&mut module, uses, options, version)?,
                false => self.write_glsl(&mut module.clone(), uses, options, version)?,
            };
        }
        let mut texts = texts.into_iter();
        for entry in &module.entry_points {
            let name = entry.name.map(|name| module.names.text(name).to_owned());
            let (words, glsl) = (Vec::new(), texts.next());
            shaders.push(Shader { stage: entry.stage, name, span: entry.span, words, glsl });
        }
        if self.report.errors > 0 || options.glsl.only && options.glsl.version.is_some() {
            return Ok(());
        }
        pass::run(&mut module, options, &mut self.report)?;
        if self.report.errors > 0 {
            return Ok(());
        }
        self.end_phase(if options.optimize { "optimise" } else { "legalise" });
        ir::validate(&module)?;
        self.end_phase("validate");
        for (position, shader) in shaders.iter_mut().enumerate() {
            match back::spirv::write(&module, position, options, &self.sources) {
                Ok(written) => {
                    self.reflection.need_module(
                        &written.capabilities,
                        &written.extensions,
                        &written.features,
                    );
                    shader.words = written.words;
                }
                Err(error) => self.report.add(error),
            }
        }
        self.end_phase("write");
        if options.spirv_val {
            for shader in shaders {
                spirv_val::run(shader, &module, options)?;
            }
            self.end_phase("spirv-val");
        }
        Ok(())
    }
}

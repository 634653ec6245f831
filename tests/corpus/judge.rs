//! The steps for one file: build, validate, compare the interfaces, run and compare the values.

use std::path::Path;
use std::process::Command;

use fgt_core::{DebugInfo, FileName};
use fgt_tests::{Data, Missing, Result, khronos};

use crate::execute::{self, Values};
use crate::interface::Interface;
use crate::pairs::{Built, Glslang};
use crate::verdict::{Kind, Verdict};
use crate::worker::{Cache, Report, Steps};
use crate::{Settings, build_name, compare};

/// How many more sets of inputs to try while the reference gives nothing of interest.
const SPARE_ROUNDS: u64 = 2;

pub struct Judge<'a> {
    settings: &'a Settings,
    glslang: Glslang,
    optimizer: Glslang,
    cache: Cache,
}

/// One file under comparison.
struct Case<'a> {
    steps: &'a Steps<'a>,
    reference: &'a Built,
    /// What the reference gave in each round so far.
    expected: Vec<Values>,
}

impl Judge<'_> {
    pub fn new(settings: &Settings) -> Result<Judge<'_>> {
        let [glslang, optimizer] = [false, true].map(|it| Glslang::new(&settings.options, it));
        Ok(Judge {
            settings,
            glslang: glslang?,
            optimizer: optimizer?,
            cache: Cache::new(settings)?,
        })
    }

    pub fn file(&self, path: &Path, steps: &Steps) -> Result<Report> {
        let Settings { pair, builds, keep, .. } = self.settings;
        let reference = flatten(steps.guard("reference", || (pair.reference)(path, &self.glslang)));
        let mut case =
            reference.as_ref().map(|reference| Case { steps, reference, expected: Vec::new() });
        let (mut report, mut options) = (Report::default(), self.settings.options.clone());
        for &optimize in builds {
            options.optimize = optimize;
            let ours =
                steps.guard(build_name(optimize), || (pair.ours)(path, &options, &self.glslang));
            let verdict = match (&ours, &mut case) {
                (Err(reason), _) => Kind::Crashed.because(reason),
                (Ok(Err(error)), Ok(_)) => Kind::Refused.because(error),
                (Ok(Err(error)), Err(_)) => Kind::Neither.because(error),
                (Ok(Ok(words)), Err(reason)) => {
                    self.cache.get_or((words, reason.to_string()), || {
                        Ok(self
                            .validate(words)?
                            .map_or(Kind::OnlyOurs.because(reason), |it| Kind::Invalid.because(it)))
                    })?
                }
                (Ok(Ok(words)), Ok(case)) => {
                    let key = (words, &case.reference.words, case.reference.has_open_numbers);
                    self.cache.get_or(key, || {
                        let verdict = self.compare(case, words, build_name(optimize))?;
                        let differs = verdict.kind > Kind::Invalid;
                        Ok(
                            match differs
                                .then(|| self.validate(&case.reference.words))
                                .transpose()?
                                .flatten()
                            {
                                Some(error) => Kind::OnlyOurs.because(error),
                                None => verdict,
                            },
                        )
                    })?
                }
            };
            if let (Some(folder), true, Ok(Ok(words))) = (keep, verdict.kind.is_fault(), &ours) {
                std::fs::create_dir_all(folder)?;
                let name = path.to_string_lossy().replace(['/', '\\'], "_");
                let theirs = reference.iter().map(|built| ("reference", &built.words));
                for (build, words) in theirs.chain([(build_name(optimize), words)]) {
                    std::fs::write(
                        folder.join(format!("{name}.{build}.spv")),
                        Data::from(&words[..]).bytes,
                    )?;
                }
            }
            report.verdicts.push(verdict);
        }
        if self.settings.totals_sizes {
            report.sizes = steps.guard("sizes", || self.sizes(path)).ok().flatten();
        }
        Ok(report)
    }

    fn sizes(&self, path: &Path) -> Option<[usize; 2]> {
        let mut options = self.settings.options.clone();
        options.debug = DebugInfo::None;
        let ours = (self.settings.pair.ours)(path, &options, &self.glslang).ok()?;
        let stage = FileName::of(path)?.stage?;
        let theirs = self.optimizer.compile(&std::fs::read(path).ok()?, path, stage).ok()?;
        Some([ours.len() * 4, theirs.words.len() * 4])
    }

    /// What spirv-val objects to.
    fn validate(&self, words: &[u32]) -> Result<Option<String>> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, Data::from(words).bytes)?;
        let mut command = Command::new("spirv-val");
        command.args([
            "--scalar-block-layout",
            "--workgroup-scalar-block-layout",
            "--target-env",
            self.settings.options.target.name(),
        ]);
        match khronos::run(command.arg(file.path())) {
            Err(error) if error.is::<Missing>() => Err(error),
            result => Ok(result.err().map(|error| error.to_string())),
        }
    }

    fn compare(&self, case: &mut Case, words: &[u32], build: &str) -> Result<Verdict> {
        let Case { steps, reference, expected } = case;
        if let Some(error) = self.validate(words)? {
            let also = self.validate(&reference.words)?.map_or("", |_| "so is the reference; ");
            return Ok(Kind::Invalid.because(format!("{also}{error}")));
        }
        let by_name = reference.has_open_numbers;
        let read =
            || Ok([Interface::read(&reference.words, by_name)?, Interface::read(words, by_name)?]);
        let [theirs, ours] = match flatten(steps.guard("interfaces", read)) {
            Ok(both) => both,
            Err(reason) => return Ok(Kind::OtherInterface.because(format!("unreadable: {reason}"))),
        };
        if let Some(difference) = compare::interfaces(&theirs, &ours) {
            return Ok(Kind::OtherInterface.because(difference));
        }
        let rounds = self.settings.rounds;
        if !execute::can_run(&theirs) || !execute::can_run(&ours) || rounds == 0 {
            return Ok(Kind::OtherStage.because(""));
        }
        let (mut kind, glslang) = (Kind::Trivial, &self.glslang);
        for round in 0..rounds + SPARE_ROUNDS {
            if round >= rounds && kind == Kind::Same {
                break;
            }
            if expected.len() as u64 == round {
                let run = || execute::run(&theirs, &theirs, round, glslang);
                match steps.guard(&format!("reference-{round}"), run) {
                    Ok(Err(error)) if error.is::<Missing>() => return Err(error),
                    result => match flatten(result) {
                        Ok(values) => expected.push(values),
                        Err(reason) if round == 0 => return Ok(Kind::CannotRun.because(reason)),
                        Err(_) => break,
                    },
                }
            }
            // With the same numbers, both get the very same inputs.
            let run = || execute::run(&ours, if by_name { &ours } else { &theirs }, round, glslang);
            let expected = &expected[round as usize];
            match flatten(steps.guard(&format!("{build}-{round}"), run))
                .map(|it| compare::values(expected, &it))
            {
                Err(reason) => return Ok(Kind::DriverFailed.because(reason)),
                Ok(Some(difference)) => {
                    let again = || execute::run(&theirs, &theirs, round, glslang);
                    return Ok(match flatten(steps.guard("reference-again", again)) {
                        Ok(again) if compare::values(expected, &again).is_none() => {
                            Kind::OtherValues.because(format!("round {round}: {difference}"))
                        }
                        _ => Kind::CannotRun.because("it differs from one run to the next"),
                    });
                }
                Ok(None) if expected.is_telling => kind = Kind::Same,
                Ok(None) => {}
            }
        }
        Ok(kind.because(""))
    }
}

fn flatten<T>(result: std::result::Result<Result<T>, String>) -> std::result::Result<T, String> {
    result?.map_err(|error| error.to_string())
}

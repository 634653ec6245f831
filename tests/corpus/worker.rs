//! Does the work in a child process, since a shader may crash or hang a compiler or the driver.
//!
//! The child names each risky step before it takes it. If it dies, the parent asks a new child for
//! the same file and tells it which steps to leave out.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use fgt_tests::Result;

use crate::Settings;
use crate::judge::Judge;
use crate::verdict::Verdict;

/// The longest that one step may take.
const PATIENCE: Duration = Duration::from_secs(40);
/// Starts each line for the parent, as drivers print too.
const MARK: &str = "\u{1}";

#[derive(Default)]
pub struct Report {
    /// One for each of `Settings::builds`.
    pub verdicts: Vec<Verdict>,
    /// Our bytes and glslc's.
    pub sizes: Option<[usize; 2]>,
}

#[derive(Default)]
pub struct Worker(Option<(Child, Receiver<String>)>);

impl Worker {
    pub fn judge(&mut self, path: &Path, settings: &Settings) -> Result<Report> {
        let mut request = path.to_string_lossy().into_owned();
        loop {
            let (child, lines) = match &mut self.0 {
                Some(running) => running,
                None => self.0.insert(start()?),
            };
            // If it has died, there will be no answer.
            let _ = writeln!(child.stdin.as_ref().expect("a pipe"), "{request}");
            let (mut report, mut step) = (Report::default(), None);
            while let Ok(line) = lines.recv_timeout(PATIENCE) {
                match line.split_once(' ').unwrap_or((&line, "")) {
                    ("step", key) => step = Some(key.to_owned()),
                    ("verdict", text) => report.verdicts.extend(Verdict::parse(text)),
                    ("sizes", text) => {
                        let (ours, theirs) = text.split_once(' ').ok_or("two sizes")?;
                        report.sizes = Some([ours.parse()?, theirs.parse()?]);
                    }
                    ("error", text) => return Err(text.into()),
                    _ => {}
                }
                if report.verdicts.len() == settings.builds.len() {
                    return Ok(report);
                }
            }
            self.stop();
            match step {
                Some(key) if !request.split('\t').any(|dead| dead == key) => {
                    request += &format!("\t{key}")
                }
                _ => return Err(format!("the runner itself failed on {}", path.display()).into()),
            }
        }
    }

    fn stop(&mut self) {
        if let Some((mut child, _)) = self.0.take() {
            let _ = (child.kill(), child.wait());
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop();
    }
}

fn start() -> Result<(Child, Receiver<String>)> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(std::env::args_os().skip(1)).arg("--worker");
    // With one thread, invocations that race do so in the same order every time.
    command.env("LP_NUM_THREADS", "1").env("GALLIVM_PERF", "nopt");
    // The modules have passed spirv-val, and the stages that we make up match theirs only by location.
    command.env("VK_KHRONOS_VALIDATION_CHECK_SHADERS", "false");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (output, (sender, lines)) = (child.stdout.take().expect("a pipe"), channel());
    std::thread::spawn(move || {
        for line in BufReader::new(output).split(b'\n').map_while(|line| line.ok()) {
            if let Some((_, ours)) = String::from_utf8_lossy(&line).split_once(MARK) {
                let _ = sender.send(ours.to_owned());
            }
        }
    });
    Ok((child, lines))
}

/// The child's side: which steps of this file have killed an earlier child.
pub struct Steps<'a>(Vec<&'a str>);

impl Steps<'_> {
    /// Runs a step, unless it has crashed or hung before. A panic is an error too.
    pub fn guard<T>(&self, key: &str, step: impl FnOnce() -> T) -> std::result::Result<T, String> {
        if self.0.contains(&key) {
            return Err("it crashed or hung".into());
        }
        println!("{MARK}step {key}");
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(step)).map_err(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            format!("it panicked: {}", text.or(panic.downcast_ref::<&str>().copied()).unwrap_or(""))
        })
    }
}

pub fn serve(settings: &Settings) -> Result {
    let serve = || -> Result {
        let judge = Judge::new(settings)?;
        for line in std::io::stdin().lines() {
            let line = line?;
            let mut parts = line.split('\t');
            let path = Path::new(parts.next().unwrap_or(""));
            let Report { verdicts, sizes } = judge.file(path, &Steps(parts.collect()))?;
            if let Some([ours, theirs]) = sizes {
                println!("{MARK}sizes {ours} {theirs}");
            }
            verdicts.iter().for_each(|verdict| println!("{MARK}verdict {verdict}"));
        }
        Ok(())
    };
    serve().inspect_err(|error| println!("{MARK}error {error}"))
}

/// The verdicts on pairs of modules, kept beside this program.
pub struct Cache {
    folder: PathBuf,
    /// A hash of all else that a verdict depends on.
    context: DefaultHasher,
}

impl Cache {
    pub fn new(settings: &Settings) -> Result<Cache> {
        let folder = std::env::current_exe()?.with_file_name("fgt-corpus-cache");
        std::fs::create_dir_all(&folder)?;
        macro_rules! sources {
            ($($name:literal)+) => { [$(include_str!(concat!($name, ".rs"))),+] };
        }
        let mut context = DefaultHasher::new();
        sources!("capture" "compare" "execute" "inputs" "interface" "judge" "module")
            .hash(&mut context);
        let variables = ["FGT_SEED", "VK_DRIVER_FILES"].map(std::env::var_os);
        (settings.rounds, settings.options.target.name(), variables).hash(&mut context);
        Ok(Cache { folder, context })
    }

    pub fn get_or(
        &self,
        key: impl Hash,
        judge: impl FnOnce() -> Result<Verdict>,
    ) -> Result<Verdict> {
        let mut hasher = self.context.clone();
        key.hash(&mut hasher);
        let path = self.folder.join(format!("{:016x}", hasher.finish()));
        if let Some(known) = std::fs::read_to_string(&path).ok().and_then(|it| Verdict::parse(&it))
        {
            return Ok(known);
        }
        let verdict = judge()?;
        std::fs::write(path, verdict.to_string())?;
        Ok(verdict)
    }
}

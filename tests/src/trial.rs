//! Turns checks into tests, and decides what a missing driver or tool means: a skip that names it,
//! or a failure under CI and `scripts/with-tools`.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;

use fgt_core::{FileName, Stage};
use libtest_mimic::{Arguments, Completion, Trial};

use crate::Result;

/// The error that says what this machine lacks.
#[derive(Clone, Debug)]
pub struct Missing(pub String);

impl Missing {
    /// Makes an error of a message from Vulkan code: this one, if the device lacks a feature.
    pub fn feature_or(message: String) -> Box<dyn std::error::Error> {
        match message.split_once(headless::vulkan::LACKS) {
            Some((_, rest)) => {
                Missing(format!("a Vulkan feature: {}", rest.lines().next().unwrap_or(rest))).into()
            }
            None => message.into(),
        }
    }
}

impl std::fmt::Display for Missing {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "missing {}", self.0)
    }
}

impl std::error::Error for Missing {}

thread_local! {
    /// What the running test has had to do without.
    static LACKED: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) };
    /// The name of the running test.
    static RUNNING: RefCell<String> = const { RefCell::new(String::new()) };
}

/// How many tests did without each thing.
static SKIPPED: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());

/// The tests that did not run on wgpu, by the reason that its target gave.
static REFUSED: Mutex<BTreeMap<String, BTreeSet<String>>> = Mutex::new(BTreeMap::new());

pub(crate) fn note_refusal(reason: &str) {
    let test = RUNNING.with_borrow(String::clone);
    REFUSED.lock().unwrap().entry(reason.to_owned()).or_default().insert(test);
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable)
        .is_some_and(|value| !["", "0", "false"].iter().any(|no| value == *no))
}

/// Lets a test go on after a [`Missing`] error, if tools are optional. It will count as skipped.
pub fn unless_missing<T>(result: Result<T>) -> Result<Option<T>> {
    let error = match result {
        Ok(value) => return Ok(Some(value)),
        Err(error) if is_set("CI") || is_set("FGT_REQUIRE_TOOLS") => return Err(error),
        Err(error) => error,
    };
    let missing = error.downcast::<Missing>()?;
    LACKED.with_borrow_mut(|lacked| lacked.insert(missing.0));
    Ok(None)
}

/// Puts `context` before an error's message, unless the error is [`Missing`].
pub fn within<T>(context: &str, result: Result<T>) -> Result<T> {
    result.map_err(
        |error| if error.is::<Missing>() { error } else { format!("{context}: {error}").into() },
    )
}

/// Makes a test. It fails by returning an error or by panicking.
pub fn trial(name: impl Into<String>, test: impl FnOnce() -> Result + Send + 'static) -> Trial {
    let name: String = name.into();
    Trial::ignorable_test(name.clone(), || {
        RUNNING.set(name);
        LACKED.take();
        unless_missing(test())?;
        let lacked = Vec::from_iter(LACKED.take());
        if lacked.is_empty() {
            return Ok(Completion::Completed);
        }
        for thing in &lacked {
            *SKIPPED.lock().unwrap().entry(thing.clone()).or_default() += 1;
        }
        let names: Vec<_> = lacked.iter().filter_map(|thing| thing.split(':').next()).collect();
        Ok(Completion::ignored_with(format!("missing {}", names.join(", "))))
    })
}

/// Does `work` on a stack of 1 MiB, which every compile must fit.
pub fn on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(1 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

/// Runs the tests that the command line selects, and names what was skipped.
pub fn main(trials: Vec<Trial>) -> ExitCode {
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials);
    for (reason, tests) in REFUSED.lock().unwrap().iter() {
        let tests = Vec::from_iter(tests.iter().map(String::as_str)).join(", ");
        eprintln!("not run on wgpu, because {reason}: {tests}");
    }
    let skipped = SKIPPED.lock().unwrap();
    for (thing, count) in skipped.iter() {
        eprintln!("{count} tests were skipped, wholly or in part, for lack of {thing}");
    }
    if !skipped.is_empty() {
        eprintln!("`scripts/test` installs the drivers and tools, and runs them all.\n");
    }
    // The drivers are still open, and their exit handlers have been seen to abort, so skip those.
    #[expect(unsafe_code, reason = "std cannot exit without running the drivers' handlers")]
    unsafe extern "C" {
        safe fn _exit(status: i32) -> !;
        fn fflush(stream: *mut std::ffi::c_void) -> i32;
    }
    let _ = std::io::stdout().flush();
    // The validation layer prints through C's buffers. Null means all of them.
    #[expect(unsafe_code, reason = "this flushes for the drivers")]
    let _ = unsafe { fflush(std::ptr::null_mut()) };
    _exit(if conclusion.has_failed() { 101 } else { 0 })
}

/// The workspace's folder.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The files with `extension` in and below a folder of the workspace, in order. Folders named `lib`
/// hold what tests import, and are left out.
pub fn files(folder: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(root().join(folder)).into_iter().flatten() {
        let path = entry.unwrap().path();
        if path.is_dir() && !path.ends_with("lib") {
            found.extend(files(path, extension));
        } else if path.extension().is_some_and(|it| it == extension) {
            found.push(path);
        }
    }
    found.sort();
    found
}

/// The shaders in and below a folder, in any language that is text. Of the files of one program, such as
/// `sky.vert` and `sky.frag`, only the fragment shader's is listed.
pub fn sources(folder: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for extension in ["fgt", "vs", "fs", "hlsl"].into_iter().chain(Stage::ALL.map(Stage::extension))
    {
        found.extend(files(folder, extension));
    }
    found.retain(|path| {
        let fragment = FileName::of(path).and_then(|name| name.sibling(Stage::Fragment));
        fragment.map(|name| path.with_file_name(name)).is_none_or(|it| it == *path || !it.exists())
    });
    found
}

/// The name of the test that a file under tests/ is: `shaders::flow::loops`.
pub fn name_of(path: &Path) -> String {
    let path = path.strip_prefix(root().join("tests")).unwrap().with_extension("");
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("::")
}

/// Checks that the file holds `actual`. With `FGT_BLESS=1`, writes it there instead.
pub fn bless(path: &Path, actual: &str) -> Result {
    let expected = std::fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n");
    if expected == actual {
        return Ok(());
    }
    if is_set("FGT_BLESS") {
        return Ok(std::fs::write(path, actual)?);
    }
    let same = expected.lines().zip(actual.lines()).take_while(|(old, new)| old == new).count();
    let from_there = |text: &str| text.lines().skip(same).take(40).collect::<Vec<_>>().join("\n");
    let (path, line) = (path.display(), same + 1);
    let (expected, actual) = (from_there(&expected), from_there(actual));
    let report = format!("--- expected\n{expected}\n--- actual\n{actual}");
    Err(format!("{path} differs from line {line} on; FGT_BLESS=1 rewrites it\n{report}").into())
}

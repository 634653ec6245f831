//! CPU time and peak memory, as Linux reports them.

use std::process::{Command, Stdio};

use crate::table::Row;

/// Seconds of CPU that this process and its finished children have used, in the kernel too.
#[cfg(target_os = "linux")]
fn cpu_seconds() -> f64 {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;
    use nix::time::{ClockId, clock_gettime};

    let own = clock_gettime(ClockId::CLOCK_PROCESS_CPUTIME_ID).expect("a CPU clock");
    let children = getrusage(UsageWho::RUSAGE_CHILDREN).expect("the children's usage");
    let children = children.user_time() + children.system_time();
    own.num_nanoseconds() as f64 * 1e-9 + children.num_microseconds() as f64 * 1e-6
}

#[cfg(not(target_os = "linux"))]
fn cpu_seconds() -> f64 {
    panic!("the benchmarks run only on Linux")
}

/// As many as Cargo allows a build script by default.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = cpu_seconds();
    work();
    cpu_seconds() - start
}

/// Gives a function that times `work`, repeated until the clock's own cost does not matter.
pub fn batched(work: impl Fn()) -> impl FnMut() -> f64 {
    work();
    let count = (0.005 / seconds(&work)).ceil();
    move || seconds(|| (0..count as usize).for_each(|_| work())) / count
}

/// What is compared with what.
pub struct Comparison<'a> {
    pub work: &'a str,
    pub beside: &'a str,
    pub goal: f64,
}

impl Comparison<'_> {
    /// Takes the two timings in turn, so that the machine's state weighs on both alike, and gives
    /// the median of the rounds' ratios. There are three rounds, and more within two CPU seconds.
    pub fn times(&self, mut ours: impl FnMut() -> f64, mut theirs: impl FnMut() -> f64) -> Row {
        let start = cpu_seconds();
        let mut rounds = Vec::new();
        while rounds.len() < 3 || cpu_seconds() - start < 2.0 {
            rounds.push(if rounds.len() % 2 == 0 {
                (ours(), theirs())
            } else {
                let theirs = theirs();
                (ours(), theirs)
            });
        }
        rounds.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
        self.in_seconds(rounds[rounds.len() / 2].into())
    }

    pub fn in_seconds(&self, [ours, theirs]: [f64; 2]) -> Row {
        match theirs {
            1.0.. => self.row(ours, theirs, "s"),
            0.001.. => self.row(ours * 1e3, theirs * 1e3, "ms"),
            _ => self.row(ours * 1e6, theirs * 1e6, "µs"),
        }
    }

    pub fn row(&self, ours: f64, theirs: f64, unit: &str) -> Row {
        let show = |figure: f64| match figure {
            100.0.. => format!("{figure:.0}"),
            10.0.. => format!("{figure:.1}"),
            _ => format!("{figure:.2}"),
        };
        let figures = format!("{} / {} {unit}", show(ours), show(theirs));
        let (work, beside) = (self.work.into(), self.beside.into());
        Row { work, beside, goal: self.goal, ratio: ours / theirs, figures }
    }
}

/// By how many MiB `work` raises this process's resident memory at its peak, not counting the
/// program's code. Memory freed earlier would hide some, so the process must be new.
pub fn peak_mebibytes(work: impl FnOnce()) -> f64 {
    let status = |field: &str| -> f64 {
        let status = std::fs::read_to_string("/proc/self/status").expect("Linux's /proc");
        let line = status.lines().find_map(|line| line.strip_prefix(field)).expect(field);
        line.trim().trim_end_matches(" kB").parse().expect("a number of KiB")
    };
    let before = status("RssAnon:");
    work();
    (status("VmHWM:") - status("RssFile:") - before) / 1024.0
}

/// The output of a command that must succeed.
pub fn run(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).output().expect("the command starts");
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

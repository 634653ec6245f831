//! The rules that tell Make and Ninja which files a module was compiled from.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use fgt_build::batch::Unit;

use crate::console::{Console, Stop};
use crate::session::STDIN_NAME;

pub struct MakeRules<'a> {
    is_wanted: bool,
    /// Whether the rules are all that is written.
    pub is_all: bool,
    file: Option<&'a PathBuf>,
    target: Option<&'a String>,
}

impl MakeRules<'_> {
    pub fn arguments() -> [Arg; 4] {
        let flag = |name: &'static str| Arg::new(name).long(name);
        [
            flag("dependencies")
                .action(ArgAction::SetTrue)
                .help("Writes a Make rule for each module, to its name with `.d` added (-MD)"),
            flag("dependencies-only")
                .action(ArgAction::SetTrue)
                .conflicts_with("dependencies")
                .help("Writes those rules and no module, to stdout or the file of -o (-M)"),
            flag("dependency-file")
                .value_name("FILE")
                .value_parser(value_parser!(PathBuf))
                .help("Writes all those rules to this file instead (-MF)"),
            flag("dependency-target")
                .value_name("NAME")
                .help("The target of those rules, in place of the module's path (-MT)"),
        ]
    }

    pub fn new(matches: &ArgMatches) -> MakeRules<'_> {
        let (file, target) =
            (matches.get_one("dependency-file"), matches.get_one("dependency-target"));
        let (is_wanted, is_all) =
            (matches.get_flag("dependencies"), matches.get_flag("dependencies-only"));
        MakeRules { is_wanted, is_all, file, target }
    }

    /// `written` has the path of each module, and the file that it came from. All the rules go to
    /// `fallback`, unless they have a file of their own.
    pub fn write(
        &self,
        written: &[(PathBuf, &Unit)],
        fallback: Option<&Path>,
        console: &Console,
    ) -> Result<(), Stop> {
        let mut all = String::new();
        for (path, unit) in written {
            let mut rule = self.target.cloned().unwrap_or_else(|| escape(path)) + ":";
            let mut listed = vec![Path::new(STDIN_NAME)];
            for seen in unit.dependencies.iter().filter(|seen| seen.contents.is_some()) {
                if !listed.contains(&seen.path.as_path()) {
                    rule += &format!(" {}", escape(&seen.path));
                    listed.push(&seen.path);
                }
            }
            rule.push('\n');
            if self.is_wanted && self.file.is_none() && path != "-" {
                console.write_output(&path.with_added_extension("d"), rule.as_bytes())?;
            }
            all += &rule;
        }
        self.file
            .map(PathBuf::as_path)
            .or(fallback)
            .map_or(Ok(()), |file| console.write_output(file, all.as_bytes()))
    }
}

fn escape(path: &Path) -> String {
    path.to_string_lossy().replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$")
}

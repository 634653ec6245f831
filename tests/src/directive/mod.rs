//! Tests that are a shader with `//~` directives. docs/testing.md lists them. Anything that is not
//! understood is an error, so a slip cannot switch a check off.

mod body;
mod expect;
mod pattern;
mod resource;

use body::Body;
use expect::Expectation;
use pattern::Pattern;

use crate::trial::within;
use crate::{Action, Draw, Job, Pass, Place, Program, Result, Runner, Topology};

/// One `//~ keyword arguments: body`.
struct Directive {
    line: usize,
    keyword: String,
    arguments: Vec<String>,
    body: String,
}

/// A program, what to feed it and what must come out.
#[derive(Clone)]
pub struct Case {
    /// Empty in a file that has no `case` directive.
    pub name: String,
    /// The file, with the options of its directives.
    pub program: Program,
    /// What to run.
    pub job: Job,
    expectations: Vec<Expectation>,
    patterns: Vec<Pattern>,
}

/// Reads the cases of a program. Directives before the first `case` hold for them all.
pub fn cases(program: Program) -> Result<Vec<Case>> {
    let directives = directives(&String::from_utf8_lossy(&program.text))?;
    let (name, job, expectations, patterns) = Default::default();
    let mut cases = vec![Case { name, program, job, expectations, patterns }];
    for directive in directives {
        if directive.keyword == "case" {
            cases.push(Case { name: directive.body.trim().to_owned(), ..cases[0].clone() });
            continue;
        }
        let applied = cases.last_mut().unwrap().apply(&directive);
        within(&format!("the directive on line {}", directive.line), applied)?;
    }
    if cases.len() > 1 {
        cases.remove(0);
    }
    Ok(cases)
}

fn directives(text: &str) -> Result<Vec<Directive>> {
    let mut directives: Vec<Directive> = Vec::new();
    for (line, text) in (1..).zip(text.lines()) {
        let Some((_, text)) = text.split_once("//~") else { continue };
        let text = text.split("//").next().unwrap();
        if text.starts_with("  ")
            && let Some(last) = directives.last_mut()
        {
            last.body += text;
            continue;
        }
        let (head, body) = text.split_once(':').ok_or(format!("line {line}: a `:` is missing"))?;
        let mut words = head.split_whitespace().map(String::from);
        let keyword = words.next().unwrap_or_default();
        directives.push(Directive { line, keyword, arguments: words.collect(), body: body.into() });
    }
    Ok(directives)
}

impl Case {
    fn apply(&mut self, directive: &Directive) -> Result {
        let Case { program, job, .. } = self;
        let (line, text) = (directive.line, directive.body.trim());
        let arguments: Vec<&str> = directive.arguments.iter().map(String::as_str).collect();
        match (directive.keyword.as_str(), arguments.as_slice()) {
            ("define", [name]) => program.options.define.push((name.to_string(), text.into())),
            ("option", [name]) => set_option(program, name, text)?,
            ("limit", [name]) => program.options.limits.set(name, text.parse()?)?,
            ("spirv-val", []) => {
                program.validator_flags.extend(text.split_whitespace().map(String::from))
            }
            ("skip", [name])
                if !text.is_empty()
                    && (matches!(*name, "wgpu" | "wgpu-wgsl")
                        || crate::glsl::RUNNERS.contains(name)) =>
            {
                program.skip.push(name.to_string())
            }
            ("skip", [name])
                if !text.is_empty() && Runner::ALL.iter().any(|it| it.name == *name) =>
            {
                program.skip.push(name.to_string())
            }
            ("contains", only) => {
                self.patterns.push(Pattern::new(line, only, 1..=usize::MAX, text)?)
            }
            ("lacks", only) => self.patterns.push(Pattern::new(line, only, 0..=0, text)?),
            ("count", [count, only @ ..]) => {
                self.patterns.push(Pattern::new(line, only, count.parse()?..=count.parse()?, text)?)
            }
            (keyword, arguments) => {
                let mut body = Body::parse(text)?;
                match (keyword, arguments) {
                    ("run", []) => job.passes.push(pass(&mut body)?),
                    ("push", []) => job.push_constants = body.data(),
                    ("specialize", [id]) => {
                        drop(job.specialization.insert(id.parse()?, body.data()))
                    }
                    ("record", [] | [_]) => {
                        job.records.insert(arguments.first().map(|it| it.to_string()), body.data());
                    }
                    ("expect", place) => self.expectations.push(Expectation::new(
                        line,
                        parse_place(place)?,
                        &mut body,
                    )?),
                    _ => resource::add(job, keyword, arguments, &mut body)?,
                }
                body.finish()?;
            }
        }
        Ok(())
    }

    /// Validates, runs and checks it, with every variant on every runner.
    pub fn check(mut self) -> Result {
        if self.expectations.is_empty() && self.patterns.is_empty() {
            return Err("the test asserts nothing".into());
        }
        if self.job.passes.is_empty() != self.expectations.is_empty() {
            return Err("`run` and `expect` need each other".into());
        }
        expect::add_outputs(&mut self.job, &self.expectations)?;
        self.program.validate_everywhere()?;
        if !self.job.passes.is_empty() {
            let mut failures = Vec::new();
            for run in self.program.run_everywhere(&self.job)? {
                let checked = expect::check(&self.job, &self.expectations, &run.outputs);
                failures.extend(checked.err().map(|error| format!("{}:\n{error}", run.name)));
            }
            if !failures.is_empty() {
                return Err(failures.join("\n").into());
            }
        }
        pattern::check(&self.program, &self.patterns)
    }
}

fn set_option(program: &mut Program, name: &str, value: &str) -> Result {
    let options = &mut program.options;
    let switch = match value {
        "on" => Ok(true),
        "off" => Ok(false),
        _ => Err("expected `on` or `off`"),
    };
    match name {
        "target" => options.target = value.parse()?,
        _ if name.starts_with("glsl") => options.set(name, value)?,
        "spirv" => options.spirv = Some(value.parse()?),
        "debug" => options.debug = value.parse()?,
        "limits" => options.limits = value.parse()?,
        "include" => options.include.push(program.path.with_file_name(value)),
        "optimize" => options.optimize = switch?,
        "relaxed_offsets" => options.relaxed_offsets = switch?,
        "storage_buffer_class" => options.storage_buffer_class = Some(switch?),
        "deny_warnings" => options.deny_warnings = switch?,
        "spirv_val" => options.spirv_val = switch?,
        _ => options.set(name, value)?,
    }
    Ok(())
}

fn pass(body: &mut Body) -> Result<Pass> {
    let action = match body.word()?.as_str() {
        "compute" => Action::Compute(body.size("groups")?),
        "trace" => Action::Trace(body.size("size")?),
        "draw" => {
            let topology =
                match (body.option::<String>("topology")?.as_deref(), body.option("patch")?) {
                    (None, Some(size)) => Topology::Patches(size),
                    (None, None) => Topology::Triangles,
                    (Some("points"), None) => Topology::Points,
                    (Some("lines"), None) => Topology::Lines,
                    (Some("lines_adjacency"), None) => Topology::LinesAdjacency,
                    (Some("triangle_strip"), None) => Topology::TriangleStrip,
                    (Some("triangles_adjacency"), None) => Topology::TrianglesAdjacency,
                    (Some(other), _) => return Err(format!("`{other}` is no topology here").into()),
                };
            let mut draw = Draw { topology, groups: body.size("groups")?, ..Draw::default() };
            body.set("vertices", &mut draw.vertices)?;
            body.set("instances", &mut draw.instances)?;
            body.set("first_vertex", &mut draw.first_vertex)?;
            body.set("first_instance", &mut draw.first_instance)?;
            body.set("views", &mut draw.views)?;
            body.set("clip_planes", &mut draw.clip_planes)?;
            Action::Draw(draw)
        }
        other => return Err(format!("expected `compute`, `draw` or `trace`, not `{other}`").into()),
    };
    Ok(Pass { action, shaders: body.list("shaders")? })
}

/// Reads `2`, `1.2` (a set and a binding), `2[3]`, `color 0` or `depth`.
fn parse_place(words: &[&str]) -> Result<Place> {
    let text = words.concat();
    if text == "depth" {
        return Ok(Place::Depth);
    }
    if let Some(location) = text.strip_prefix("color") {
        return Ok(Place::Color(location.parse()?));
    }
    let (binding, element) = text.trim_end_matches(']').split_once('[').unwrap_or((&text, "0"));
    let (set, binding) = binding.split_once('.').unwrap_or(("0", binding));
    Ok(Place::Binding(set.parse()?, binding.parse()?, element.parse()?))
}

//! The `expect` directive. Those for one place follow one another in its memory, and must cover it.

use std::collections::BTreeMap;

use super::body::{Body, Value, three};
use crate::{Data, Image, Job, Memory, Outputs, Place, Result, Usage};

/// How many wrong values one run reports.
const MOST_REPORTED: usize = 12;

#[derive(Clone)]
pub struct Expectation {
    line: usize,
    place: Place,
    values: Vec<Value>,
    /// Absolute for floats up to 1, and relative above. Absolute for integers.
    tolerance: f64,
    /// The texel at which the values start, if they are only part of an image.
    texel: Option<[u32; 3]>,
}

impl Expectation {
    pub fn new(line: usize, place: Place, body: &mut Body) -> Result<Expectation> {
        let (values, at) = (body.values(), body.list("at")?);
        if values.is_empty() {
            return Err("it expects no value".into());
        }
        let texel = if at.is_empty() { None } else { Some(three(at, 0)?) };
        let tolerance = body.option("within")?.unwrap_or(0.0);
        Ok(Expectation { line, place, values, tolerance, texel })
    }

    fn size(&self) -> usize {
        self.values.iter().map(|value| value.size()).sum()
    }

    /// Says how `actual` is wrong, if it is.
    fn compare(&self, expected: Value, actual: Value) -> Option<String> {
        use Value::{Float, Signed, Unsigned};
        match (expected, actual) {
            (
                Signed(_, expected) | Unsigned(_, expected),
                Signed(_, actual) | Unsigned(_, actual),
            ) => {
                let is_near = (expected - actual).abs() as f64 <= self.tolerance;
                (!is_near).then(|| format!("expected {expected}, got {actual}"))
            }
            (Float(_, expected), Float(_, actual)) => {
                let slack = if expected.is_finite() {
                    self.tolerance * expected.abs().max(1.0)
                } else {
                    0.0
                };
                let is_same = expected == actual || expected.is_nan() && actual.is_nan();
                let is_near = is_same || (expected - actual).abs() <= slack;
                (!is_near).then(|| format!("expected {expected}, got {actual}"))
            }
            (Value::Any(_), _) => None,
            _ => Some("an address cannot be expected".into()),
        }
    }
}

/// Gives each place that is expected but not declared a buffer of that size, or one `rgba32f` pixel.
pub fn add_outputs(job: &mut Job, expectations: &[Expectation]) -> Result {
    for &Expectation { place, .. } in expectations {
        let size = expectations.iter().filter(|it| it.place == place).map(Expectation::size).sum();
        job.resources.entry(place).or_insert(match place {
            Place::Color(_) => {
                (Usage::Attachment, Memory::Image(Image::new("rgba32f".parse()?, 1, 1)))
            }
            Place::Depth => (Usage::Attachment, Memory::Image(Image::new("d32f".parse()?, 1, 1))),
            _ => (Usage::Storage, Memory::Buffer(Data::default().pad(size))),
        });
    }
    Ok(())
}

pub fn check(job: &Job, expectations: &[Expectation], outputs: &Outputs) -> Result {
    let (mut ends, mut wrong) = (BTreeMap::new(), Vec::new());
    for expectation @ Expectation { line, place, .. } in expectations {
        let place = job.owner(*place);
        let bytes =
            outputs.0.get(&place).ok_or(format!("line {line}: {place:?} cannot be read"))?;
        let mut offset = match (expectation.texel, job.image(place)) {
            (Some([x, y, z]), Some(Image { size: [width, height, _], format, .. })) => {
                (((z * height + y) * width + x) * format.bytes) as usize
            }
            (Some(_), None) => return Err(format!("line {line}: `at` needs an image").into()),
            (None, _) => {
                let end = ends.entry(place).or_insert(0);
                std::mem::replace(end, *end + expectation.size())
            }
        };
        for (index, &expected) in expectation.values.iter().enumerate() {
            let actual = bytes.get(offset..offset + expected.size());
            let actual =
                actual.ok_or(format!("line {line}: {place:?} ends at byte {}", bytes.len()))?;
            let difference = expectation.compare(expected, expected.read_like(actual));
            wrong.extend(
                difference.map(|it| format!("  line {line}, value {index}, byte {offset}: {it}")),
            );
            offset += expected.size();
        }
    }
    for (place, end) in ends.into_iter().filter(|&(place, end)| end != outputs.bytes(place).len()) {
        wrong.push(format!("  nothing is expected of {place:?} from byte {end} on"));
    }
    if let Some(more @ 1..) = wrong.len().checked_sub(MOST_REPORTED) {
        wrong.splice(MOST_REPORTED.., [format!("  and {more} more")]);
    }
    if wrong.is_empty() { Ok(()) } else { Err(wrong.join("\n").into()) }
}

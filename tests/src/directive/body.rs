//! The body of a directive: words, `name=value` options, and typed lists such as `f32 [1, 2]`.

use std::str::FromStr;

use super::parse_place;
use crate::{Data, Place, Result, Scalar, f16};

/// Each part is taken out as it is read, so that what is left over can be refused.
pub struct Body {
    words: Vec<String>,
    values: Vec<Value>,
}

/// One element of a list.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// A number that is this many bytes long.
    Signed(usize, i128),
    Unsigned(usize, i128),
    Float(usize, f64),
    /// This many bytes that do not matter.
    Any(usize),
    Address(Place),
}

impl Value {
    pub fn size(self) -> usize {
        match self {
            Value::Signed(size, _) | Value::Unsigned(size, _) => size,
            Value::Float(size, _) | Value::Any(size) => size,
            Value::Address(_) => 8,
        }
    }

    fn append(self, data: Data) -> Data {
        match self {
            Value::Signed(size, value) | Value::Unsigned(size, value) => {
                data.then(&value.to_le_bytes()[..size])
            }
            Value::Float(2, value) => data.then(&[f16::from_f64(value)]),
            Value::Float(4, value) => data.then(&[value as f32]),
            Value::Float(_, value) => data.then(&[value]),
            Value::Any(size) => data.pad(size),
            Value::Address(place) => data.address(place),
        }
    }

    /// Reads `bytes` as a value of the same type.
    pub fn read_like(self, bytes: &[u8]) -> Value {
        let unsigned = bytes.iter().rev().fold(0, |value, &byte| value << 8 | i128::from(byte));
        match self {
            Value::Signed(size, _) => {
                Value::Signed(size, unsigned << (128 - 8 * size) >> (128 - 8 * size))
            }
            Value::Unsigned(size, _) => Value::Unsigned(size, unsigned),
            Value::Float(2, _) => Value::Float(2, f16::read(bytes).into()),
            Value::Float(4, _) => Value::Float(4, f32::read(bytes).into()),
            Value::Float(..) => Value::Float(8, f64::read(bytes)),
            Value::Any(_) | Value::Address(_) => self,
        }
    }

    fn parse(kind: &str, text: &str) -> Result<Value> {
        if kind == "address" {
            return Ok(Value::Address(parse_place(&[text])?));
        }
        let size = match kind {
            "i8" | "u8" => 1,
            "i16" | "u16" | "f16" => 2,
            "i32" | "u32" | "f32" => 4,
            "i64" | "u64" | "f64" => 8,
            _ => return Err(format!("`{kind}` is not the type of a list").into()),
        };
        let (value, fits) = match &kind[..1] {
            _ if text == "_" => return Ok(Value::Any(size)),
            "f" => (Value::Float(size, text.parse()?), 0..1),
            "i" => (Value::Signed(size, integer(text)?), -1 << (8 * size - 1)..1 << (8 * size - 1)),
            _ => (Value::Unsigned(size, integer(text)?), 0..1 << (8 * size)),
        };
        if matches!(value, Value::Signed(_, it) | Value::Unsigned(_, it) if !fits.contains(&it)) {
            return Err(format!("{text} does not fit in {kind}").into());
        }
        // Rounds a float to its type.
        Ok(value.read_like(&value.append(Data::default()).bytes))
    }
}

fn integer(text: &str) -> Result<i128> {
    let parsed =
        text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| i128::from_str_radix(hex, 16));
    Ok(parsed.map_err(|_| format!("`{text}` is not an integer"))?)
}

/// Reads the inside of a list, whose items are `value`, `value; count` or `first..end`.
fn list(kind: &str, text: &str) -> Result<Vec<Value>> {
    let mut values = Vec::new();
    for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
        if let Some((first, end)) = item.split_once("..") {
            for number in integer(first)?..integer(end)? {
                values.push(Value::parse(kind, &number.to_string())?);
            }
            continue;
        }
        let (value, count) = item.split_once(';').unwrap_or((item, "1"));
        values.extend(vec![Value::parse(kind, value.trim())?; count.trim().parse()?]);
    }
    Ok(values)
}

impl Body {
    pub fn parse(mut text: &str) -> Result<Body> {
        let (mut words, mut values) = (Vec::new(), Vec::new());
        let mut last = Vec::new();
        while let Some(word) = text.split_whitespace().next() {
            let after = &text.trim_start()[word.len()..];
            if let Some(inside) = after.trim_start().strip_prefix('[') {
                let (inside, rest) = inside.split_once(']').ok_or("a `]` is missing")?;
                (last, text) = (list(word, inside)?, rest);
                values.extend(&last);
                continue;
            }
            match word.strip_prefix('*') {
                Some(times) => values.extend(last.repeat(times.parse::<usize>()? - 1)),
                None => words.push(word.to_owned()),
            }
            text = after;
        }
        Ok(Body { words, values })
    }

    /// Takes the first word that is left.
    pub fn word(&mut self) -> Result<String> {
        if self.words.is_empty() {
            Err("a word is missing".into())
        } else {
            Ok(self.words.remove(0))
        }
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.words.iter().position(|word| word == name).map(|at| self.words.remove(at)).is_some()
    }

    /// The comma-separated values of an option; none if it is absent.
    pub fn list<T: FromStr>(&mut self, name: &str) -> Result<Vec<T>> {
        let prefix = format!("{name}=");
        let Some(at) = self.words.iter().position(|word| word.starts_with(&prefix)) else {
            return Ok(Vec::new());
        };
        let word = self.words.remove(at);
        let values = word[prefix.len()..].split(',').map(|value| value.parse().ok());
        Ok(values.collect::<Option<_>>().ok_or(format!("`{word}` is malformed"))?)
    }

    pub fn option<T: FromStr>(&mut self, name: &str) -> Result<Option<T>> {
        let mut values = self.list(name)?;
        if values.len() > 1 {
            Err(format!("`{name}` takes one value").into())
        } else {
            Ok(values.pop())
        }
    }

    /// Overwrites `value` if the option is there.
    pub fn set<T: FromStr>(&mut self, name: &str, value: &mut T) -> Result {
        if let Some(given) = self.option(name)? {
            *value = given;
        }
        Ok(())
    }

    /// Up to three numbers; the rest are 1.
    pub fn size(&mut self, name: &str) -> Result<[u32; 3]> {
        three(self.list(name)?, 1)
    }

    pub fn values(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.values)
    }

    pub fn data(&mut self) -> Data {
        self.values().into_iter().fold(Data::default(), |data, value| value.append(data))
    }

    pub fn finish(self) -> Result {
        match (self.words.first(), self.values.first()) {
            (Some(word), _) => Err(format!("`{word}` means nothing here").into()),
            (_, Some(_)) => Err("a list means nothing here".into()),
            _ => Ok(()),
        }
    }
}

/// Makes up to three numbers into three.
pub fn three(mut numbers: Vec<u32>, rest: u32) -> Result<[u32; 3]> {
    numbers.resize(numbers.len().max(3), rest);
    Ok(numbers.try_into().map_err(|_| "there are more than three numbers")?)
}

//! The bytes of a shader's buffers and push constants, set by name.

use fgt_core::Reflection;
use fgt_core::host::count;
use fgt_core::reflect::{Block, DataType, Number, Numeric, Scalar};

/// What all the buffers together may take.
const MOST_BYTES: u64 = 1 << 30;

pub struct Values<'a> {
    reflection: &'a Reflection,
    /// One for each resource, then one for each block of push constants. Only blocks have any bytes.
    pub bytes: Vec<Vec<u8>>,
}

/// A part of a block.
#[derive(Clone, Copy)]
struct Place<'a> {
    block: usize,
    offset: u32,
    ty: &'a DataType,
}

impl<'a> Values<'a> {
    /// Everything is zero, except that a matrix is the identity, a `resolution` is the picture's size,
    /// and a field that the shader gives a default has it. A run-time array has an element for each pixel.
    pub fn new(reflection: &'a Reflection, size: [u32; 2]) -> Result<Values<'a>, String> {
        let (mut values, mut total) = (Values { reflection, bytes: Vec::new() }, 0);
        let pixels = u64::from(size[0] * size[1]);
        for (block, (name, contents)) in values.blocks().enumerate() {
            let length = contents.map_or(0, |it| {
                u64::from(it.size) + u64::from(values.tail_stride(&it.ty)) * pixels
            });
            total += length;
            if total > MOST_BYTES {
                return Err(format!(
                    "with `{name}` the buffers take more than 1 GiB: a run-time array has an element \
                     for each pixel, so choose a smaller `--size`"
                ));
            }
            values.bytes.push(vec![0; length as usize]);
            if let Some(contents) = contents {
                values.fill_defaults(values.whole(block, contents));
            }
        }
        let _ = values.set("resolution", &format!("{},{}", size[0], size[1]));
        Ok(values)
    }

    fn blocks(&self) -> impl Iterator<Item = (&'a str, Option<&'a Block>)> + use<'a> {
        let resources = self
            .reflection
            .resources
            .iter()
            .map(|resource| (&*resource.name, resource.block.as_ref()));
        resources.chain(
            self.reflection
                .push_constants
                .iter()
                .map(|constants| (&*constants.name, Some(&constants.block))),
        )
    }

    fn whole(&self, block: usize, contents: &'a Block) -> Place<'a> {
        // The fields of a struct that is the whole block say themselves where they are.
        let is_whole = matches!(contents.ty, DataType::Struct(_))
            && contents.ty.size(&self.reflection.structs) == contents.size;
        Place { block, offset: if is_whole { 0 } else { contents.offset }, ty: &contents.ty }
    }

    fn tail_stride(&self, ty: &DataType) -> u32 {
        match ty {
            DataType::Array { length: None, stride, .. } => *stride,
            DataType::Struct(position) => self.reflection.structs[*position]
                .fields
                .last()
                .map_or(0, |last| self.tail_stride(&last.ty)),
            _ => 0,
        }
    }

    fn fill_defaults(&mut self, place: Place<'a>) {
        match *place.ty {
            DataType::Numeric(Numeric { columns: columns @ 2.., rows, .. }) => {
                let identity = (0..columns * rows).map(|at| Number::Bool(at / rows == at % rows));
                self.write(place, &identity.collect::<Vec<_>>());
            }
            DataType::Struct(position) => {
                for field in &self.reflection.structs[position].fields {
                    let place =
                        Place { offset: place.offset + field.offset, ty: &field.ty, ..place };
                    if field.default.is_empty() {
                        self.fill_defaults(place)
                    } else {
                        self.write(place, &field.default)
                    }
                }
            }
            DataType::Array { ref element, length, stride } => {
                for index in 0..length.unwrap_or(0) {
                    self.fill_defaults(Place {
                        offset: place.offset + index * stride,
                        ty: element,
                        ..place
                    });
                }
            }
            _ => {}
        }
    }

    pub fn has(&self, path: &str) -> bool {
        self.find(path).is_ok()
    }

    /// `path` is as the shader writes it, such as `lights[1].color`; a block's name may be left out.
    fn find(&self, path: &str) -> Result<Place<'a>, String> {
        let steps: Vec<&str> =
            path.split(['.', '[', ']']).filter(|step| !step.is_empty()).collect();
        let (mut named, mut inside) = (Vec::new(), Vec::new());
        for (block, (name, contents)) in self.blocks().enumerate() {
            let (Some(contents), [first, rest @ ..]) = (contents, &steps[..]) else { continue };
            let follow = |steps: &[&str]| {
                steps
                    .iter()
                    .try_fold(self.whole(block, contents), |place, step| self.part(place, step))
            };
            named.extend(follow(rest).filter(|_| name == *first));
            inside.extend(follow(&steps));
        }
        match (&named[..], &inside[..]) {
            (&[place, ..], _) | ([], &[place]) => Ok(place),
            ([], []) => Err(format!("the shader has no `{path}`; it has {}", self.names())),
            _ => Err(format!(
                "several blocks have a `{path}`: put the block's name and a dot before it"
            )),
        }
    }

    pub fn set(&mut self, path: &str, numbers: &str) -> Result<(), String> {
        if let Some((whole, _)) = path.rsplit_once(['.', '['])
            && let Ok(Place { ty: DataType::Numeric(_), .. }) = self.find(whole)
        {
            return Err(format!("`{whole}` is set as a whole, with commas between its numbers"));
        }
        let (place, mut scalars) = (self.find(path)?, Vec::new());
        self.scalars(place, &mut scalars);
        let words: Vec<&str> = numbers.split(',').map(str::trim).collect();
        if numbers.contains(['(', '[']) || numbers.is_empty() {
            return Err(format!(
                "write plain numbers with commas between, as in `--set {path}=1,0.5`"
            ));
        }
        if words.len() != scalars.len() {
            let wanted = count(scalars.len(), "value");
            return Err(format!("`{path}` takes {wanted}, not {}", words.len()));
        }
        let numbers = words.iter().zip(scalars).map(|(word, (scalar, _))| {
            parse(word, scalar)
                .ok_or(format!("`{path}` holds `{}`, and `{word}` is not one", scalar.name()))
        });
        let numbers = numbers.collect::<Result<Vec<_>, _>>()?;
        self.write(place, &numbers);
        Ok(())
    }

    fn part(&self, place: Place<'a>, step: &str) -> Option<Place<'a>> {
        let (offset, ty) = match place.ty {
            DataType::Struct(position) => self.reflection.structs[*position]
                .fields
                .iter()
                .find(|field| field.name == step)
                .map(|field| (field.offset, &field.ty))?,
            DataType::Array { element, length, stride } => {
                let room =
                    (self.bytes[place.block].len() as u32).saturating_sub(place.offset) / stride;
                (
                    step.parse().ok().filter(|&index: &u32| index < length.unwrap_or(room))?
                        * stride,
                    &**element,
                )
            }
            _ => return None,
        };
        Some(Place { offset: place.offset + offset, ty, ..place })
    }

    /// Adds the type and offset of each scalar of a place, with a matrix by columns.
    fn scalars(&self, place: Place<'a>, found: &mut Vec<(Scalar, u32)>) {
        match *place.ty {
            DataType::Numeric(Numeric {
                scalar, columns, rows, matrix_stride, row_major, ..
            }) => {
                let bytes = scalar.bits() / 8;
                let (across, down) =
                    if row_major { (bytes, matrix_stride) } else { (matrix_stride, bytes) };
                found.extend(
                    (0..columns * rows)
                        .map(|at| (scalar, place.offset + at / rows * across + at % rows * down)),
                );
            }
            DataType::Struct(position) => {
                for field in &self.reflection.structs[position].fields {
                    self.scalars(
                        Place { offset: place.offset + field.offset, ty: &field.ty, ..place },
                        found,
                    );
                }
            }
            DataType::Array { ref element, length, stride } => {
                for index in 0..length.unwrap_or(0) {
                    self.scalars(
                        Place { offset: place.offset + index * stride, ty: element, ..place },
                        found,
                    );
                }
            }
            _ => {}
        }
    }

    fn write(&mut self, place: Place<'a>, numbers: &[Number]) {
        let mut scalars = Vec::new();
        self.scalars(place, &mut scalars);
        for ((scalar, offset), &number) in scalars.into_iter().zip(numbers) {
            let width = scalar.bits() as usize / 8;
            self.bytes[place.block][offset as usize..][..width]
                .copy_from_slice(&scalar.encode(number).to_le_bytes()[..width]);
        }
    }

    fn names(&self) -> String {
        let mut names = Vec::new();
        for (name, contents) in self.blocks() {
            match contents.map(|contents| &contents.ty) {
                Some(DataType::Struct(position)) => names.extend(
                    self.reflection.structs[*position]
                        .fields
                        .iter()
                        .map(|field| format!("`{name}.{}`", field.name)),
                ),
                Some(_) => names.push(format!("`{name}`")),
                None => {}
            }
        }
        names.truncate(40);
        if names.is_empty() { "no uniforms or push constants".into() } else { names.join(", ") }
    }
}

fn parse(word: &str, scalar: Scalar) -> Option<Number> {
    match scalar {
        Scalar::Bool if matches!(word, "0" | "1") => Some(Number::Bool(word == "1")),
        Scalar::Bool => word.parse().ok().map(Number::Bool),
        _ if scalar.is_float() => word.parse().ok().map(Number::Float),
        _ => word
            .parse()
            .ok()
            .filter(|value| (scalar.range().0..=scalar.range().1).contains(value))
            .map(Number::Int),
    }
}

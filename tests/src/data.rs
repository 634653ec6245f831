//! Bytes for a device, made from typed values.

use crate::{Place, f16};

/// What fills bytes that nothing sets, so that a shader which forgets a store is caught.
pub(crate) const POISON: u8 = 0xCD;

/// A number that a shader can keep in memory.
pub trait Scalar: Copy {
    /// Appends its bytes.
    fn write(self, bytes: &mut Vec<u8>);
    /// Reads it from exactly its size in bytes.
    fn read(bytes: &[u8]) -> Self;
}

macro_rules! scalars {
    ($($type:ty)+) => {$(
        impl Scalar for $type {
            fn write(self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }

            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().unwrap())
            }
        }
    )+};
}

scalars!(i8 i16 i32 i64 u8 u16 u32 u64 f16 f32 f64);

/// The contents of a buffer. Arrays, slices and vectors of any [`Scalar`] convert to it.
#[derive(Clone, Debug, Default)]
pub struct Data {
    /// The bytes.
    pub bytes: Vec<u8>,
    /// Offsets of 8 bytes that get the device address of another buffer.
    pub addresses: Vec<(usize, Place)>,
}

impl Data {
    /// Appends values, with no padding before them.
    pub fn then<T: Scalar>(mut self, values: &[T]) -> Data {
        values.iter().for_each(|value| value.write(&mut self.bytes));
        self
    }

    /// Appends bytes of `0xCD`.
    pub fn pad(self, count: usize) -> Data {
        self.then(&vec![POISON; count])
    }

    /// Appends the device address of the buffer at `place`, which no shader need declare.
    pub fn address(mut self, place: impl Into<Place>) -> Data {
        self.addresses.push((self.bytes.len(), place.into()));
        self.pad(8)
    }
}

impl<T: Scalar> From<&[T]> for Data {
    fn from(values: &[T]) -> Data {
        Data::default().then(values)
    }
}

impl<T: Scalar, const N: usize> From<[T; N]> for Data {
    fn from(values: [T; N]) -> Data {
        values.as_slice().into()
    }
}

impl<T: Scalar> From<Vec<T>> for Data {
    fn from(values: Vec<T>) -> Data {
        values.as_slice().into()
    }
}

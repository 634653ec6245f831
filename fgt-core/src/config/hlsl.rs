//! The options that only HLSL has.

use super::{UnknownValue, named};

/// The rules that place data in HLSL's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HlslLayout {
    /// DXC's default: std140 and std430, but a vector is aligned as its scalar unless it would then
    /// cross a multiple of 16 bytes.
    Relaxed,
    /// Direct3D's, as with `-fvk-use-dx-layout`. The device needs `scalarBlockLayout`.
    DirectX,
    /// Plain std140 and std430, as with `-fvk-use-gl-layout`.
    OpenGl,
    /// As with `-fvk-use-scalar-layout`.
    Scalar,
}

named!(
    HlslLayout,
    "layout",
    Relaxed = "relaxed",
    DirectX = "directx",
    OpenGl = "opengl",
    Scalar = "scalar"
);

/// What to add to the numbers of one class of HLSL's registers. It reads from `t=16`, or for one
/// space from `t1=16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shift {
    /// `b`, `t`, `u` or `s`.
    pub class: char,
    /// `None` for every space.
    pub space: Option<u32>,
    /// What to add.
    pub amount: u32,
}

impl std::str::FromStr for Shift {
    type Err = UnknownValue;

    fn from_str(text: &str) -> Result<Shift, UnknownValue> {
        if let [class @ (b'b' | b't' | b'u' | b's'), ..] = *text.as_bytes()
            && let Some((space, amount)) = text[1..].split_once('=')
            && let Ok(amount) = amount.parse()
            && (space.is_empty() || space.parse::<u32>().is_ok())
        {
            return Ok(Shift { class: class.into(), space: space.parse().ok(), amount });
        }
        Err(UnknownValue {
            what: "shift",
            found: text.into(),
            expected: vec!["b=N", "t=N", "u=N", "s=N", "tSPACE=N"],
        })
    }
}

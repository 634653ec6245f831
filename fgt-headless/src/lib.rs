//! Vulkan and OpenGL without a window: the set-up code that `fgt render`, the examples and the tests share.
//! Nothing here knows about fgt. A shader is just `&[u32]`.

#![expect(unsafe_code, reason = "this crate calls the drivers")]

#[cfg(feature = "opengl")]
pub mod opengl;
pub mod vulkan;

use std::path::PathBuf;

pub use ash;
#[cfg(feature = "opengl")]
pub use glow;

/// A value, or what the driver or the file system refused.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Floats as a buffer holds them.
pub fn bytes(floats: &[f32]) -> Vec<u8> {
    floats.iter().flat_map(|float| float.to_ne_bytes()).collect()
}

/// A PNG of 8-bit RGBA rows, top first.
pub fn encode_png([width, height]: [u32; 2], pixels: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(bytes)
}

/// Writes such a PNG to the program's first argument, or else to `default_path`.
pub fn save_png(default_path: &str, size: [u32; 2], pixels: &[u8]) -> Result {
    let path = std::env::args_os().nth(1).map_or(default_path.into(), PathBuf::from);
    std::fs::write(&path, encode_png(size, pixels)?)?;
    println!("wrote {}", path.display());
    Ok(())
}

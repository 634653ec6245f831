//! Pictures of 8-bit RGBA pixels, from and to PNG.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use png::{ColorType, Transformations};

pub struct Picture {
    pub size: [u32; 2],
    /// Row by row from the top.
    pub pixels: Vec<u8>,
}

impl Picture {
    pub fn read(path: &Path) -> headless::Result<Picture> {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
        decoder
            .set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
        let mut reader = decoder.read_info()?;
        let size = <[u32; 2]>::from(reader.info().size());
        if size.iter().any(|&side| side > super::LONGEST_SIDE) {
            return Err(format!("a side is longer than {} pixels", super::LONGEST_SIDE).into());
        }
        let mut pixels = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
        if reader.next_frame(&mut pixels)?.color_type == ColorType::GrayscaleAlpha {
            pixels = pixels
                .as_chunks()
                .0
                .iter()
                .flat_map(|&[grey, alpha]| [grey, grey, grey, alpha])
                .collect();
        }
        Ok(Picture { size, pixels })
    }

    /// Makes the other channels those of opaque black.
    pub fn keep(&mut self, channels: [bool; 4]) {
        for channel in (0..4).filter(|&channel| !channels[channel]) {
            let value = if channel == 3 { u8::MAX } else { 0 };
            self.pixels.iter_mut().skip(channel).step_by(4).for_each(|byte| *byte = value);
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        headless::encode_png(self.size, &self.pixels).expect("the pixels fit the size")
    }
}

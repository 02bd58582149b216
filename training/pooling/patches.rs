//! Gives `train.py` DINOv2's features exactly as the product computes them.
//!
//! A request on standard input is a picture's width, its height and whether tokens merge, as 32-bit numbers, and then
//! its RGB pixels. The answer is each patch's features as floats. All is little-endian.

use std::io::{Read, Write};

use image::RgbImage;
use ontopic_vit::{CELL, Network};

fn main() -> anyhow::Result<()> {
    let network = Network::load(None, &|_, _| {})?;
    let mut input = std::io::stdin().lock();
    let mut output = std::io::stdout().lock();
    let mut header = [[0; 4]; 3];
    while input.read_exact(header.as_flattened_mut()).is_ok() {
        let [width, height, merged] = header.map(u32::from_le_bytes);
        let mut picture = RgbImage::new(width, height);
        input.read_exact(&mut picture)?;
        let patches = (width * height) as usize / (CELL * CELL);
        let encoding =
            if merged != 0 { network.encode_merged(&picture, patches) } else { network.encode(&picture, patches) };
        output.write_all(&Vec::from_iter(encoding.patches.iter().flat_map(|value| value.to_le_bytes())))?;
        output.flush()?;
    }
    Ok(())
}

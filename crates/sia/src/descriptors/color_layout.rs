//! MPEG-7 Color Layout: the DCT of an 8 x 8 thumbnail in YCbCr. All 64 coefficients of Y, then of Cb, then of Cr.

use std::array::from_fn;
use std::f64::consts::PI;

use super::blocks::{Cells, mean_color};
use super::color::luma;
use crate::Subject;

/// The weights of the first three coefficients of Y, Cb and Cr in the matching function. The others have 1.
const WEIGHTS: [[f32; 3]; 3] = [[2.0, 2.0, 2.0], [2.0, 1.0, 1.0], [4.0, 2.0, 2.0]];

pub fn describe(subject: &Subject) -> Vec<f32> {
    let cells = Cells::new(subject, subject.size(), [8, 8], y_cb_cr).means;
    // Cells off the subject take its mean colour, so that the background leaves no trace.
    let filler = mean_color(&cells.iter().flatten().copied().collect::<Vec<_>>());
    let mut zigzag: [usize; 64] = from_fn(|at| at);
    zigzag.sort_by_key(|at| (at / 8 + at % 8, if (at / 8 + at % 8) % 2 == 1 { at / 8 } else { at % 8 }));

    let mut codes = Vec::with_capacity(192);
    for channel in 0..3 {
        let spectrum = dct(from_fn(|at| f64::from(cells[at].unwrap_or(filler)[channel].floor())));
        let dc = spectrum[0] / 8;
        let ac = zigzag[1..].iter().map(|&at| spectrum[at]);
        codes.push(if channel == 0 { luma_dc(dc) } else { chroma_dc(dc) });
        codes.extend(ac.map(|ac| ac_code(if channel == 0 { ac / 2 } else { ac })));
    }
    codes.into_iter().map(|code| code as f32).collect()
}

pub fn distance(a: &[f32], b: &[f32]) -> f32 {
    let channel = |((a, b), weights): ((&[f32], &[f32]), [f32; 3])| {
        let weights = weights.into_iter().chain(std::iter::repeat(1.0));
        a.iter().zip(b).zip(weights).map(|((a, b), weight)| weight * (a - b) * (a - b)).sum::<f32>().sqrt()
    };
    a.chunks(64).zip(b.chunks(64)).zip(WEIGHTS).map(channel).sum()
}

fn y_cb_cr(color: [u8; 3]) -> [f32; 3] {
    let color = color.map(|channel| f32::from(channel) / 256.0);
    let y = luma(color);
    [219.0 * y + 16.5, 224.0 * 0.564 * (color[2] - y) + 128.5, 224.0 * 0.713 * (color[0] - y) + 128.5]
        .map(|value| f32::from(value as u8))
}

fn dct(block: [f64; 64]) -> [i32; 64] {
    let scale = |frequency: usize| if frequency == 0 { 0.125_f64.sqrt() } else { 0.5 };
    let basis: [[f64; 8]; 8] = from_fn(|k| from_fn(|n| scale(k) * (PI / 8.0 * k as f64 * (n as f64 + 0.5)).cos()));
    from_fn(|to| {
        let sum: f64 = (0..64).map(|at| block[at] * basis[to / 8][at / 8] * basis[to % 8][at % 8]).sum();
        (sum + 0.499_999).floor() as i32
    })
}

fn luma_dc(value: i32) -> i32 {
    let seven_bits = match value {
        192.. => 112 + (value - 192) / 4,
        160.. => 96 + (value - 160) / 2,
        96.. => 32 + (value - 96),
        64.. => 16 + (value - 64) / 2,
        _ => value / 4,
    };
    seven_bits / 2
}

fn chroma_dc(value: i32) -> i32 {
    match value {
        192.. => 63,
        160.. => 56 + (value - 160) / 4,
        144.. => 48 + (value - 144) / 2,
        112.. => 16 + (value - 112),
        96.. => 8 + (value - 96) / 2,
        64.. => (value - 64) / 4,
        _ => 0,
    }
}

fn ac_code(value: i32) -> i32 {
    let value = value.clamp(-256, 239);
    let magnitude = match value.abs() {
        large @ 128.. => 64 + large / 4,
        medium @ 64.. => 32 + medium / 2,
        small => small,
    };
    (value.signum() * magnitude + 132) / 8
}

//! MPEG-7 Scalable Color: an HSV histogram of 256 bins under a Haar transform.

use super::color::hue_sextants;
use crate::Subject;

/// What ISO/IEC 15938-3 subtracts from each coefficient.
const OFFSETS: [i16; 256] = [
    217, -71, -27, -54, -8, -14, -22, -29, -6, -13, -11, -22, -9, -14, -19, -22, 0, -1, 0, -2, 1, -5, 0, 0, 2, -2, -2,
    0, 3, -5, -1, 4, 0, 0, 0, -1, 0, 0, -1, -2, -1, -1, -1, -3, -1, -2, -4, -5, -1, 0, -2, -2, -2, -3, -3, 0, 0, 0, 0,
    2, -1, 0, 3, 3, 0, 0, 0, 0, 0, 0, 0, -1, -1, -1, -2, -1, -2, -2, -2, -1, 0, 0, 0, -1, 0, 0, -1, -1, -2, -1, -2, -1,
    -3, -3, -2, 0, 0, 0, 0, -1, 0, 0, -2, -2, -2, -2, -2, -1, -3, -3, -1, 0, 1, 0, 0, -1, 0, 0, -1, 0, -1, -1, -1, 0,
    -1, 0, 1, -1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, -1, 1, 0, 0, 0, 0, 0, 0, -1, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, -1, 2, 0, 0, 0, 0, 0, 0, -1, 1, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 1, 0, 0, -1, 1, 0, 0, -1, 1, 0, -1, -1, 2, 0, 0, 0, 0, 0, -1, 0, 1, 1, 0, -1, 0, 0, 0, 0, 1, 0, 0, -1,
    0, 0, 0, 0, 1, 0, 0, 0, 0, 0, -1, 0, 1, 0, 0, 0, 0, 0, -1, 0, -1,
];

/// The bits that it gives each coefficient, the sign included.
const BITS: [u8; 256] = [
    9, 9, 8, 9, 7, 7, 7, 8, 6, 7, 6, 7, 7, 7, 7, 7, 4, 5, 3, 6, 5, 6, 5, 7, 5, 6, 5, 7, 5, 6, 6, 7, 3, 3, 3, 5, 3, 3,
    5, 5, 5, 4, 5, 5, 5, 5, 5, 5, 5, 3, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 6, 5, 2, 2, 3, 4, 2, 2, 3, 4, 4, 4, 5, 5,
    5, 5, 5, 5, 3, 2, 3, 4, 2, 3, 4, 5, 5, 4, 5, 5, 5, 5, 5, 5, 3, 3, 3, 4, 3, 3, 5, 5, 5, 4, 5, 5, 5, 5, 5, 5, 4, 3,
    4, 4, 3, 4, 4, 4, 4, 3, 4, 4, 5, 5, 5, 5, 2, 2, 3, 3, 2, 2, 3, 3, 2, 2, 3, 4, 2, 2, 3, 3, 3, 2, 3, 4, 2, 3, 4, 4,
    3, 3, 3, 4, 3, 3, 4, 4, 3, 2, 3, 3, 2, 2, 3, 3, 3, 2, 3, 4, 2, 3, 4, 4, 3, 2, 3, 5, 3, 3, 5, 5, 3, 3, 3, 4, 3, 3,
    4, 5, 3, 2, 3, 3, 2, 3, 4, 4, 3, 2, 3, 4, 3, 3, 5, 5, 3, 2, 3, 5, 3, 4, 5, 5, 3, 3, 3, 4, 3, 3, 4, 4, 3, 2, 3, 3,
    3, 3, 3, 4, 3, 2, 3, 4, 3, 3, 4, 4, 3, 2, 3, 4, 3, 3, 4, 4, 3, 3, 3, 3, 3, 3, 3, 4,
];

/// A bin's index is `vvsshhhh` in bits. Each Haar step pairs the bins that differ in one bit, in this order.
const HAAR_STEPS: [usize; 8] = [1, 16, 64, 2, 32, 128, 4, 8];

pub fn describe(subject: &Subject) -> Vec<f32> {
    let mut counts = [0_u32; 256];
    subject.colors().flatten().for_each(|color| counts[bin(color)] += 1);
    let total = counts.iter().sum();
    let mut bins = counts.map(|count| four_bits(count, total));

    let mut summed = 0;
    for step in HAAR_STEPS {
        summed |= step;
        for low in (0..256).filter(|bin| bin & summed == 0) {
            (bins[low], bins[low + step]) = (bins[low] + bins[low + step], bins[low + step] - bins[low]);
        }
    }

    // Coarse to fine: the first 16 coefficients are a histogram of 16 bins, the first 32 one of 32, and so on.
    let mut order: Vec<usize> = (0..256).collect();
    order.sort_by_key(|bin| HAAR_STEPS[..4].iter().map(|step| bin & step != 0).position(|set| set).map(|at| 4 - at));
    (order.into_iter().zip(OFFSETS).zip(BITS))
        .map(|((bin, offset), bits)| {
            let limit = (1 << (bits - 1)) - 1;
            f32::from((bins[bin] - offset).clamp(-limit, limit))
        })
        .collect()
}

fn bin(color: [u8; 3]) -> usize {
    let [red, green, blue] = color.map(u32::from);
    let (max, min) = (red.max(green).max(blue), red.min(green).min(blue));
    let saturation = (max - min) * 255 / max.max(1);
    let hue = (hue_sextants(color) / 6.0 * 255.0) as u32;
    (max / 64 * 64 + saturation / 64 * 16 + hue / 16) as usize
}

/// Eleven bits, then four on a curve that favours small shares and saturates at 40 %.
fn four_bits(count: u32, total: u32) -> i16 {
    let share = (2047.0 * f64::from(count) / f64::from(total) + 0.49999).floor() / 2047.0;
    (15.0 * (share / 0.4).min(1.0).powf(0.4)).round() as i16
}

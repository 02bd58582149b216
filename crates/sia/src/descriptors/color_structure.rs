//! MPEG-7 Color Structure: for each of 256 HMMD colours, the share of 8 x 8 windows that hold it.

use std::array::from_fn;

use super::color::hue_sextants;
use crate::Subject;

/// The subspaces of HMMD, most colourful first: least difference, hue levels, sum levels, first bin.
const SUBSPACES: [[u32; 4]; 5] = [[110, 16, 4, 0], [60, 16, 4, 64], [20, 16, 4, 128], [6, 4, 8, 192], [0, 1, 32, 224]];

/// The amplitude quantiser is linear between these points: share, code.
const AMPLITUDES: [(f64, f64); 6] =
    [(0.0, 1.0), (0.037, 26.0), (0.08, 46.0), (0.195, 81.0), (0.32, 116.0), (1.0, 256.0)];

const WINDOW: usize = 8;

/// A set of the 256 colours.
type Colors = [u64; 4];

pub fn describe(subject: &Subject) -> Vec<f32> {
    let [width, height] = subject.size();
    // The window spreads out on a large image, so that it covers about the same part of it.
    let step = 1 << (0.5 * ((width * height) as f64).log2() - 7.5).floor().max(0.0) as usize;
    let (columns, rows) = (width.div_ceil(step), height.div_ceil(step));

    let mut counts = [0; 256];
    let mut windows = 0;
    let mut held = Colors::default();
    let mut recent = vec![[Colors::default(); WINDOW]; columns];
    let mut strips = vec![Colors::default(); columns];
    for row in 0..rows {
        for (column, (recent, strip)) in recent.iter_mut().zip(&mut strips).enumerate() {
            recent[row % WINDOW] = Colors::default();
            if let Some(bin) = subject.color(column * step, row * step).map(bin) {
                recent[row % WINDOW][bin / 64] = 1 << (bin % 64);
            }
            *strip = union(recent);
        }
        if row + 1 < WINDOW.min(rows) {
            continue;
        }
        for colors in strips.windows(WINDOW.min(columns)).map(union).filter(|colors| *colors != Colors::default()) {
            note_changes(&mut counts, held, colors, windows);
            windows += 1;
            held = colors;
        }
    }
    note_changes(&mut counts, held, Colors::default(), windows);
    counts.iter().map(|&count| if count == 0 { 0.0 } else { code(f64::from(count) / f64::from(windows)) }).collect()
}

/// A colour counts the windows from the one that it enters to the one that it has left. Few change at each step.
fn note_changes(counts: &mut [i32; 256], before: Colors, now: Colors, window: i32) {
    for word in 0..now.len() {
        let mut changed = before[word] ^ now[word];
        while changed != 0 {
            let bit = changed.trailing_zeros() as usize;
            counts[word * 64 + bit] += if now[word] >> bit & 1 == 1 { -window } else { window };
            changed &= changed - 1;
        }
    }
}

fn union(sets: &[Colors]) -> Colors {
    sets.iter().fold(Colors::default(), |all, set| from_fn(|word| all[word] | set[word]))
}

fn bin(color: [u8; 3]) -> usize {
    let [red, green, blue] = color.map(u32::from);
    let (max, min) = (red.max(green).max(blue), red.min(green).min(blue));
    let [least, hues, sums, first] = SUBSPACES[SUBSPACES.iter().filter(|subspace| max - min < subspace[0]).count()];
    let hue = (hue_sextants(color) * 60.0 + 0.5) as u32 % 360;
    let sum = ((max + min).div_ceil(2) * 2 - least) * sums / (2 * (255 - least));
    (first + hue * hues / 360 * sums + sum.min(sums - 1)) as usize
}

fn code(share: f64) -> f32 {
    let piece = AMPLITUDES[1..5].iter().filter(|point| share >= point.0).count();
    let (from, low) = AMPLITUDES[piece];
    let (to, high) = AMPLITUDES[piece + 1];
    (low + (share - from) * (high - low) / (to - from)).floor().min(255.0) as f32
}

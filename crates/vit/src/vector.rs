//! Arithmetic on short `f32` vectors, written so that the compiler vectorises it.
//!
//! Two vectors of different lengths are from different spaces, and to combine them panics.

const LANES: usize = 16;

/// Sums `term` over the pairs, in independent lanes: one running sum would forbid vector instructions.
pub fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    assert_eq!(a.len(), b.len(), "the vectors are from different spaces");
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..LANES {
            lanes[lane] += term(a[lane], b[lane]);
        }
    }
    lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum::<f32>()
}

/// The inner product.
#[inline]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| a * b)
}

/// The squared Euclidean distance.
#[inline]
pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| (a - b) * (a - b))
}

/// `sum += factor * term`.
#[inline]
pub fn add_scaled(sum: &mut [f32], factor: f32, term: &[f32]) {
    assert_eq!(sum.len(), term.len(), "the vectors are from different spaces");
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += factor * term);
}

/// `vector *= factor`.
#[inline]
pub fn scale(vector: &mut [f32], factor: f32) {
    vector.iter_mut().for_each(|value| *value *= factor);
}

/// Scales to length 1. A zero vector stays zero.
#[inline]
pub fn normalise(vector: &mut [f32]) {
    scale(vector, 1.0 / dot(vector, vector).sqrt().max(1e-12));
}

/// Turns scores into shares that sum to 1, and returns the logarithm of the sum of their exponentials.
#[inline]
pub fn softmax(scores: &mut [f32]) -> f32 {
    let top = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - top).max(-60.0).exp());
    let total = scores.iter().sum::<f32>();
    scale(scores, 1.0 / total);
    top + total.ln()
}

/// The position of the first greatest value.
pub fn argmax(values: impl IntoIterator<Item = f32>) -> Option<usize> {
    values.into_iter().enumerate().reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|best| best.0)
}

/// The logistic function.
#[inline]
pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

/// The inner product of signed bytes and 16-bit numbers.
#[inline]
pub fn dot_bytes(bytes: &[u8], other: &[i16]) -> i32 {
    assert_eq!(bytes.len(), other.len(), "the vectors are from different spaces");
    bytes.iter().zip(other).fold(0, |sum: i32, (&a, &b)| sum.wrapping_add(i32::from(a as i8) * i32::from(b)))
}

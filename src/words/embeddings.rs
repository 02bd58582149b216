//! SigLIP's image embeddings and text embeddings, and the margin by which one fits the other.

use crate::vector;
use crate::vit::Space;

/// The length of each vector.
pub const WIDTH: usize = Space::SIGLIP2.width;
/// Cosines times this are logits, as in the model's training.
const SCALE: f32 = 100.0;
/// A phrase competes with the mean logit of this many of the background words that fit best. So it need not beat its
/// own synonyms, and a photo that many words fit asks for more than a bland one does.
const RIVALS: usize = 8;
/// The weight of that mean in the cut-off.
const RIVALS_WEIGHT: f32 = 0.8;
/// The lead over that weighted mean at which a phrase is as likely to hold as not.
const LEAD: f32 = 1.95;
/// A phrase's vector is stored in these steps.
const TEXT_STEP: f32 = 1.0 / 4096.0;
/// Margins are whole multiples of this, so that a stored one equals a computed one.
pub const MARGIN_STEP: f32 = 1.0 / 256.0;

/// SigLIP's embedding of a phrase, in fixed point.
#[derive(Clone, Debug, PartialEq)]
pub struct TextEmbedding(pub(super) Vec<i16>);

impl TextEmbedding {
    /// Rounds a unit vector.
    pub fn of(unit: &[f32]) -> Self {
        Self(unit.iter().map(|value| (value / TEXT_STEP).round() as i16).collect())
    }
}

/// SigLIP's embedding of a photo or a zone, in its stored form: its quantisation step and its cut-off logit as floats,
/// and then a byte for each value.
#[derive(Clone, Copy)]
pub struct ImageEmbedding<'a>(&'a [u8; ImageEmbedding::BYTES]);

impl<'a> ImageEmbedding<'a> {
    pub const BYTES: usize = 8 + WIDTH;

    /// Rounds a unit vector to steps no finer than `step`, and appends it.
    pub(super) fn append<'m>(
        bytes: &mut Vec<u8>,
        unit: &[f32],
        step: f32,
        background: impl Iterator<Item = &'m TextEmbedding>,
    ) {
        let start = bytes.len();
        Self::append_rounded(bytes, unit, step, 0.0);
        let image_embedding = ImageEmbedding(bytes[start..].try_into().expect("the vector is of this space"));
        let mut rivals: Vec<f32> = background.map(|word| image_embedding.logit(word)).collect();
        rivals.sort_by(|a, b| b.total_cmp(a));
        let cut_off = LEAD + RIVALS_WEIGHT * rivals.iter().take(RIVALS).sum::<f32>() / RIVALS as f32;
        bytes[start + 4..][..4].copy_from_slice(&cut_off.to_le_bytes());
    }

    /// Appends the embedding whose margin for any words is the weighted mean of some others'.
    pub(super) fn append_mean(bytes: &mut Vec<u8>, parts: &[(Self, f32)], step: f32) {
        let total = parts.iter().map(|(_, weight)| weight).sum::<f32>().max(f32::MIN_POSITIVE);
        let mut mean = vec![0.0; WIDTH];
        let mut cut_off = 0.0;
        for (image_embedding, weight) in parts {
            vector::add_scaled(&mut mean, weight / total * image_embedding.float(0), &image_embedding.steps());
            cut_off += weight / total * image_embedding.float(1);
        }
        Self::append_rounded(bytes, &mean, step, cut_off);
    }

    fn append_rounded(bytes: &mut Vec<u8>, vector: &[f32], least_step: f32, cut_off: f32) {
        let step = vector.iter().fold(least_step, |step, value| step.max(value.abs() / 127.0));
        bytes.extend([step, cut_off].map(f32::to_le_bytes).as_flattened());
        bytes.extend(vector.iter().map(|value| (value / step).round() as i8 as u8));
    }

    /// The embeddings that stand one after another in some bytes.
    pub fn all(bytes: &'a [u8]) -> impl ExactSizeIterator<Item = Self> {
        bytes.as_chunks().0.iter().map(Self)
    }

    pub fn bytes(self) -> &'a [u8] {
        self.0
    }

    fn float(self, index: usize) -> f32 {
        f32::from_le_bytes(self.0.as_chunks().0[index])
    }

    /// The vector, in its steps.
    fn steps(self) -> Vec<f32> {
        self.0[8..].iter().map(|&value| f32::from(value as i8)).collect()
    }

    /// The vector, with length 1.
    pub fn unit(self) -> Vec<f32> {
        let mut unit = self.steps();
        vector::normalise(&mut unit);
        unit
    }

    pub fn cosine(self, text_embedding: &TextEmbedding) -> f32 {
        vector::dot_bytes(&self.0[8..], &text_embedding.0) as f32 * self.float(0) * TEXT_STEP
    }

    fn logit(self, text_embedding: &TextEmbedding) -> f32 {
        SCALE * self.cosine(text_embedding)
    }

    /// By how much a phrase passes the cut-off: the logit of its grade.
    pub fn margin(self, text_embedding: &TextEmbedding) -> f32 {
        ((self.logit(text_embedding) - self.float(1)) / MARGIN_STEP).round() * MARGIN_STEP
    }
}

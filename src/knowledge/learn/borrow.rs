//! Chooses the samples that a lesson borrows from other photos: from the library, and from the shipped zones.
//!
//! The numbers were chosen on MSRC's training photos, on a part of SIFT Flow's, and on other breeds than are reported.

use super::cluster::{Point, mean, thinned};
use super::hints::Contrast;
use crate::analysis::Embedding;
use crate::vector::dot;
use crate::words::{ImageEmbedding, TextEmbedding, Zone};

/// A zone shows some words if their lead over their best rival, in logits, is at least this.
const FITS: f32 = -0.5;
/// It does not show them if that lead is at most this.
const DOES_NOT_FIT: f32 = -2.5;
/// Words that the model does not know fit everything a little. They are refused if their median margin on the shipped
/// zones exceeds this.
const MEANINGLESS: f32 = -3.5;
/// A rival counts with at least this margin, or any words would win where nothing known fits.
const LEAST_RIVAL: f32 = -1.0;
/// Every dog is somewhat like "beagle". So for a subclass, [`FITS`] and [`DOES_NOT_FIT`] are raised to within these
/// distances of the mean lead of the [`BEST_ZONES`].
const FITS_BELOW_BEST: f32 = 2.5;
const DOES_NOT_FIT_BELOW_BEST: f32 = 3.5;
const BEST_ZONES: usize = 5;
/// Words judge a whole photo better than its zones, so its best zone moves by this part of the way to its margin.
/// For a kind of something it moves all the way, since the parent tells where the thing is.
const PHOTO_WEIGHT: f32 = 0.5;
/// The best [`BEST_FITTING`] zones count as positives from the lower lead of [`NEARLY_FITS`] on.
const BEST_FITTING: usize = 6;
const NEARLY_FITS: f32 = -1.5;
/// The most zones that stand for words, and the fewest that are more than chance.
const MOST_POSITIVES: usize = 40;
const LEAST_POSITIVES: usize = 2;
/// Of so many of the nearest zones that do not fit, [`MOST_NEGATIVES`] are kept.
const NEAREST_NEGATIVES: usize = 256;
const MOST_NEGATIVES: usize = 128;
/// A zone with a lower cosine to an example is never mistaken for it.
const LEAST_COSINE: f32 = 0.15;
/// How many zones stand for the library.
const MOST_OF_LIBRARY: usize = 32;

/// A photo of the user's library.
pub struct LibraryPhoto {
    pub zones: Vec<Zone>,
    /// The whole photo's [`ImageEmbedding`], in its stored form. It is empty unless the photo is described.
    pub image_embedding: Vec<u8>,
    /// Whether it was drawn at random, and not for looking like some words.
    pub is_random: bool,
}

/// Gives photos of the user's library: some at random, and those that look most like some words.
pub type LibrarySampler<'a> = &'a (dyn Fn(Option<&TextEmbedding>) -> Vec<LibraryPhoto> + Sync);

/// Zones that show what some words describe, and their nearest neighbours that do not. There are none if too little
/// looks like the words.
///
/// The `rivals` name what is known already. `is_kind` tells that the words name a subclass, which divides its parent.
pub fn for_words(
    library: &[LibraryPhoto],
    text_embedding: &TextEmbedding,
    rivals: &[&TextEmbedding],
    is_kind: bool,
) -> Option<Contrast> {
    let mut margins: Vec<f32> =
        Zone::shipped().iter().filter_map(|zone| Some(zone.image_embedding()?.margin(text_embedding))).collect();
    margins.sort_by(f32::total_cmp);
    if margins[margins.len() / 2] > MEANINGLESS {
        return None;
    }
    let mut judged = leads(Zone::shipped(), text_embedding, rivals);
    let photo_weight = if is_kind { 1.0 } else { PHOTO_WEIGHT };
    for photo in library {
        let zones = leads(&photo.zones, text_embedding, rivals);
        let best = zones.iter().map(|(lead, _)| *lead).fold(f32::MIN, f32::max);
        let whole = ImageEmbedding::all(&photo.image_embedding)
            .next()
            .map_or(best, |image_embedding| image_embedding.margin(text_embedding));
        judged.extend(zones.into_iter().map(|(lead, zone)| (lead + photo_weight * (whole - best), zone)));
    }
    judged.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = judged.iter().take(BEST_ZONES).map(|(lead, _)| lead / BEST_ZONES as f32).sum();
    let best = if is_kind { best } else { f32::MIN };

    let fits = |(rank, (lead, _)): &(usize, &(f32, _))| {
        *lead >= if *rank < BEST_FITTING { NEARLY_FITS } else { FITS.max(best - FITS_BELOW_BEST) }
    };
    let positives = judged.iter().enumerate().take(MOST_POSITIVES).take_while(fits);
    let positives: Vec<Embedding> = positives.map(|(_, (_, zone))| (*zone).clone()).collect();
    if positives.len() < LEAST_POSITIVES {
        return None;
    }
    let centre = mean(&Vec::from_iter(positives.iter().map(|zone| Point { unit: zone.unit(), weight: 1.0 }))).unit;
    let others = judged.iter().filter(|(lead, _)| *lead <= DOES_NOT_FIT.max(best - DOES_NOT_FIT_BELOW_BEST));
    let mut others = by_nearness(others.map(|(_, zone)| *zone), &centre);
    others.truncate(NEAREST_NEGATIVES);
    let negatives = thinned(others, MOST_NEGATIVES).map(|(_, zone)| zone.clone()).collect();
    Some(Contrast { positives, negatives })
}

/// Zones that stand for the library around an example's unit vector. Each has the share of all zones that it stands for.
pub fn around(library: &[LibraryPhoto], example: &[f32]) -> Vec<(Embedding, f32)> {
    let zones = library.iter().filter(|photo| photo.is_random).flat_map(|photo| &photo.zones);
    let mut near = by_nearness(zones.map(|zone| &zone.embedding), example);
    let all = near.len();
    near.retain(|(cosine, _)| *cosine >= LEAST_COSINE);
    let share = near.len() as f32 / all as f32;
    let kept = Vec::from_iter(thinned(near, MOST_OF_LIBRARY));
    kept.iter().map(|(_, zone)| ((*zone).clone(), share / kept.len() as f32)).collect()
}

/// For each zone that is described, by how much some words fit it better than their best rival.
fn leads<'z>(
    zones: &'z [Zone],
    text_embedding: &TextEmbedding,
    rivals: &[&TextEmbedding],
) -> Vec<(f32, &'z Embedding)> {
    let lead = |zone: &'z Zone| {
        let image_embedding = zone.image_embedding()?;
        let best_rival = rivals.iter().map(|rival| image_embedding.margin(rival)).fold(LEAST_RIVAL, f32::max);
        Some((image_embedding.margin(text_embedding) - best_rival, &zone.embedding))
    };
    zones.iter().filter_map(lead).collect()
}

/// Embeddings with their cosines to a unit vector, the nearest first.
fn by_nearness<'z>(embeddings: impl Iterator<Item = &'z Embedding>, unit: &[f32]) -> Vec<(f32, &'z Embedding)> {
    let mut near: Vec<_> = embeddings.map(|embedding| (dot(&embedding.unit(), unit), embedding)).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near
}

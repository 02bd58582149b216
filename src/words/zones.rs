//! Zones: the parts of a photo that look alike. Each has a vector in both spaces, so they carry words to appearance.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::ImageEmbedding;
use crate::analysis::similarity::unit_rows;
use crate::analysis::{Analysis, Embedding};
use crate::vit::Space;
use crate::{files, segment, vector};

/// How many zones a photo has.
pub const ZONES: usize = 12;
/// Zones of one photo show the same thing as far as their cosine exceeds this.
const SAME_THING: f32 = 0.3;
/// A zone is compared with so many of the shipped ones, as far as their cosine exceeds [`SAME_KIND`].
const NEIGHBOURS: usize = 16;
const SAME_KIND: f32 = 0.4;
/// What those weigh together beside the photo's own zones, if they look exactly like it.
const NEIGHBOURS_WEIGHT: f32 = 2.0;

/// One zone of some photo.
#[derive(Clone, Serialize, Deserialize)]
pub struct Zone {
    pub embedding: Embedding,
    /// Empty unless the photo is described.
    pub(super) image_embedding: Vec<u8>,
}

/// A photo's zones, and each segment's. It must have been analysed with appearance.
pub(super) fn divide(analysis: &Analysis) -> (segment::Partition, Vec<usize>) {
    let embeddings = analysis.segments.iter().filter_map(|segment| segment.embedding.as_ref());
    let units: Vec<f32> = embeddings.flat_map(Embedding::unit).collect();
    analysis.map.joined(&segment::by_likeness_anywhere(&analysis.map, &units, ZONES))
}

/// Each zone's mean embedding, and its share of the photo.
pub(super) fn embeddings(analysis: &Analysis, zone_of: &[u8]) -> Vec<(Embedding, f32)> {
    let width = analysis.space.map_or(0, |space| space.width);
    let mut sums = BTreeMap::new();
    for ((segment, area), zone) in analysis.segments.iter().zip(analysis.map.areas()).zip(zone_of) {
        let Some(embedding) = &segment.embedding else { continue };
        let (sum, share) = sums.entry(zone).or_insert_with(|| (vec![0.0; width], 0.0));
        vector::add_scaled(sum, area as f32, &embedding.unit());
        *share += area as f32 / analysis.map.ids().len() as f32;
    }
    sums.into_values().map(|(sum, share)| (Embedding::of(&sum), share)).collect()
}

impl Zone {
    /// Zones of outdoor photos that are built in, so that words need no library. `training/` makes them.
    pub fn shipped() -> &'static [Self] {
        static SHIPPED: LazyLock<Vec<Zone>> = LazyLock::new(|| {
            files::unpack(include_bytes!("../../tbox/outdoor.zones")).expect("it has the current format")
        });
        &SHIPPED
    }

    /// Its SigLIP embedding, if its photo is described.
    pub fn image_embedding(&self) -> Option<ImageEmbedding<'_>> {
        ImageEmbedding::all(&self.image_embedding).next()
    }
}

/// For each zone of a photo, the embeddings whose weighted mean it should get.
///
/// SigLIP spreads a photo's subject over all its patches, so the sky beside a lighthouse reads as a lighthouse too.
/// DINOv2 knows it for a sky like many others. So a zone is averaged with those that look like it, here and in the
/// shipped photos. A thing that is like none of those keeps its own vector.
pub(super) fn similar_zones<'a>(
    analysis: &Analysis,
    zone_of: &[u8],
    described: &[ImageEmbedding<'a>],
) -> Vec<Vec<(ImageEmbedding<'a>, f32)>> {
    static SHIPPED_ROWS: LazyLock<DMatrix<f32>> = LazyLock::new(|| {
        unit_rows(&Vec::from_iter(Zone::shipped().iter().map(|zone| &zone.embedding)), Space::DINOV2.width)
    });
    let zones = embeddings(analysis, zone_of);
    let rows = unit_rows(&Vec::from_iter(zones.iter().map(|(embedding, _)| embedding)), Space::DINOV2.width);
    let columns = rows.transpose();
    let within_photo = &rows * &columns;
    let to_shipped = &*SHIPPED_ROWS * &columns;
    let of_zone = |zone: usize| {
        let mut weights: Vec<f32> = within_photo.column(zone).iter().map(|cos| (cos - SAME_THING).max(0.0)).collect();
        let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        vector::scale(&mut weights, total.recip());
        let mut parts: Vec<(ImageEmbedding, f32)> = described.iter().copied().zip(weights).collect();

        let cosines = to_shipped.column(zone);
        let mut near: Vec<usize> = (0..cosines.len()).filter(|&other| cosines[other] > SAME_KIND).collect();
        near.sort_by(|&a, &b| cosines[b].total_cmp(&cosines[a]));
        for other in near.into_iter().take(NEIGHBOURS) {
            let similarity = (cosines[other] - SAME_KIND) / (1.0 - SAME_KIND);
            let weight = NEIGHBOURS_WEIGHT * similarity / NEIGHBOURS as f32;
            parts.extend(Zone::shipped()[other].image_embedding().map(|image_embedding| (image_embedding, weight)));
        }
        parts
    };
    (0..zones.len()).map(of_zone).collect()
}

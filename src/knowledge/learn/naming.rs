//! Carries words over to the small model. Zones of photos have a vector in both spaces: the words say which of them
//! show a thing, and weights on their appearance are fitted to that.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::svm::{self, Case};
use crate::analysis::{Analysis, Embedding};
use crate::words::{Description, Meaning, Sight};
use crate::{files, vector};

/// A zone shows the words from this margin on, and does not up to the second.
const SURE: (f32, f32) = (0.4, -1.75);
/// Every dog is somewhat like "beagle". So for a kind of something, those margins are at most so far below the best.
const BELOW_BEST: (f32, f32) = (2.5, 3.5);
/// What it costs to get a zone of either side wrong, and for a kind of something, whose sides lie closer.
const COSTS: [(f32, f32); 2] = [(0.5, 0.15), (0.7, 0.3)];
/// At most so many zones stand for the words, and as many times four against them.
const MOST: usize = 120;
/// Fewer zones than this are chance.
const FEWEST: usize = 2;
/// So many zones stand for what is like a rejected part, if they have this cosine to it.
const KIN: (usize, f32) = (12, 0.6);

/// The parts of a photo that look alike.
#[derive(Clone, Serialize, Deserialize)]
pub struct Zone {
    embedding: Embedding,
    /// Empty unless the photo is described.
    sight: Vec<u8>,
}

/// Gives zones of the user's library: of some photos at large, and of those that look most like some words.
pub type Surroundings<'a> = &'a (dyn Fn(Option<&Meaning>) -> Vec<Zone> + Sync);

impl Zone {
    /// The zones that cover a fiftieth of a photo or more.
    pub fn all(analysis: &Analysis, description: Option<&Description>) -> Vec<Self> {
        let made = || crate::words::zones(analysis).1.into_iter().map(|zone| zone as u8).collect();
        let zone_of: Vec<u8> = description.map_or_else(made, |own| own.zone_of().to_vec());
        let (mut sums, width) = (std::collections::BTreeMap::new(), analysis.space.map_or(0, |space| space.width));
        for ((segment, area), &zone) in analysis.segments.iter().zip(analysis.map.areas()).zip(&zone_of) {
            let Some(embedding) = &segment.embedding else { continue };
            let (sum, total) = sums.entry(usize::from(zone)).or_insert_with(|| (vec![0.0; width], 0));
            vector::add_scaled(sum, area as f32, &embedding.unit());
            *total += area as usize;
        }
        let large = sums.into_iter().filter(|(_, (_, area))| 50 * area >= analysis.map.ids().len());
        let sight = |zone| description.and_then(|own| own.zones().nth(zone)).map(|sight| sight.bytes().to_vec());
        large
            .map(|(zone, (sum, _))| Self { embedding: Embedding::of(&sum), sight: sight(zone).unwrap_or_default() })
            .collect()
    }

    /// Zones of outdoor photos that are built in, so that a description needs no library. `training/` makes them.
    pub fn shipped() -> &'static [Self] {
        static ZONES: LazyLock<Vec<Zone>> = LazyLock::new(|| {
            files::unpack(include_bytes!("../../../tbox/outdoor.zones")).expect("it has the current format")
        });
        &ZONES
    }
}

/// Weights by which what `meaning` describes scores about 1, and the rest about 0. A zone shares its photo's
/// surroundings, so it must also fit the words better than the `rivals`, which name what is known already.
/// `is_kind` tells that the words name a subclass, which divides its parent.
pub fn weights<'z>(
    zones: impl Iterator<Item = &'z Zone>,
    meaning: &Meaning,
    rivals: &[&Meaning],
    is_kind: bool,
) -> Option<Vec<f32>> {
    let judge = |zone: &Zone| {
        let sight = Sight::all(&zone.sight).next()?;
        let margin = sight.margin(meaning);
        // Far below the cut-off no rival matters, and that is most zones.
        let best = rivals.iter().filter(|_| margin > -4.0).map(|rival| sight.margin(rival)).fold(-1.0, f32::max);
        Some((margin - best, zone.embedding.unit()))
    };
    let mut judged: Vec<(f32, Vec<f32>)> = zones.filter_map(judge).collect();
    judged.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = if is_kind { judged.iter().take(5).map(|own| own.0).sum::<f32>() / 5.0 } else { f32::MIN };
    let (high, low, costs) =
        (SURE.0.max(best - BELOW_BEST.0), SURE.1.max(best - BELOW_BEST.1), COSTS[usize::from(is_kind)]);
    let positives: Vec<Case> = judged
        .iter()
        .take_while(|own| own.0 >= high)
        .take(MOST)
        .map(|own| Case { unit: &own.1, cost: costs.0 * vector::sigmoid(own.0) })
        .collect();
    let negatives = judged.iter().filter(|own| own.0 <= low).map(|own| Case { unit: &own.1, cost: costs.1 });
    (positives.len() >= FEWEST).then(|| svm::separate(&positives, negatives, 4 * MOST))
}

/// The zones that are most like a unit vector, with weights that sum to 1.
pub fn kin(zones: &[Zone], unit: &[f32]) -> Vec<(Embedding, f32)> {
    let mut near: Vec<(f32, &Zone)> =
        zones.iter().map(|zone| (vector::dot(&zone.embedding.unit(), unit), zone)).collect();
    near.retain(|own| own.0 >= KIN.1);
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near.truncate(KIN.0);
    near.iter().map(|(_, zone)| (zone.embedding.clone(), 1.0 / near.len() as f32)).collect()
}

//! Examples: masks on photos. They depend on no segmentation, and keep their photo, so they outlive both.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::tbox::Term;
use crate::dataset::LabelMask;
use crate::files;
use crate::photo::ContentId;
use crate::segment::Partition;

/// What an example says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A photo of a dataset, with all its labels.
    Trained,
    /// That one region is a concept. On that photo, it holds.
    Taught,
    /// That one region is not a concept. On that photo, it holds.
    Rejected,
}

/// A mask on a photo.
#[derive(Clone, Debug)]
pub struct Example {
    /// Its number in the knowledge base. Later examples have higher ones.
    pub id: i64,
    /// The photo's content.
    pub photo: ContentId,
    /// The name that the photo's file had.
    pub name: String,
    /// What it says.
    pub role: Role,
    /// The labels: value `n` of the mask is `terms[n - 1]`. Only a dataset's photo has more than one.
    pub terms: Vec<Term>,
    pub(super) packed_mask: Vec<u8>,
}

impl Example {
    pub(super) fn pack(mask: &LabelMask) -> Vec<u8> {
        files::pack(&(mask.width, mask.height, &mask.values))
    }

    /// The mask at the working size; `None` if it is damaged.
    pub fn mask(&self) -> Option<LabelMask> {
        let (width, height, values): (u32, u32, Vec<u16>) = files::unpack(&self.packed_mask)?;
        let whole = values.len() == width as usize * height as usize && !values.is_empty();
        (whole && values.iter().all(|&value| usize::from(value) <= self.terms.len())).then_some(LabelMask {
            width,
            height,
            values,
        })
    }

    /// Identifies everything about it that matters to training.
    pub(super) fn digest(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        hasher.update(self.photo.as_bytes()).update(&[self.role as u8]).update(&self.packed_mask);
        hasher.update(&postcard::to_stdvec(&self.terms).expect("terms serialise")).finalize()
    }
}

/// Which pixels of a map a mask of any size marks.
pub(crate) fn marked(mask: &LabelMask, map: &Partition) -> Vec<bool> {
    mask.resized(map.width() as u32, map.height() as u32).values.iter().map(|&value| value != 0).collect()
}

/// For each region of a map, how many of its pixels have each term of a mask.
pub(super) fn tally(mask: &LabelMask, map: &Partition) -> Vec<BTreeMap<usize, u32>> {
    let mask = mask.resized(map.width() as u32, map.height() as u32);
    let mut pixels = vec![BTreeMap::new(); map.count()];
    for run in map.runs() {
        for part in mask.values[run.y * map.width()..][run.columns].chunk_by(|a, b| a == b).filter(|part| part[0] != 0)
        {
            *pixels[run.region].entry(usize::from(part[0]) - 1).or_insert(0) += part.len() as u32;
        }
    }
    pixels
}

/// Keeps only the terms that a mask uses, in the order of their IRIs, so that equal labels give equal bytes.
/// Values whose term is `None` become unlabelled.
pub(super) fn tidy(mask: &mut LabelMask, terms: &[Option<Term>]) -> Vec<Term> {
    let mut used = vec![false; terms.len() + 1];
    mask.values.iter().for_each(|&value| used[usize::from(value)] = true);
    let mut kept: Vec<Term> =
        terms.iter().zip(&used[1..]).filter(|(_, used)| **used).filter_map(|(term, _)| term.clone()).collect();
    kept.sort_by(|a, b| a.iri.cmp(&b.iri));
    kept.dedup_by(|a, b| a.iri == b.iri);
    let value_of = |term: &Option<Term>| {
        Some(kept.iter().position(|kept| Some(&kept.iri) == term.as_ref().map(|term| &term.iri))? as u16 + 1)
    };
    let values: Vec<u16> = [0].into_iter().chain(terms.iter().map(|term| value_of(term).unwrap_or(0))).collect();
    mask.values.iter_mut().for_each(|value| *value = values[usize::from(*value)]);
    kept
}

//! What a search needs to know of one photo: its merged regions, their relations, and the entailed types.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Edition, Result};
use crate::annotate::{Analysed, Reasoned};
use crate::features::{Relation, Value};
use crate::knowledge::Knowledge;
use crate::knowledge::vocabulary::CORE;
use crate::logic::{Assertion, ClassId};

/// Changes with the form or the meaning of summaries and columns, so that they are made again.
pub const VERSION: u32 = 2;

/// A merged region.
#[derive(Serialize, Deserialize)]
pub struct Region {
    /// The name of its label.
    pub concept: String,
    pub degree: f32,
    pub cover: f32,
    pub bbox: [u32; 4],
    /// How far down the frame the middle of its box is, from 0 to 1.
    pub depth: f32,
    pub counts: bool,
    pub taught: bool,
    pub facts: Vec<Value>,
}

impl Region {
    /// What it adds to a match.
    pub fn weight(&self) -> f32 {
        self.degree * self.cover
    }
}

/// One labelled photo. Classes go by IRI, so it can be read beside summaries of another edition.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    /// The day it was taken, as the number `YYYYMMDD`.
    pub day: Option<u32>,
    pub regions: Vec<Region>,
    pub links: Vec<(u32, Relation, u32)>,
    /// Each class that has a region, with those regions.
    pub region_types: BTreeMap<String, Vec<u32>>,
    /// Each class of the photo, with the regions that make it one.
    pub photo_types: BTreeMap<String, Vec<u32>>,
    /// Whether the ontology implies links or individuals beyond these; see [`super::openness`].
    pub open: bool,
}

/// A summary as it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    /// That of the edition which made it.
    pub stamp: String,
    /// See [`Summary::doubt`].
    pub doubt: Option<f32>,
    pub summary: Vec<u8>,
}

impl Summary {
    /// Labels a photo.
    pub fn of(photo: &Analysed, edition: &Edition) -> Result<Self> {
        let annotator = edition.annotator()?;
        let (knowledge, reasoned) = (annotator.knowledge(), annotator.reason(photo, None)?);
        let (annotation, (abox, whole, parts)) = (&reasoned.annotation, reasoned.region_abox());
        let iri = |class| knowledge.reasoner().class_iri(class);
        let can_be_named = |&class: &ClassId| knowledge.concept_of(class).is_some() || iri(class).starts_with(CORE);
        let mut members: BTreeMap<ClassId, Vec<u32>> = BTreeMap::new();
        for (region, &individual) in (0..).zip(parts) {
            abox.types(individual)
                .filter(can_be_named)
                .for_each(|class| members.entry(class).or_default().push(region));
        }
        let region = |region: &crate::annotate::Region| Region {
            concept: knowledge.domain().name(region.concept).to_owned(),
            degree: region.degree,
            cover: region.cover,
            bbox: region.bbox,
            depth: (region.bbox[1] as f32 + region.bbox[3] as f32 / 2.0) / annotation.height as f32,
            counts: region.counts,
            taught: region.taught.is_some(),
            facts: region.facts.clone(),
        };
        let mut summary = Self {
            day: photo.taken.as_ref().and_then(|taken| taken.get(..10)?.replace('-', "").parse().ok()),
            regions: annotation.regions.iter().map(region).collect(),
            links: annotation.links.iter().map(|link| (link.from as u32, link.relation, link.to as u32)).collect(),
            region_types: members.into_iter().map(|(class, regions)| (iri(class).to_owned(), regions)).collect(),
            photo_types: (abox.types(whole).filter(can_be_named))
                .map(|class| (iri(class).to_owned(), support(knowledge, &reasoned, class)))
                .collect(),
            open: false,
        };
        summary.open = !edition.obligations().are_met_by(&summary);
        Ok(summary)
    }

    /// The stored form, for this [`VERSION`].
    pub fn labels(&self, edition: &Edition) -> Labels {
        let summary = postcard::to_stdvec(self).expect("our types serialise");
        Labels { stamp: edition.stamp.clone(), doubt: self.doubt().map(|(_, doubt)| doubt), summary }
    }

    /// Reads the stored form; `None` if it is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok().filter(|summary: &Self| {
            let members = summary.region_types.values().chain(summary.photo_types.values()).flatten();
            let ends = summary.links.iter().flat_map(|(from, _, to)| [from, to]);
            members.chain(ends).all(|&region| (region as usize) < summary.regions.len())
        })
    }

    /// How well some regions make a scene: the geometric mean, over their labels, of each label's weight.
    pub fn strength(&self, regions: &[u32]) -> f32 {
        let mut weights: BTreeMap<&str, f32> = BTreeMap::new();
        for region in regions.iter().map(|&region| &self.regions[region as usize]) {
            *weights.entry(&region.concept).or_default() += region.weight();
        }
        weights.values().map(|weight| weight.powf(1.0 / weights.len() as f32)).product()
    }

    /// The region on which the user's word would help most, and by how much: one that is unsure, and large.
    pub fn doubt(&self) -> Option<(usize, f32)> {
        let open = self.regions.iter().enumerate().filter(|(_, region)| region.counts && !region.taught);
        open.map(|(index, region)| (index, (1.0 - region.degree) * region.cover.sqrt().sqrt()))
            .max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// The regions in the proof that the photo is a `scene`, and those of the same types, which would have served as well.
fn support(knowledge: &Knowledge, reasoned: &Reasoned, scene: ClassId) -> Vec<u32> {
    let ((abox, photo, parts), regions) = (reasoned.region_abox(), &reasoned.annotation.regions);
    let proof = knowledge.concept_of(scene).and_then(|_| abox.prove(photo, scene)).unwrap_or_default();
    let types = |assertion| match assertion {
        Assertion::Link(_, _, to) => parts.iter().position(|&part| part == to).map(|region| &regions[region].types),
        _ => None,
    };
    let used: BTreeSet<_> = proof.assertions().filter_map(types).collect();
    (0..).zip(regions).filter(|(_, region)| region.counts && used.contains(&region.types)).map(|pair| pair.0).collect()
}

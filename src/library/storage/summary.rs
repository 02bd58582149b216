//! What a search needs to know of one photo: its merged regions, their relations, and the entailed types.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::features::{Link, Relation, Value};
use crate::knowledge::vocabulary::CORE;
use crate::knowledge::{Domain, InputHash, RegionABox, RegionAssertions, Signature};
use crate::logic::Reasoner;
use crate::words::Shares;

/// Changes with the form or the meaning of summaries and columns, so that they are made again.
pub const VERSION: u32 = 7;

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
#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    /// The day for which it was labelled, as the number `YYYYMMDD`. Searches go by each file's own.
    pub(crate) day: Option<u32>,
    pub regions: Vec<Region>,
    pub links: Vec<(u32, Relation, u32)>,
    /// Each class that has a region, with those regions.
    pub region_types: BTreeMap<String, Vec<u32>>,
    /// Each class of the photo, with the regions that make it one.
    pub photo_types: BTreeMap<String, Vec<u32>>,
    /// Whether the ontology implies links or individuals beyond these; see [`crate::library::matching::model_check`].
    pub open: bool,
    /// Its width over its height, in thousandths.
    pub aspect: Option<u32>,
    /// Whether the user has taught or rejected something on it.
    pub is_corrected: bool,
    /// For each region of a photo that is described.
    pub zones: Vec<Shares>,
    /// For the classes of the photo that rest on phrases, the product of their grades.
    pub grades: BTreeMap<String, f32>,
    pub input_hash: InputHash,
    /// The names that the user's corrections keep it from resembling.
    pub denied_names: Vec<String>,
}

/// A summary as it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    /// The stamp of the edition that made it.
    pub stamp: String,
    /// See [`Summary::doubt`].
    pub doubt: Option<f32>,
    pub summary: Vec<u8>,
}

impl Summary {
    /// The photo and its regions as individuals, with all that is stored of the regions.
    pub fn abox(&self, reasoner: &Reasoner, signature: &Signature, domain: &Domain) -> RegionABox {
        let mut graph = RegionABox::new(reasoner, signature, self.regions.len());
        let assert_types = |graph: &mut RegionABox, is_wanted: &dyn Fn(&str) -> bool| {
            for (iri, members) in self.region_types.iter().filter(|(iri, _)| is_wanted(iri)) {
                let Some(class) = reasoner.class(iri) else { continue };
                for &member in members {
                    let region = graph.regions[member as usize];
                    if !graph.abox.has_type(region, class) {
                        graph.abox.assert_type(region, class);
                    }
                }
            }
        };
        assert_types(&mut graph, &|iri| iri.starts_with(CORE));
        for (position, region) in self.regions.iter().enumerate() {
            let label = domain.find(&region.concept).and_then(|label| reasoner.class(&domain.concept(label).iri));
            let assertions = RegionAssertions {
                types: label.as_slice(),
                facts: &region.facts,
                labels: Vec::new(),
                counts: region.counts,
            };
            graph.assert_region(signature, position, assertions);
        }
        let link =
            |&(from, relation, to): &(u32, Relation, u32)| Link { from: from as usize, relation, to: to as usize };
        signature.assert_links(&mut graph.abox, &graph.regions, self.links.iter().map(link));
        // What follows from the labels is derived first, so that a proof of a beach reaches the sea beside it.
        graph.abox.saturate();
        assert_types(&mut graph, &|_| true);
        graph
    }

    /// Reads the stored form; `None` if it is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok().or_else(|| Self::from_earlier_version(bytes)).filter(|summary| {
            let members = summary.region_types.values().chain(summary.photo_types.values()).flatten();
            let ends = summary.links.iter().flat_map(|(from, _, to)| [from, to]);
            members.chain(ends).all(|&region| (region as usize) < summary.regions.len())
        })
    }

    /// Reads the leading fields, which every version has. A library can so be searched before it is relabelled.
    fn from_earlier_version(bytes: &[u8]) -> Option<Self> {
        let (day, regions, links, region_types, photo_types, open) = postcard::from_bytes(bytes).ok()?;
        Some(Self { day, regions, links, region_types, photo_types, open, ..Self::default() })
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

//! What a search needs to know of one photo: its merged regions, their relations, and the entailed types.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::annotate::Analysed;
use crate::features::{Link, Relation, Value};
use crate::knowledge::vocabulary::CORE;
use crate::knowledge::{Domain, InputHash, Knowledge, RegionABox, RegionAssertions, Signature};
use crate::library::{Edition, Result};
use crate::logic::{ABox, Assertion, ClassId, IndividualId, Reasoner};
use crate::words::{self, Description, Part, PhraseMatch, Shares};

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
    day: Option<u32>,
    pub regions: Vec<Region>,
    pub links: Vec<(u32, Relation, u32)>,
    /// Each class that has a region, with those regions.
    pub region_types: BTreeMap<String, Vec<u32>>,
    /// Each class of the photo, with the regions that make it one.
    pub photo_types: BTreeMap<String, Vec<u32>>,
    /// Whether the ontology implies links or individuals beyond these; see [`crate::library::matching::entailment`].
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

        let mut members: BTreeMap<ClassId, Vec<u32>> = BTreeMap::new();
        for (region, &individual) in (0..).zip(parts) {
            abox.types(individual)
                .filter(|&class| can_be_named(knowledge, class))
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
        let measured = abox.types(whole).map(iri).filter(|class| class.starts_with(CORE));
        let mut summary = Self {
            day: photo.taken.as_deref().and_then(super::notes::day_of),
            regions: annotation.regions.iter().map(region).collect(),
            links: annotation.links.iter().map(|link| (link.from as u32, link.relation, link.to as u32)).collect(),
            region_types: members.into_iter().map(|(class, regions)| (iri(class).to_owned(), regions)).collect(),
            photo_types: measured.map(|class| (class.to_owned(), Vec::new())).collect(),
            open: false,

            aspect: Some((1000 * u64::from(annotation.width) / u64::from(annotation.height)) as u32),
            is_corrected: annotator.is_corrected(photo),
            zones: annotation
                .regions
                .iter()
                .filter(|_| photo.description.is_some())
                .map(|region| region.zones)
                .collect(),
            grades: BTreeMap::new(),
            input_hash: reasoned.input_hash(),
            denied_names: reasoned.denied_names().to_vec(),
        };
        summary.derive_scenes(edition, knowledge, reasoned.phrase_matches());
        Ok(summary)
    }

    /// Derives the scenes again from the regions as they are, which scores no segment. `None` on a contradiction.
    pub fn with_new_scenes(mut self, description: Option<&Description>, edition: &Edition) -> Result<Option<Self>> {
        let annotator = edition.annotator()?;
        let knowledge = annotator.knowledge();
        let mut phrase_matches = annotator.phrase_matches(description)?;
        phrase_matches.retain(|&(class, _)| !knowledge.is_among_names(class, &self.denied_names));
        Ok(self.derive_scenes(edition, knowledge, &phrase_matches).then_some(self))
    }

    /// Derives the scenes from what is stored of the regions, and tells whether that is consistent. New photos go this
    /// way too, so that their proofs, and hence their scores, are the same as after an edit of the scenes.
    fn derive_scenes(
        &mut self,
        edition: &Edition,
        knowledge: &Knowledge,
        phrase_matches: &[(ClassId, PhraseMatch)],
    ) -> bool {
        let RegionABox { mut abox, photo, regions } =
            self.abox(knowledge.reasoner(), &knowledge.signature, knowledge.domain());
        let measured = self.photo_types.keys().filter(|class| class.starts_with(CORE));
        measured.filter_map(|class| knowledge.reasoner().class(class)).for_each(|class| abox.assert_type(photo, class));
        let part = |(region, &shares): (&Region, &Shares)| Part { shares, cover: region.cover, counts: region.counts };
        let parts: Vec<Part> = self.regions.iter().zip(&self.zones).map(part).collect();
        words::assert_phrase_matches(&mut abox, phrase_matches, photo, &regions, &parts);
        abox.saturate();
        self.take_scenes(edition, knowledge, (&abox, photo, &regions), phrase_matches);
        abox.prove_inconsistency().is_none()
    }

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

    /// Takes the photo's classes from a saturated ABox. Each gets the regions of its proof, and those of the same
    /// types, which would have served as well.
    fn take_scenes(
        &mut self,
        edition: &Edition,
        knowledge: &Knowledge,
        (abox, photo, parts): (&ABox, IndividualId, &[IndividualId]),
        phrase_matches: &[(ClassId, PhraseMatch)],
    ) {
        let mut types = vec![Vec::new(); self.regions.len()];
        for (class, members) in self.region_types.values().enumerate() {
            members.iter().for_each(|&member| types[member as usize].push(class));
        }
        (self.photo_types, self.grades) = Default::default();
        for scene in abox.types(photo).filter(|&class| can_be_named(knowledge, class)) {
            let proof = knowledge.concept_of(scene).and_then(|_| abox.prove(photo, scene)).unwrap_or_default();
            let (iri, mut used) = (knowledge.reasoner().class_iri(scene), BTreeSet::new());
            for assertion in proof.assertions() {
                match assertion {
                    Assertion::Link(_, _, to) => {
                        used.extend(parts.iter().position(|&part| part == to).map(|at| &types[at]))
                    }
                    Assertion::Type(_, class)
                        if let Some((_, phrase_match)) = phrase_matches.iter().find(|own| own.0 == class) =>
                    {
                        *self.grades.entry(iri.to_owned()).or_insert(1.0) *= phrase_match.grade;
                    }
                    _ => {}
                }
            }
            let support = (0..types.len()).filter(|&at| self.regions[at].counts && used.contains(&types[at]));
            self.photo_types.insert(iri.to_owned(), support.map(|at| at as u32).collect());
        }
        self.open = !edition.model_check().are_met_by(self);
    }

    /// The stored form, for this [`VERSION`].
    pub fn labels(&self, edition: &Edition) -> Labels {
        let summary = postcard::to_stdvec(self).expect("our types serialise");
        Labels { stamp: edition.stamp.clone(), doubt: self.doubt().map(|(_, doubt)| doubt), summary }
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

fn can_be_named(knowledge: &Knowledge, class: ClassId) -> bool {
    knowledge.concept_of(class).is_some() || knowledge.reasoner().class_iri(class).starts_with(CORE)
}

//! Labels a photo for the library, and derives its scenes.

use std::collections::{BTreeMap, BTreeSet};

use crate::annotate::Analysed;
use crate::knowledge::vocabulary::CORE;
use crate::knowledge::{Knowledge, RegionABox};
use crate::library::storage::summary::{Labels, Region, Summary};
use crate::library::{Edition, Result};
use crate::logic::{ABox, Assertion, ClassId, IndividualId};
use crate::words::{self, Description, Part, PhraseMatch, Shares};

impl Summary {
    /// Labels a photo.
    pub fn of(photo: &Analysed, edition: &Edition) -> Result<Self> {
        let annotator = edition.annotator()?;
        let knowledge = annotator.knowledge();
        let reasoned = annotator.reason(photo, None)?;
        let annotation = &reasoned.annotation;
        let (abox, whole, parts) = reasoned.region_abox();
        let iri = |class| knowledge.reasoner().class_iri(class);

        let mut members: BTreeMap<ClassId, Vec<u32>> = BTreeMap::new();
        for (region, &individual) in (0..).zip(parts) {
            for class in abox.types(individual).filter(|&class| can_be_named(knowledge, class)) {
                members.entry(class).or_default().push(region);
            }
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
            day: photo.taken.as_deref().and_then(crate::library::storage::metadata::day_of),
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
        for class in measured.filter_map(|class| knowledge.reasoner().class(class)) {
            abox.assert_type(photo, class);
        }
        let part = |(region, &shares): (&Region, &Shares)| Part { shares, cover: region.cover, counts: region.counts };
        let parts: Vec<Part> = self.regions.iter().zip(&self.zones).map(part).collect();
        words::assert_phrase_matches(&mut abox, phrase_matches, photo, &regions, &parts);
        abox.saturate();
        self.take_scenes(edition, knowledge, (&abox, photo, &regions), phrase_matches);
        abox.prove_inconsistency().is_none()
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
            for &member in members {
                types[member as usize].push(class);
            }
        }
        self.photo_types.clear();
        self.grades.clear();
        for scene in abox.types(photo).filter(|&class| can_be_named(knowledge, class)) {
            let proof = knowledge.concept_of(scene).and_then(|_| abox.prove(photo, scene)).unwrap_or_default();
            let iri = knowledge.reasoner().class_iri(scene);
            let mut used = BTreeSet::new();
            for assertion in proof.assertions() {
                match assertion {
                    Assertion::Link(_, _, to) => {
                        used.extend(parts.iter().position(|&part| part == to).map(|at| &types[at]))
                    }
                    Assertion::Type(_, class)
                        if let Some((_, phrase_match)) = phrase_matches.iter().find(|pair| pair.0 == class) =>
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

    /// The stored form, for this [`VERSION`](crate::library::storage::summary::VERSION).
    pub fn labels(&self, edition: &Edition) -> Labels {
        let summary = postcard::to_stdvec(self).expect("our types serialise");
        Labels { stamp: edition.stamp.clone(), doubt: self.doubt().map(|(_, doubt)| doubt), summary }
    }
}

fn can_be_named(knowledge: &Knowledge, class: ClassId) -> bool {
    knowledge.concept_of(class).is_some() || knowledge.reasoner().class_iri(class).starts_with(CORE)
}

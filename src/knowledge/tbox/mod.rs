//! A knowledge base as the reasoner sees it: the vocabulary, the domain and the learned axioms, classified once.

mod axioms;
mod classes;
mod corrections;
mod input_hash;
mod signature;
mod taxonomy;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::learn::{self, Appearances, Claim, GRADES, Hints, Layer, Scorer, Weighing, grade_of, grade_weight};
use super::ontology::domain::{ConceptId, Domain, Term};
use super::ontology::phrases;
use super::ontology::vocabulary::{self, annotations, core, value_text};
use super::storage::example::{Example, Role};
use super::{Result, Stamps};
use crate::analysis::{Analysis, Embedding};

use crate::logic::{ClassId, Ontology, Reasoner};
use crate::photo::ContentId;
use crate::vector;
use crate::vit::Space;
use crate::words::Phrase;
use axioms::Names;
pub use classes::class_names;
pub(crate) use corrections::{Correction, ResolvedLabel};
pub(crate) use input_hash::InputHash;
pub(crate) use signature::{RegionABox, RegionAssertions, Signature};
use taxonomy::Taxonomy;

/// The TBox, in parts.
#[derive(Clone)]
pub(super) struct Parts {
    /// What bears on every photo.
    common: blake3::Hasher,
    /// For each candidate, what bears only on the photos in which it has a grade.
    of_candidate: Vec<blake3::Hash>,
}

/// A concept that a region can be labelled with, and the classes that state graded and taught facts about it.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub concept: ConceptId,
    /// Its position in the layer.
    learned: usize,
    pub mu_concepts: Vec<ClassId>,
    pub grades: Vec<ClassId>,
    pub taught: ClassId,
    pub rejected: ClassId,
    /// Whether it was only taught, and never trained. Its degree is then 0 in a segment that the scorer gives no grade
    /// for it, so such a segment keeps its label.
    pub needs_grade: bool,
}

/// What the scorer says of one segment.
pub(crate) struct GradedFacts {
    /// Its graded facts, such as `Water_A>=0.7`.
    pub facts: Vec<ClassId>,
}

/// A stored example that a segment resembles.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Resemblance {
    /// The example's concept.
    pub concept: String,
    /// The name of its photo.
    pub photo: String,
    /// The user's example, or `None` for one of the shipped knowledge base.
    pub example: Option<i64>,
    /// The cosine of their appearances.
    pub similarity: f32,
}

/// A loaded knowledge base. It does not change, and threads share it.
#[derive(Clone)]
pub struct Knowledge {
    domain: Domain,
    layer: Layer,
    learned: Ontology,
    reasoner: Reasoner,
    pub(crate) stamps: Stamps,
    space: Option<Space>,
    classes: Vec<ClassId>,
    concept_of: Vec<Option<ConceptId>>,
    /// For each class that is evidence, the candidate that it is for and its weight.
    weights: Vec<Option<(u32, f32)>>,
    /// Unknown comes first.
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) taxonomy: Taxonomy,
    /// For each hidden concept of the layer, the candidates that get its share.
    heirs: Vec<(usize, Vec<usize>)>,
    /// The user's own classes, if results are to be given in those.
    chosen: Option<Vec<ConceptId>>,
    pub(crate) signature: Signature,
    /// The phrases that the ontology uses.
    pub(crate) phrases: Vec<(Phrase, ClassId)>,
    corrections: Vec<Correction>,
    parts: OnceLock<Parts>,
}

impl Knowledge {
    pub(super) fn new(
        domain: Domain,
        layer: Layer,
        examples: Vec<Example>,
        stamps: Stamps,
        space: Option<Space>,
    ) -> Result<Self> {
        let concepts: Vec<ConceptId> = layer.resolve(&domain);
        let names = Names::of(&domain, &concepts);
        let learned = axioms::write(&layer, &domain, &concepts, &names);
        let reasoner = Reasoner::new(&domain.ontologies().iter().chain([&learned]).collect::<Vec<_>>())?;
        reasoner.check()?;
        let class = |iri: &str| reasoner.class(iri).expect("it was declared");

        let grades = if layer.scorer.is_some() { GRADES.len() } else { 0 };
        let candidates: Vec<Candidate> = (layer.active())
            .map(|learned| Candidate {
                concept: concepts[learned],
                learned,
                grades: (0..grades).map(|grade| class(&names[learned].grade(grade))).collect(),
                mu_concepts: names[learned].plain().map(|name| class(&name)).collect(),
                taught: class(&names[learned].correction(false)),
                rejected: class(&names[learned].correction(true)),
                needs_grade: learned != 0
                    && layer.weighing == Weighing::Learned
                    && layer
                        .scorer
                        .as_ref()
                        .is_some_and(|scorer| scorer.probe.iter().all(|row| row.concept != learned)),
            })
            .collect();
        let classes: Vec<ClassId> = domain.concepts().iter().map(|concept| class(&concept.iri)).collect();
        let mut concept_of = vec![None; reasoner.class_count()];
        for id in domain.ids() {
            concept_of[classes[id.index()].index()] = Some(id);
        }
        let signature = Signature::new(&reasoner);
        let taxonomy = Taxonomy::new(&domain, candidates.iter().map(|candidate| candidate.concept));
        let hidden = (1..concepts.len()).filter(|&learned| layer.concepts[learned].photos == 0);
        let heirs = hidden.map(|learned| match concepts[learned] {
            ConceptId::UNKNOWN => (learned, Vec::new()),
            concept => (learned, taxonomy.nearest_kin(&domain.families(concept))),
        });
        let heirs = heirs.collect();
        let mut knowledge = Self {
            phrases: phrases::all(&reasoner),
            domain,
            layer,
            learned,
            reasoner,
            stamps,
            space,
            classes,
            concept_of,
            weights: Vec::new(),
            candidates,
            taxonomy,
            heirs,
            chosen: None,
            signature,
            corrections: Vec::new(),
            parts: OnceLock::new(),
        };
        knowledge.weights = knowledge.read_weights();
        knowledge.corrections = knowledge.gather_corrections(examples);
        Ok(knowledge)
    }

    /// Weights come from annotations alone, so evidence that the domain ontology states counts like learned evidence.
    fn read_weights(&self) -> Vec<Option<(u32, f32)>> {
        let evidence_for = core("evidenceFor");
        let weight = core("weight");
        let mut parts = vec![(None, None); self.reasoner.class_count()];
        for (subject, property, value) in self.ontologies().flat_map(annotations) {
            let Some(class) = self.reasoner.class(subject) else { continue };
            if property == evidence_for {
                let concept = self.domain.by_iri(value_text(value));
                parts[class.index()].0 =
                    self.candidates.iter().position(|candidate| Some(candidate.concept) == concept);
            } else if property == weight {
                parts[class.index()].1 = value_text(value).parse().ok().filter(|weight: &f32| weight.is_finite());
            }
        }
        parts.into_iter().map(|(candidate, weight)| Some((candidate? as u32, weight?))).collect()
    }

    /// The domain's concepts.
    pub fn domain(&self) -> &Domain {
        &self.domain
    }

    /// The whole TBox, classified.
    pub fn reasoner(&self) -> &Reasoner {
        &self.reasoner
    }

    /// The parts of the TBox: the vocabulary, the domain, and last the learned axioms.
    pub fn ontologies(&self) -> impl Iterator<Item = &Ontology> {
        self.domain.ontologies().iter().chain([&self.learned])
    }

    /// What training added to the domain, in functional syntax: the concepts that only examples name, and the axioms.
    pub fn learned_text(&self) -> String {
        let mut all = vocabulary::empty("learned");
        all.prefixes.extend(self.domain.ontologies()[1].prefixes.iter().filter(|(name, _)| name.is_empty()).cloned());
        let parts = self.domain.added().into_iter().chain([&self.learned]);
        for axiom in parts.flat_map(Ontology::axioms) {
            all.push(axiom.clone());
        }
        all.to_functional()
    }

    pub(super) fn into_layer(self) -> Layer {
        self.layer
    }

    /// Changes whenever the same analysis could be labelled differently.
    pub fn version(&self) -> &str {
        &self.stamps.version
    }

    /// The space in which it judges appearance, if it does.
    pub fn space(&self) -> Option<Space> {
        self.space
    }

    /// The concepts that a region can be labelled with, Unknown first.
    pub fn labels(&self) -> impl Iterator<Item = ConceptId> {
        self.candidates.iter().map(|candidate| candidate.concept)
    }

    /// [`Knowledge::labels`], and then the superclasses that stand in where those are too close to call, and the
    /// classes that datasets' masks state. With the user's own classes, it is Unknown and those.
    pub fn shown_labels(&self) -> impl Iterator<Item = ConceptId> {
        let trained = self.corrections.iter().filter(|correction| correction.example.role == Role::Trained);
        let stated: BTreeSet<ConceptId> = trained
            .flat_map(|correction| correction.labels.iter().flatten())
            .map(|resolved| resolved.concept)
            .collect();
        let stands_in = |&id: &ConceptId| {
            let is_above_some = self.labels().any(|label| self.domain.is_a(label, id));
            (self.domain.concept(id).is_fallback && is_above_some || stated.contains(&id))
                && self.labels().all(|label| label != id)
        };
        let shown: Vec<ConceptId> = match &self.chosen {
            Some(chosen) => [ConceptId::UNKNOWN].into_iter().chain(chosen.iter().copied()).collect(),
            None => self.labels().chain(self.domain.ids().filter(stands_in)).collect(),
        };
        shown.into_iter()
    }

    /// Whether degrees are fit to be read as likelihoods.
    pub(crate) fn is_calibrated(&self) -> bool {
        self.layer.weighing == Weighing::Learned
            && self.layer.scorer.as_ref().is_some_and(|scorer| !scorer.probe.is_empty())
    }

    /// A concept's class in [`Knowledge::reasoner`].
    pub fn class(&self, concept: ConceptId) -> ClassId {
        self.classes[concept.index()]
    }

    /// The class of a word of the vocabulary.
    pub(crate) fn core_class(&self, name: &str) -> ClassId {
        self.reasoner.class(&core(name)).expect("the vocabulary has it")
    }

    /// The concept that a class is, unless it belongs to the vocabulary or was learned.
    pub fn concept_of(&self, class: ClassId) -> Option<ConceptId> {
        self.concept_of[class.index()]
    }

    /// If a class is evidence, the position in [`Knowledge::labels`] that it counts for, and its weight.
    pub fn weight(&self, class: ClassId) -> Option<(usize, f32)> {
        self.weights[class.index()].map(|(candidate, weight)| (candidate as usize, weight))
    }

    /// Turns each label's sum of weights into its degree of membership.
    pub fn degrees(&self, scores: &mut [f32]) {
        let least = 0.99 * grade_weight(0);
        for (score, _) in scores
            .iter_mut()
            .zip(&self.candidates)
            .filter(|(score, candidate)| candidate.needs_grade && **score < least)
        {
            *score = f32::MIN;
        }
        match self.layer.weighing {
            Weighing::Learned => drop(vector::softmax(scores)),
            Weighing::Fixed => {
                for score in scores.iter_mut() {
                    *score = score.clamp(0.0, 1.0);
                }
            }
        }
    }

    /// The graded facts of each segment of a photo. `corrections` are those on that photo: there, a concept with an
    /// outline does not spread from its lessons.
    pub(crate) fn graded_facts(&self, analysis: &Analysis, corrections: &[&Correction]) -> Vec<GradedFacts> {
        let Some(scorer) = &self.layer.scorer else { return Vec::new() };
        let is_outlined = |concepts: &[usize], role: Role| {
            let outlines =
                corrections.iter().filter(|correction| correction.is_outline && correction.example.role == role);
            outlines
                .flat_map(|correction| correction.candidates())
                .any(|candidate| concepts.contains(&self.candidates[candidate].learned))
        };
        let is_silenced = |claim: &Claim| match claim {
            Claim::Is(concepts) => is_outlined(concepts, Role::Taught),
            Claim::IsNot(concepts) => is_outlined(concepts, Role::Rejected),
            Claim::IsFamiliar => false,
        };
        let of_segment = |shares: Vec<f32>| {
            let fact = |(candidate, share): (&Candidate, f32)| Some(candidate.grades[grade_of(share)?]);
            GradedFacts { facts: self.candidates.iter().zip(shares).filter_map(fact).collect() }
        };
        self.shares(scorer, analysis, &is_silenced).into_iter().map(of_segment).collect()
    }

    /// Each segment's best label by a regression on the embedding alone, with no facts and no ontology.
    pub(crate) fn by_appearance_alone(&self, analysis: &Analysis) -> Option<Vec<ConceptId>> {
        Some(self.best_labels(&self.layer.scorer.as_ref()?.without_facts(), analysis, &|_| false))
    }

    /// Each segment's best label by its appearance, had no lesson been taught. It is empty without appearance.
    pub(crate) fn without_lessons(&self, analysis: &Analysis) -> Vec<ConceptId> {
        self.layer.scorer.as_ref().map(|scorer| self.best_labels(scorer, analysis, &|_| true)).unwrap_or_default()
    }

    fn best_labels(
        &self,
        scorer: &Scorer,
        analysis: &Analysis,
        is_silenced: &dyn Fn(&Claim) -> bool,
    ) -> Vec<ConceptId> {
        let shares = self.shares(scorer, analysis, is_silenced).into_iter();
        shares.map(|shares| self.candidates[vector::argmax(shares).unwrap_or(0)].concept).collect()
    }

    /// Whether a class is that of the photos which resemble one of some names.
    pub(crate) fn is_among_names(&self, class: ClassId, names: &[String]) -> bool {
        self.phrases
            .iter()
            .any(|(phrase, phrase_class)| *phrase_class == class && phrase.is_name && names.contains(&phrase.text))
    }

    /// Each segment's share for each candidate. That of a hidden concept goes to its nearest kin, or else to Unknown.
    fn shares(&self, scorer: &Scorer, analysis: &Analysis, is_silenced: &dyn Fn(&Claim) -> bool) -> Vec<Vec<f32>> {
        let of_candidates = |learned: Vec<f32>| {
            let mut shares: Vec<f32> = self.candidates.iter().map(|candidate| learned[candidate.learned]).collect();
            for (hidden, heirs) in &self.heirs {
                let heirs_share: f32 = heirs.iter().map(|&heir| shares[heir]).sum();
                if heirs_share == 0.0 {
                    shares[0] += learned[*hidden];
                    continue;
                }
                for &heir in heirs {
                    shares[heir] += learned[*hidden] * (shares[heir] / heirs_share);
                }
            }
            shares
        };
        let shares = scorer.shares(&Appearances::of(analysis), self.layer.concepts.len(), is_silenced);
        shares.into_iter().map(of_candidates).collect()
    }

    /// How many examples a label was learned from.
    pub(crate) fn example_count(&self, label: usize) -> usize {
        self.layer.concepts[self.candidates[label].learned].photos
    }

    /// The greatest cosine between a unit vector and a label's exemplars, if any has an embedding.
    pub(crate) fn nearest_exemplar(&self, label: usize, unit: &[f32]) -> Option<f32> {
        let exemplars =
            self.layer.exemplars.iter().filter(|exemplar| exemplar.concept == self.candidates[label].learned);
        exemplars.filter_map(|exemplar| Some(vector::dot(unit, &exemplar.embedding.as_ref()?.unit()))).reduce(f32::max)
    }

    /// The stored examples that are most like a segment, best first and one a photo.
    pub fn resemblances(&self, embedding: &Embedding, count: usize) -> Vec<Resemblance> {
        let unit = embedding.unit();
        let concepts = self.layer.resolve(&self.domain);
        let mut ranked: Vec<_> = (self.layer.exemplars.iter())
            .filter_map(|exemplar| Some((vector::dot(&unit, &exemplar.embedding.as_ref()?.unit()), exemplar)))
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut seen = rustc_hash::FxHashSet::default();
        (ranked.into_iter().filter(|(_, exemplar)| seen.insert(&exemplar.photo)).take(count))
            .map(|(similarity, exemplar)| Resemblance {
                concept: self.domain.name(concepts[exemplar.concept]).to_owned(),
                photo: exemplar.photo.clone(),
                example: exemplar.example,
                similarity,
            })
            .collect()
    }
}

impl Knowledge {
    pub(super) fn gather_corrections(&self, examples: Vec<Example>) -> Vec<Correction> {
        let labels: Vec<ConceptId> = self.labels().collect();
        let mut lessons = vec![0; self.domain.concepts().len()];
        for example in examples.iter().filter(|example| example.role == Role::Taught) {
            lessons[self.domain.resolve(&example.terms[0]).unwrap_or(ConceptId::UNKNOWN).index()] += 1;
        }
        let resolve = |term: &Term| {
            let concept = self.domain.resolve(term)?;
            let resolved = learn::concepts_for_label(&self.domain, concept, &labels);
            let candidates: Vec<usize> = (0..labels.len()).filter(|&label| resolved.contains(&labels[label])).collect();
            let photos = |&candidate: &usize| self.layer.concepts[self.candidates[candidate].learned].photos;
            let is_only_taught = candidates.iter().map(photos).sum::<usize>() <= lessons[concept.index()];
            Some(ResolvedLabel { concept, candidates, is_only_taught })
        };
        let correction = |example: Example| Correction {
            labels: example.terms.iter().map(resolve).collect(),
            is_outline: Hints::is_outline(&example.context),
            example,
        };
        examples.into_iter().filter(|example| example.photo.is_some()).map(correction).collect()
    }

    /// What the user said of a photo, oldest first.
    pub(crate) fn corrections(&self, photo: ContentId, aliases: &[ContentId]) -> Vec<&Correction> {
        self.corrections.iter().filter(|correction| correction.example.is_on(photo, aliases)).collect()
    }
}

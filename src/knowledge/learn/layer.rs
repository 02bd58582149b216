//! What training produces: weights for evidence, a scorer for appearance, and a bounded set of exemplars.

use serde::{Deserialize, Serialize};

use super::scorer::Scorer;
use crate::analysis::Embedding;
use crate::features::{Facts, Relation, Value};
use crate::knowledge::ontology::domain::{ConceptId, Domain, Term};

/// Where the weights of evidence come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Weighing {
    /// Fitted to the examples, so that more examples help.
    #[default]
    Learned,
    /// The paper's: a colour that was seen with a concept outweighs a texture, and that the background flag.
    Fixed,
}

/// Something that is true of a segment, and can count as evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Token {
    /// That it is a segment at all.
    Prior,
    /// That it has this value, or one below it.
    Value(Value),
    /// That it lies so to a segment of this concept.
    Near(Relation, usize),
}

impl Token {
    /// How many tokens a layer with so many concepts has.
    pub fn count(concepts: usize) -> usize {
        1 + Value::count() + concepts * Relation::OF_SEGMENTS.len()
    }

    /// Its position in [`Token::all`].
    pub fn index(self) -> usize {
        match self {
            Self::Prior => 0,
            Self::Value(value) => 1 + value.index(),
            Self::Near(relation, concept) => Self::count(concept) + relation as usize,
        }
    }

    pub fn all(concepts: usize) -> impl Iterator<Item = Self> {
        let near =
            (0..concepts).flat_map(|concept| Relation::OF_SEGMENTS.map(|relation| Self::Near(relation, concept)));
        [Self::Prior].into_iter().chain(Value::all().map(Self::Value)).chain(near)
    }
}

/// What a token counts for a concept.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Weight {
    pub concept: usize,
    pub token: Token,
    pub weight: f32,
}

/// A concept that segments can be labelled with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Learned {
    pub term: Term,
    /// How many examples it had: photos, and descriptions. With none, it is hidden.
    pub photos: usize,
}

/// One segment of an example. It has no pixels.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exemplar {
    pub concept: usize,
    /// How much of the training data it stands for, in photos.
    pub mass: f32,
    pub facts: Facts,
    pub near: Vec<Token>,
    pub embedding: Option<Embedding>,
    pub photo: String,
    pub example: Option<i64>,
}

/// `base and touches some neighbour and ...`: where the examples of a logical concept lie.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Context {
    pub logical: Term,
    pub base: Term,
    pub neighbours: Vec<usize>,
}

/// Everything that was learned, for one way of working: with appearance or without. Concepts are positions in
/// `concepts`, where 0 is Unknown.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layer {
    pub weighing: Weighing,
    pub concepts: Vec<Learned>,
    pub evidence: Vec<Weight>,
    pub scorer: Option<Scorer>,
    pub exemplars: Vec<Exemplar>,
    pub contexts: Vec<Context>,
}

impl Layer {
    /// A layer that knows nothing.
    pub fn empty(space: Option<crate::vit::Space>) -> Self {
        let unknown = Term {
            iri: crate::knowledge::ontology::vocabulary::core("Unknown"),
            name: "Unknown".to_owned(),
            parent: None,
        };
        Self {
            weighing: Weighing::Learned,
            concepts: vec![Learned { term: unknown, photos: 0 }],
            evidence: Vec::new(),
            scorer: space.map(Scorer::new),
            exemplars: Vec::new(),
            contexts: Vec::new(),
        }
    }

    /// Unknown, and the concepts that are not hidden.
    pub fn active(&self) -> impl Iterator<Item = usize> {
        (0..self.concepts.len()).filter(|&concept| concept == 0 || self.concepts[concept].photos > 0)
    }

    /// The terms that a domain must know to hold this layer.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.active().map(|concept| &self.concepts[concept].term)
    }

    /// Each concept in a domain that knows [`Layer::terms`]. A hidden one that it does not know gives Unknown.
    pub fn resolve(&self, domain: &Domain) -> Vec<ConceptId> {
        self.concepts.iter().map(|learned| domain.resolve(&learned.term).unwrap_or(ConceptId::UNKNOWN)).collect()
    }

    /// Drops all that was learned of the concept with this IRI, for its name now means something else.
    pub fn remove(&mut self, iri: &str) {
        if let Some((concept, scorer)) = self.hide(iri).zip(self.scorer.as_mut()) {
            scorer.remove(concept);
        }
    }

    /// Keeps the concept with this IRI from labelling, and returns its position. The scorer still knows its looks, so
    /// that its share can go to its kin.
    pub fn hide(&mut self, iri: &str) -> Option<usize> {
        let hidden = self.concepts.iter().position(|learned| learned.term.iri == iri)?;
        let mentions = |token: Token| matches!(token, Token::Near(_, concept) if concept == hidden);
        self.concepts[hidden].photos = 0;
        self.evidence.retain(|weight| weight.concept != hidden && !mentions(weight.token));
        self.exemplars.retain(|exemplar| exemplar.concept != hidden);
        for exemplar in &mut self.exemplars {
            exemplar.near.retain(|&token| !mentions(token));
        }
        self.contexts.retain(|context| !context.neighbours.contains(&hidden));
        Some(hidden)
    }
}

/// The grades of appearance: a segment is a `Water_A>=0.7` when the scorer gives Water at least that share.
pub const GRADES: [f32; 16] = [0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9];
/// The share that a concept without a grade is taken to have.
const UNGRADED: f32 = 0.0001;

/// The highest grade that a share reaches.
pub fn grade_of(share: f32) -> Option<usize> {
    GRADES.partition_point(|&least| least <= share).checked_sub(1)
}

/// The logarithm of a grade's middle, against having none. A softmax of these gives the shares back.
pub fn grade_weight(grade: usize) -> f32 {
    (GRADES[grade].midpoint(GRADES.get(grade + 1).copied().unwrap_or(1.0)) / UNGRADED).ln()
}

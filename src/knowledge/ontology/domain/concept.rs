//! One concept, and how stored data refers to it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::knowledge::ontology::vocabulary::TAUGHT;
use crate::logic::local_name;
use crate::words::{self, Phrase};

/// Listed among the classes, it is what Unknown and all that is not listed are called.
pub(crate) const OTHER: &str = "Other";

/// A class of the domain, as its position in [`Domain::concepts`](super::Domain::concepts). It holds for one loaded
/// domain only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConceptId(pub(super) usize);

impl ConceptId {
    /// What a region is when nothing speaks for another concept.
    pub const UNKNOWN: Self = Self(0);

    /// Its position.
    pub fn index(self) -> usize {
        self.0
    }
}

/// The part that a class plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Recognised by its looks: Sand.
    Base,
    /// A base concept in a context: Beach.
    Logical,
    /// A kind of photo: BeachScene.
    Scene,
    /// Marks a contradiction, and denies a concept: NonBoat.
    NonConcept(ConceptId),
    /// Any other, such as a superclass: Water.
    General,
}

/// A class of the domain.
#[derive(Clone, Debug)]
pub struct Concept {
    /// Its IRI.
    pub iri: String,
    /// What it is called in results.
    pub name: String,
    /// Its other names.
    pub synonyms: Vec<String>,
    /// Its part.
    pub kind: Kind,
    /// The share of a photo below which it counts for no scene and no search.
    pub least_cover: f32,
    /// Its colour in masks and overlays.
    pub colour: [u8; 3],
    /// Its direct superclasses.
    pub parents: Vec<ConceptId>,
    /// What looks like one of these is one.
    pub(crate) descriptions: Vec<Phrase>,
    /// What sidecars call it, if it is written there.
    pub keyword: Option<String>,
    /// Whether it is a scene that tells of light or weather: Night.
    pub is_condition: bool,
    /// Whether it only serves other axioms: it has a weight, or excuses from a constraint.
    pub is_evidence: bool,
    /// Whether it is the label where its subclasses are too close to call.
    pub(crate) is_fallback: bool,
    /// The superclass under which it is decided.
    pub(super) family: Option<ConceptId>,
    /// Whether a connected body has it all over or not at all, as one water is all Sea or all Lake.
    pub(crate) is_whole_body: bool,
    /// Whether its greenness is measured.
    pub(crate) is_vegetation: bool,
    /// For a non-concept that holds of whatever it denies, the classes that are excused.
    pub(crate) unless: Vec<ConceptId>,
}

impl Concept {
    /// Whether it only gathers other classes for searching, as Landscape does, and is not listed among a photo's scenes.
    pub(crate) fn is_heading(&self) -> bool {
        self.kind == Kind::General && self.keyword.is_none()
    }

    /// Its name for people: "Beach scene" for `BeachScene`. A name that someone typed stays as it is.
    pub fn title(&self) -> String {
        title(&self.name, &self.iri)
    }

    /// The same, but a typed `GreenCanopy` is "Green canopy" too.
    pub(crate) fn spoken_title(&self) -> String {
        if self.name.contains(' ') { self.name.clone() } else { capitalised(&words::spoken(&self.name)) }
    }

    /// Whether it is a kind of region, and not a scene or a non-concept.
    pub fn can_label(&self) -> bool {
        !matches!(self.kind, Kind::Scene | Kind::NonConcept(_))
    }
}

/// How examples and learned layers refer to a concept. It is found by its IRI, or else by its name, so that neither
/// renaming it nor adding it to the domain ontology later loses what was learned.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Term {
    /// Its IRI.
    pub iri: String,
    /// Its name, as typed.
    pub name: String,
    /// The superclass that it was given when taught.
    pub parent: Option<Box<Term>>,
}

impl Term {
    /// The term for a label that no ontology has.
    pub(crate) fn new(label: &str) -> Self {
        const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_');
        let name = label.trim().to_owned();
        let local = utf8_percent_encode(&name.replace([' ', '-'], "_"), UNSAFE).to_string();
        Self { iri: format!("{TAUGHT}{local}"), name, parent: None }
    }
}

pub(super) fn is_typed(name: &str, iri: &str) -> bool {
    name != local_name(iri) || iri.starts_with(TAUGHT) || crate::knowledge::vocabulary::is_saved(iri)
}

pub(super) fn title(name: &str, iri: &str) -> String {
    if is_typed(name, iri) {
        return name.to_owned();
    }
    capitalised(&words::spoken(name))
}

fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

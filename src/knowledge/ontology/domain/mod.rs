//! What people have said about a domain: its concepts, their names and their hierarchy.

mod annotations;
mod concept;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

pub(crate) use concept::OTHER;
pub use concept::{Concept, ConceptId, Kind, Term};

use super::edits::Edits;
use super::phrases::all;
use super::vocabulary::{self, CORE, LABEL, TAUGHT, annotations, class, core, some, text, value_text};
use crate::dataset::label_key;
use crate::knowledge::{Error, Result};
use crate::logic::model::{Component, Expression, SubClassOf};
use crate::logic::{ClassId, Ontology, Reasoner, local_name};
use crate::{spelling, words};

const PREFERRED_LABEL: &str = "http://www.w3.org/2004/02/skos/core#prefLabel";
const SYNONYM: &str = "http://www.w3.org/2004/02/skos/core#altLabel";

/// The domain's concepts, from the user's ontologies and from the labels of examples.
#[derive(Clone)]
pub struct Domain {
    /// The vocabulary, the user's ontologies, and last the concepts that only examples name.
    ontologies: Vec<Ontology>,
    reasoner: Reasoner,
    concepts: Vec<Concept>,
    classes: Vec<ClassId>,
    by_iri: FxHashMap<String, ConceptId>,
    by_key: FxHashMap<String, ConceptId>,
    /// The last words of names that keywords leave out.
    endings: Vec<String>,
}

/// An ontology without the superclasses and the family that it states for the concepts which the user has moved.
fn without_former_parents(ontology: &Ontology, edits: &Edits) -> Ontology {
    let mut ontology = ontology.clone();
    ontology.retain(|axiom| match &axiom.component {
        Component::SubClassOf(SubClassOf { sub: Expression::Class(child), sup: Expression::Class(parent) }) => {
            !edits.parents.contains_key(&*child.0) || parent.0.starts_with(CORE)
        }
        Component::AnnotationAssertion(note) if *note.ann.ap.0 == *core("family") => {
            !edits.parents.contains_key(&*note.subject)
        }
        _ => true,
    });
    ontology
}

impl Domain {
    /// Checks the ontologies, and adds a base concept for each term that they lack.
    pub(crate) fn new<'t>(
        written: &[Ontology],
        terms: impl IntoIterator<Item = &'t Term>,
        edits: &'t Edits,
    ) -> Result<Self> {
        let mut ontologies = vec![vocabulary::ontology()];
        // OWL would take it for a new word, and the axiom would never fire.
        if let Some((word, nearest)) = vocabulary::misspelling(&ontologies[0], written) {
            return Err(Error::Misspelt { word, nearest });
        }
        ontologies.extend(written.iter().map(|ontology| without_former_parents(ontology, edits)));
        let domain = Self::classify(ontologies)?;
        if let Some(property) = vocabulary::stray_property(written, &domain.reasoner) {
            return Err(Error::StrayProperty(property));
        }
        let mut taught = vocabulary::empty("taught");
        let mut added = FxHashMap::default();
        let mut parents = BTreeMap::new();
        // An ontology that merely mentions a taught concept must not cost it its name and its kind.
        let is_described = |known: &ConceptId| {
            let Concept { iri, name, kind, .. } = domain.concept(*known);
            !(iri.starts_with(TAUGHT) && *kind == Kind::General && name == local_name(iri))
        };
        let mut place = |term: &Term| match domain.resolve(term).filter(is_described) {
            Some(known) => domain.concept(known).iri.clone(),
            None => (added.entry(label_key(&term.name)))
                .or_insert_with(|| {
                    taught.declare(&term.iri);
                    taught.annotate(&term.iri, LABEL, text(&term.name));
                    taught.annotate(&term.iri, &core("kind"), text("base"));
                    term.iri.clone()
                })
                .clone(),
        };
        let parent_of = |iri: &str, stated: Option<&'t Term>| match edits.parents.get(iri) {
            Some(moved_to) => moved_to.as_ref(),
            None => stated,
        };
        let mut further = Vec::new();
        for term in terms {
            let child = place(term);
            if let Some(parent) = parent_of(&child, term.parent.as_deref()) {
                parents.insert(child, place(parent));
                further.push(parent);
            }
        }
        while let Some(term) = further.pop() {
            let child = place(term);
            if let Some(parent) = parent_of(&child, term.parent.as_deref()).filter(|_| !parents.contains_key(&child)) {
                parents.insert(child, place(parent));
                further.push(parent);
            }
        }
        for (child, parent) in edits.parents.iter().filter(|(child, _)| domain.by_iri(child).is_some()) {
            parents.extend(parent.as_ref().map(|parent| (child.clone(), place(parent))));
        }
        for (child, parent) in &parents {
            taught.subsume(class(child), parent);
        }
        for (iri, name) in &edits.names {
            taught.annotate(iri, PREFERRED_LABEL, text(name));
        }
        for (name, iri) in &edits.synonyms {
            taught.annotate(iri, SYNONYM, text(name));
        }
        connect(&domain, &mut taught);
        if taught.axioms().is_empty() {
            return Ok(domain);
        }
        let mut ontologies = domain.ontologies;
        ontologies.push(taught);
        Self::classify(ontologies)
    }

    fn classify(ontologies: Vec<Ontology>) -> Result<Self> {
        let reasoner = Reasoner::new(&ontologies.iter().collect::<Vec<_>>())?;
        reasoner.check()?;
        let declared: BTreeSet<&str> = reasoner.classes().map(|class| reasoner.class_iri(class)).collect();
        let unknown = core("Unknown");
        let iris: Vec<&str> = [unknown.as_str()]
            .into_iter()
            .chain(declared.into_iter().filter(|iri| !iri.starts_with(CORE) && !iri.starts_with(words::NAMESPACE)))
            .collect();
        let classes = iris.iter().filter_map(|iri| reasoner.class(iri)).collect();
        let by_iri = iris.iter().enumerate().map(|(index, &iri)| (iri.to_owned(), ConceptId(index))).collect();
        let omits = core("keywordOmits");
        let endings = ontologies.iter().flat_map(annotations).filter(|(_, property, _)| *property == omits);
        let endings = endings.map(|(.., value)| value_text(value).trim().to_lowercase()).collect();
        let mut domain =
            Self { ontologies, reasoner, concepts: Vec::new(), classes, by_iri, by_key: FxHashMap::default(), endings };
        domain.concepts = domain.describe()?;
        // Earlier entries win: a saved scene before a later shipped word, a name before a synonym, and both before the end of an IRI.
        let ids = || (0..).map(ConceptId).zip(&domain.concepts);
        let names = ids().map(|(id, concept)| (concept.name.as_str(), id));
        let synonyms = ids().flat_map(|(id, concept)| concept.synonyms.iter().map(move |name| (name.as_str(), id)));
        let locals = ids().map(|(id, concept)| (local_name(&concept.iri), id));
        let saved = names.clone().filter(|(_, id)| domain.concepts[id.0].is_saved_scene());
        for (name, id) in saved.chain(names).chain(synonyms).chain(locals) {
            domain.by_key.entry(label_key(name)).or_insert(id);
        }
        Ok(domain)
    }

    /// Every concept, with Unknown first.
    pub fn concepts(&self) -> &[Concept] {
        &self.concepts
    }

    /// Every concept's id, with Unknown first.
    pub fn ids(&self) -> impl Iterator<Item = ConceptId> + use<> {
        (0..self.classes.len()).map(ConceptId)
    }

    /// One concept.
    pub fn concept(&self, id: ConceptId) -> &Concept {
        &self.concepts[id.0]
    }

    /// A concept's name.
    pub fn name(&self, id: ConceptId) -> &str {
        &self.concepts[id.0].name
    }

    /// Whether every `sub` is a `sup`.
    pub fn is_a(&self, sub: ConceptId, sup: ConceptId) -> bool {
        self.reasoner.subsumes(self.classes[sup.0], self.classes[sub.0])
    }

    /// The families under which a concept is decided, from the top down to itself.
    pub(crate) fn families(&self, concept: ConceptId) -> Vec<ConceptId> {
        let mut path: Vec<ConceptId> = std::iter::successors(Some(concept), |&id| self.concept(id).family).collect();
        path.reverse();
        path
    }

    /// Some words without a last one that only says what they name, as "scene" does in "beach scene".
    pub(crate) fn without_ending<'w>(&self, words: &'w str) -> &'w str {
        words
            .rsplit_once(' ')
            .filter(|(_, last)| self.endings.iter().any(|ending| ending == last))
            .map_or(words, |split| split.0)
    }

    /// Gives Unknown the name of the class that takes all the rest.
    pub(crate) fn name_the_rest(&mut self) {
        OTHER.clone_into(&mut self.concepts[ConceptId::UNKNOWN.0].name);
        self.by_key.insert(label_key(OTHER), ConceptId::UNKNOWN);
    }

    /// Whether Unknown has been given that name.
    pub(crate) fn names_the_rest(&self) -> bool {
        self.name(ConceptId::UNKNOWN) == OTHER
    }

    /// The concept with this IRI.
    pub fn by_iri(&self, iri: &str) -> Option<ConceptId> {
        self.by_iri.get(iri).copied()
    }

    /// The concept with this name or synonym, whatever its case, spaces and hyphens.
    pub fn find(&self, name: &str) -> Option<ConceptId> {
        self.by_key.get(&label_key(name)).copied()
    }

    /// Like [`Domain::find`], in the singular or the plural.
    pub fn find_any_form(&self, name: &str) -> Option<ConceptId> {
        crate::dataset::label_forms(name).find_map(|form| self.by_key.get(&form).copied())
    }

    /// Whether a concept is a scene, or lies above one.
    pub fn is_of_photos(&self, concept: ConceptId) -> bool {
        self.ids().any(|id| self.concept(id).kind == Kind::Scene && self.is_a(id, concept))
    }

    /// The classes that can have a share of a photo.
    pub fn region_classes(&self) -> impl Iterator<Item = ConceptId> {
        self.ids().filter(|&id| self.concept(id).can_label() && !self.concept(id).is_evidence && !self.is_of_photos(id))
    }

    /// Whether a concept, or one below it, has a `core:describedAs`.
    pub(crate) fn is_described(&self, concept: ConceptId) -> bool {
        self.ids().any(|id| !self.concept(id).descriptions.is_empty() && self.is_a(id, concept))
    }

    /// Like [`Domain::find_any_form`], but where a scene and a kind of region share a word, it means the region.
    pub(crate) fn find_label(&self, name: &str) -> Option<ConceptId> {
        let found = self.find_any_form(name)?;
        let key = label_key(name);
        let shares = |&id: &ConceptId| {
            self.concept(id).can_label() && self.concept(id).synonyms.iter().any(|synonym| label_key(synonym) == key)
        };
        if self.concept(found).can_label() { Some(found) } else { self.ids().find(shares).or(Some(found)) }
    }

    /// Like [`Domain::find`], with an error that suggests the nearest name.
    pub fn require(&self, name: &str) -> Result<ConceptId> {
        self.find_any_form(name).ok_or_else(|| {
            let known: BTreeMap<String, ConceptId> = self.by_key.clone().into_iter().collect();
            let nearest = spelling::nearest(&label_key(name), known).map(|(id, _)| self.name(id).to_owned());
            Error::UnknownConcept { name: name.to_owned(), nearest }
        })
    }

    /// The concept that a stored term means.
    pub fn resolve(&self, term: &Term) -> Option<ConceptId> {
        self.by_iri(&term.iri).or_else(|| self.find(&term.name).filter(|&id| self.concept(id).can_label()))
    }

    /// How to refer to a concept in what is stored.
    pub(crate) fn term(&self, id: ConceptId) -> Term {
        Term { iri: self.concept(id).iri.clone(), name: self.name(id).to_owned(), parent: None }
    }

    /// Its ontologies, classified without the learned axioms.
    pub fn reasoner(&self) -> &Reasoner {
        &self.reasoner
    }

    /// The ontology of the concepts that only examples and layers name, if there are any.
    pub(crate) fn added(&self) -> Option<&Ontology> {
        self.ontologies.last().filter(|last| last.iri == vocabulary::empty("taught").iri)
    }

    /// The concepts that were learned under an IRI of the domain ontology, which no longer has them.
    pub fn orphans(&self) -> impl Iterator<Item = ConceptId> {
        let named = self
            .added()
            .into_iter()
            .flat_map(annotations)
            .filter(|(iri, property, _)| *property == LABEL && !iri.starts_with(TAUGHT));
        named.filter_map(|(iri, ..)| self.by_iri(iri))
    }

    /// The vocabulary first, then the user's ontologies, then the concepts that only examples name.
    pub fn ontologies(&self) -> &[Ontology] {
        &self.ontologies
    }
}

/// Adds the axioms that `core:describedAs` stands for, and those by which a name holds of what shows its concept.
pub fn connect(domain: &Domain, axioms: &mut Ontology) {
    for concept in domain.concepts() {
        let whose = match concept.kind {
            Kind::Scene => Some("Photo"),
            Kind::General if concept.parents.is_empty() => None,
            _ => Some("Region"),
        };
        for phrase in &concept.descriptions {
            axioms.declare(&phrase.iri());
            let resembling = class(&phrase.iri());
            let both = |whose| Expression::ObjectIntersectionOf(vec![class(&core(whose)), resembling.clone()]);
            axioms.subsume(whose.map_or_else(|| resembling.clone(), both), &concept.iri);
        }
    }
    for (phrase, _) in all(domain.reasoner()).iter().filter(|(phrase, _)| phrase.is_name) {
        let Some(concept) = domain.find_any_form(&phrase.text) else { continue };
        let named = class(&domain.concept(concept).iri);
        axioms.subsume(if domain.is_of_photos(concept) { named } else { some("hasRegion", named) }, &phrase.iri());
    }
}

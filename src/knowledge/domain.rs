//! What people have said about a domain: its concepts, their names and their hierarchy.

use std::collections::{BTreeMap, BTreeSet};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::names::Edits;
use super::vocabulary::{self, CORE, LABEL, TAUGHT, annotations, class, core, text, value_text};
use super::{Error, Result};
use crate::dataset::label_key;
use crate::logic::{ClassId, Ontology, Reasoner, local_name};
use crate::spelling;
use crate::words::{self, Phrase};

const PREFERRED_LABEL: &str = "http://www.w3.org/2004/02/skos/core#prefLabel";
const SYNONYM: &str = "http://www.w3.org/2004/02/skos/core#altLabel";
/// The least cover of a concept for which the ontology states none.
const DEFAULT_LEAST_COVER: f32 = 0.005;

/// A class of the domain, as its position in [`Domain::concepts`]. It holds for one loaded domain only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConceptId(usize);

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
    /// Marks a contradiction, and denies a concept: NonWater.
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
    family: Option<ConceptId>,
    /// Whether a connected body has it all over or not at all, as one water is all Sea or all Lake.
    pub(crate) is_whole_body: bool,
    /// Whether its greenness is measured.
    pub(crate) is_vegetation: bool,
    /// For a non-concept that holds of whatever it denies, the classes that are excused.
    pub(crate) unless: Vec<ConceptId>,
}

impl Concept {
    /// Its name for people: "Beach scene" for `BeachScene`. A name that someone typed stays as it is.
    pub fn title(&self) -> String {
        title(&self.name, &self.iri)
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
    names_the_rest: bool,
}

impl Domain {
    /// Checks the ontologies, and adds a base concept for each term that they lack.
    pub(crate) fn new<'t>(
        written: &[Ontology],
        terms: impl IntoIterator<Item = &'t Term>,
        edits: &Edits,
    ) -> Result<Self> {
        let mut ontologies = vec![vocabulary::ontology()];
        // OWL would take it for a new word, and the axiom would never fire.
        if let Some((word, nearest)) = vocabulary::misspelling(&ontologies[0], written) {
            return Err(Error::Misspelt { word, nearest });
        }
        ontologies.extend_from_slice(written);
        let domain = Self::classify(ontologies)?;
        if let Some(property) = vocabulary::stray_property(written, &domain.reasoner) {
            return Err(Error::StrayProperty(property));
        }
        let mut taught = vocabulary::empty("taught");
        let (mut added, mut parents) = (FxHashMap::default(), BTreeMap::new());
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
        let mut further = Vec::new();
        for term in terms {
            let child = place(term);
            if let Some(parent) = edits.parents.get(&child).or(term.parent.as_deref()) {
                parents.insert(child, place(parent));
                further.push(parent);
            }
        }
        while let Some(term) = further.pop() {
            let child = place(term);
            if let Some(parent) =
                edits.parents.get(&child).or(term.parent.as_deref()).filter(|_| !parents.contains_key(&child))
            {
                parents.insert(child, place(parent));
                further.push(parent);
            }
        }
        for (child, parent) in edits.parents.iter().filter(|(child, _)| domain.by_iri(child).is_some()) {
            parents.insert(child.clone(), place(parent));
        }
        parents.iter().for_each(|(child, parent)| taught.subsume(class(child), parent));
        edits.names.iter().for_each(|(iri, name)| taught.annotate(iri, PREFERRED_LABEL, text(name)));
        edits.synonyms.iter().for_each(|(name, iri)| taught.annotate(iri, SYNONYM, text(name)));
        super::phrases::connect(&domain, &mut taught);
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
        let own: BTreeSet<&str> = reasoner.classes().map(|class| reasoner.class_iri(class)).collect();
        let unknown = core("Unknown");
        let iris: Vec<&str> = [unknown.as_str()]
            .into_iter()
            .chain(own.into_iter().filter(|iri| !iri.starts_with(CORE) && !iri.starts_with(words::NAMESPACE)))
            .collect();
        let classes = iris.iter().filter_map(|iri| reasoner.class(iri)).collect();
        let by_iri = iris.iter().enumerate().map(|(index, &iri)| (iri.to_owned(), ConceptId(index))).collect();
        let omits = core("keywordOmits");
        let endings = ontologies.iter().flat_map(annotations).filter(|(_, property, _)| *property == omits);
        let endings = endings.map(|(.., value)| value_text(value).trim().to_lowercase()).collect();
        let mut domain = Self {
            ontologies,
            reasoner,
            concepts: Vec::new(),
            classes,
            by_iri,
            by_key: FxHashMap::default(),
            endings,
            names_the_rest: false,
        };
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

    /// Reads each class's annotations.
    fn describe(&self) -> Result<Vec<Concept>> {
        let mut notes = vec![Vec::new(); self.classes.len()];
        for (subject, property, value) in self.ontologies.iter().flat_map(annotations) {
            if let Some(id) = self.by_iri.get(subject) {
                notes[id.0].push((property, value_text(value)));
            }
        }
        let values = |id: ConceptId, wanted: &str| -> Vec<&str> {
            notes[id.0].iter().filter(|(property, _)| *property == wanted).map(|&(_, value)| value.trim()).collect()
        };
        let excuses: BTreeSet<&str> = self.ids().flat_map(|id| values(id, &core("unless"))).collect();
        let above_others = |id| self.ids().any(|other| other != id && self.is_a(other, id));
        let photo = self.reasoner.class(&core("Photo")).expect("the vocabulary has it");
        let describe = |id: ConceptId| {
            let class = self.classes[id.0];
            let iri = self.reasoner.class_iri(class);
            let invalid = |property, value: &str, expected| Error::Annotation {
                class: iri.to_owned(),
                property,
                value: value.to_owned(),
                expected,
            };
            let kind = match (values(id, &core("denies")).first(), values(id, &core("kind")).first()) {
                (Some(denied), _) => {
                    let by_name = || {
                        self.by_iri
                            .iter()
                            .filter(|(iri, _)| label_key(local_name(iri)) == label_key(denied))
                            .map(|(_, id)| id)
                            .min()
                    };
                    let found = self.by_iri.get(*denied).or_else(by_name);
                    let found = found.filter(|denied| {
                        !self.reasoner.subsumes(photo, self.classes[denied.0])
                            && !values(**denied, &core("kind")).contains(&"scene")
                    });
                    Kind::NonConcept(*found.ok_or_else(|| invalid("denies", denied, "the IRI of a class of regions"))?)
                }
                (_, Some(kind)) => match kind.to_lowercase().as_str() {
                    "base" => Kind::Base,
                    "logical" => Kind::Logical,
                    "scene" | "condition" => Kind::Scene,
                    _ => return Err(invalid("kind", kind, "\"base\", \"logical\", \"scene\" or \"condition\"")),
                },
                _ if self.reasoner.subsumes(photo, class) => Kind::Scene,
                _ => Kind::General,
            };
            if let Some(weight) =
                values(id, &core("weight")).iter().find(|weight| !weight.parse().is_ok_and(f32::is_finite))
            {
                return Err(invalid("weight", weight, "a number such as 0.5"));
            }
            // A class inherits the least cover of the nearest superclass that states one.
            let mut above: Vec<ConceptId> = self.ids().filter(|&other| self.is_a(id, other)).collect();
            above.sort_by_key(|other| std::cmp::Reverse(self.reasoner.superclasses(self.classes[other.0]).count()));
            let least_cover = match above.into_iter().find_map(|other| values(other, &core("leastCover")).pop()) {
                Some(cover) => (cover.parse().ok().filter(|cover| (0.0..=1.0).contains(cover)))
                    .ok_or_else(|| invalid("leastCover", cover, "a number from 0 to 1, such as 0.02"))?,
                None => DEFAULT_LEAST_COVER,
            };
            let mut names = [PREFERRED_LABEL, LABEL].map(|property| values(id, property));
            names[1].sort_by_key(|label| label_key(label) != label_key(local_name(iri)));
            names[0].reverse();
            let mut names = names.concat().into_iter().map(String::from);
            let name = names.next().unwrap_or_else(|| local_name(iri).to_owned());
            let colour = match values(id, &core("overlayColor")).last() {
                Some(colour) => (colour.parse::<palette::Srgb<u8>>().map(Into::into))
                    .map_err(|_| invalid("overlayColor", colour, "a colour such as \"#3a7bd5\""))?,
                None if id == ConceptId::UNKNOWN => [0; 3],
                None => colour_of(&name),
            };
            let mut synonyms: Vec<String> = names.chain(values(id, SYNONYM).into_iter().map(String::from)).collect();
            let mut seen = BTreeSet::from([name.clone()]);
            synonyms.retain(|synonym| seen.insert(synonym.clone()));
            let parents = self
                .reasoner
                .direct_superclasses(class)
                .filter_map(|parent| self.by_iri(self.reasoner.class_iri(parent)));
            let mut descriptions: Vec<Phrase> = values(id, &core("describedAs")).into_iter().map(Phrase::new).collect();
            if let Some(grade) = values(id, &core("leastGrade")).pop() {
                let least = grade.parse().ok().filter(|grade| 0.0 < *grade && *grade < 1.0);
                let least =
                    least.ok_or_else(|| invalid("leastGrade", grade, "a number between 0 and 1, such as 0.7"))?;
                descriptions.iter_mut().for_each(|phrase| phrase.least = least);
            }
            let parents: Vec<ConceptId> = parents.collect();
            let is_above = |other: &ConceptId| self.is_a(id, *other) && !self.is_a(*other, id);
            let marked = values(id, &core("family"))
                .iter()
                .filter_map(|iri| self.by_iri(iri))
                .rfind(|&own| own == id || is_above(&own));
            let family = marked.or(parents.iter().copied().filter(is_above).min()).filter(|&family| family != id);
            let excused = |class: &&str| {
                self.by_iri(class).ok_or_else(|| invalid("unless", class, "the IRI of a class of regions"))
            };
            let unless = values(id, &core("unless")).iter().map(excused).collect::<Result<_>>()?;
            let says =
                |property, word: &str| values(id, &core(property)).iter().any(|value| value.eq_ignore_ascii_case(word));
            let is_evidence = !values(id, &core("evidenceFor")).is_empty() && kind == Kind::General
                || excuses.contains(iri) && kind == Kind::General && !above_others(id);
            let keyword = match values(id, &core("keyword")).pop() {
                Some(keyword) => Some(keyword.to_owned()).filter(|keyword| !keyword.is_empty()),
                None if is_evidence || id == ConceptId::UNKNOWN || matches!(kind, Kind::NonConcept(_)) => None,
                None if is_typed(&name, iri) => Some(name.clone()),
                None => Some(self.without_ending(&title(&name, iri)).to_owned()),
            };
            let (is_condition, is_fallback, is_vegetation) =
                (says("kind", "condition"), says("fallback", "true"), says("isVegetation", "true"));
            let iri = iri.to_owned();
            Ok(Concept {
                iri,
                name,
                synonyms,
                kind,
                least_cover,
                colour,
                parents,
                descriptions,
                keyword,
                is_condition,
                is_evidence,
                is_fallback,
                family,
                is_whole_body: says("isWholeBody", "true"),
                is_vegetation,
                unless,
            })
        };
        self.ids().map(describe).collect()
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
            .filter(|(_, last)| self.endings.iter().any(|own| own == last))
            .map_or(words, |split| split.0)
    }

    /// Gives Unknown the name of a class that takes all the rest.
    pub(crate) fn rename_unknown(&mut self, name: &str) {
        name.clone_into(&mut self.concepts[ConceptId::UNKNOWN.0].name);
        self.by_key.insert(label_key(name), ConceptId::UNKNOWN);
        self.names_the_rest = true;
    }

    /// Whether Unknown has been given such a name.
    pub(crate) fn names_the_rest(&self) -> bool {
        self.names_the_rest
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
        let (found, key) = (self.find_any_form(name)?, label_key(name));
        let shares = |&id: &ConceptId| {
            self.concept(id).can_label() && self.concept(id).synonyms.iter().any(|own| label_key(own) == key)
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
    pub(super) fn added(&self) -> Option<&Ontology> {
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

fn is_typed(name: &str, iri: &str) -> bool {
    name != local_name(iri) || iri.starts_with(TAUGHT) || super::scenes::is_saved(iri)
}

fn title(name: &str, iri: &str) -> String {
    if is_typed(name, iri) {
        return name.to_owned();
    }
    let words = words::spoken(name);
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A clear colour that depends on the name alone, so that it stays the same as concepts come and go.
fn colour_of(name: &str) -> [u8; 3] {
    use palette::FromColor;
    let [hue, saturation, value, ..] =
        blake3::hash(label_key(name).as_bytes()).as_bytes().map(|byte| f32::from(byte) / 256.0);
    let colour = palette::Hsv::new(360.0 * hue, 0.5 + 0.45 * saturation, 0.65 + 0.35 * value);
    palette::Srgb::from_color(colour).into_format().into()
}

//! One ontology with the TBox and each photo's ABoxes. What the reasoner derives is left out, for others to derive.

use std::fmt::Write;

use super::format::Format;
use super::sheet::Sheet;
use super::{Error, Subject, folder};
use crate::knowledge::{ConceptId, Knowledge, vocabulary};
use crate::logic::model::{AnnotationProperty, DeclareAnnotationProperty, Literal, iri};
use crate::logic::{ABox, Assertion, Ontology};
use horned_owl::io::ofn::writer::AsFunctional;

const PHOTOS: &str = "https://ontopic.example/photos#";
/// The annotation properties that only exports use.
const PROPERTIES: [&str; 5] = ["partOf", "cover", "bbox", "taken", "knowledgeBase"];

/// A photo has thousands of assertions of three plain forms, so they are written as text, not built as axioms.
pub(super) struct Owl<'k> {
    knowledge: &'k Knowledge,
    tbox: Ontology,
    /// How each class is written.
    classes: Vec<String>,
}

impl<'k> Owl<'k> {
    pub fn new(knowledge: &'k Knowledge) -> Self {
        let mut tbox = Ontology::new("https://ontopic.example/export/1");
        let prefixes = knowledge.ontologies().flat_map(|ontology| ontology.prefixes.clone());
        for (name, namespace) in prefixes.chain(vocabulary::empty("").prefixes).chain([("photo".into(), PHOTOS.into())])
        {
            tbox.add_prefix(name, namespace);
        }
        for name in PROPERTIES {
            tbox.push(DeclareAnnotationProperty(AnnotationProperty(iri(&vocabulary::core(name)))));
        }
        for axiom in knowledge.ontologies().flat_map(Ontology::axioms) {
            tbox.push(axiom.clone());
        }
        let reasoner = knowledge.reasoner();
        let mut classes = vec![String::new(); knowledge.reasoner().class_count()];
        for class in reasoner.classes() {
            classes[class.index()] = name(&tbox, reasoner.class_iri(class));
        }
        Self { knowledge, tbox, classes }
    }

    /// Writes an ABox, given each individual's name, and the label that it won with its degree.
    fn assertions(&self, out: &mut String, abox: &ABox, individuals: &[Individual]) {
        let reasoner = self.knowledge.reasoner();
        let mut roles = rustc_hash::FxHashMap::default();
        let mut role = |id| roles.entry(id).or_insert_with(|| name(&self.tbox, reasoner.role_iri(id))).clone();
        for Individual { name, .. } in individuals {
            _ = writeln!(out, "Declaration(NamedIndividual({name}))");
        }
        for &assertion in abox.assertions() {
            _ = match assertion {
                Assertion::Type(id, class) => {
                    let Individual { name, label } = &individuals[id.index()];
                    let won = label.filter(|&(concept, _)| self.knowledge.class(concept) == class);
                    let degree = won.map(|(_, degree)| format!("Annotation(core:degree {}) ", decimal(degree)));
                    writeln!(
                        out,
                        "ClassAssertion({}{} {name})",
                        degree.unwrap_or_default(),
                        self.classes[class.index()]
                    )
                }
                Assertion::Some(id, property, class) => {
                    let name = &individuals[id.index()].name;
                    let class = &self.classes[class.index()];
                    writeln!(out, "ClassAssertion(ObjectSomeValuesFrom({} {class}) {name})", role(property))
                }
                Assertion::Link(from, property, to) => {
                    let (from, to) = (&individuals[from.index()].name, &individuals[to.index()].name);
                    writeln!(out, "ObjectPropertyAssertion({} {from} {to})", role(property))
                }
            };
        }
    }
}

#[derive(Clone)]
struct Individual {
    name: String,
    label: Option<(ConceptId, f32)>,
}

impl Sheet for Owl<'_> {
    fn file(&self) -> &'static str {
        "annotations.ofn"
    }

    fn head(&self) -> String {
        self.tbox.to_functional().strip_suffix(self.foot()).expect("an ontology ends in a bracket").to_owned()
    }

    fn entry(&self, subject: &Subject) -> Result<String, Error> {
        let reasoned = subject.reasoned.ok_or(Error::NotInTiles(Format::Owl))?;
        // Scenes follow from the labels, so those are written whatever classes were chosen.
        let annotation = reasoned.whole();
        let mut out = String::from("\n");
        // Path and content both count, so that exports can be merged and copies of a photo stay apart.
        let identity = [annotation.path.as_os_str().as_encoded_bytes(), annotation.id.as_bytes()].concat();
        let photo = format!("photo:p{:016x}", folder::key(identity));

        let (abox, whole, ids) = reasoned.region_abox();
        let mut regions = vec![Individual { name: photo.clone(), label: None }; ids.len() + 1];
        for (number, (id, region)) in ids.iter().zip(&annotation.regions).enumerate() {
            let label = Some((region.concept, region.degree));
            regions[id.index()] = Individual { name: format!("{photo}_r{number}"), label };
        }
        self.assertions(&mut out, abox, &regions);
        let (abox, segment_ids) = reasoned.segment_abox();
        let mut segments = vec![regions[whole.index()].clone(); segment_ids.len()];
        for (number, (id, segment)) in segment_ids.iter().zip(&annotation.segments).enumerate() {
            let label = Some((segment.concept, segment.degree));
            segments[id.index()] = Individual { name: format!("{photo}_s{number}"), label };
        }
        self.assertions(&mut out, abox, &segments);

        let mut note = |property: &str, subject: &str, value: &str| {
            _ = writeln!(out, "AnnotationAssertion({property} {subject} {value})");
        };
        note("rdfs:label", &photo, &text(&annotation.path.to_string_lossy()));
        note("core:knowledgeBase", &photo, &text(self.knowledge.version()));
        if let Some(taken) = &annotation.taken {
            note("core:taken", &photo, &text(taken));
        }
        for (id, region) in ids.iter().zip(&annotation.regions) {
            let name = &regions[id.index()].name;
            let [x, y, width, height] = region.bbox;
            note("core:partOf", name, &photo);
            note("core:cover", name, &decimal(region.cover));
            note("core:bbox", name, &format!("\"{x},{y},{width},{height}\""));
        }
        for (id, segment) in segment_ids.iter().zip(&annotation.segments) {
            note("core:partOf", &segments[id.index()].name, &regions[ids[segment.region].index()].name);
        }
        Ok(out)
    }

    fn foot(&self) -> &'static str {
        ")\n"
    }
}

/// An IRI, abbreviated if it ends in a plain word.
fn name(ontology: &Ontology, full: &str) -> String {
    let is_plain = |local: &&str| {
        local.starts_with(char::is_alphabetic) && local.bytes().all(|c| c.is_ascii_alphanumeric() || b"_-".contains(&c))
    };
    let short = |(prefix, namespace): &(String, String)| {
        full.strip_prefix(namespace.as_str()).filter(is_plain).map(|local| format!("{prefix}:{local}"))
    };
    ontology.prefixes.iter().find_map(short).unwrap_or_else(|| iri(full).as_functional().to_string())
}

fn text(text: &str) -> String {
    Literal::<crate::logic::model::ArcStr>::Simple { literal: text.to_owned() }.as_functional().to_string()
}

fn decimal(number: f32) -> String {
    format!("\"{number}\"^^xsd:decimal")
}

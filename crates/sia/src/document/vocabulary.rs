//! The IRIs of SIA's ontology.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::Descriptor;

/// The descriptions hierarchy and its properties.
pub const SIA: &str = "urn:ontopic:sia#";
/// Classes that are named after folders.
pub const GALLERY: &str = "urn:ontopic:gallery#";
pub const WORDNET: &str = "urn:ontopic:wordnet#";
pub const PHOTO: &str = "urn:ontopic:gallery-photo#";
/// The kinds of entity and of text that other tools' MPEG-7 has.
pub const MPEG7: &str = "urn:mpeg:mpeg7:schema:2004#";

pub const GLOSS: &str = "urn:ontopic:sia#hasGloss";
pub const SIZE: &str = "urn:ontopic:sia#hasSize";
pub const DESCRIPTION: &str = "urn:ontopic:sia#hasVisualText";
/// The text of a description. An annotation, so that reasoners without datatypes read the ontology too.
pub const VALUE: &str = "urn:ontopic:sia#value";
pub const FILE: &str = "urn:ontopic:sia#file";
pub const ROI: &str = "urn:ontopic:sia#roi";
pub const METHOD: &str = "urn:ontopic:sia#method";
pub const SCORE: &str = "urn:ontopic:sia#score";
pub const CANDIDATE: &str = "urn:ontopic:sia#hasCandidate";
pub const RESEMBLES: &str = "urn:ontopic:sia#resembles";
pub const DEPICTS: &str = "urn:ontopic:sia#depicts";

pub const LABEL: &str = "http://www.w3.org/2000/01/rdf-schema#label";
/// A label after the first.
pub const SYNONYM: &str = "http://www.w3.org/2004/02/skos/core#altLabel";
pub const TRANSITIVE: &str = "http://www.w3.org/2002/07/owl#TransitiveProperty";
/// Where ontologies keep a definition, the most exact first.
pub const GLOSSES: [&str; 4] = [
    GLOSS,
    "http://www.w3.org/2004/02/skos/core#definition",
    "http://purl.obolibrary.org/obo/IAO_0000115",
    "http://www.w3.org/2000/01/rdf-schema#comment",
];

pub const SPECIALIZES: &str = "urn:mpeg:mpeg7:cs:SemanticRelationCS:2001:specializes";
pub const EXEMPLIFIES: &str = "urn:mpeg:mpeg7:cs:SemanticRelationCS:2001:exemplifies";

/// Caliph writes this descriptor too.
pub const DOMINANT_COLOR: &str = "DominantColor";

/// The paper's descriptions hierarchy, as class and superclass. `hasX` leads to an `X`.
pub fn descriptions() -> impl Iterator<Item = (&'static str, &'static str)> {
    let upper = [
        ("HighLevelDescription", "Description"),
        ("LowLevelDescription", "Description"),
        ("Gloss", "HighLevelDescription"),
        ("VisualText", "HighLevelDescription"),
        ("Size", "VisualText"),
        ("Small", "Size"),
        ("Medium", "Size"),
        ("Big", "Size"),
    ];
    let descriptors = Descriptor::ALL.into_iter().map(Descriptor::name).chain([DOMINANT_COLOR]);
    upper.into_iter().chain(descriptors.map(|name| (name, "LowLevelDescription")))
}

/// The class of the descriptions that a property leads to, if it leads to any.
pub fn description_class(property: &str) -> Option<&'static str> {
    let name = property.strip_prefix(SIA)?.strip_prefix("has")?;
    descriptions().map(|(class, _)| class).find(|class| *class == name)
}

pub fn descriptor_property(name: &str) -> String {
    format!("{SIA}has{name}")
}

/// Numbers apart by spaces. Color Layout's three channels are apart by semicolons, since their lengths may vary.
pub fn descriptor_text(descriptor: Descriptor, values: &[f32]) -> String {
    let length = if descriptor == Descriptor::ColorLayout { 64 } else { values.len() };
    let part = |values: &[f32]| values.iter().map(f32::to_string).collect::<Vec<_>>().join(" ");
    values.chunks(length).map(part).collect::<Vec<_>>().join("; ")
}

const NOT_IN_NAMES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');

/// An IRI for any name.
pub fn iri_in(namespace: &str, name: &str) -> String {
    format!("{namespace}{}", utf8_percent_encode(name, NOT_IN_NAMES))
}

/// A path as a URI reference.
pub fn uri_of(path: &str) -> String {
    path.split('/').map(|part| iri_in("", part)).collect::<Vec<_>>().join("/")
}

/// Whether text can stand as an absolute IRI.
pub fn is_iri(text: &str) -> bool {
    oxiri::Iri::parse(text).is_ok()
}

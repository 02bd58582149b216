//! Prefixes, IRIs and keywords as functional syntax spells them.

use horned_owl::curie::PrefixMapping;
use horned_owl::io::ofn::writer::AsFunctional;

use super::{STANDARD_PREFIXES, Source};
use crate::model::{Axiom, iri};

impl Source {
    /// An axiom as a message shows it: abbreviated, and without its annotations.
    pub fn quote(&self, axiom: &Axiom) -> String {
        axiom.component.as_functional_with_prefixes(&mapping(&self.prefixes)).to_string()
    }
}

/// A document up to its first axiom.
pub fn header(source: &Source) -> String {
    let prefixes = mapping(&source.prefixes);
    let prefixes = prefixes.mappings().map(|(name, namespace)| format!("Prefix({name}:={})\n", full_iri(namespace)));
    let names: Vec<_> = source.iri.iter().chain(&source.version).map(|iri| full_iri(iri)).collect();
    format!("{}Ontology({}\n", prefixes.collect::<String>(), names.join(" "))
}

pub fn mapping(prefixes: &[(String, String)]) -> PrefixMapping {
    let mut mapping = PrefixMapping::default();
    for (name, namespace) in prefixes.iter().map(|(name, iri)| (name.as_str(), iri.as_str())).chain(STANDARD_PREFIXES) {
        // Only `_` is refused, which is no prefix.
        _ = mapping.add_prefix(name, namespace);
    }
    mapping
}

/// An IRI in angle brackets.
pub fn full_iri(text: &str) -> String {
    iri(text).as_functional().to_string()
}

/// The keyword with which an axiom or an expression in functional syntax begins.
pub fn keyword(construct: impl ToString) -> String {
    construct.to_string().chars().take_while(char::is_ascii_alphabetic).collect()
}

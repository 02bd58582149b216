//! The names of values, properties and individuals, as a query may spell them.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::dictionary::Languages;
use crate::dataset::label_key;
use crate::features::Value;
use crate::knowledge::Domain;
use crate::logic::local_name;
use crate::logic::model::*;

/// The names that a [`Domain`] does not look up itself, by their keys.
pub struct Lexicon {
    pub(super) values: FxHashMap<String, Value>,
    pub(super) properties: FxHashMap<String, Iri>,
    pub(super) individuals: FxHashMap<String, Iri>,
    pub(super) languages: OnceLock<Languages>,
}

impl Lexicon {
    pub fn new(domain: &Domain) -> Self {
        let values = Value::all().map(|value| (value.name().to_ascii_lowercase(), value)).collect();
        let mut properties = FxHashMap::default();
        let mut individuals = FxHashMap::default();
        for axiom in domain.ontologies().iter().flat_map(|ontology| ontology.axioms()) {
            let (names, iri) = match &axiom.component {
                Component::DeclareObjectProperty(DeclareObjectProperty(property)) => (&mut properties, &property.0),
                Component::DeclareNamedIndividual(DeclareNamedIndividual(one)) => (&mut individuals, &one.0),
                _ => continue,
            };
            if **iri != *TOP_PROPERTY {
                names.entry(label_key(local_name(iri))).or_insert_with(|| iri.clone());
            }
        }
        Self { values, properties, individuals, languages: OnceLock::new() }
    }
}

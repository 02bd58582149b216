//! Oracles for the reasoner: outside programs, a slow reference, and a proof checker.

pub mod checker;
pub mod peers;
pub mod random;
pub mod reference;

use std::collections::{BTreeMap, BTreeSet};

use ontopic::logic::model::*;
use ontopic::logic::{Ontology, Reasoner};

/// For each IRI, some class IRIs.
pub type Classes = BTreeMap<String, BTreeSet<String>>;

/// A taxonomy in one form, however its document spells it. `owl:Thing` and its equivalents stay implicit as parents.
#[derive(Debug, Default, PartialEq)]
pub struct Taxonomy {
    pub is_inconsistent: bool,
    pub unsatisfiable: BTreeSet<String>,
    /// Each class's other equivalents.
    pub equivalents: Classes,
    /// The stated superclasses, with their equivalents.
    pub parents: Classes,
    /// The stated types, with their equivalents.
    pub types: Classes,
}

impl Taxonomy {
    pub fn parse(text: &str) -> Self {
        let name = |expression: &Expression| match expression {
            Expression::Class(class) => class.to_string(),
            _ => panic!("a taxonomy has only named classes"),
        };
        let mut groups = Vec::<BTreeSet<String>>::new();
        let mut parents = Vec::new();
        let mut types = Vec::new();
        for axiom in Ontology::parse(text, "the taxonomy").unwrap().axioms() {
            match &axiom.component {
                Component::EquivalentClasses(members) => {
                    let mut group: BTreeSet<_> = members.0.iter().map(name).collect();
                    let known: Vec<_> = groups.extract_if(.., |known| !known.is_disjoint(&group)).flatten().collect();
                    group.extend(known);
                    groups.push(group);
                }
                Component::SubClassOf(axiom) => parents.push((name(&axiom.sub), name(&axiom.sup))),
                Component::ClassAssertion(axiom) => types.push((axiom.i.to_string(), name(&axiom.ce))),
                _ => {}
            }
        }
        let group = |class: &str| {
            groups.iter().find(|group| group.contains(class)).cloned().unwrap_or_else(|| [class.to_owned()].into())
        };
        let top = group(THING);
        let mut unsatisfiable = group(NOTHING);
        if top.contains(NOTHING) {
            return Self { is_inconsistent: true, ..Self::default() };
        }
        let mut taxonomy = Self::default();
        for group in groups.iter().filter(|group| !group.contains(NOTHING)) {
            let others = |class: &String| group.iter().filter(|other| *other != class).cloned().collect();
            taxonomy.equivalents.extend(group.iter().map(|class| (class.clone(), others(class))));
        }
        for (sub, sup) in parents.iter().filter(|(sub, sup)| !top.contains(sup) && !unsatisfiable.contains(sub)) {
            for sub in group(sub) {
                taxonomy.parents.entry(sub).or_default().extend(group(sup));
            }
        }
        for (individual, class) in types.into_iter().filter(|(_, class)| !top.contains(class)) {
            taxonomy.types.entry(individual).or_default().extend(group(&class));
        }
        unsatisfiable.remove(NOTHING);
        Self { unsatisfiable, ..taxonomy }
    }

    /// What `ontopic reason` prints.
    pub fn of(reasoner: &Reasoner) -> Self {
        let mut text = Vec::new();
        reasoner.write_taxonomy(&mut text).unwrap();
        Self::parse(str::from_utf8(&text).unwrap())
    }

    /// The stated types of each individual with all their superclasses, but for `owl:Thing` and its equivalents.
    pub fn all_types(&self) -> Classes {
        let close = |classes: &BTreeSet<String>| {
            let mut all = BTreeSet::new();
            let mut open = Vec::from_iter(classes);
            while let Some(class) = open.pop() {
                if all.insert(class.clone()) {
                    open.extend(self.parents.get(class).into_iter().flatten());
                }
            }
            all
        };
        self.types.iter().map(|(individual, classes)| (individual.clone(), close(classes))).collect()
    }
}

/// Axioms in functional syntax, as a document whose default prefix is [`EXAMPLE`].
pub fn document(axioms: &str) -> String {
    format!("Prefix(:=<{EXAMPLE}>)\nOntology(\n{axioms}\n)\n")
}

pub fn ontology(axioms: &str) -> Ontology {
    Ontology::parse(&document(axioms), "test.ofn").unwrap()
}

pub const EXAMPLE: &str = "https://example.org/test#";

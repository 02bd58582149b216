//! Gives today's vocabulary to a domain ontology that began as a copy of an earlier one. The file is never written:
//! what has changed since is merged in as it is read, and whatever the user has said wins. What the copy had from the
//! start is never offered again, so an axiom that the user deleted stays deleted.

use std::collections::BTreeSet;

use super::rules;
use super::vocabulary::{COMMENT, LABEL, TAUGHT, annotations, core, iris, value_text};
use crate::dataset::{label_forms, label_key};
use crate::knowledge::Example;
use crate::knowledge::layers::shipped;
use crate::logic::model::*;
use crate::logic::{Ontology, local_name};

const NAMESPACE: &str = "https://ontopic.example/landscape#";
/// The IRI and the text of each release's ontology, with today's last.
const RELEASES: [(&str, &str); 3] = [
    ("https://ontopic.example/landscape", include_str!("../../../tbox/landscape-0.1.ofn")),
    ("https://ontopic.example/landscape/2", include_str!("../../../tbox/landscape-0.2.ofn")),
    ("https://ontopic.example/landscape/3", shipped::DOMAIN),
];
const TODAY: usize = RELEASES.len() - 1;

fn release(number: usize) -> Ontology {
    rules::unfolded(Ontology::parse(RELEASES[number].1, "landscape.ofn").expect("the shipped ontologies parse"))
}

/// The number of the release that an ontology began as a copy of. Its IRI tells. If the user has changed that, it is
/// the one that the knowledge base has `recorded`, or a later one whose own colours or comments it has.
pub fn origin(edited: &Ontology, recorded: usize) -> usize {
    let remarks = |ontology: &Ontology| -> BTreeSet<(String, String)> {
        let colour = core("overlayColor");
        let remarks = annotations(ontology).filter(|(_, property, _)| *property == colour || *property == COMMENT);
        remarks.map(|(subject, _, value)| (subject.to_owned(), value_text(value).to_owned())).collect()
    };
    let has_marks_of = |&number: &usize| {
        let new = &remarks(&release(number)) - &remarks(&release(number - 1));
        !new.is_disjoint(&remarks(edited))
    };
    let by_iri = RELEASES.iter().position(|(iri, _)| edited.iri.as_deref() == Some(iri));
    by_iri.or_else(|| (recorded + 1..=TODAY).rfind(has_marks_of)).unwrap_or(recorded.min(TODAY))
}

/// What an axiom says, in whatever order an editor has put its parts.
type AxiomKey = (String, BTreeSet<Iri>, String);

fn axiom_key(axiom: &Axiom) -> AxiomKey {
    let detail = match &axiom.component {
        Component::AnnotationAssertion(note) => value_text(&note.ann.av).to_owned(),
        Component::SubClassOf(SubClassOf { sup: Expression::Class(Class(sup)), .. }) => sup.to_string(),
        _ => String::new(),
    };
    (format!("{:?}", axiom.kind()), iris(&mut [axiom].into_iter()), detail)
}

fn classes(ontology: &Ontology) -> BTreeSet<Iri> {
    iris(&mut ontology.axioms().iter()).into_iter().filter(|iri| iri.starts_with(NAMESPACE)).collect()
}

/// Whether an axiom says that a class follows from something else, and is not recognised by its looks.
fn defines(axiom: &Axiom, class: &str) -> bool {
    let is_it = |side: &Expression| matches!(side, Expression::Class(Class(iri)) if **iri == *class);
    match &axiom.component {
        Component::SubClassOf(SubClassOf { sub, sup }) => is_it(sup) && !matches!(sub, Expression::Class(_)),
        Component::EquivalentClasses(EquivalentClasses(sides)) => sides.iter().any(is_it),
        _ => false,
    }
}

/// Merges the changes since its `origin` into `edited`. Returns the shipped concepts that must not label, for the user
/// means something else by their names.
pub fn to_shipped(edited: &mut Ontology, origin: usize, examples: &[Example]) -> Vec<String> {
    let present = if origin == TODAY { BTreeSet::new() } else { classes(edited) };
    if present.is_empty() {
        return Vec::new();
    }
    let old = release(origin);
    let new = release(TODAY);
    let [then, now, kept] =
        [&old, &new, &*edited].map(|ontology| ontology.axioms().iter().map(axiom_key).collect::<BTreeSet<_>>());
    let theirs: Vec<&Axiom> = edited
        .axioms()
        .iter()
        .filter(|axiom| !then.contains(&axiom_key(axiom)) && !now.contains(&axiom_key(axiom)))
        .collect();
    let released = classes(&old);
    let written = iris(&mut theirs.iter().copied());
    let labels = annotations(edited).filter(|note| note.1 == LABEL).map(|(iri, _, label)| (iri, value_text(label)));
    let names: Vec<(&str, &str)> = written.iter().map(|iri| (&**iri, local_name(iri))).chain(labels).collect();
    let taught: BTreeSet<String> = (examples.iter().flat_map(|example| &example.terms))
        .filter(|term| term.iri.starts_with(TAUGHT))
        .flat_map(|term| label_forms(&term.name))
        .collect();

    let mut theirs_alone = &released - &present;
    let mut overruled = Vec::new();
    // A class that is no longer shipped stays whole where the user has built on it.
    theirs_alone.extend((&released - &classes(&new)).intersection(&written).cloned());
    for class in classes(&new) {
        let key = label_key(local_name(&class));
        let is_new = !released.contains(&class);
        let namesakes = || names.iter().filter(|(_, name)| label_key(name) == key).map(|(iri, _)| *iri);
        let is_defined = namesakes().any(|iri| theirs.iter().any(|axiom| defines(axiom, iri)));
        let was_derived = is_new
            || old.axioms().iter().any(|axiom| defines(axiom, &class))
                && !new.axioms().iter().any(|axiom| defines(axiom, &class));
        if was_derived && is_defined || is_new && taught.contains(&key) {
            overruled.push(class.to_string());
            theirs_alone.insert(class);
        } else if is_new && namesakes().next().is_some() {
            theirs_alone.insert(class);
        }
    }

    let is_ours = |axiom_key: &AxiomKey| axiom_key.1.is_disjoint(&theirs_alone);
    edited.retain(|axiom| {
        Some(axiom_key(axiom))
            .is_none_or(|axiom_key| !(then.contains(&axiom_key) && !now.contains(&axiom_key) && is_ours(&axiom_key)))
    });
    let single = ["kind", "overlayColor", "leastCover", "keyword", "family", "isWholeBody"].map(core);
    let stated: BTreeSet<(String, String)> =
        annotations(edited).map(|(iri, property, _)| (iri.to_owned(), property.to_owned())).collect();
    for axiom in new.axioms() {
        let is_taken = matches!(&axiom.component, Component::AnnotationAssertion(AnnotationAssertion { subject: AnnotationSubject::IRI(iri), ann })
            if single.contains(&ann.ap.0.to_string()) && stated.contains(&(iri.to_string(), ann.ap.0.to_string()))
                || ann.ap.0.ends_with("#altLabel") && taught.contains(&label_key(value_text(&ann.av))));
        let axiom_key = axiom_key(axiom);
        if !then.contains(&axiom_key) && !kept.contains(&axiom_key) && is_ours(&axiom_key) && !is_taken {
            edited.push(axiom.clone());
        }
    }
    overruled
}

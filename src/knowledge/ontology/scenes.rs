//! Scenes that were saved from a search. They have an ontology of their own, so the user's is never rewritten.

use std::collections::BTreeSet;

use horned_owl::visitor::immutable::Walk;
use horned_owl::visitor::immutable::entity::IRIExtract;

use super::vocabulary::{self, LABEL, SAVED, TAUGHT, class, core, is_saved, text};
use crate::knowledge::layers::derive::Sources;
use crate::knowledge::teaching::names::term_for;
use crate::knowledge::{Domain, Error, KnowledgeBase, Result, SCENES_FILE};
use crate::logic::Ontology;
use crate::logic::model::*;

impl crate::knowledge::Concept {
    /// Whether it is a scene that was saved from a search, which [`KnowledgeBase::remove_scene`] can remove.
    pub fn is_saved_scene(&self) -> bool {
        is_saved(&self.iri)
    }
}

impl KnowledgeBase {
    /// Defines a new scene as the photos that are in `definition`.
    pub fn save_scene(&self, name: &str, definition: Expression) -> Result<()> {
        self.change_scenes(|domain, mut axioms| {
            if domain.find_any_form(name).is_some() {
                return Err(Error::NameTaken(name.to_owned()));
            }
            let term = term_for(domain, name)?;
            let scene = term.iri.replacen(TAUGHT, SAVED, 1);
            describe(&mut axioms, &scene, &term.name, "scene");
            axioms.push(EquivalentClasses(vec![class(&scene), definition]));
            Ok(axioms)
        })
    }

    /// Removes a saved scene, unless another axiom needs it.
    pub fn remove_scene(&self, name: &str) -> Result<()> {
        self.change_scenes(|domain, axioms| {
            let scene = domain.concept(domain.require(name)?);
            let refuse = |why| Err(Error::SceneStays { name: scene.name.clone(), why });
            let is_other = |axiom: &&Axiom| subject(axiom) != Some(&scene.iri);
            let mut others = domain.ontologies().iter().flat_map(Ontology::axioms).filter(is_other);
            if !scene.is_saved_scene() {
                return refuse("it was not saved from a search. Edit the domain ontology instead");
            } else if others.any(|axiom| mentions(axiom).contains(&scene.iri)) {
                return refuse("another scene or axiom uses it. Remove that first");
            }
            Ok(filtered(&axioms, |axiom| is_other(&axiom)))
        })
    }

    /// Lets `edit` change the saved scenes, and writes them if the reasoner accepts the result.
    fn change_scenes(&self, edit: impl FnOnce(&Domain, Ontology) -> Result<Ontology>) -> Result<()> {
        let _turn = self.take_turn()?;
        let mut sources: Sources = self.snapshot()?.1;
        let base = sources.base_concepts();
        let domain = sources.domain(&base)?;
        let old = sources.ontologies.split_off(1).pop().unwrap_or_else(|| vocabulary::empty("scenes"));
        // A taught concept is described by its examples only while no ontology names it. So this one has to describe
        // those that it names, for as long as it names them.
        let is_taught = |iri: &str| iri.starts_with(TAUGHT);
        let mut scenes = edit(&domain, filtered(&old, |axiom| !subject(axiom).is_some_and(is_taught)))?;
        let named: BTreeSet<String> = scenes.axioms().iter().flat_map(mentions).filter(|iri| is_taught(iri)).collect();
        for concept in named.iter().filter_map(|iri| domain.by_iri(iri)).map(|id| domain.concept(id)) {
            describe(&mut scenes, &concept.iri, &concept.name, "base");
        }
        let written = scenes.to_functional();
        sources.ontologies.push(Ontology::parse(&written, SCENES_FILE)?);
        sources.domain(&base)?;
        self.write(SCENES_FILE, &written)
    }
}

fn describe(ontology: &mut Ontology, class: &str, name: &str, kind: &str) {
    ontology.declare(class);
    ontology.annotate(class, LABEL, text(name));
    ontology.annotate(class, &core("kind"), text(kind));
}

fn filtered(ontology: &Ontology, keep: impl Fn(&Axiom) -> bool) -> Ontology {
    let mut kept = vocabulary::empty("scenes");
    kept.add_prefix("", SAVED);
    for axiom in ontology.axioms().iter().filter(|axiom| keep(axiom)) {
        kept.push(axiom.clone());
    }
    kept
}

/// The class that an axiom declares, annotates or defines.
fn subject(axiom: &Axiom) -> Option<&str> {
    match &axiom.component {
        Component::DeclareClass(DeclareClass(Class(iri)))
        | Component::AnnotationAssertion(AnnotationAssertion { subject: AnnotationSubject::IRI(iri), .. }) => Some(iri),
        Component::EquivalentClasses(EquivalentClasses(sides)) => match sides.first()? {
            Expression::Class(Class(iri)) => Some(iri),
            _ => None,
        },
        _ => None,
    }
}

fn mentions(axiom: &Axiom) -> Vec<String> {
    let mut walk = Walk::new(IRIExtract::default());
    walk.annotated_component(axiom);
    walk.into_visit().into_set().iter().map(Iri::to_string).collect()
}

//! The engine against its slow twin, and its proofs against the checker.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;
use ontopic::logic::model::{NOTHING, THING};
use ontopic::logic::{
    ABox, Assertion, ClassId, Error, IndividualId, Ontology, Reasoner, Rule, local_name, render_axiom,
};
use proptest::prelude::*;

use crate::common::owl::checker::Checker;
use crate::common::owl::random::{self, CLASSES, INDIVIDUALS, ROLES};
use crate::common::owl::reference::Model;
use crate::common::owl::{EXAMPLE, ontology};
use crate::common::seeded;

fn class(reasoner: &Reasoner, name: &str) -> ClassId {
    reasoner.class(&format!("{EXAMPLE}{name}")).unwrap()
}

fn iris(reasoner: &Reasoner, classes: impl Iterator<Item = ClassId>) -> BTreeSet<String> {
    classes.map(|class| reasoner.class_iri(class).into()).collect()
}

/// `None` for the few random ontologies that break the profile's rule on the ranges of chains.
fn classify(ontology: &Ontology) -> Option<Reasoner> {
    match Reasoner::new(&[ontology]) {
        Err(Error::Unsupported { construct, .. }) if construct.contains("lacks a range") => None,
        other => Some(other.unwrap()),
    }
}

/// An ABox that is filled at random, with its facts as axioms too.
struct Scene<'r> {
    reasoner: &'r Reasoner,
    abox: ABox,
    /// The ontology's individuals first.
    individuals: Vec<(IndividualId, String)>,
    facts: String,
    rng: Rng,
}

impl<'r> Scene<'r> {
    fn new(reasoner: &'r Reasoner, seed: u64) -> Self {
        let mut abox = reasoner.abox();
        let names = (0..INDIVIDUALS + 3).map(|number| format!("{EXAMPLE}i{number}"));
        let individuals = names.map(|name| (abox.named(&name).unwrap_or_else(|| abox.individual()), name)).collect();
        let facts = (0..INDIVIDUALS + 3).map(|number| format!("Declaration(NamedIndividual(:i{number}))\n")).collect();
        Self { reasoner, abox, individuals, facts, rng: Rng::with_seed(!seed) }
    }

    fn grow(&mut self) {
        self.abox = self.abox.clone();
        for _ in 0..3 {
            let i = self.rng.usize(2..self.individuals.len());
            let j = self.rng.usize(..self.individuals.len());
            let c = format!("C{}", self.rng.usize(..CLASSES));
            let r = format!("r{}", self.rng.usize(..ROLES));
            let class = class(self.reasoner, &c);
            let role = self.reasoner.role(&format!("{EXAMPLE}{r}")).unwrap();
            let (from, to) = (self.individuals[i].0, self.individuals[j].0);
            let (assertion, axiom) = match self.rng.u8(..3) {
                0 => (Assertion::Type(from, class), format!("ClassAssertion(:{c} :i{i})\n")),
                1 => (Assertion::Link(from, role, to), format!("ObjectPropertyAssertion(:{r} :i{i} :i{j})\n")),
                _ => (
                    Assertion::Some(from, role, class),
                    format!("ClassAssertion(ObjectSomeValuesFrom(:{r} :{c}) :i{i})\n"),
                ),
            };
            self.abox.assert(assertion);
            self.facts += &axiom;
        }
        self.abox.saturate();
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn classification_agrees_with_the_least_model(seed: u64) {
        let axioms = random::axioms(seed, true);
        let Some(reasoner) = classify(&ontology(&axioms)) else { return Ok(()) };
        for name in (0..CLASSES).map(|number| format!("C{number}")) {
            let model = Model::of(ontology(&format!("{axioms}\nClassAssertion(:{name} :instance)")).axioms());
            let class = class(&reasoner, &name);
            let found = reasoner.is_satisfiable(class).then(|| iris(&reasoner, reasoner.superclasses(class)));
            prop_assert_eq!(found, model.map(|mut model| model.types(&format!("{EXAMPLE}instance"))), "{} in\n{}", name, axioms);
        }
    }

    #[test]
    fn an_abox_that_grows_agrees_with_the_least_model(seed: u64) {
        let axioms = random::axioms(seed, true);
        let Some(reasoner) = classify(&ontology(&axioms)) else { return Ok(()) };
        let mut scene = Scene::new(&reasoner, seed);
        for _ in 0..3 {
            scene.grow();
            let all = format!("{axioms}\n{}", scene.facts);
            let model = Model::of(ontology(&all).axioms());
            prop_assert_eq!(scene.abox.is_consistent(), model.is_some(), "{}", all);
            let Some(mut model) = model else { break };
            for (id, name) in &scene.individuals {
                prop_assert_eq!(iris(&reasoner, scene.abox.types(*id)), model.types(name), "{} in\n{}", name, all);
            }
        }
    }
}

#[test]
fn every_proof_passes_the_checker_and_no_step_can_lose_a_premise() {
    let mut rules = HashSet::new();
    for seed in 0..1500 {
        let ontology = ontology(&random::axioms(seed, true));
        let Some(reasoner) = classify(&ontology) else { continue };
        let mut scene = Scene::new(&reasoner, seed);
        for _ in 0..3 {
            scene.grow();
        }
        let Scene { abox, individuals, .. } = &scene;
        let named = &individuals[..INDIVIDUALS];
        let checker = Checker { reasoner: &reasoner, axioms: ontology.axioms(), assertions: abox.assertions(), named };
        let mut goals: Vec<_> =
            individuals.iter().flat_map(|&(id, _)| abox.types(id).map(move |class| (id, class))).collect();
        goals.retain(|_| abox.is_consistent());
        let proofs =
            goals.iter().map(|&(id, class)| (abox.prove(id, class).unwrap(), Some(id), reasoner.class_iri(class)));
        let clash = (!abox.is_consistent()).then(|| (abox.prove_inconsistency().unwrap(), None, NOTHING));
        for (proof, individual, class) in proofs.chain(clash) {
            checker.proves(proof.steps(), individual, class).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
            rules.extend(proof.steps().iter().map(|step| step.rule));

            let mut broken = proof.steps().to_vec();
            let step = &mut broken[seed as usize % proof.steps().len()];
            if !step.premises.is_empty() && step.rule != Rule::Range {
                step.premises.remove(0);
                assert!(checker.proves(&broken, individual, class).is_err(), "seed {seed}: {broken:#?}");
            }
        }
    }
    assert_eq!(rules.len(), 17, "some rule was never checked: {rules:?}");
}

#[test]
fn a_proof_names_only_the_facts_and_axioms_that_it_needs() {
    let reasoner = Reasoner::new(&[&ontology(
        "SubObjectPropertyOf(:liesBeside :touches) SubClassOf(:Sea :Water) SubClassOf(:Sand :Ground)
         EquivalentClasses(:Beach ObjectIntersectionOf(:Sand ObjectSomeValuesFrom(:touches :Water)))",
    )])
    .unwrap();
    let [sand, sea, beach] = ["Sand", "Sea", "Beach"].map(|name| class(&reasoner, name));
    let beside = reasoner.role(&format!("{EXAMPLE}liesBeside")).unwrap();
    let mut abox = reasoner.abox();
    let (left, right) = (abox.individual(), abox.individual());
    abox.assert_link(left, beside, right);
    abox.assert_link(right, beside, left);
    abox.assert_type(left, sand);
    abox.saturate();
    let mut labelled = abox.clone();
    labelled.assert_type(right, sea);
    labelled.saturate();

    assert!(abox.prove(left, beach).is_none(), "a clone leaves its original alone");
    assert_eq!(Vec::from_iter(labelled.types_since(left, &abox)), [beach]);
    assert_eq!(Vec::from_iter(labelled.direct_types(left)), [beach]);
    let proof = labelled.prove(left, beach).unwrap();
    assert_eq!(
        BTreeSet::from_iter(proof.assertions()),
        [Assertion::Type(left, sand), Assertion::Type(right, sea), Assertion::Link(left, beside, right)].into()
    );
    assert_eq!(
        Vec::from_iter(proof.axioms().map(|axiom| render_axiom(axiom, &|iri| local_name(iri).into()))),
        ["Sea SubClassOf Water", "liesBeside SubPropertyOf touches", "Beach EquivalentTo Sand and touches some Water"]
    );
}

#[test]
fn what_an_instance_would_imply_of_an_individual_holds_only_for_its_own_class() {
    let reasoner = Reasoner::new(&[&ontology(
        "SubClassOf(:Tour ObjectHasValue(:visits :alps)) ObjectPropertyRange(:visits :Visited)
         SubClassOf(:Tour ObjectHasValue(:sees :alps)) SubClassOf(:View ObjectHasValue(:sees :alps))
         SubClassOf(ObjectSomeValuesFrom(:sees :Visited) :Touristic)",
    )])
    .unwrap();
    let [tour, view, touristic] = ["Tour", "View", "Touristic"].map(|name| class(&reasoner, name));
    assert!(reasoner.subsumes(touristic, tour));
    assert!(!reasoner.subsumes(touristic, view));
    assert!(reasoner.subsumes(reasoner.class(THING).unwrap(), view));
}

#[test]
fn a_hierarchy_thousands_deep_is_classified_and_proved() {
    let axioms: String = (0..3000).map(|level| format!("SubClassOf(:C{level} :C{})\n", level + 1)).collect();
    let reasoner = Reasoner::new(&[&ontology(&axioms)]).unwrap();
    assert_eq!(Vec::from_iter(reasoner.direct_superclasses(class(&reasoner, "C7"))), [class(&reasoner, "C8")]);
    let mut abox = reasoner.abox();
    let individual = abox.individual();
    abox.assert_type(individual, class(&reasoner, "C0"));
    abox.saturate();
    assert_eq!(abox.prove(individual, class(&reasoner, "C3000")).unwrap().axioms().count(), 3000);
}

//! What in a domain ontology is valid, and surely not meant.

use std::collections::{BTreeMap, BTreeSet};

use super::vocabulary::{CORE, annotations, core, value_text};
use crate::dataset::label_key;
use crate::features::Relation;
use crate::knowledge::learn::definitions;
use crate::knowledge::{ConceptId, Domain, Inventory, Kind};
use crate::logic::model::{Class, Component, DeclareClass, Expression, ObjectPropertyExpression};
use crate::logic::{ABox, IndividualId, Ontology};
use crate::spelling;

impl Inventory {
    /// Each as a sentence, with its remedy.
    pub fn warnings(&self) -> Vec<String> {
        let domain = &self.domain;
        let mut warnings = Vec::new();
        for name in domain.orphans().map(|id| domain.name(id)) {
            warnings.push(format!(
                "{name} was learned, but the domain ontology no longer has it. Give its class the synonym \"{name}\" \
                 (skos:altLabel), or run `ontopic forget`"
            ));
        }
        let introduced = introduced(domain);
        for id in domain.ids().skip(1) {
            let concept = domain.concept(id);
            let name = &concept.name;
            if let Kind::NonConcept(denied) = concept.kind {
                warnings.extend(
                    self.why_idle(id, denied).map(|why| format!("the constraint {name} can never act, for {why}")),
                );
            } else if let Some(constraint) = ruled_out_by(domain, id) {
                warnings.push(format!(
                    "nothing is ever a {name}, for the constraint {} takes a label from whatever would be one. Change \
                     either of them",
                    domain.name(constraint)
                ));
            } else if self.hidden.iter().any(|&hidden| domain.is_a(hidden, id)) {
                continue;
            } else if !self.can_hold(id) && (concept.kind == Kind::General || !introduced.contains(&*concept.iri)) {
                warnings
                    .extend(nearest(domain, id).map(|near| format!("nothing is ever a {name}. Did you mean {near}?")));
            } else if !introduced.contains(&*concept.iri) {
                let advice = nearest(domain, id)
                    .map_or("Declare it, if it is meant".to_owned(), |near| format!("Did you mean {near}?"));
                warnings.push(format!("the class {name} is used, but never declared. {advice}"));
            }
        }
        warnings.extend(namesakes(domain));
        warnings.extend(idle_annotations(domain));
        warnings
    }

    /// Whether anything can be in a class: by a label, a description, a definition or a measured fact.
    fn can_hold(&self, class: ConceptId) -> bool {
        let domain = &self.domain;
        let is_given = |id: ConceptId| {
            let concept = domain.concept(id);
            self.shipped[id.index()] > 0
                || self.examples_of(id).next().is_some()
                || !concept.descriptions.is_empty()
                || !concept.unless.is_empty()
                || !definitions(domain, id).is_empty()
        };
        let reasoner = domain.reasoner();
        let is_measured = |subclass| {
            reasoner
                .classes()
                .any(|fact| reasoner.class_iri(fact).starts_with(CORE) && reasoner.subsumes(subclass, fact))
        };
        domain.ids().any(|below| domain.is_a(below, class) && is_given(below))
            || reasoner.class(&domain.concept(class).iri).is_some_and(is_measured)
    }

    /// Why a constraint can never act, if so.
    fn why_idle(&self, constraint: ConceptId, denied: ConceptId) -> Option<String> {
        if !self.can_hold(constraint) {
            Some("no axiom leads to it. Write the condition as its subclass".to_owned())
        } else if !self.can_hold(denied) && !self.hidden.iter().any(|&hidden| self.domain.is_a(hidden, denied)) {
            Some(format!("no region is labelled {}. Teach that, or deny another class", self.domain.name(denied)))
        } else {
            None
        }
    }
}

/// The IRIs that are declared as classes, or annotated.
fn introduced(domain: &Domain) -> BTreeSet<&str> {
    let declared = domain.ontologies().iter().flat_map(Ontology::axioms).filter_map(|axiom| match &axiom.component {
        Component::DeclareClass(DeclareClass(Class(iri))) => Some(&**iri),
        _ => None,
    });
    declared.chain(domain.ontologies().iter().flat_map(annotations).map(|(subject, ..)| subject)).collect()
}

/// The other class whose name this one's may be a slip for.
fn nearest(domain: &Domain, id: ConceptId) -> Option<&str> {
    let others = domain.ids().filter(|&other| domain.name(other) != domain.name(id)).map(|other| domain.name(other));
    let lowercase = domain.name(id).to_lowercase();
    spelling::nearest(&lowercase, others.map(|name| (name.to_lowercase(), name))).map(|(name, _)| name)
}

/// A warning for each name that several kinds of region, or several scenes, have.
fn namesakes(domain: &Domain) -> Vec<String> {
    let mut by_name: BTreeMap<(String, bool), Vec<ConceptId>> = BTreeMap::new();
    for id in domain.ids() {
        by_name.entry((label_key(domain.name(id)), domain.concept(id).can_label())).or_default().push(id);
    }
    let differ = |ids: &&Vec<ConceptId>| ids.iter().any(|&id| !domain.is_a(id, ids[0]) || !domain.is_a(ids[0], id));
    let warning = |ids: &Vec<ConceptId>| {
        let iris: Vec<String> = ids.iter().map(|&id| format!("<{}>", domain.concept(id).iri)).collect();
        let name = domain.name(ids[0]);
        format!(
            "{} are all called {name}, and results cannot tell them apart. Give each its own label",
            iris.join(" and ")
        )
    };
    by_name.values().filter(differ).map(warning).collect()
}

/// A warning for each annotation of the decision whose value has no effect.
fn idle_annotations(domain: &Domain) -> Vec<String> {
    let [family, is_whole_body] = ["family", "isWholeBody"].map(core);
    let mut warnings = Vec::new();
    for (subject, property, value) in domain.ontologies().iter().flat_map(annotations) {
        let Some(id) = domain.by_iri(subject) else { continue };
        let name = domain.name(id);
        let value = value_text(value);
        if property == family && domain.by_iri(value).is_none_or(|above| !domain.is_a(id, above)) {
            warnings.push(format!("the core:family of {name} is {value}, which is none of its superclasses. Name one"));
        } else if property == is_whole_body && !["true", "false"].contains(&&*value.to_lowercase()) {
            warnings.push(format!("the core:isWholeBody of {name} is \"{value}\". Write \"true\" or \"false\""));
        }
    }
    warnings
}

/// A constraint that holds wherever a concept would, by each of its definitions.
fn ruled_out_by(domain: &Domain, concept: ConceptId) -> Option<ConceptId> {
    let reasoner = domain.reasoner();
    let class = |id: ConceptId| reasoner.class(&domain.concept(id).iri);
    let violated_by = |definition: Option<&Expression>| {
        let mut abox = reasoner.abox();
        let mut individuals = vec![abox.individual()];
        abox.assert_type(individuals[0], class(concept)?);
        if let Some(definition) = definition {
            exemplify(domain, definition, individuals[0], &mut abox, &mut individuals);
        }
        abox.saturate();
        domain.ids().find(|&constraint| {
            let Kind::NonConcept(denied) = domain.concept(constraint).kind else { return false };
            let is_in = |individual, id| class(id).is_some_and(|class| abox.has_type(individual, class));
            individuals.iter().any(|&individual| is_in(individual, constraint) && is_in(individual, denied))
        })
    };
    // A class below a non-concept is how people write a constraint's condition.
    let is_condition = |id| matches!(domain.concept(id).kind, Kind::NonConcept(_)) && domain.is_a(concept, id);
    if domain.concept(concept).kind == Kind::General && domain.ids().any(is_condition) {
        return None;
    }
    let is_label = |id| domain.concept(id).kind == Kind::Base && domain.is_a(id, concept);
    let definitions = if domain.ids().any(is_label) { Vec::new() } else { definitions(domain, concept) };
    let constraints: Option<Vec<ConceptId>> =
        definitions.into_iter().map(|definition| violated_by(Some(definition))).collect();
    constraints?.first().copied().or_else(|| violated_by(None))
}

/// Makes an individual an instance of an expression, with further individuals that lie as regions do: where one is
/// above another, that is below it.
fn exemplify(
    domain: &Domain,
    expression: &Expression,
    individual: IndividualId,
    abox: &mut ABox,
    individuals: &mut Vec<IndividualId>,
) {
    let reasoner = domain.reasoner();
    match expression {
        Expression::Class(Class(iri)) => {
            if let Some(class) = reasoner.class(iri) {
                abox.assert_type(individual, class);
            }
        }
        Expression::ObjectIntersectionOf(parts) => {
            for part in parts {
                exemplify(domain, part, individual, abox, individuals);
            }
        }
        Expression::ObjectSomeValuesFrom { ope: ObjectPropertyExpression::ObjectProperty(property), bce } => {
            let other = abox.individual();
            individuals.push(other);
            if let Some(role) = reasoner.role(&property.0) {
                abox.assert_link(individual, role, other);
            }
            let relation = Relation::ALL.into_iter().find(|relation| core(relation.property()) == *property.0);
            if let Some(inverse) =
                relation.and_then(Relation::inverse).and_then(|inverse| reasoner.role(&core(inverse.property())))
            {
                abox.assert_link(other, inverse, individual);
            }
            exemplify(domain, bce, other, abox, individuals);
        }
        _ => {}
    }
}

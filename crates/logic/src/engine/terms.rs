//! Turns axioms into numbered concepts, inclusions and facts, and refuses what is outside the profile.

use std::sync::Arc;

use horned_owl::io::ofn::writer::AsFunctional;
use rustc_hash::FxHashMap;

use super::roles::Roles;
use super::{AxiomId, Concept, ConceptId, Fact, Link, NOTHING, Node, RoleId, THING};
use crate::model::{self, *};
use crate::syntax::{Source, keyword};
use crate::{Error, Result};

/// The concept is something to conclude: it stands on the right of an inclusion.
pub const POSITIVE: u8 = 1;
/// The concept is something to recognise: it stands on the left of an inclusion.
pub const NEGATIVE: u8 = 2;

/// On failure, the construct that is outside the profile.
type InProfile<T> = std::result::Result<T, String>;

/// An axiom and the document that has it.
#[derive(Clone, Debug)]
pub struct Cited {
    pub axiom: Axiom,
    pub source: Arc<Source>,
}

impl Cited {
    pub fn refuse(&self, construct: impl Into<String>) -> Error {
        let axiom = self.source.quote(&self.axiom);
        Error::Unsupported { file: self.source.name.clone(), construct: construct.into(), axiom }
    }
}

/// `sub SubClassOf sup`. Only the emptiness of `owl:bottomObjectProperty` comes from no axiom.
pub struct Inclusion {
    pub sub: ConceptId,
    pub sup: ConceptId,
    pub axiom: Option<AxiomId>,
}

/// The logical content of the axioms added so far.
#[derive(Default)]
pub struct Terms {
    /// The logical axioms, but for those that became `facts`.
    pub axioms: Vec<Cited>,
    pub concepts: Vec<Concept>,
    pub polarity: Vec<u8>,
    pub classes: FxHashMap<Iri, ConceptId>,
    compounds: FxHashMap<Concept, ConceptId>,
    pub roles: Roles,
    pub individuals: Vec<Iri>,
    pub nodes: FxHashMap<Iri, Node>,
    pub inclusions: Vec<Inclusion>,
    pub disjoint: Vec<(Vec<ConceptId>, AxiomId)>,
    pub facts: Vec<Fact>,
    /// Where in `facts` each document's run begins.
    fact_sources: Vec<(usize, Arc<Source>)>,
    /// Each `r Self` that must be recognised, with an axiom that has it.
    pub wanted_loops: Vec<(RoleId, ConceptId, AxiomId)>,
}

impl Terms {
    pub fn new() -> Self {
        let mut terms = Self::default();
        terms.class(&iri(model::THING));
        terms.class(&iri(model::NOTHING));
        terms.roles.intern(&iri(TOP_PROPERTY));
        terms.roles.intern(&iri(BOTTOM_PROPERTY));
        terms
    }

    pub fn add(&mut self, axiom: &Axiom, source: &Arc<Source>) -> Result<()> {
        let cite = || Cited { axiom: axiom.clone(), source: source.clone() };
        let facts = self.facts.len();
        if self.translate(&axiom.component).map_err(|construct| cite().refuse(construct))? {
            self.axioms.push(cite());
        }
        if self.facts.len() > facts && !self.fact_sources.last().is_some_and(|(_, last)| Arc::ptr_eq(last, source)) {
            self.fact_sources.push((facts, source.clone()));
        }
        Ok(())
    }

    /// Returns whether the axiom must be kept for proofs.
    fn translate(&mut self, component: &Component<ArcStr>) -> InProfile<bool> {
        use Component as C;
        match component {
            C::DeclareClass(DeclareClass(class)) => _ = self.class(class),
            C::DeclareObjectProperty(DeclareObjectProperty(property)) => _ = self.roles.intern(property),
            C::DeclareNamedIndividual(DeclareNamedIndividual(individual)) => _ = self.node(individual),
            C::ClassAssertion(ClassAssertion { ce, i }) => {
                let fact = Fact::Type(self.individual(i)?, self.concept(ce, POSITIVE)?);
                self.facts.push(fact);
            }
            C::ObjectPropertyAssertion(ObjectPropertyAssertion { ope, from, to }) => {
                let link = Link { from: self.individual(from)?, role: self.role(ope)?, to: self.individual(to)? };
                self.facts.push(Fact::Link(link));
            }
            C::OntologyID(_)
            | C::DocIRI(_)
            | C::OntologyAnnotation(_)
            | C::DeclareAnnotationProperty(_)
            | C::DeclareDataProperty(_)
            | C::DeclareDatatype(_)
            | C::AnnotationAssertion(_)
            | C::SubAnnotationPropertyOf(_)
            | C::AnnotationPropertyDomain(_)
            | C::AnnotationPropertyRange(_) => {}
            _ => return self.translate_rule(component).map(|()| true),
        }
        Ok(false)
    }

    fn translate_rule(&mut self, component: &Component<ArcStr>) -> InProfile<()> {
        use Component as C;
        let axiom = self.next_axiom();
        match component {
            C::SubClassOf(SubClassOf { sub, sup }) => {
                let (sub, sup) = (self.concept(sub, NEGATIVE)?, self.concept(sup, POSITIVE)?);
                self.include(sub, sup);
            }
            C::EquivalentClasses(EquivalentClasses(members)) => {
                let members = self.each(members, |terms, member| terms.concept(member, POSITIVE | NEGATIVE))?;
                for (sub, sup) in both_ways(&members) {
                    self.include(sub, sup);
                }
            }
            C::SameIndividual(SameIndividual(members)) => {
                let members = self.each(members, Self::nominal)?;
                for (sub, sup) in both_ways(&members) {
                    self.include(sub, sup);
                }
            }
            C::DisjointClasses(DisjointClasses(members)) => {
                let members = self.each(members, |terms, member| terms.concept(member, NEGATIVE))?;
                self.disjoint.push((members, axiom));
            }
            C::DifferentIndividuals(DifferentIndividuals(members)) => {
                let members = self.each(members, Self::nominal)?;
                self.disjoint.push((members, axiom));
            }
            C::NegativeObjectPropertyAssertion(NegativeObjectPropertyAssertion { ope, from, to }) => {
                let link = Concept::Exists(self.role(ope)?, self.nominal(to)?);
                let members = vec![self.nominal(from)?, self.compound(link, NEGATIVE)];
                self.disjoint.push((members, axiom));
            }
            C::ObjectPropertyDomain(ObjectPropertyDomain { ope, ce }) => {
                let subject = Concept::Exists(self.role(ope)?, THING);
                let (sub, sup) = (self.compound(subject, NEGATIVE), self.concept(ce, POSITIVE)?);
                self.include(sub, sup);
            }
            C::ObjectPropertyRange(ObjectPropertyRange { ope, ce }) => {
                let role = self.proper_role(ope)?;
                let range = self.concept(ce, POSITIVE)?;
                self.roles.add_range(role, range, axiom);
            }
            C::ReflexiveObjectProperty(ReflexiveObjectProperty(property)) => {
                let to_itself = Concept::Loop(self.proper_role(property)?);
                let sup = self.compound(to_itself, POSITIVE);
                self.include(THING, sup);
            }
            C::TransitiveObjectProperty(TransitiveObjectProperty(property)) => {
                let role = self.role(property)?;
                self.roles.include(&[role, role], role, axiom);
            }
            C::SubObjectPropertyOf(SubObjectPropertyOf { sub, sup }) => {
                let chain = match sub {
                    SubObjectPropertyExpression::ObjectPropertyChain(chain) => chain.as_slice(),
                    SubObjectPropertyExpression::ObjectPropertyExpression(property) => std::slice::from_ref(property),
                };
                let sup = self.role(sup)?;
                let chain = self.each(chain, if sup == RoleId::TOP { Self::role } else { Self::proper_role })?;
                self.roles.include(&chain, sup, axiom);
            }
            C::EquivalentObjectProperties(EquivalentObjectProperties(members)) => {
                let members = self.each(members, Self::proper_role)?;
                for (sub, sup) in both_ways(&members) {
                    self.roles.include(&[sub], sup, axiom);
                }
            }
            _ => return Err(keyword(component.as_functional())),
        }
        Ok(())
    }

    fn next_axiom(&self) -> AxiomId {
        self.axioms.len() as AxiomId
    }

    fn include(&mut self, sub: ConceptId, sup: ConceptId) {
        self.inclusions.push(Inclusion { sub, sup, axiom: Some(self.next_axiom()) });
    }

    fn each<T, U>(&mut self, items: &[T], number: impl Fn(&mut Self, &T) -> InProfile<U>) -> InProfile<Vec<U>> {
        items.iter().map(|item| number(self, item)).collect()
    }

    fn concept(&mut self, expression: &Expression, polarity: u8) -> InProfile<ConceptId> {
        let concept = match expression {
            Expression::Class(class) => return Ok(self.class(class)),
            Expression::ObjectIntersectionOf(operands) => {
                let mut operands = self.each(operands, |terms, operand| terms.concept(operand, polarity))?;
                operands.sort_unstable();
                operands.dedup();
                match operands[..] {
                    [] => return Ok(THING),
                    [only] => return Ok(only),
                    _ => Concept::And(operands.into()),
                }
            }
            Expression::ObjectSomeValuesFrom { ope, bce } => {
                Concept::Exists(self.role(ope)?, self.concept(bce, polarity)?)
            }
            Expression::ObjectHasValue { ope, i } => Concept::Exists(self.role(ope)?, self.nominal(i)?),
            Expression::ObjectHasSelf(property) => Concept::Loop(self.proper_role(property)?),
            Expression::ObjectOneOf(members) => match &members[..] {
                [only] => return self.nominal(only),
                _ => return Err("ObjectOneOf with more than one individual".into()),
            },
            _ => return Err(keyword(expression.as_functional())),
        };
        Ok(self.compound(concept, polarity))
    }

    fn class(&mut self, iri: &Iri) -> ConceptId {
        self.classes.get(iri).copied().unwrap_or_else(|| {
            let id = self.number(Concept::Class(iri.clone()));
            self.classes.insert(iri.clone(), id);
            id
        })
    }

    fn compound(&mut self, concept: Concept, polarity: u8) -> ConceptId {
        let id = self.compounds.get(&concept).copied().unwrap_or_else(|| {
            let id = self.number(concept.clone());
            self.compounds.insert(concept, id);
            id
        });
        if let Concept::Loop(role) = self.concepts[id as usize]
            && polarity & !self.polarity[id as usize] & NEGATIVE != 0
        {
            self.wanted_loops.push((role, id, self.next_axiom()));
        }
        self.polarity[id as usize] |= polarity;
        id
    }

    fn number(&mut self, concept: Concept) -> ConceptId {
        self.concepts.push(concept);
        self.polarity.push(0);
        self.concepts.len() as ConceptId - 1
    }

    fn nominal(&mut self, individual: &Individual<ArcStr>) -> InProfile<ConceptId> {
        let nominal = Concept::Nominal(self.individual(individual)?);
        Ok(self.compound(nominal, POSITIVE))
    }

    fn individual(&mut self, individual: &Individual<ArcStr>) -> InProfile<Node> {
        match individual {
            Individual::Named(named) => Ok(self.node(named)),
            Individual::Anonymous(_) => Err("an anonymous individual".into()),
        }
    }

    fn node(&mut self, iri: &Iri) -> Node {
        self.nodes.get(iri).copied().unwrap_or_else(|| {
            let node = self.individuals.len() as Node;
            self.individuals.push(iri.clone());
            self.nodes.insert(iri.clone(), node);
            node
        })
    }

    fn role(&mut self, property: &ObjectPropertyExpression<ArcStr>) -> InProfile<RoleId> {
        Ok(self.roles.intern(property.as_property().ok_or("ObjectInverseOf")?))
    }

    /// A role whose links the graph holds one by one, which those of the universal role are not.
    fn proper_role(&mut self, property: &ObjectPropertyExpression<ArcStr>) -> InProfile<RoleId> {
        Some(self.role(property)?).filter(|&role| role != RoleId::TOP).ok_or("this use of owl:topObjectProperty".into())
    }

    /// Adds what holds without an axiom, and gives the concepts their final numbers.
    pub fn finish(&mut self) {
        let impossible = self.compound(Concept::Exists(RoleId::BOTTOM, THING), NEGATIVE);
        self.inclusions.push(Inclusion { sub: impossible, sup: NOTHING, axiom: None });
        self.compounds = FxHashMap::default();
        self.renumber();
    }

    /// Puts named classes first, and those that follow from one concept side by side, so that they share a block.
    fn renumber(&mut self) {
        let is_class = |id: ConceptId| matches!(self.concepts[id as usize], Concept::Class(_));
        let mut first_premise = vec![(true, ConceptId::MAX); self.concepts.len()];
        for &Inclusion { sub, sup, .. } in &self.inclusions {
            first_premise[sup as usize] = first_premise[sup as usize].min((is_class(sub), sub));
        }
        let mut order: Vec<ConceptId> = (0..self.concepts.len() as ConceptId).collect();
        order[2..].sort_by_cached_key(|&id| (!is_class(id), first_premise[id as usize]));
        let mut numbers = vec![0; order.len()];
        for (&old, new) in order.iter().zip(0..) {
            numbers[old as usize] = new;
        }
        let update = |id: &mut ConceptId| *id = numbers[*id as usize];

        self.polarity = order.iter().map(|&old| self.polarity[old as usize]).collect();
        self.concepts = order.iter().map(|&old| self.concepts[old as usize].clone()).collect();
        for concept in &mut self.concepts {
            match concept {
                Concept::And(operands) => operands.iter_mut().for_each(update),
                Concept::Exists(_, filler) => update(filler),
                _ => {}
            }
        }
        for fact in &mut self.facts {
            if let Fact::Type(_, concept) = fact {
                update(concept);
            }
        }
        self.classes.values_mut().for_each(update);
        self.inclusions.iter_mut().flat_map(|inclusion| [&mut inclusion.sub, &mut inclusion.sup]).for_each(update);
        self.disjoint.iter_mut().flat_map(|(members, _)| members).for_each(update);
        for (_, concept, _) in &mut self.wanted_loops {
            update(concept);
        }
        self.roles.range_concepts().for_each(update);
    }

    /// The document that states the fact with this index.
    pub fn fact_source(&self, fact: usize) -> &Arc<Source> {
        &self.fact_sources[self.fact_sources.partition_point(|(start, _)| *start <= fact) - 1].1
    }
}

/// The first member paired with each other one, in both directions.
fn both_ways<T: Copy>(members: &[T]) -> impl Iterator<Item = (T, T)> {
    members.iter().skip(1).flat_map(|&member| [(members[0], member), (member, members[0])])
}

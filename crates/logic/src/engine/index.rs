//! The TBox, arranged by the premise that triggers each rule.

use std::sync::OnceLock;

use super::set::Block;
use super::terms::{Inclusion, NEGATIVE, POSITIVE};
use super::{AxiomId, Concept, ConceptId, IdSet, NOTHING, RoleId, Terms};
use crate::{Result, Rule};

/// A concept that follows from one other alone.
#[derive(Clone, Copy)]
pub struct Told {
    pub concept: ConceptId,
    pub rule: Rule,
    pub axiom: Option<AxiomId>,
}

/// What may follow when a node gains one concept.
#[derive(Default)]
pub struct Triggers {
    pub told: Vec<Told>,
    /// The concept and all that `told` leads to; made on first use.
    closure: OnceLock<Box<[Block]>>,
    /// The conjunctions to recognise that have it as an operand.
    pub conjunctions: Vec<ConceptId>,
    /// The existentials to recognise that have it as their filler.
    pub existentials: Vec<(RoleId, ConceptId)>,
    /// The same, for those over `owl:topObjectProperty`.
    pub universal: Option<ConceptId>,
    /// The entries of [`Index::disjoint`] that have it as a member.
    pub disjoint: Vec<u32>,
}

pub struct Index {
    pub terms: Terms,
    triggers: Vec<Triggers>,
    /// The concepts that have a rule beyond `told`. No others are queued.
    pub active: IdSet,
    pub disjoint: Vec<(IdSet, AxiomId)>,
    pub has_universal: bool,
}

impl Index {
    pub fn new(mut terms: Terms) -> Result<Self> {
        terms.finish();
        terms.roles.close();
        for &(role, _, axiom) in &terms.wanted_loops {
            if terms.roles.chains.iter().any(|chain| terms.roles.is_below(chain.result, role)) {
                return Err(terms.axioms[axiom as usize].refuse("ObjectHasSelf on a transitive or chained property"));
            }
        }

        let mut triggers: Vec<Triggers> = terms.concepts.iter().map(|_| Triggers::default()).collect();
        let mut active = IdSet::dense(triggers.len());
        active.insert(NOTHING);
        for &Inclusion { sub, sup, axiom } in &terms.inclusions {
            triggers[sub as usize].told.push(Told { concept: sup, rule: Rule::Subsumption, axiom });
        }
        for ((concept, polarity), id) in terms.concepts.iter().zip(&terms.polarity).zip(0..) {
            match concept {
                Concept::Class(_) => {}
                Concept::And(operands) => {
                    for &operand in operands {
                        triggers[id as usize].told.push(Told { concept: operand, rule: Rule::Conjunct, axiom: None });
                        if polarity & NEGATIVE != 0 {
                            triggers[operand as usize].conjunctions.push(id);
                            active.insert(operand);
                        }
                    }
                }
                _ if polarity & POSITIVE != 0 => _ = active.insert(id),
                _ => {}
            }
            if let &Concept::Exists(role, filler) = concept
                && polarity & NEGATIVE != 0
            {
                match role {
                    RoleId::TOP => triggers[filler as usize].universal = Some(id),
                    _ => triggers[filler as usize].existentials.push((role, id)),
                }
                active.insert(filler);
            }
        }
        let mut disjoint = Vec::new();
        for ((members, axiom), group) in terms.disjoint.iter().zip(0..) {
            let mut set = IdSet::default();
            for &member in members {
                let triggers = &mut triggers[member as usize];
                if set.insert(member) {
                    triggers.disjoint.push(group);
                    active.insert(member);
                } else {
                    // Listed twice, it is disjoint with itself.
                    triggers.told.push(Told { concept: NOTHING, rule: Rule::Disjointness, axiom: Some(*axiom) });
                }
            }
            disjoint.push((set, *axiom));
        }
        let has_universal = triggers.iter().any(|triggers| triggers.universal.is_some());
        Ok(Self { terms, triggers, active, disjoint, has_universal })
    }

    #[inline]
    pub fn concept(&self, id: ConceptId) -> &Concept {
        &self.terms.concepts[id as usize]
    }

    #[inline]
    pub fn triggers(&self, id: ConceptId) -> &Triggers {
        &self.triggers[id as usize]
    }

    pub fn class_count(&self) -> usize {
        self.terms.classes.len()
    }

    /// The concept with everything that follows from it by [`Told`] steps.
    #[inline]
    pub fn closure(&self, id: ConceptId) -> &[Block] {
        self.triggers(id).closure.get_or_init(|| {
            let mut closure = IdSet::from_iter([id]);
            let mut open = vec![id];
            while let Some(concept) = open.pop() {
                let told = self.triggers(concept).told.iter().map(|told| told.concept);
                open.extend(told.filter(|&next| closure.insert(next)));
            }
            closure.blocks().collect()
        })
    }
}

//! The role hierarchy, with ranges and chains.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{AxiomId, ConceptId, IdSet, RoleId};
use crate::model::Iri;

/// `first o second SubPropertyOf result`. A longer chain is cut into these, with unnamed roles for its beginnings.
#[derive(Clone, Copy)]
pub struct Chain {
    pub first: RoleId,
    pub second: RoleId,
    pub result: RoleId,
    pub axiom: AxiomId,
}

/// `role Range concept`
#[derive(Clone, Copy)]
pub struct Range {
    pub role: RoleId,
    pub concept: ConceptId,
    pub axiom: AxiomId,
}

enum Name {
    Iri(Iri),
    /// The beginning of a chain.
    Path(RoleId, RoleId),
}

/// What applies to the links of a role, through any of its superroles.
#[derive(Clone, Default)]
pub struct Role {
    told: Vec<(RoleId, AxiomId)>,
    supers: IdSet,
    pub ranges: Vec<Range>,
    pub begins: Vec<Chain>,
    pub ends: Vec<Chain>,
}

#[derive(Default)]
pub struct Roles {
    names: Vec<Name>,
    ids: FxHashMap<Iri, RoleId>,
    roles: Vec<Role>,
    ranges: Vec<Range>,
    pub chains: Vec<Chain>,
}

impl std::ops::Index<RoleId> for Roles {
    type Output = Role;

    #[inline]
    fn index(&self, role: RoleId) -> &Role {
        &self.roles[role.index()]
    }
}

impl Roles {
    pub fn intern(&mut self, iri: &Iri) -> RoleId {
        self.find(iri).unwrap_or_else(|| {
            let role = self.number(Name::Iri(iri.clone()));
            self.ids.insert(iri.clone(), role);
            role
        })
    }

    fn number(&mut self, name: Name) -> RoleId {
        self.names.push(name);
        self.roles.push(Role::default());
        RoleId(self.roles.len() as u32 - 1)
    }

    pub fn find(&self, iri: &str) -> Option<RoleId> {
        self.ids.get(iri).copied()
    }

    /// The IRI of a named role.
    pub fn iri(&self, role: RoleId) -> &Iri {
        match &self.names[role.index()] {
            Name::Iri(iri) => iri,
            Name::Path(..) => unreachable!("the beginnings of chains are only handed out as paths"),
        }
    }

    /// The named roles that `role` follows, one after the other.
    pub fn path(&self, mut role: RoleId) -> Vec<RoleId> {
        let mut path = Vec::new();
        while let Name::Path(first, second) = self.names[role.index()] {
            path.push(second);
            role = first;
        }
        path.push(role);
        path.reverse();
        path
    }

    pub fn add_range(&mut self, role: RoleId, concept: ConceptId, axiom: AxiomId) {
        self.ranges.push(Range { role, concept, axiom });
    }

    pub fn range_concepts(&mut self) -> impl Iterator<Item = &mut ConceptId> {
        self.ranges.iter_mut().map(|range| &mut range.concept)
    }

    /// Records `chain SubPropertyOf sup`.
    pub fn include(&mut self, chain: &[RoleId], sup: RoleId, axiom: AxiomId) {
        match *chain {
            _ if sup == RoleId::TOP => {}
            [] => {}
            [sub] => self.roles[sub.index()].told.push((sup, axiom)),
            [mut first, ref middle @ .., last] => {
                for &second in middle {
                    let result = self.number(Name::Path(first, second));
                    self.chains.push(Chain { first, second, result, axiom });
                    first = result;
                }
                self.chains.push(Chain { first, second: last, result: sup, axiom });
            }
        }
    }

    /// Hands ranges and chains down the hierarchy, once every axiom is in.
    pub fn close(&mut self) {
        let mut stated = vec![Role::default(); self.roles.len()];
        for &range in &self.ranges {
            stated[range.role.index()].ranges.push(range);
        }
        for &chain in &self.chains {
            stated[chain.first.index()].begins.push(chain);
            stated[chain.second.index()].ends.push(chain);
        }
        for id in 0..self.roles.len() {
            let supers: IdSet = self.ascend(RoleId(id as u32)).keys().map(|role| role.0).collect();
            let role = &mut self.roles[id];
            for sup in supers.ids().map(|sup| &stated[sup as usize]) {
                role.ranges.extend(&sup.ranges);
                role.begins.extend(&sup.begins);
                role.ends.extend(&sup.ends);
            }
            role.supers = supers;
        }
    }

    /// Each superrole, with the last step of a shortest way up to it.
    fn ascend(&self, start: RoleId) -> FxHashMap<RoleId, Option<(RoleId, AxiomId)>> {
        let mut reached = FxHashMap::from_iter([(start, None)]);
        let mut queue = VecDeque::from([start]);
        while let Some(role) = queue.pop_front() {
            for &(sup, axiom) in &self[role].told {
                reached.entry(sup).or_insert_with(|| {
                    queue.push_back(sup);
                    Some((role, axiom))
                });
            }
        }
        reached
    }

    #[inline]
    pub fn is_below(&self, sub: RoleId, sup: RoleId) -> bool {
        self[sub].supers.contains(sup.0)
    }

    /// The axioms that put `sub` below `sup`.
    pub fn why_below(&self, sub: RoleId, sup: RoleId) -> Vec<AxiomId> {
        let reached = self.ascend(sub);
        let steps = std::iter::successors(reached[&sup], |(role, _)| reached[role]);
        steps.map(|(_, axiom)| axiom).collect()
    }
}

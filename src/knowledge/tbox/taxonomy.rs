//! The labels as a tree of families, and the decision from its top down.
//!
//! A sure water may be split among Sea, Lake and River, and then lose to a rock though it is likelier. So the family is
//! chosen first, by the sum of its members' degrees, and then the member.

use crate::knowledge::{ConceptId, Domain};
use crate::vector;

/// For each label, the families that it is decided under, from the top down to its own concept.
#[derive(Clone)]
pub struct Taxonomy {
    paths: Vec<Vec<ConceptId>>,
}

impl Taxonomy {
    pub fn new(domain: &Domain, labels: impl Iterator<Item = ConceptId>) -> Self {
        Self { paths: labels.map(|label| domain.families(label)).collect() }
    }

    /// A label's families, from the top down to its own concept.
    pub fn path(&self, label: usize) -> &[ConceptId] {
        &self.paths[label]
    }

    /// The label that wins with these degrees. The first wins a tie, and 0 if no degree is above 0.
    pub fn decide(&self, degrees: &[f32]) -> usize {
        let mut members: Vec<usize> = (0..degrees.len()).filter(|&label| degrees[label] > 0.0).collect();
        for depth in 0.. {
            // A label that is itself the family competes with its own subclasses, as the branch `None`.
            let branch_of = |label: usize| self.paths[label].get(depth);
            let mut sums: Vec<(Option<&ConceptId>, f32)> = Vec::new();
            for &label in &members {
                match sums.iter_mut().find(|(branch, _)| *branch == branch_of(label)) {
                    Some((_, sum)) => *sum += degrees[label],
                    None => sums.push((branch_of(label), degrees[label])),
                }
            }
            let best = vector::argmax(sums.iter().map(|&(_, sum)| sum)).and_then(|best| sums[best].0);
            members.retain(|&label| branch_of(label) == best);
            if best.is_none() || members.len() == 1 {
                break;
            }
        }
        members.first().copied().unwrap_or(0)
    }

    /// The labels that share the smallest family with a concept, whose own families are `path`.
    pub fn nearest_kin(&self, path: &[ConceptId]) -> Vec<usize> {
        let within = |family: &ConceptId| -> Vec<usize> {
            (0..self.paths.len()).filter(|&label| self.paths[label].contains(family)).collect()
        };
        path.iter().rev().map(within).find(|kin| !kin.is_empty()).unwrap_or_default()
    }
}

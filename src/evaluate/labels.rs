//! A dataset's labels as concepts, and the pixels on which they meet ours.

use std::collections::BTreeMap;

use crate::dataset::LabelMask;
use crate::knowledge::{ConceptId, Domain, Knowledge};

/// Pixels by true and given label, as positions in [`Labels::names`].
pub(super) type Pixels = BTreeMap<(usize, usize), u64>;

/// The dataset's labels, and after them the domain's concepts for what matches none of those.
pub struct Labels<'a> {
    pub(super) domain: &'a Domain,
    pub(super) names: Vec<&'a str>,
    pub(super) concepts: Vec<Option<ConceptId>>,
    /// The concepts that a region can be given.
    given: Vec<ConceptId>,
    /// For each label, the first that means the same.
    canonical: Vec<usize>,
}

impl<'a> Labels<'a> {
    pub(super) fn new(labels: &'a [String], knowledge: &'a Knowledge) -> Self {
        let domain = knowledge.domain();
        let resolve = |label: &String| {
            let concept = domain.find(label).filter(|&id| id != ConceptId::UNKNOWN);
            let Some(chosen) = knowledge.chosen_classes() else { return concept };
            // The truth is gathered as results are, but where it is coarser than the classes.
            let concept = concept.unwrap_or(ConceptId::UNKNOWN);
            let class = knowledge.class_for(concept, &[]);
            let is_coarser =
                class == ConceptId::UNKNOWN && chosen.iter().any(|&chosen_class| domain.is_a(chosen_class, concept));
            Some(if is_coarser { concept } else { class })
        };
        let concepts: Vec<_> = labels.iter().map(resolve).collect();
        let name = |(label, concept): (&'a String, &Option<ConceptId>)| match concept {
            Some(class) if knowledge.chosen_classes().is_some() => domain.name(*class),
            _ => label.as_str(),
        };
        let same = |a: usize, b: usize| concepts[a].is_some() && concepts[a] == concepts[b];
        let canonical =
            (0..labels.len()).map(|label| (0..label).find(|&other| same(label, other)).unwrap_or(label)).collect();
        let names = labels.iter().zip(&concepts).map(name).chain(domain.ids().map(|id| domain.name(id))).collect();
        Self { domain, names, concepts, given: knowledge.shown_labels().collect(), canonical }
    }

    /// The label that a region counts as: its own, or else the most specific that it is in, so Sea is right where the
    /// truth says water. Sand that is a Beach counts as that, unless Beach is a label that it could have been given.
    pub(super) fn of(&self, given: ConceptId, types: &[ConceptId]) -> usize {
        let labels = self.concepts.iter().enumerate().filter_map(|(label, concept)| Some((label, (*concept)?)));
        let equal = labels.clone().filter(|&(_, concept)| concept == given);
        let has_own = equal.clone().next().is_some();
        let above = labels.clone().filter(|&(_, concept)| self.domain.is_a(given, concept));
        let derived =
            labels.filter(|(_, concept)| types.contains(concept) && !(has_own && self.given.contains(concept)));
        let is_below = |a, b| self.domain.is_a(a, b) && !self.domain.is_a(b, a);
        let best =
            equal.chain(above).chain(derived).reduce(|best, next| if is_below(next.1, best.1) { next } else { best });
        best.map_or(self.concepts.len() + given.index(), |(label, _)| label)
    }

    /// Counts the labelled pixels of a mask. `regions` has each pixel's region, and `given` each region's label.
    pub(super) fn compare(&self, truth: &LabelMask, regions: &[u16], given: &[usize]) -> Pixels {
        let mut pixels = Pixels::new();
        let mut done = 0;
        for run in regions.chunk_by(|a, b| a == b) {
            for part in truth.values[done..][..run.len()].chunk_by(|a, b| a == b).filter(|part| part[0] != 0) {
                *pixels.entry((self.canonical[usize::from(part[0]) - 1], given[usize::from(run[0])])).or_insert(0) +=
                    part.len() as u64;
            }
            done += run.len();
        }
        pixels
    }
}

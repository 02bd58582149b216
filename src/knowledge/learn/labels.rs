//! Which concepts a label trains.

use std::collections::BTreeSet;

use super::layer::{Context, Layer, Learned};
use super::samples::{Samples, Studied};
use crate::knowledge::example::Role;
use crate::knowledge::tbox::{ConceptId, Domain, Kind};
use crate::segment;

/// A neighbour counts for a logical concept when it has this share of the example's border with other concepts.
const NEIGHBOUR_SHARE: f32 = 0.2;

/// The concept whose looks an example of `label` shows: for a logical one, its nearest superclass that is not.
fn looks_of(domain: &Domain, label: ConceptId) -> ConceptId {
    if domain.concept(label).kind != Kind::Logical {
        return label;
    }
    let above = |concept| domain.ids().filter(move |&other| domain.is_a(concept, other));
    let plain = above(label).filter(|&other| domain.concept(other).kind != Kind::Logical);
    plain.max_by_key(|&other| (domain.concept(other).kind == Kind::Base, above(other).count())).unwrap_or(label)
}

/// The concepts that a region labelled `label` is one of, given those that regions can get.
///
/// A base concept means itself. A superclass such as Water means any of its subclasses among `trained`, so that it
/// contradicts none of them; where there is none, it is trained itself.
pub fn meant_by(domain: &Domain, label: ConceptId, trained: &[ConceptId]) -> Vec<ConceptId> {
    let label = looks_of(domain, label);
    let below: Vec<ConceptId> = trained.iter().copied().filter(|&concept| domain.is_a(concept, label)).collect();
    if domain.concept(label).kind == Kind::Base || below.is_empty() { vec![label] } else { below }
}

/// Adds the examples' concepts to the layer. Returns, for each term of each example, the concepts that it means.
pub fn enrol(layer: &mut Layer, domain: &Domain, studied: &[Studied]) -> Vec<Vec<Vec<usize>>> {
    let labels = |studied: &Studied| {
        studied.example.terms.iter().map(|term| domain.resolve(term).unwrap_or(ConceptId::UNKNOWN)).collect::<Vec<_>>()
    };
    let mut concepts = layer.resolve(domain);
    let mut trained: Vec<ConceptId> = layer.active().map(|concept| concepts[concept]).collect();
    let shown = studied.iter().filter(|studied| studied.example.role != Role::Rejected).flat_map(labels);
    let shown: BTreeSet<ConceptId> = shown.map(|label| looks_of(domain, label)).collect();
    // The most specific first, so that a superclass finds its subclasses trained.
    let mut shown: Vec<ConceptId> = shown.into_iter().collect();
    shown.sort_by_key(|&label| domain.ids().filter(|&other| domain.is_a(other, label)).count());
    for label in shown {
        if meant_by(domain, label, &trained) == [label] && !trained.contains(&label) {
            trained.push(label);
            if !concepts.contains(&label) {
                concepts.push(label);
                layer.concepts.push(Learned { term: domain.term(label), photos: 0 });
            }
        }
    }
    let mut meanings = Vec::new();
    for studied in studied {
        let meaning = |label| -> Vec<usize> {
            let meant = meant_by(domain, label, &trained).into_iter().filter(|meant| trained.contains(meant));
            meant.filter_map(|meant| concepts.iter().position(|&concept| concept == meant)).collect()
        };
        let meaning: Vec<Vec<usize>> = labels(studied).into_iter().map(meaning).collect();
        let alone = meaning.iter().filter(|concepts| concepts.len() == 1 && studied.example.role != Role::Rejected);
        alone
            .map(|concepts| concepts[0])
            .collect::<BTreeSet<_>>()
            .into_iter()
            .for_each(|concept| layer.concepts[concept].photos += 1);
        meanings.push(meaning);
    }
    meanings
}

/// For each concept of the layer, itself and then its superclasses there.
pub fn lineages(layer: &Layer, domain: &Domain) -> Vec<Vec<usize>> {
    let ids = layer.resolve(domain);
    let lineage = |concept: usize| {
        let above = layer.active().skip(1).filter(|&other| other != concept && domain.is_a(ids[concept], ids[other]));
        [concept].into_iter().chain(above).collect()
    };
    (0..ids.len()).map(lineage).collect()
}

/// For each logical concept among the labels, the neighbours that all its examples touch; or, where they have none in
/// common, those of each example. `concepts` has a concept for each own sample.
pub fn contexts(layer: &Layer, domain: &Domain, samples: &Samples, concepts: &[usize]) -> Vec<Context> {
    let ids = layer.resolve(domain);
    let mut seen: std::collections::BTreeMap<ConceptId, BTreeSet<BTreeSet<usize>>> = Default::default();
    let mut first = 0;
    for studied in samples.studied {
        let concepts = &concepts[first..][..studied.pixels.len()];
        first += studied.pixels.len();
        for (index, term) in studied.example.terms.iter().enumerate().filter(|_| studied.example.role != Role::Rejected)
        {
            let Some(logical) = domain.resolve(term).filter(|&label| looks_of(domain, label) != label) else {
                continue;
            };
            let is_other = |concept: usize| concept != 0 && !domain.is_a(ids[concept], looks_of(domain, logical));
            let neighbours = touched(studied, index, concepts, is_other);
            seen.entry(logical).or_default().extend((!neighbours.is_empty()).then_some(neighbours));
        }
    }
    let contexts = |(logical, examples): (ConceptId, BTreeSet<BTreeSet<usize>>)| {
        let common = examples.iter().cloned().reduce(|a, b| &a & &b).filter(|common| !common.is_empty());
        common.map_or(examples, |common| [common].into()).into_iter().map(move |neighbours| Context {
            logical: domain.term(logical),
            base: domain.term(looks_of(domain, logical)),
            neighbours: neighbours.into_iter().collect(),
        })
    };
    seen.into_iter().flat_map(contexts).collect()
}

/// The other concepts along the border of what one term marks, taken with the regions of its own kind that it joins.
fn touched(studied: &Studied, term: usize, concepts: &[usize], is_other: impl Fn(usize) -> bool) -> BTreeSet<usize> {
    use petgraph::visit::{Dfs, EdgeRef, NodeFiltered, Walker};
    let (map, mut borders) = (&studied.analysis.map, std::collections::BTreeMap::new());
    let (graph, areas) = (segment::neighbours(map), map.areas());
    let marked = |region: usize| studied.pixels[region].get(&term).is_some_and(|&pixels| 2 * pixels > areas[region]);
    let own_kind = NodeFiltered::from_fn(&graph, |node| {
        marked(node.index()) || (concepts[node.index()] != 0 && !is_other(concepts[node.index()]))
    });
    let starts = graph.node_indices().filter(|node| marked(node.index()));
    let body: BTreeSet<_> = starts.flat_map(|start| Dfs::new(&own_kind, start).iter(&own_kind)).collect();
    for edge in body.iter().flat_map(|&node| graph.edges(node)).filter(|edge| !body.contains(&edge.target())) {
        *borders.entry(concepts[edge.target().index()]).or_insert(0) += edge.weight().length();
    }
    borders.retain(|&concept, _| is_other(concept));
    let total: u32 = borders.values().sum();
    borders
        .into_iter()
        .filter(|&(_, length)| length as f32 >= NEIGHBOUR_SHARE * total as f32)
        .map(|(concept, _)| concept)
        .collect()
}

//! Which concepts a label trains.

use std::collections::{BTreeMap, BTreeSet};

use super::layer::{Context, Layer, Learned};
use super::measurements::{MeasuredExample, Measurements};
use super::samples::Samples;
use crate::knowledge::ontology::domain::{ConceptId, Domain, Kind};
use crate::knowledge::storage::example::Role;
use crate::logic::Ontology;
use crate::logic::model::{Component, Expression};
use crate::logic::shorthand::class;

/// A neighbour counts for a logical concept when it has this share of the example's border with other concepts.
const NEIGHBOUR_SHARE: f32 = 0.2;

/// The conditions that the domain ontology gives as enough for a concept.
pub fn definitions(domain: &Domain, concept: ConceptId) -> Vec<&Expression> {
    let defined = class(&domain.concept(concept).iri);
    let mut conditions = Vec::new();
    for axiom in domain.ontologies().iter().flat_map(Ontology::axioms) {
        match &axiom.component {
            Component::SubClassOf(axiom) if axiom.sup == defined && !matches!(axiom.sub, Expression::Class(_)) => {
                conditions.push(&axiom.sub);
            }
            Component::EquivalentClasses(classes) if classes.0.contains(&defined) => {
                conditions.extend(classes.0.iter().filter(|&other| *other != defined));
            }
            _ => {}
        }
    }
    conditions
}

/// The concept whose appearance an example of `label` shows. For a logical one, that is the nearest other kind that it
/// lies below, or that all its definitions start from: a lake is water, and by definition a river.
pub fn base_of(domain: &Domain, label: ConceptId) -> ConceptId {
    if domain.concept(label).kind != Kind::Logical {
        return label;
    }
    let conditions = definitions(domain, label);
    let starts_from = |condition: &Expression, concept: ConceptId| {
        let Expression::ObjectIntersectionOf(parts) = condition else { return false };
        let is_below = |part: &Expression| matches!(part, Expression::Class(part) if domain.by_iri(&part.0).is_some_and(|part| domain.is_a(part, concept)));
        parts.iter().any(is_below)
    };
    let defines =
        |concept| !conditions.is_empty() && conditions.iter().all(|condition| starts_from(condition, concept));
    let depth = |concept| domain.ids().filter(|&other| domain.is_a(concept, other)).count();
    let plain = domain.ids().filter(|&other| domain.concept(other).kind != Kind::Logical);
    let fitting = plain.filter(|&other| domain.is_a(label, other) || defines(other));
    fitting
        .max_by_key(|&other| (domain.concept(other).kind == Kind::Base, defines(other), depth(other)))
        .unwrap_or(label)
}

/// The concepts that a region labelled `label` is one of, given those that regions can get.
///
/// A base concept means itself. A superclass such as Water means any of its subclasses among `trained`, so that it
/// contradicts none of them; where there is none, it is trained itself.
pub fn concepts_for_label(domain: &Domain, label: ConceptId, trained: &[ConceptId]) -> Vec<ConceptId> {
    let label = base_of(domain, label);
    let is_below = |&concept: &ConceptId| domain.concept(label).kind != Kind::Base && domain.is_a(concept, label);
    let below: Vec<ConceptId> = trained.iter().copied().filter(is_below).collect();
    if below.is_empty() { vec![label] } else { below }
}

/// Adds the examples' concepts to the layer. Returns, for each term of each example, the concepts that it means.
pub fn enrol(layer: &mut Layer, domain: &Domain, measured: &[MeasuredExample]) -> Vec<Vec<Vec<usize>>> {
    let labels = |measured: &MeasuredExample| {
        measured.example.terms.iter().map(|term| domain.resolve(term).unwrap_or(ConceptId::UNKNOWN)).collect::<Vec<_>>()
    };
    let mut concepts = layer.resolve(domain);
    let mut trained: Vec<ConceptId> = layer.active().map(|concept| concepts[concept]).collect();
    let shown = measured.iter().filter(|measured| measured.example.role != Role::Rejected).flat_map(labels);
    let shown: BTreeSet<ConceptId> = shown.map(|label| base_of(domain, label)).collect();
    // The most specific first, so that a superclass finds its subclasses trained. Concepts that only later lessons bring
    // must not change this order, or a layer would depend on when it was made.
    let mut ordered: Vec<ConceptId> = shown.iter().copied().collect();
    ordered.sort_by_key(|&label| shown.iter().filter(|&&other| domain.is_a(other, label)).count());
    for label in ordered {
        if concepts_for_label(domain, label, &trained) == [label] && !trained.contains(&label) {
            trained.push(label);
            if !concepts.contains(&label) {
                concepts.push(label);
                layer.concepts.push(Learned { term: domain.term(label), photos: 0 });
            }
        }
    }
    let mut term_concepts = Vec::new();
    for measured in measured {
        let finer: Vec<ConceptId> = measured.hints.finer.iter().filter_map(|iri| domain.by_iri(iri)).collect();
        let concepts_of = |label| -> Vec<usize> {
            let mut denoted = concepts_for_label(domain, label, &trained);
            if let (&[single], Role::Trained) = (&denoted[..], measured.example.role) {
                // A dataset without a label for clouds calls them sky.
                let is_apart = |below| {
                    finer
                        .iter()
                        .any(|&other| other != single && domain.is_a(below, other) && domain.is_a(other, single))
                };
                denoted.extend(
                    trained.iter().filter(|&&below| below != single && domain.is_a(below, single) && !is_apart(below)),
                );
            }
            let denoted = denoted.into_iter().filter(|denoted| trained.contains(denoted));
            denoted.filter_map(|denoted| concepts.iter().position(|&concept| concept == denoted)).collect()
        };
        let of_terms: Vec<Vec<usize>> = labels(measured).into_iter().map(concepts_of).collect();
        let leads =
            |denoted: &&Vec<usize>| denoted.iter().all(|&other| domain.is_a(concepts[other], concepts[denoted[0]]));
        let shown = of_terms
            .iter()
            .filter(leads)
            .filter_map(|denoted| denoted.first())
            .filter(|_| measured.example.role != Role::Rejected);
        for &concept in shown.collect::<BTreeSet<_>>() {
            layer.concepts[concept].photos += 1;
        }
        term_concepts.push(of_terms);
    }
    term_concepts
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
/// common, those of each example. `concepts` has a concept for each of the examples' samples.
pub fn contexts(layer: &Layer, domain: &Domain, samples: &Samples, concepts: &[usize]) -> Vec<Context> {
    let ids = layer.resolve(domain);
    let mut seen: BTreeMap<ConceptId, BTreeSet<BTreeSet<usize>>> = Default::default();
    let mut first = 0;
    for measured in samples.measured {
        let concepts = &concepts[first..][..measured.measurements.segments.len()];
        first += measured.measurements.segments.len();
        for (index, term) in
            measured.example.terms.iter().enumerate().filter(|_| measured.example.role != Role::Rejected)
        {
            let Some(logical) = domain.resolve(term) else { continue };
            let base = base_of(domain, logical);
            if base == logical {
                continue;
            }
            let is_other = |concept: usize| concept != 0 && !domain.is_a(ids[concept], base);
            let neighbours = touched(&measured.measurements, index, concepts, is_other);
            seen.entry(logical).or_default().extend((!neighbours.is_empty()).then_some(neighbours));
        }
    }
    let contexts = |(logical, examples): (ConceptId, BTreeSet<BTreeSet<usize>>)| {
        let common = examples.iter().cloned().reduce(|a, b| &a & &b).filter(|common| !common.is_empty());
        common.map_or(examples, |common| [common].into()).into_iter().map(move |neighbours| Context {
            logical: domain.term(logical),
            base: domain.term(base_of(domain, logical)),
            neighbours: neighbours.into_iter().collect(),
        })
    };
    seen.into_iter().flat_map(contexts).collect()
}

/// The other concepts along the border of what one term marks, taken with the segments of its own kind that it joins.
fn touched(
    measurements: &Measurements,
    term: usize,
    concepts: &[usize],
    is_other: impl Fn(usize) -> bool,
) -> BTreeSet<usize> {
    let is_marked = |index: usize| {
        measurements.segments[index]
            .pixels
            .get(&term)
            .is_some_and(|&marked| 2 * marked > measurements.segments[index].area)
    };
    let is_own_kind = |index: usize| is_marked(index) || concepts[index] != 0 && !is_other(concepts[index]);
    let mut sets = petgraph::unionfind::UnionFind::new(concepts.len());
    for &(one, other, _) in measurements.borders.iter().filter(|border| is_own_kind(border.0) && is_own_kind(border.1))
    {
        sets.union(one, other);
    }
    let bodies: BTreeSet<usize> =
        (0..concepts.len()).filter(|&index| is_marked(index)).map(|index| sets.find(index)).collect();
    let mut borders = BTreeMap::new();
    for &(one, other, length) in &measurements.borders {
        if let [(_, true), (outside, false)] | [(outside, false), (_, true)] =
            [one, other].map(|end| (end, bodies.contains(&sets.find(end))))
        {
            *borders.entry(concepts[outside]).or_insert(0) += length;
        }
    }
    borders.retain(|&concept, _| is_other(concept));
    let total: u32 = borders.values().sum();
    borders
        .into_iter()
        .filter(|&(_, length)| length as f32 >= NEIGHBOUR_SHARE * total as f32)
        .map(|(concept, _)| concept)
        .collect()
}

//! Neighbours of one concept merge, and the reasoner finds logical concepts and scenes among the merged regions.

use petgraph::unionfind::UnionFind;
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;

use super::Region;
use super::segments::{Labelled, Segments};
use crate::features::{self, Evidence, Link, Value};
use crate::knowledge::{Concept, ConceptId, Kind, Knowledge, RegionABox, RegionAssertions};
use crate::logic::{ABox, IndividualId};
use crate::segment::{self, Bounds, Partition};
use crate::words::{self, Part};

/// A merged region has the colours and textures that cover this share of it: a sunset's sky is orange and blue.
const FACT_SHARE: f32 = 0.2;
/// Once a concept reaches its least cover, each of its regions counts if it has this share of that least cover.
const PIECE_SHARE: f32 = 0.1;

/// A sibling with this share of a label's degree is too close to call.
const TOO_CLOSE: f32 = 0.75;

pub(super) struct Merged {
    pub map: Partition,
    /// Each segment's region.
    pub region_of: Vec<usize>,
    pub regions: Vec<Region>,
    pub links: Vec<Link>,
    pub abox: ABox,
    pub photo: IndividualId,
    pub individuals: Vec<IndividualId>,
}

/// The photo and its merged regions, with their facts, labels and relations.
fn region_abox(segments: &Segments, regions: &[Region], links: &[Link]) -> RegionABox {
    let knowledge = &*segments.knowledge;
    let signature = &knowledge.signature;
    let mut graph = RegionABox::new(knowledge.reasoner(), signature, regions.len());
    for (position, region) in regions.iter().enumerate() {
        let taught = region.taught.filter(|&taught| !knowledge.domain().is_a(region.concept, taught));
        let labels = taught.into_iter().chain([region.concept]).map(|concept| knowledge.class(concept)).collect();
        let assertions =
            RegionAssertions { types: &segments.common_types, facts: &region.facts, labels, counts: region.counts };
        graph.assert_region(signature, position, assertions);
    }
    signature.assert_links(&mut graph.abox, &graph.regions, links.iter().copied());
    graph
}

/// OWL cannot say that something is missing. So a non-concept with `core:unless` is asserted of each region that is in
/// the class that it denies, and is not entailed to be in one that excuses it.
fn assert_absences(knowledge: &Knowledge, abox: &mut ABox, regions: Vec<IndividualId>) {
    let domain = knowledge.domain();
    let mut absences = Vec::new();
    for id in domain.ids() {
        let Concept { kind: Kind::NonConcept(denied), unless, .. } = domain.concept(id) else { continue };
        let has = |region, concept: &ConceptId| abox.has_type(region, knowledge.class(*concept));
        let lacks = |&&region: &&IndividualId| {
            !unless.is_empty() && has(region, denied) && !unless.iter().any(|excuse| has(region, excuse))
        };
        absences.extend(regions.iter().filter(lacks).map(|&region| (region, knowledge.class(id))));
    }
    for (region, class) in absences {
        abox.assert_type(region, class);
    }
    abox.saturate();
}

/// A region's label and its degree, given its mean degrees: the superclass, where a sibling is too close to call.
fn shown(segments: &Segments, label: usize, degrees: &[f32]) -> (ConceptId, f32) {
    let domain = segments.knowledge.domain();
    let leaf = segments.concept(label);
    if !segments.knowledge.is_calibrated() {
        return (leaf, degrees[label]);
    }
    let close = (1..degrees.len()).filter(|&other| other != label && degrees[other] >= TOO_CLOSE * degrees[label]);
    let holds_both = |above: &ConceptId| close.clone().any(|other| domain.is_a(segments.concept(other), *above));
    let above = domain.ids().filter(|&id| domain.concept(id).is_fallback && domain.is_a(leaf, id)).filter(holds_both);
    let concept = above.reduce(|best, next| if domain.is_a(next, best) { next } else { best }).unwrap_or(leaf);
    // A sky is no less sure for perhaps being a cloud.
    (concept, segments.degree_within(degrees, concept))
}

/// What a dataset's mask calls a segment, if that is not its label but a superclass or a logical concept.
fn stated_class(segments: &Segments, segment: usize, label: usize) -> Option<ConceptId> {
    let corrected = &segments.corrected[segment];
    corrected.taught.filter(|&class| corrected.is_exact && class != segments.concept(label))
}

/// The classes of the domain that an individual is in.
pub(super) fn concepts_of(knowledge: &Knowledge, abox: &ABox, individual: IndividualId) -> Vec<ConceptId> {
    knowledge.domain().ids().filter(|&concept| abox.has_type(individual, knowledge.class(concept))).collect()
}

pub(super) fn merge(segments: &Segments, state: &Labelled) -> Merged {
    let knowledge = &*segments.knowledge;
    // What was taught as a lake is one, even amid other water. Outside the plot, everything is one.
    let key = |segment: usize| {
        let label = state.labels[segment];
        let beyond = segments.corrected[segment]
            .taught
            .filter(|&taught| !knowledge.domain().is_a(segments.concept(label), taught));
        segments.in_plot[segment].then_some((label, beyond.or(stated_class(segments, segment, label))))
    };
    let mut sets = UnionFind::new(state.labels.len());
    for (a, b) in segments.neighbours.edge_references().map(|edge| (edge.source().index(), edge.target().index())) {
        if key(a) == key(b) {
            sets.union(a, b);
        }
    }
    let (map, region_of) = segments.analysis.map.joined(&sets.into_labeling());
    let mut members = vec![Vec::new(); map.count()];
    for (segment, &region) in region_of.iter().enumerate() {
        members[region].push(segment);
    }
    let shapes = map.bounds().into_iter().zip(features::frame(&map));
    let mut regions: Vec<Region> = members
        .iter()
        .zip(shapes)
        .map(|(members, (bounds, frame))| describe(segments, state, members, bounds, frame))
        .collect();

    let mut covers = vec![0.0; knowledge.domain().concepts().len()];
    for region in &regions {
        covers[region.concept.index()] += region.cover;
    }
    for region in &mut regions {
        let least = knowledge.domain().concept(region.concept).least_cover;
        region.counts =
            region.cover > 0.0 && covers[region.concept.index()] >= least && region.cover >= PIECE_SHARE * least;
    }
    let mut links = features::region_links(&map, &segment::neighbours(&map));
    links.retain(|link| regions[link.from].counts && regions[link.to].counts);

    let RegionABox { mut abox, photo, regions: individuals } = region_abox(segments, &regions, &links);
    let parts: Vec<Part> = regions
        .iter()
        .map(|region| Part { shares: region.zones, cover: region.cover, counts: region.counts })
        .collect();
    words::assert_phrase_matches(&mut abox, &segments.phrase_matches, photo, &individuals, &parts);
    for &condition in &segments.conditions {
        abox.assert_type(photo, knowledge.signature.conditions[condition as usize]);
    }
    for time in &segments.times {
        abox.assert_type(photo, *time);
    }
    abox.saturate();
    assert_absences(
        knowledge,
        &mut abox,
        regions.iter().zip(&individuals).filter(|(region, _)| region.counts).map(|pair| *pair.1).collect(),
    );
    for (region, &individual) in regions.iter_mut().zip(&individuals) {
        region.types = concepts_of(knowledge, &abox, individual);
    }
    Merged { map, region_of, regions, links, abox, photo, individuals }
}

fn describe(segments: &Segments, state: &Labelled, members: &[usize], bounds: Bounds, frame: [Value; 6]) -> Region {
    let analysis = &segments.analysis;
    let in_plot = segments.in_plot[members[0]];
    let area: u32 = members.iter().map(|&member| segments.areas[member]).sum();
    let plot_area: u32 =
        segments.areas.iter().zip(&segments.in_plot).map(|(&area, &inside)| area * u32::from(inside)).sum();
    let share = |member: usize| segments.areas[member] as f32 / area as f32;
    let mut shares = FxHashMap::default();
    let mut taught = FxHashMap::default();
    for &member in members {
        let appearance =
            analysis.segments[member].facts.0.into_iter().filter(|value| value.feature().evidence() <= Evidence::T);
        for value in appearance.flat_map(Value::with_superclasses) {
            *shares.entry(value).or_insert(0.0) += share(member);
        }
        if let Some(concept) = segments.corrected[member].taught {
            *taught.entry(concept).or_insert(0.0) += share(member);
        }
    }
    let mut facts: Vec<Value> =
        shares.into_iter().filter(|&(_, share)| share >= FACT_SHARE).map(|(value, _)| value).chain(frame).collect();
    facts.sort_unstable();
    let scale = |at: usize, full: u32, working: usize| (at as f64 * f64::from(full) / working as f64).round() as u32;
    let [left, right] = [bounds.left, bounds.right].map(|x| scale(x, analysis.width, analysis.map.width()));
    let [top, bottom] = [bounds.top, bounds.bottom].map(|y| scale(y, analysis.height, analysis.map.height()));
    let label = state.labels[members[0]];
    let mut degrees = vec![0.0; segments.knowledge.candidates.len()];
    for &member in members {
        crate::vector::add_scaled(&mut degrees, share(member), &segments.degrees(state, member));
    }
    let is_open = members.iter().all(|&member| segments.corrected[member].taught.is_none());
    let leaf = if in_plot { segments.concept(label) } else { ConceptId::UNKNOWN };
    let (concept, degree) = match stated_class(segments, members[0], label) {
        Some(class) if in_plot => (class, segments.degree_within(&degrees, class).max(degrees[label])),
        None if in_plot && is_open => shown(segments, label, &degrees),
        _ => (leaf, degrees[label]),
    };
    Region {
        concept,
        leaf,
        types: Vec::new(),
        degree: degree.min(1.0),
        cover: if in_plot { area as f32 / plot_area as f32 } else { 0.0 },
        bbox: [left, top, right - left, bottom - top],
        counts: false,
        taught: taught.into_iter().find(|&(_, share)| share > 0.5).map(|(concept, _)| concept),
        facts,
        zones: segments
            .description
            .as_ref()
            .map(|description| description.shares(members.iter().map(|&member| (member, share(member)))))
            .unwrap_or_default(),
    }
}

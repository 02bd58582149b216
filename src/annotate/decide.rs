//! From degrees to labels: the family first and then its member, and one kind for a connected body.

use nalgebra::DMatrix;
use petgraph::unionfind::UnionFind;
use petgraph::visit::EdgeRef;

use super::segments::Segments;
use crate::vector;

/// A label for each segment.
pub(super) struct Decision {
    /// Positions in [`Knowledge::labels`](crate::Knowledge::labels).
    pub labels: Vec<usize>,
    pub decided_by: Vec<DecidedBy>,
}

/// Whose degrees a segment's label follows.
#[derive(Clone, Copy)]
pub(super) enum DecidedBy {
    Own,
    /// Those of the segments that look like it, among the members of its family.
    Alike,
    /// Those of the connected body that it is part of.
    Body,
}

/// For each segment and label, its degree; or `None` where a constraint has barred the label. Unknown is never barred.
pub(super) type Options = Vec<Vec<Option<f32>>>;

pub(super) fn decide(segments: &Segments, options: &Options) -> Decision {
    let mut decided_by = vec![DecidedBy::Own; options.len()];
    let Some(votes) = &segments.votes else {
        // The paper's degrees are no likelihoods, so their sums mean nothing.
        let best = |options: &Vec<Option<f32>>| vector::argmax(options.iter().map(|degree| degree.unwrap_or(-1.0)));
        return Decision { labels: options.iter().map(|options| best(options).unwrap_or(0)).collect(), decided_by };
    };
    let taxonomy = &segments.knowledge.taxonomy;
    let count = segments.knowledge.candidates.len();
    let degrees = DMatrix::from_fn(options.len(), count, |segment, label| options[segment][label].unwrap_or(0.0));
    let voted = votes * &degrees;

    // A segment's own degrees choose its family, so a small thing outlasts its surroundings. Near twins within that
    // family are close calls, and all that looks alike makes them together.
    let mut labels = Vec::new();
    for (segment, options) in options.iter().enumerate() {
        let unvoted = taxonomy.decide(&Vec::from_iter(degrees.row(segment).iter().copied()));
        let is_member = |label: usize| options[label].is_some() && taxonomy.path(label)[0] == taxonomy.path(unvoted)[0];
        let members = (0..count).map(|label| if is_member(label) { voted[(segment, label)] } else { 0.0 });
        // The scorer has already judged a taught concept together with what looks alike.
        let is_settled = segments.corrected[segment].is_marked || segments.knowledge.candidates[unvoted].needs_grade;
        let label = if is_settled { unvoted } else { taxonomy.decide(&Vec::from_iter(members)) };
        if label != unvoted {
            decided_by[segment] = DecidedBy::Alike;
        }
        labels.push(label);
    }
    for body in bodies(segments, &labels) {
        let Some(kind) = kind_of(segments, options, &body, labels[body[0]]) else { continue };
        for member in body {
            if std::mem::replace(&mut labels[member], kind) != kind {
                decided_by[member] = DecidedBy::Body;
            }
        }
    }
    Decision { labels, decided_by }
}

/// The label of a whole body, of which one part has `some_label`. It has none if constraints leave no kind that all its
/// parts may have.
fn kind_of(segments: &Segments, options: &Options, body: &[usize], some_label: usize) -> Option<usize> {
    let family = body_family(segments, some_label);
    let sum = |label: usize| -> Option<f32> {
        if body_family(segments, label) != family {
            return None;
        }
        body.iter().map(|&member| Some(options[member][label]? * segments.areas[member] as f32)).sum()
    };
    let sums: Vec<f32> = (0..segments.knowledge.candidates.len()).map(|label| sum(label).unwrap_or(0.0)).collect();
    Some(segments.knowledge.taxonomy.decide(&sums)).filter(|&kind| kind != 0)
}

/// For a label that only whole bodies have, its topmost family.
fn body_family(segments: &Segments, label: usize) -> Option<crate::ConceptId> {
    let knowledge = &segments.knowledge;
    knowledge.domain().concept(segments.concept(label)).is_whole_body.then(|| knowledge.taxonomy.path(label)[0])
}

/// The segments of each connected body. What the user has corrected is part of none.
fn bodies(segments: &Segments, labels: &[usize]) -> Vec<Vec<usize>> {
    let family =
        |segment: usize| body_family(segments, labels[segment]).filter(|_| !segments.corrected[segment].is_marked);
    let mut sets = UnionFind::new(labels.len());
    for edge in segments.neighbours.edge_references() {
        let (one, other) = (edge.source().index(), edge.target().index());
        if family(one).is_some() && family(one) == family(other) {
            sets.union(one, other);
        }
    }
    let mut bodies = vec![Vec::new(); labels.len()];
    for (segment, body) in sets.into_labeling().into_iter().enumerate() {
        bodies[body].push(segment);
    }
    bodies.retain(|body| body.len() > 1);
    bodies
}

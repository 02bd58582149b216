//! Spatial relations between regions.

use petgraph::visit::EdgeRef;
use serde::{Deserialize, Serialize};

use crate::segment::{Neighbours, Partition};

/// How one region lies to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Relation {
    /// Higher in the columns that they share. They need not touch.
    IsAbove,
    /// The inverse of [`Relation::IsAbove`].
    IsBelow,
    /// Touching, and directly below.
    LiesBeneath,
    /// The inverse of [`Relation::LiesBeneath`].
    LiesOn,
    /// Touching, and side by side.
    LiesBeside,
    /// Touching, and surrounded by it. Like the next two, it holds only between merged regions.
    IsInside,
    /// To the left in the rows that they share. They need not touch.
    IsLeftOf,
    /// The inverse of [`Relation::IsLeftOf`].
    IsRightOf,
}

impl Relation {
    /// Every relation.
    pub const ALL: [Self; 8] = [
        Self::IsAbove,
        Self::IsBelow,
        Self::LiesBeneath,
        Self::LiesOn,
        Self::LiesBeside,
        Self::IsInside,
        Self::IsLeftOf,
        Self::IsRightOf,
    ];
    /// Those that hold between segments, and so can be learned as evidence.
    pub const OF_SEGMENTS: [Self; 5] =
        [Self::IsAbove, Self::IsBelow, Self::LiesBeneath, Self::LiesOn, Self::LiesBeside];

    /// The object property that states it.
    pub fn property(self) -> &'static str {
        match self {
            Self::IsAbove => "isAbove",
            Self::IsBelow => "isBelow",
            Self::LiesBeneath => "liesBeneath",
            Self::LiesOn => "liesOn",
            Self::LiesBeside => "liesBeside",
            Self::IsInside => "isInside",
            Self::IsLeftOf => "isLeftOf",
            Self::IsRightOf => "isRightOf",
        }
    }

    /// The relation seen from the other region, if that has a name.
    pub fn inverse(self) -> Option<Self> {
        match self {
            Self::IsAbove => Some(Self::IsBelow),
            Self::IsBelow => Some(Self::IsAbove),
            Self::LiesBeneath => Some(Self::LiesOn),
            Self::LiesOn => Some(Self::LiesBeneath),
            Self::LiesBeside => Some(Self::LiesBeside),
            Self::IsInside => None,
            Self::IsLeftOf => Some(Self::IsRightOf),
            Self::IsRightOf => Some(Self::IsLeftOf),
        }
    }

    /// Whether it holds only between regions that touch.
    pub fn is_touching(self) -> bool {
        !matches!(self, Self::IsAbove | Self::IsBelow | Self::IsLeftOf | Self::IsRightOf)
    }
}

/// A relation from one region to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// The subject.
    pub from: usize,
    /// How it lies.
    pub relation: Relation,
    /// The object.
    pub to: usize,
}

/// Two regions share columns when they share this much of the narrower one's.
const SHARED_COLUMNS: f32 = 0.3;
/// One is above the other when it is so in this share of those columns.
const HIGHER_COLUMNS: f32 = 0.8;
/// A border counts for a relation when this share of it runs that way.
const BORDER_SHARE: f32 = 0.3;
/// How many evenly spaced columns are looked at, at most.
const COLUMNS: usize = 80;

/// A region is inside the one with which it shares this much of its border.
const INSIDE_SHARE: f32 = 0.75;

fn both_ways(from: usize, relation: Relation, to: usize) -> impl Iterator<Item = Link> {
    [Link { from, relation, to }].into_iter().chain(relation.inverse().map(|relation| Link {
        from: to,
        relation,
        to: from,
    }))
}

/// Every relation between merged regions.
pub fn region_links(map: &Partition, neighbours: &Neighbours) -> Vec<Link> {
    let mut links = links(map, neighbours);
    let bounds = map.bounds();
    for (a, b) in (0..map.count()).flat_map(|a| (0..map.count()).map(move |b| (a, b))).filter(|(a, b)| a != b) {
        let (one, other) = (bounds[a], bounds[b]);
        let shares_rows = one.top.max(other.top) < one.bottom.min(other.bottom);
        if shares_rows && one.left.midpoint(one.right) < other.left && one.right <= other.left.midpoint(other.right) {
            links.extend(both_ways(a, Relation::IsLeftOf, b));
        }
    }
    for node in neighbours.node_indices() {
        let whole: u32 = neighbours.edges(node).map(|edge| edge.weight().length()).sum();
        for edge in neighbours.edges(node).filter(|edge| edge.weight().length() as f32 >= INSIDE_SHARE * whole as f32) {
            let (from, to) = (node.index(), edge.target().index());
            let inner = bounds[from];
            let outer = bounds[to];
            if outer.left <= inner.left
                && inner.right <= outer.right
                && outer.top <= inner.top
                && inner.bottom <= outer.bottom
                && inner != outer
            {
                links.extend(both_ways(from, Relation::IsInside, to));
            }
        }
    }
    links
}

/// The relations between segments, in both directions.
pub fn links(map: &Partition, neighbours: &Neighbours) -> Vec<Link> {
    let mut links = Vec::new();
    let mut add = |from, relation, to| links.extend(both_ways(from, relation, to));
    let count = map.count();
    let higher = column_orders(map);
    for (a, b) in (0..count).flat_map(|a| (0..count).map(move |b| (a, b))) {
        let above = f32::from(higher[a * count + b]);
        if a != b && above > 0.0 {
            let shared = above + f32::from(higher[b * count + a]);
            let narrower = f32::from(higher[a * count + a].min(higher[b * count + b]));
            if shared >= SHARED_COLUMNS * narrower && above >= HIGHER_COLUMNS * shared {
                add(a, Relation::IsAbove, b);
            }
        }
    }
    for edge in neighbours.edge_references() {
        let border = edge.weight();
        let ways = [
            (Relation::LiesOn, border.over),
            (Relation::LiesBeneath, border.under),
            (Relation::LiesBeside, border.beside),
        ];
        // Three shares sum to 1, so touching regions always get a relation.
        for (relation, _) in ways.into_iter().filter(|way| way.1 as f32 >= BORDER_SHARE * border.length() as f32) {
            add(edge.source().index(), relation, edge.target().index());
        }
    }
    links
}

/// For each pair `(a, b)`, in how many columns the middle of `a` is above that of `b`; for `(a, a)`, in how many it is.
fn column_orders(map: &Partition) -> Vec<u8> {
    let count = map.count();
    let width = map.width();
    let mut higher = vec![0; count * count];
    let mut depths = vec![(0, 0); count];
    let mut present = Vec::new();
    let columns = COLUMNS.min(width);
    for x in (0..columns).map(|column| (2 * column + 1) * width / (2 * columns)) {
        for (y, &id) in map.ids()[x..].iter().step_by(width).enumerate() {
            let (sum, pixels) = &mut depths[usize::from(id)];
            if *pixels == 0 {
                present.push(usize::from(id));
            }
            *sum += y;
            *pixels += 1;
        }
        present.sort_by(|&a, &b| (depths[a].0 * depths[b].1).cmp(&(depths[b].0 * depths[a].1)));
        for (rank, &upper) in present.iter().enumerate() {
            for &lower in &present[rank..] {
                higher[upper * count + lower] += 1;
            }
            depths[upper] = (0, 0);
        }
        present.clear();
    }
    higher
}

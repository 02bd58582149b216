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
}

impl Relation {
    /// Every relation.
    pub const ALL: [Self; 5] = [Self::IsAbove, Self::IsBelow, Self::LiesBeneath, Self::LiesOn, Self::LiesBeside];

    /// The object property that states it.
    pub fn property(self) -> &'static str {
        match self {
            Self::IsAbove => "isAbove",
            Self::IsBelow => "isBelow",
            Self::LiesBeneath => "liesBeneath",
            Self::LiesOn => "liesOn",
            Self::LiesBeside => "liesBeside",
        }
    }

    /// The relation seen from the other region.
    pub fn inverse(self) -> Self {
        match self {
            Self::IsAbove => Self::IsBelow,
            Self::IsBelow => Self::IsAbove,
            Self::LiesBeneath => Self::LiesOn,
            Self::LiesOn => Self::LiesBeneath,
            Self::LiesBeside => Self::LiesBeside,
        }
    }

    /// Whether it holds only between regions that touch.
    pub fn is_touching(self) -> bool {
        !matches!(self, Self::IsAbove | Self::IsBelow)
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

/// Every relation between the regions, in both directions.
pub fn links(map: &Partition, neighbours: &Neighbours) -> Vec<Link> {
    let mut links = Vec::new();
    let mut add = |from, relation: Relation, to| {
        links.extend([Link { from, relation, to }, Link { from: to, relation: relation.inverse(), to: from }]);
    };
    let (count, higher) = (map.count(), column_orders(map));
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
    let (count, width) = (map.count(), map.width());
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
            (*sum, *pixels) = (*sum + y, *pixels + 1);
        }
        present.sort_by(|&a, &b| (depths[a].0 * depths[b].1).cmp(&(depths[b].0 * depths[a].1)));
        for (rank, &upper) in present.iter().enumerate() {
            present[rank..].iter().for_each(|&lower| higher[upper * count + lower] += 1);
            depths[upper] = (0, 0);
        }
        present.clear();
    }
    higher
}

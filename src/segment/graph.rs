//! The graph of touching regions.

use petgraph::graph::{NodeIndex, UnGraph};

use super::Partition;

/// The border that two regions share, counted in pixel edges. An edge's source is the region with the lower number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Border {
    /// Where the source lies directly above the target.
    pub over: u32,
    /// Where the source lies directly below the target.
    pub under: u32,
    /// Where they lie side by side.
    pub beside: u32,
}

impl Border {
    /// The whole length.
    pub fn length(self) -> u32 {
        self.over + self.under + self.beside
    }
}

/// Node `n` is region `n`.
pub type Neighbours = UnGraph<(), Border>;

/// Finds which regions touch, and how.
pub fn neighbours(map: &Partition) -> Neighbours {
    let mut graph = Neighbours::default();
    for _ in 0..map.count() {
        graph.add_node(());
    }
    let mut edges = vec![Vec::new(); map.count()];
    map.for_each_border(|one, other, stacked| {
        let [first, second] = [one, other].map(|pixel| usize::from(map.ids()[pixel]));
        let (source, target) = (first.min(second), first.max(second));
        // A border goes on for a while, so the newest edge is the likeliest.
        let edge =
            edges[source].iter().rfind(|(other, _)| *other == target).map(|&(_, edge)| edge).unwrap_or_else(|| {
                let edge = graph.add_edge(NodeIndex::new(source), NodeIndex::new(target), Border::default());
                edges[source].push((target, edge));
                edge
            });
        match (stacked, first == source) {
            (true, true) => graph[edge].over += 1,
            (true, false) => graph[edge].under += 1,
            (false, _) => graph[edge].beside += 1,
        }
    });
    graph
}

//! The graph of touching regions.

use petgraph::graph::{EdgeIndex, NodeIndex, UnGraph};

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
    // A border goes on for a while, so the edge that a region used last is the likeliest.
    let mut latest = vec![(usize::MAX, EdgeIndex::end()); map.count()];
    map.for_each_border(|one, other, stacked| {
        let [first, second] = [one, other].map(|pixel| usize::from(map.ids()[pixel]));
        let source = first.min(second);
        let target = first.max(second);
        if latest[first].0 != second {
            let known = edges[source].iter().rfind(|(other, _)| *other == target).map(|&(_, edge)| edge);
            let edge = known.unwrap_or_else(|| {
                let edge = graph.add_edge(NodeIndex::new(source), NodeIndex::new(target), Border::default());
                edges[source].push((target, edge));
                edge
            });
            latest[first] = (second, edge);
        }
        let (_, edge) = latest[first];
        match (stacked, first == source) {
            (true, true) => graph[edge].over += 1,
            (true, false) => graph[edge].under += 1,
            (false, _) => graph[edge].beside += 1,
        }
    });
    graph
}

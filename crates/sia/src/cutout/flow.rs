//! Minimum cuts of pixel grids, by the two search trees of Boykov and Kolmogorov (2004).

use std::collections::VecDeque;

/// The number of a pixel's neighbours. Direction `d` is opposite to `DIRECTIONS - 1 - d`.
pub const DIRECTIONS: usize = 8;
const NO_NODE: u32 = u32::MAX;
/// Values of `Node::parent` that are not directions.
const TERMINAL: u8 = 8;
const ORPHAN: u8 = 9;

#[derive(Clone, Copy, PartialEq)]
enum Tree {
    Free,
    Source,
    Sink,
}

#[derive(Clone)]
struct Node {
    neighbours: [u32; DIRECTIONS],
    residuals: [i32; DIRECTIONS],
    /// Residual capacity from the source if positive, to the sink if negative.
    excess: i32,
    /// When `depth` was last known to be right.
    checked: u32,
    depth: u32,
    tree: Tree,
    parent: u8,
    is_active: bool,
}

/// A graph whose nodes have up to eight neighbours, to be cut between a source and a sink.
pub struct Grid {
    nodes: Vec<Node>,
    active: VecDeque<u32>,
    orphans: VecDeque<u32>,
    time: u32,
}

impl Grid {
    /// Unlinked nodes, each with what it costs more to put it on the sink's side than on the source's.
    pub fn new(preferences: impl IntoIterator<Item = i32>) -> Self {
        let node = |excess| Node {
            neighbours: [NO_NODE; DIRECTIONS],
            residuals: [0; DIRECTIONS],
            excess,
            checked: 0,
            depth: 1,
            tree: Tree::Free,
            parent: TERMINAL,
            is_active: false,
        };
        Self {
            nodes: preferences.into_iter().map(node).collect(),
            active: VecDeque::new(),
            orphans: VecDeque::new(),
            time: 0,
        }
    }

    /// Adds to a node's preference for the source.
    pub fn prefer(&mut self, node: u32, amount: i32) {
        self.node(node).excess += amount;
    }

    /// Makes it cost `weight` to part `from` and `to`, its neighbour in `direction`.
    pub fn link(&mut self, from: u32, direction: usize, to: u32, weight: i32) {
        for (from, direction, to) in [(from, direction, to), (to, opposite(direction), from)] {
            self.node(from).neighbours[direction] = to;
            self.node(from).residuals[direction] = weight;
        }
    }

    /// For each node, whether the cheapest cut leaves it with the source.
    pub fn cut(mut self) -> Vec<bool> {
        for index in 0..self.nodes.len() as u32 {
            if self.node(index).excess != 0 {
                self.node(index).tree = if self.node(index).excess > 0 { Tree::Source } else { Tree::Sink };
                self.activate(index);
            }
        }
        while let Some(index) = self.active.pop_front() {
            self.node(index).is_active = false;
            while let Some((from, direction)) = self.grow(index) {
                self.time += 1;
                self.augment(from, direction);
                while let Some(orphan) = self.orphans.pop_front() {
                    self.adopt(orphan);
                }
            }
        }
        self.nodes.iter().map(|node| node.tree == Tree::Source).collect()
    }

    fn node(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    fn activate(&mut self, index: u32) {
        if !std::mem::replace(&mut self.node(index).is_active, true) {
            self.active.push_back(index);
        }
    }

    /// The neighbour of `index` in `direction`, as the edge that flow takes if `index` is its parent in `tree`.
    fn downward(&self, tree: Tree, index: u32, direction: usize) -> (u32, usize) {
        match tree {
            Tree::Source => (index, direction),
            _ => (self.nodes[index as usize].neighbours[direction], opposite(direction)),
        }
    }

    fn residual(&self, (from, direction): (u32, usize)) -> i32 {
        self.nodes[from as usize].residuals[direction]
    }

    fn push(&mut self, (from, direction): (u32, usize), flow: i32) {
        self.node(from).residuals[direction] -= flow;
        let to = self.node(from).neighbours[direction];
        self.node(to).residuals[opposite(direction)] += flow;
    }

    /// Takes free neighbours into the node's tree, up to an edge from the source's tree to the sink's.
    fn grow(&mut self, index: u32) -> Option<(u32, usize)> {
        let Node { tree, checked, depth, neighbours, .. } = *self.node(index);
        if tree == Tree::Free {
            return None;
        }
        for (direction, next) in linked(neighbours) {
            let edge = self.downward(tree, index, direction);
            if self.residual(edge) == 0 {
                continue;
            }
            let child = self.node(next);
            let is_free = child.tree == Tree::Free;
            if !is_free && child.tree != tree {
                return Some(edge);
            }
            if is_free || (child.checked <= checked && child.depth > depth) {
                child.tree = tree;
                child.parent = opposite(direction) as u8;
                child.checked = checked;
                child.depth = depth + 1;
            }
            if is_free {
                self.activate(next);
            }
        }
        None
    }

    /// A node's parent and the edge that carries flow between them, unless the node is a root.
    fn upward(&self, index: u32) -> Option<(u32, (u32, usize))> {
        let node = &self.nodes[index as usize];
        let parent = *node.neighbours.get(usize::from(node.parent))?;
        Some((parent, self.downward(node.tree, parent, opposite(usize::from(node.parent)))))
    }

    fn augment(&mut self, from: u32, direction: usize) {
        let ends = [from, self.node(from).neighbours[direction]];
        let mut flow = self.residual((from, direction));
        for mut index in ends {
            while let Some((parent, edge)) = self.upward(index) {
                flow = flow.min(self.residual(edge));
                index = parent;
            }
            flow = flow.min(self.node(index).excess.abs());
        }
        self.push((from, direction), flow);
        for mut index in ends {
            while let Some((parent, edge)) = self.upward(index) {
                self.push(edge, flow);
                if self.residual(edge) == 0 {
                    self.node(index).parent = ORPHAN;
                    self.orphans.push_front(index);
                }
                index = parent;
            }
            let root = self.node(index);
            root.excess -= root.excess.signum() * flow;
            if root.excess == 0 {
                root.parent = ORPHAN;
                self.orphans.push_front(index);
            }
        }
    }

    /// How far a node is from its terminal, unless an orphan is on the way.
    fn depth(&mut self, start: u32) -> Option<u32> {
        let time = self.time;
        let mut index = start;
        let mut steps = 0;
        let depth = loop {
            let node = self.node(index);
            match node.parent {
                ORPHAN => return None,
                _ if node.checked == time => break steps + node.depth,
                TERMINAL => {
                    node.checked = time;
                    node.depth = 1;
                    break steps + 1;
                }
                parent => (index, steps) = (node.neighbours[usize::from(parent)], steps + 1),
            }
        };
        index = start;
        for step in 0..steps {
            let node = self.node(index);
            node.checked = time;
            node.depth = depth - step;
            index = node.neighbours[usize::from(node.parent)];
        }
        Some(depth)
    }

    /// Gives an orphan the parent nearest to its terminal, or sets it free.
    fn adopt(&mut self, orphan: u32) {
        let Node { tree, neighbours, .. } = *self.node(orphan);
        let can_feed = |grid: &Self, direction: usize, next: u32| {
            grid.residual(grid.downward(tree, next, opposite(direction))) > 0
        };
        let mut best = (u32::MAX, ORPHAN);
        for (direction, next) in linked(neighbours) {
            if self.node(next).tree == tree
                && can_feed(self, direction, next)
                && let Some(depth) = self.depth(next)
            {
                best = best.min((depth + 1, direction as u8));
            }
        }
        if best.1 != ORPHAN {
            let time = self.time;
            let node = self.node(orphan);
            node.depth = best.0;
            node.parent = best.1;
            node.checked = time;
            return;
        }
        self.node(orphan).tree = Tree::Free;
        for (direction, next) in linked(neighbours) {
            if self.node(next).tree != tree {
                continue;
            }
            if can_feed(self, direction, next) {
                self.activate(next);
            }
            if usize::from(self.node(next).parent) == opposite(direction) {
                self.node(next).parent = ORPHAN;
                self.orphans.push_back(next);
            }
        }
    }
}

fn opposite(direction: usize) -> usize {
    DIRECTIONS - 1 - direction
}

fn linked(neighbours: [u32; DIRECTIONS]) -> impl Iterator<Item = (usize, u32)> {
    neighbours.into_iter().enumerate().filter(|&(_, next)| next != NO_NODE)
}

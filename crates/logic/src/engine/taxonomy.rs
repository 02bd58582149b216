//! The subsumers of every named class.

use std::sync::OnceLock;

use super::agenda::Label;
use super::{ClassId, ConceptId, Graph, IdSet, Index, NOTHING, RoleId};

pub struct Taxonomy {
    /// The concepts of each class.
    labels: Vec<Label>,
    /// The classes whose instances no assertion can tell more about, and that tell nothing about any individual.
    isolated: IdSet,
    /// Each class's direct superclasses; made on first use.
    parents: OnceLock<Vec<Vec<ClassId>>>,
}

impl Taxonomy {
    /// Classifies all classes in one graph. Only one whose instances would change what is known of an individual
    /// needs a graph of its own.
    pub fn new(index: &Index, base: &Graph) -> Self {
        let mut graph = base.clone();
        graph.suppose();
        let classes = 0..index.class_count() as ConceptId;
        let mut classify = |class| {
            let node = graph.witness(index, class, None);
            graph.saturate(index);
            node
        };
        let nodes: Vec<_> = classes.clone().map(&mut classify).collect();
        let incomplete = graph.incomplete();
        let dependent = graph.dependent();
        let alone = |class| {
            let mut graph = base.clone();
            let node = graph.individual(index, IdSet::default());
            graph.assert_type(index, node, class, || unreachable!("the graph is not traced"));
            graph.saturate(index);
            if graph.clash().is_some() {
                graph.assert_type(index, node, NOTHING, || unreachable!("the graph is not traced"));
            }
            graph.take_label(node)
        };
        let is_isolated = |&class: &ConceptId| {
            let node = nodes[class as usize];
            !index.has_universal && !incomplete.contains(node) && !dependent.contains(node)
        };
        let isolated = classes.clone().filter(is_isolated).collect();
        let label = |(class, &node)| if incomplete.contains(node) { alone(class) } else { graph.take_label(node) };
        Self { labels: classes.zip(&nodes).map(label).collect(), isolated, parents: OnceLock::new() }
    }

    pub fn subsumers(&self, class: ClassId) -> &IdSet {
        &self.labels[class.index()].concepts
    }

    /// All that a `role` link to some instance of `class` can ever pass back, if that is known in advance.
    pub fn final_fillers(&self, index: &Index, role: RoleId, class: ClassId) -> Option<&[ConceptId]> {
        let rules = &index.terms.roles[role];
        let label = &self.labels[class.index()];
        let is_unchained = rules.begins.is_empty() && rules.ends.is_empty();
        (is_unchained && self.isolated.contains(class.0) && label.is_in_range(index, role)).then_some(&label.fillers)
    }

    /// The named classes among `concepts`, but for `owl:Thing` and those in `known`.
    #[inline]
    pub fn named(&self, concepts: &IdSet, known: Option<&IdSet>) -> impl Iterator<Item = ClassId> {
        concepts.positive_below(self.labels.len() as ConceptId, known).map(ClassId)
    }

    pub fn parents(&self, class: ClassId) -> &[ClassId] {
        &self.all_parents()[class.index()]
    }

    /// The most specific named classes among a node's concepts.
    pub fn most_specific(&self, concepts: &IdSet) -> Vec<ClassId> {
        lowest(self.named(concepts, None).collect(), self.all_parents())
    }

    fn all_parents(&self) -> &[Vec<ClassId>] {
        self.parents.get_or_init(|| {
            let satisfiable = |class: &ClassId| !self.subsumers(*class).contains(NOTHING);
            let mut order: Vec<_> = (0..self.labels.len() as ConceptId).map(ClassId).filter(satisfiable).collect();
            // A class has more subsumers than any class strictly above it, whose parents are thus known in time.
            order.sort_by_cached_key(|&class| self.named(self.subsumers(class), None).count());
            let mut parents = vec![Vec::new(); self.labels.len()];
            for class in order {
                let strict =
                    self.named(self.subsumers(class), None).filter(|&sup| !self.subsumers(sup).contains(class.0));
                parents[class.index()] = lowest(strict.collect(), &parents);
            }
            parents
        })
    }
}

/// Those of the upward-closed `classes` that are no parent of another.
fn lowest(mut classes: Vec<ClassId>, parents: &[Vec<ClassId>]) -> Vec<ClassId> {
    let mut above = IdSet::for_many(parents.len());
    for parent in classes.iter().flat_map(|class| &parents[class.index()]) {
        above.insert(parent.0);
    }
    classes.retain(|class| !above.contains(class.0));
    classes.shrink_to_fit();
    classes
}

//! Individuals and facts about them, classified against a reasoner's TBox.

use std::sync::{Arc, OnceLock};

use super::engine::{Basis, Claim, Graph, IdSet, Inference, Link, NOTHING, Node};
use super::proof::Replay;
use super::{ClassId, Proof, Reasoner, RoleId, Rule};
use crate::assertion::{Assertion, IndividualId};

/// Facts about individuals, and what follows from them. Assert, [`saturate`](Self::saturate), ask, and repeat.
///
/// A clone shares the links. In an inconsistent ABox, where anything follows, the answers hold only what the rules
/// derived.
#[derive(Clone)]
pub struct ABox {
    reasoner: Reasoner,
    graph: Graph,
    nodes: Vec<Node>,
    assertions: Vec<Assertion>,
    /// The saturation done again with its inferences kept; made for the first proof.
    replay: OnceLock<Arc<Replay>>,
}

impl ABox {
    pub(super) fn new(reasoner: &Reasoner) -> Self {
        let graph = Graph::clone(&reasoner.base);
        let reasoner = reasoner.clone();
        Self { reasoner, graph, nodes: Vec::new(), assertions: Vec::new(), replay: OnceLock::new() }
    }

    /// A new individual.
    pub fn individual(&mut self) -> IndividualId {
        let index = &self.reasoner.index;
        let node = self.graph.individual(index, IdSet::for_many(index.terms.concepts.len()));
        self.hand_out(node)
    }

    /// An individual that the ontology names. Each call gives another id for it.
    pub fn named(&mut self, iri: &str) -> Option<IndividualId> {
        let node = *self.reasoner.index.terms.nodes.get(iri)?;
        Some(self.hand_out(node))
    }

    fn hand_out(&mut self, node: Node) -> IndividualId {
        self.replay.take();
        self.nodes.push(node);
        IndividualId(self.nodes.len() as u32 - 1)
    }

    /// Asserts that `individual` is a `class`.
    pub fn assert_type(&mut self, individual: IndividualId, class: ClassId) {
        self.assert(Assertion::Type(individual, class));
    }

    /// Asserts that `individual` is a `role some class`.
    pub fn assert_some(&mut self, individual: IndividualId, role: RoleId, class: ClassId) {
        self.assert(Assertion::Some(individual, role, class));
    }

    /// Asserts that `role` links `from` to `to`.
    pub fn assert_link(&mut self, from: IndividualId, role: RoleId, to: IndividualId) {
        self.assert(Assertion::Link(from, role, to));
    }

    /// Asserts a fact of any kind.
    #[inline]
    pub fn assert(&mut self, assertion: Assertion) {
        self.replay.take();
        self.assertions.push(assertion);
        let Reasoner { index, taxonomy, .. } = &self.reasoner;
        if let Assertion::Some(individual, role, class) = assertion
            && let Some(fillers) = taxonomy.final_fillers(index, role, class)
        {
            self.graph.absorb(index, self.nodes[individual.index()], role, fillers);
        } else {
            apply(&self.reasoner, &mut self.graph, &self.nodes, assertion);
        }
    }

    /// The facts asserted so far, in order.
    pub fn assertions(&self) -> &[Assertion] {
        &self.assertions
    }

    /// Derives all that follows from the facts asserted so far.
    pub fn saturate(&mut self) {
        self.graph.saturate(&self.reasoner.index);
    }

    #[inline]
    fn concepts(&self, individual: IndividualId) -> &IdSet {
        &self.graph.label(self.nodes[individual.index()]).concepts
    }

    /// Whether `individual` is a `class`.
    #[inline]
    pub fn has_type(&self, individual: IndividualId, class: ClassId) -> bool {
        self.concepts(individual).contains(class.0)
    }

    /// The classes of `individual` by rising index, without `owl:Thing`.
    #[inline]
    pub fn types(&self, individual: IndividualId) -> impl Iterator<Item = ClassId> {
        self.reasoner.taxonomy.named(self.concepts(individual), None)
    }

    /// The classes of `individual` that it lacks in `earlier`, the ABox that this one was cloned from.
    #[inline]
    pub fn types_since(&self, individual: IndividualId, earlier: &Self) -> impl Iterator<Item = ClassId> {
        self.reasoner.taxonomy.named(self.concepts(individual), Some(earlier.concepts(individual)))
    }

    /// The most specific classes of `individual`, with their equivalents.
    pub fn direct_types(&self, individual: IndividualId) -> impl Iterator<Item = ClassId> + use<> {
        self.reasoner.taxonomy.most_specific(self.concepts(individual)).into_iter()
    }

    /// Whether the facts and the ontology have a model together.
    pub fn is_consistent(&self) -> bool {
        self.graph.clash().is_none()
    }

    /// Why `individual` is a `class`, if it is. The first proof repeats the saturation, and later ones reuse that.
    pub fn prove(&self, individual: IndividualId, class: ClassId) -> Option<Proof> {
        let replay = self.has_type(individual, class).then(|| self.replay())?;
        replay.prove(&self.reasoner.index, Claim::Type(replay.nodes[individual.index()].1, class.0))
    }

    /// Why the ABox is inconsistent, if it is: a proof that some individual is in `owl:Nothing`.
    pub fn prove_inconsistency(&self) -> Option<Proof> {
        let replay = self.graph.clash().map(|_| self.replay())?;
        replay.prove(&self.reasoner.index, Claim::Type(replay.clash?, NOTHING))
    }

    fn replay(&self) -> &Replay {
        self.replay.get_or_init(|| {
            let index = &self.reasoner.index;
            let mut graph = Graph::new(index, true);
            let is_named = |node: Node| (node as usize) < index.terms.individuals.len();
            let again = |&node: &Node| if is_named(node) { node } else { graph.individual(index, IdSet::default()) };
            let nodes: Vec<Node> = self.nodes.iter().map(again).collect();
            for &assertion in &self.assertions {
                apply(&self.reasoner, &mut graph, &nodes, assertion);
            }
            graph.saturate(index);
            let clash = graph.clash();
            let (trace, witnesses) = graph.into_trace();
            Arc::new(Replay { trace, witnesses, clash, nodes: (0..).map(IndividualId).zip(nodes).collect() })
        })
    }
}

#[inline]
fn apply(reasoner: &Reasoner, graph: &mut Graph, nodes: &[Node], assertion: Assertion) {
    let index = &reasoner.index;
    let why = || Inference::new(Rule::Asserted, []).by([Basis::Assertion(assertion)]);
    match assertion {
        Assertion::Type(individual, class) => graph.assert_type(index, nodes[individual.index()], class.0, why),
        Assertion::Some(from, role, class) => graph.assert_some(index, (nodes[from.index()], role, class.0), why),
        Assertion::Link(from, role, to) => {
            graph.assert_link(index, Link { from: nodes[from.index()], role, to: nodes[to.index()] }, why);
        }
    }
}

impl Reasoner {
    /// An ABox with no individuals of its own yet.
    pub fn abox(&self) -> ABox {
        ABox::new(self)
    }
}

//! The reasoner: a classified ontology.

use std::path::Path;
use std::sync::Arc;

use super::engine::{Concept, Graph, IdSet, Index, Link, NOTHING, Taxonomy, Terms};
use super::{ClassId, Error, Ontology, Result, RoleId, local_name, syntax};

/// The consequences of some ontologies, worked out once. Clones share them, and each makes its own
/// [`ABox`](crate::ABox)es.
#[derive(Clone)]
pub struct Reasoner {
    pub(super) index: Arc<Index>,
    /// The ontology's own individuals, saturated.
    pub(super) base: Arc<Graph>,
    pub(super) taxonomy: Arc<Taxonomy>,
}

impl Reasoner {
    /// Classifies the union of `ontologies`. An axiom outside the profile is an error; an inconsistency is not, until
    /// [`check`](Self::check).
    pub fn new(ontologies: &[&Ontology]) -> Result<Self> {
        let mut terms = Terms::new();
        for ontology in ontologies {
            ontology.visit(|axiom, source| terms.add(axiom, source))?;
        }
        Self::classify(terms)
    }

    /// Like [`Ontology::read`] and then [`new`](Self::new), but an assertion takes 16 bytes and not a whole axiom.
    pub fn read(path: &Path) -> Result<Self> {
        let mut terms = Terms::new();
        syntax::read_file(path, &mut |axiom, source| terms.add(&axiom, source))?;
        Self::classify(terms)
    }

    fn classify(terms: Terms) -> Result<Self> {
        let index = Index::new(terms)?;
        let base = Graph::new(&index, false);
        let taxonomy = Taxonomy::new(&index, &base);
        let reasoner = Self { index: index.into(), base: base.into(), taxonomy: taxonomy.into() };
        reasoner.check_chain_ranges()?;
        Ok(reasoner)
    }

    /// OWL 2 EL asks that the last property of a chain has the ranges of the property that the chain implies.
    fn check_chain_ranges(&self) -> Result<()> {
        let index = &self.index;
        let roles = &self.index.terms.roles;
        for chain in &roles.chains {
            let ranges = || roles[chain.result].ranges.iter();
            if ranges().all(|range| roles.is_below(chain.second, range.role)) {
                continue;
            }
            let mut graph = Graph::clone(&self.base);
            let [from, to] = [(); 2].map(|()| graph.individual(index, IdSet::default()));
            let link = Link { from, role: chain.second, to };
            graph.assert_link(index, link, || unreachable!("the graph is not traced"));
            graph.saturate(index);
            if graph.clash().is_none() && !graph.label(to).is_in_range(index, chain.result) {
                let [last, result] = [chain.second, chain.result].map(|role| local_name(self.role_iri(role)));
                let construct =
                    format!("an ObjectPropertyChain whose last property, {last}, lacks a range of {result}");
                return Err(index.terms.axioms[chain.axiom as usize].refuse(construct));
            }
        }
        Ok(())
    }

    /// The class with this IRI, if an axiom or a declaration has it.
    pub fn class(&self, iri: &str) -> Option<ClassId> {
        self.index.terms.classes.get(iri).copied().map(ClassId)
    }

    /// The object property with this IRI, if an axiom or a declaration has it.
    pub fn role(&self, iri: &str) -> Option<RoleId> {
        self.index.terms.roles.find(iri)
    }

    /// The IRI of a class.
    pub fn class_iri(&self, class: ClassId) -> &str {
        match self.index.concept(class.0) {
            Concept::Class(iri) => iri,
            _ => unreachable!("named classes are numbered first"),
        }
    }

    /// The IRI of an object property.
    pub fn role_iri(&self, role: RoleId) -> &str {
        self.index.terms.roles.iri(role)
    }

    /// One more than the greatest [`ClassId::index`].
    pub fn class_count(&self) -> usize {
        self.index.class_count()
    }

    /// Every class but `owl:Thing` and `owl:Nothing`, by rising index, which is not the order of the file.
    pub fn classes(&self) -> impl Iterator<Item = ClassId> + use<> {
        (NOTHING + 1..self.class_count() as u32).map(ClassId)
    }

    /// Whether every `sub` link is a `sup` link by the property hierarchy.
    pub fn is_subrole(&self, sub: RoleId, sup: RoleId) -> bool {
        self.index.terms.roles.is_below(sub, sup)
    }

    /// Whether the ontology has a model.
    pub fn is_consistent(&self) -> bool {
        self.base.clash().is_none()
    }

    /// Whether `class` can have an instance.
    pub fn is_satisfiable(&self, class: ClassId) -> bool {
        self.is_consistent() && !self.taxonomy.subsumers(class).contains(NOTHING)
    }

    /// Whether every `sub` is a `sup`.
    pub fn subsumes(&self, sup: ClassId, sub: ClassId) -> bool {
        self.taxonomy.subsumers(sub).contains(sup.0) || !self.is_satisfiable(sub)
    }

    /// The classes that subsume a satisfiable `class`: itself included, `owl:Thing` left out.
    pub fn superclasses(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        self.taxonomy.named(self.taxonomy.subsumers(class), None)
    }

    /// The classes right above a satisfiable `class`, with their equivalents. `owl:Thing` is left out.
    pub fn direct_superclasses(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        self.taxonomy.parents(class).iter().copied()
    }

    /// Fails if the ontology is inconsistent or has an unsatisfiable class, and names the axioms that cause it.
    pub fn check(&self) -> Result<()> {
        let causes = |class| {
            let mut abox = self.abox();
            let instance = abox.individual();
            abox.assert_type(instance, class);
            abox.saturate();
            abox.prove_inconsistency().map(|proof| proof.citations()).unwrap_or_default()
        };
        if !self.is_consistent() {
            return Err(Error::Inconsistent { causes: causes(ClassId::THING) });
        }
        // The class with the fewest subsumers is at the root of the trouble more often than its subclasses are.
        let unsatisfiable = self.classes().filter(|&class| !self.is_satisfiable(class));
        match unsatisfiable.min_by_key(|&class| self.superclasses(class).count()) {
            Some(class) => {
                Err(Error::Unsatisfiable { class: local_name(self.class_iri(class)).into(), causes: causes(class) })
            }
            None => Ok(()),
        }
    }
}

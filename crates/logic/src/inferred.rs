//! Writes what a reasoner has inferred, as an ontology.

use std::io::{self, Write};

use super::engine::IdSet;
use super::syntax::full_iri;
use super::{ClassId, Reasoner};

impl Reasoner {
    /// Writes the equivalent classes, direct superclasses and direct types in functional syntax with full IRIs.
    /// The order is that of the IRIs, so equivalent inputs give equal text.
    pub fn write_taxonomy(&self, out: &mut impl Write) -> io::Result<()> {
        let names = Names::new(self);
        writeln!(out, "Ontology(")?;
        self.write_classes(&names, out)?;
        self.write_individuals(&names, out)?;
        writeln!(out, ")")
    }

    fn write_classes(&self, names: &Names, out: &mut impl Write) -> io::Result<()> {
        for name in names.sorted(self.classes()) {
            writeln!(out, "Declaration(Class({name}))")?;
        }
        let all = || names.order.iter().copied();
        let empty: Vec<_> = names.sorted(all().filter(|&class| !self.is_satisfiable(class))).collect();
        if empty.len() > 1 {
            writeln!(out, "EquivalentClasses({})", empty.join(" "))?;
        }
        for (class, name) in all().zip(&names.texts).filter(|&(class, _)| self.is_satisfiable(class)) {
            let above = self.superclasses(class).chain([ClassId::THING]);
            let equivalent: Vec<_> = names.sorted(above.filter(|&sup| self.subsumes(class, sup))).collect();
            if equivalent.len() > 1 && equivalent[0] == name {
                writeln!(out, "EquivalentClasses({})", equivalent.join(" "))?;
            }
            for parent in names.sorted(self.direct_superclasses(class)) {
                writeln!(out, "SubClassOf({name} {parent})")?;
            }
        }
        Ok(())
    }

    fn write_individuals(&self, names: &Names, out: &mut impl Write) -> io::Result<()> {
        let mut individuals: Vec<_> = self.index.terms.individuals.iter().zip(0..).collect();
        individuals.sort_unstable();
        for (iri, node) in individuals {
            let individual = full_iri(iri);
            writeln!(out, "Declaration(NamedIndividual({individual}))")?;
            if self.is_consistent() {
                let end = format!(" {individual})\n");
                for class in names.sorted(self.taxonomy.most_specific(&self.base.label(node).concepts)) {
                    // These lines are nearly all of a large output, and formatting them would take most of the time.
                    out.write_all(b"ClassAssertion(")?;
                    out.write_all(class.as_bytes())?;
                    out.write_all(end.as_bytes())?;
                }
            }
        }
        Ok(())
    }
}

/// The classes in the order of their IRIs, after `owl:Thing` and `owl:Nothing`.
struct Names {
    order: Vec<ClassId>,
    /// Each class's place in `order`.
    ranks: Vec<u32>,
    /// The IRIs of `order`, as they are written.
    texts: Vec<String>,
}

impl Names {
    fn new(reasoner: &Reasoner) -> Self {
        let mut order: Vec<_> = [ClassId::THING, ClassId::NOTHING].into_iter().chain(reasoner.classes()).collect();
        order[2..].sort_by_key(|&class| reasoner.class_iri(class));
        let mut ranks = vec![0; order.len()];
        for (class, rank) in order.iter().zip(0..) {
            ranks[class.index()] = rank;
        }
        let texts = order.iter().map(|&class| full_iri(reasoner.class_iri(class))).collect();
        Self { order, ranks, texts }
    }

    fn sorted(&self, classes: impl IntoIterator<Item = ClassId>) -> impl Iterator<Item = &str> {
        let mut ranks = IdSet::for_many(self.ranks.len());
        for class in classes {
            ranks.insert(self.ranks[class.index()]);
        }
        ranks.ids().map(|rank| self.texts[rank as usize].as_str()).collect::<Vec<_>>().into_iter()
    }
}

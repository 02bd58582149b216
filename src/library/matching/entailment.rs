//! Asks the reasoner about the photos that fail the [model check](super::model_check), so that the columns' answers
//! equal the reasoner's.

use crate::knowledge::{RegionABox, Signature, vocabulary};
use crate::library::storage::block::{Block, Key};
use crate::library::storage::summary::Summary;
use crate::library::{Edition, Result};
use crate::logic::model::*;
use crate::logic::{ClassId, Reasoner};
use crate::words::Phrase;

/// The whole TBox, with a class for each of a query's EL expressions.
#[derive(Clone)]
pub struct QueryReasoner {
    edition: Edition,
    reasoner: Reasoner,
    signature: Signature,
    classes: Vec<ClassId>,
    /// The phrases of its expressions, by IRI.
    phrases: Vec<(String, ClassId)>,
}

impl QueryReasoner {
    pub fn new(edition: &Edition, expressions: &[Expression]) -> Result<Self> {
        let mut names = vocabulary::empty("query");
        let name = |index: usize| format!("urn:ontopic:query:{index}");
        for (index, expression) in expressions.iter().enumerate() {
            names.subsume(expression.clone(), &name(index));
        }
        let ontologies: Vec<_> = edition.annotator()?.knowledge().ontologies().chain([&names]).collect();
        let reasoner = Reasoner::new(&ontologies)?;
        let classes = (0..expressions.len()).filter_map(|index| reasoner.class(&name(index))).collect();
        let phrases = expressions.iter().flat_map(Phrase::all_in).map(|phrase| phrase.iri());
        let phrases = phrases.filter_map(|iri| reasoner.class(&iri).map(|class| (iri, class))).collect();
        Ok(Self { edition: edition.clone(), signature: Signature::new(&reasoner), reasoner, classes, phrases })
    }

    /// Adds to a block what is entailed of one photo, given its node and that of its first region.
    pub fn entail(&self, block: &mut Block, summary: &Summary, [photo_node, first]: [u32; 2]) {
        let RegionABox { mut abox, photo, regions } =
            summary.abox(&self.reasoner, &self.signature, self.edition.domain());
        for class in summary.photo_types.keys().filter_map(|class| self.reasoner.class(class)) {
            abox.assert_type(photo, class);
        }
        // The query's phrases are facts like any other, so chains and existentials reach them.
        for (iri, class) in &self.phrases {
            let nodes = first..first + regions.len() as u32;
            for &[node] in block.rows(&Key::Regions(iri.clone())).iter().filter(|[node]| nodes.contains(node)) {
                abox.assert_type(regions[(node - first) as usize], *class);
            }
            if block.rows::<2>(&Key::Photos(iri.clone())).iter().any(|row| row[0] == photo_node) {
                abox.assert_type(photo, *class);
            }
        }
        abox.saturate();
        for (index, &class) in self.classes.iter().enumerate() {
            let nodes = [(photo_node, photo)].into_iter().chain((first..).zip(regions.iter().copied()));
            block.push(Key::Entailed(index), nodes.filter(|node| abox.has_type(node.1, class)).map(|node| node.0));
        }
    }
}

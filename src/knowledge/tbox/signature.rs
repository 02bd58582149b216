//! The core vocabulary as a reasoner numbers it, and the ABox of a photo's merged regions in that vocabulary.

use crate::features::{Condition, Feature, Link, Relation, Value};
use crate::knowledge::ontology::vocabulary::core;
use crate::logic::{ABox, ClassId, IndividualId, Reasoner, RoleId};

/// The classes and properties of the core vocabulary, in one reasoner.
#[derive(Clone)]
pub(crate) struct Signature {
    pub photo: ClassId,
    pub region: ClassId,
    pub has_region: RoleId,
    features: [RoleId; Feature::ALL.len()],
    relations: [RoleId; Relation::ALL.len()],
    pub values: Vec<ClassId>,
    pub conditions: [ClassId; Condition::ALL.len()],
}

impl Signature {
    /// The reasoner must have read the core vocabulary.
    pub fn new(reasoner: &Reasoner) -> Self {
        let class = |name: &str| reasoner.class(&core(name)).expect("the vocabulary has it");
        let role = |name: &str| reasoner.role(&core(name)).expect("the vocabulary has it");
        Self {
            photo: class("Photo"),
            region: class("Region"),
            has_region: role("hasRegion"),
            features: Feature::ALL.map(|feature| role(feature.property())),
            relations: Relation::ALL.map(|relation| role(relation.property())),
            conditions: Condition::ALL.map(|condition| class(condition.name())),
            values: Value::all().map(|value| class(value.name())).collect(),
        }
    }

    /// Asserts the classes of a segment or region, and then its facts, such as `hasColor some Blue`.
    pub fn assert_facts(&self, abox: &mut ABox, individual: IndividualId, types: &[ClassId], facts: &[Value]) {
        for &class in types {
            abox.assert_type(individual, class);
        }
        for value in facts {
            abox.assert_some(individual, self.features[value.feature() as usize], self.values[value.index()]);
        }
    }

    /// Asserts spatial relations, whose ends are positions in `individuals`.
    pub fn assert_links(&self, abox: &mut ABox, individuals: &[IndividualId], links: impl IntoIterator<Item = Link>) {
        for link in links {
            abox.assert_link(individuals[link.from], self.relations[link.relation as usize], individuals[link.to]);
        }
    }
}

/// What is asserted of one merged region, in this order. The order decides which of several proofs is found.
pub(crate) struct RegionAssertions<'a> {
    pub types: &'a [ClassId],
    pub facts: &'a [Value],
    pub labels: Vec<ClassId>,
    /// Whether the photo is linked to it by `hasRegion`.
    pub counts: bool,
}

/// A photo and its merged regions as individuals.
pub(crate) struct RegionABox {
    pub abox: ABox,
    pub photo: IndividualId,
    pub regions: Vec<IndividualId>,
}

impl RegionABox {
    /// A photo, and `count` regions of which nothing is asserted yet.
    pub fn new(reasoner: &Reasoner, signature: &Signature, count: usize) -> Self {
        let mut abox = reasoner.abox();
        let photo = abox.individual();
        abox.assert_type(photo, signature.photo);
        let regions = (0..count).map(|_| abox.individual()).collect();
        Self { abox, photo, regions }
    }

    /// Asserts what is known of the region at a position.
    pub fn assert_region(&mut self, signature: &Signature, position: usize, assertions: RegionAssertions) {
        let region = self.regions[position];
        signature.assert_facts(&mut self.abox, region, assertions.types, assertions.facts);
        for label in assertions.labels {
            self.abox.assert_type(region, label);
        }
        if assertions.counts {
            self.abox.assert_link(self.photo, signature.has_region, region);
        }
    }
}

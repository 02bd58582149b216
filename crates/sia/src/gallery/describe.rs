//! The documents that describe a gallery's references and results.

use super::ontology::NAMED;
use super::{Gallery, Reference};
use crate::document::vocabulary::{
    CANDIDATE, FILE, METHOD, PHOTO, RESEMBLES, ROI, SCORE, descriptor_property, descriptor_text, iri_in, uri_of,
};
use crate::photo::ContentId;
use crate::{Descriptors, Document, Entity, Kind, Ranking, Roi, Statement};

impl Gallery {
    /// The whole ontology: the classes with their descriptions, and the references with their descriptors.
    pub fn document(&self) -> Document {
        let mut document = self.ontology.clone();
        for reference in &self.references {
            self.add_reference(&mut document, reference);
        }
        document
    }

    /// A result for the photo called `name`: its descriptors, its best classes with all that is said of them and of
    /// those above, and its nearest references. It belongs to the first class only if something is near.
    pub fn annotation(&self, ranking: &Ranking, name: &str) -> Document {
        let classes = ranking.classes.iter().take(NAMED);
        let references = ranking.references.iter().take(NAMED).map(|ranked| ranked.reference);
        let of_references = references.clone().map(|reference| &self.classes[reference.class_index]);
        let named = classes.clone().map(|ranked| ranked.class).chain(of_references).map(|class| class.iri.as_str());
        let mut document: Document = self.ontology.closure(named, true).into_iter().cloned().collect();

        let mut links: Vec<_> = classes.clone().map(|ranked| Statement::new(CANDIDATE, &ranked.class.iri)).collect();
        links.extend(
            references.map(|reference| Statement::new(RESEMBLES, self.add_reference(&mut document, reference))),
        );
        for link in &links {
            document.entry(&link.property, Kind::Property);
        }

        // Two photos of one name must not become one individual when their results are merged.
        let identity = ContentId::of(format!("{name} {:?}", ranking.descriptors).as_bytes()).to_string();
        let photo = add_photo(&mut document, &identity[..32], name, ranking.cutout.roi, &ranking.descriptors);
        photo.associations = links;
        photo.parents.extend(classes.clone().take(usize::from(ranking.is_near)).map(|ranked| ranked.class.iri.clone()));
        photo.texts.push(Statement::new(METHOD, ranking.method));
        let score = |(place, ranked): (usize, &crate::RankedClass)| {
            format!("{}. {}: {}", place + 1, ranked.class.name, ranked.score)
        };
        photo.texts.extend(classes.enumerate().map(|ranked| Statement::new(SCORE, score(ranked))));
        document
    }

    /// Returns its IRI.
    fn add_reference(&self, document: &mut Document, reference: &Reference) -> String {
        let entity = add_photo(document, &reference.id, &reference.name, reference.roi, &reference.descriptors);
        entity.add_parent(&self.classes[reference.class_index].iri);
        entity.iri.clone()
    }
}

fn add_photo<'a>(
    document: &'a mut Document,
    id: &str,
    name: &str,
    roi: Option<Roi>,
    descriptors: &Descriptors,
) -> &'a mut Entity {
    let entity = document.entry(&iri_in(PHOTO, &format!("p{id}")), Kind::Individual);
    entity.name = name.into();
    entity.texts = vec![Statement::new(FILE, uri_of(name))];
    entity.texts.extend(roi.map(|roi| Statement::new(ROI, roi)));
    let measured = descriptors
        .iter()
        .map(|(descriptor, values)| (descriptor_property(descriptor.name()), descriptor_text(descriptor, values)));
    entity.texts.extend(measured.map(|(property, text)| Statement::new(&property, text)));
    entity
}

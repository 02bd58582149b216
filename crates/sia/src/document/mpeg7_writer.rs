//! A document as MPEG-7, after Tsinaraki, Polydoros and Christodoulakis (2007): a class is an abstract semantic
//! entity, a subclass `specializes` it, and an individual `exemplifies` it. Each label's `href` is the IRI.

use std::collections::HashMap;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, Event};

use super::vocabulary::{EXEMPLIFIES, FILE, GLOSS, ROI, SPECIALIZES, is_iri};
use super::xml::Element;
use super::{Document, Entity, Kind, Statement, visual};
use crate::Roi;

const NAMESPACE: &str = "urn:mpeg:mpeg7:schema:2004";

/// The `id` of each entity's element.
type Ids<'a> = HashMap<&'a str, String>;

pub fn write(document: &Document) -> Vec<u8> {
    let ids: Ids =
        document.entities().zip(1..).map(|(entity, number)| (entity.iri.as_str(), format!("e{number}"))).collect();
    let (photos, others): (Vec<_>, Vec<_>) = document.entities().partition(|entity| entity.is_photo());

    let description = |kind: &str| Element::new("Description").attribute("xsi:type", kind);
    let content =
        |photo: &Entity| Element::new("MultimediaContent").attribute("xsi:type", "ImageType").child(image(photo, &ids));
    let semantics = Element::new("Semantics")
        .child(Element::new("Label").child(Element::new("Name").text("Class hierarchy")))
        .children(others.iter().map(|entity| semantic_base(entity, &ids)));
    let root = Element::new("Mpeg7")
        .attribute("xmlns", NAMESPACE)
        .attribute("xmlns:mpeg7", NAMESPACE)
        .attribute("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
        .children(photos.into_iter().map(|photo| description("ContentEntityType").child(content(photo))))
        .child(description("SemanticDescriptionType").child(semantics));

    let mut writer = Writer::new_with_indent(Vec::new(), b' ', 2);
    let declaration = Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None));
    writer.write_event(declaration).and_then(|()| root.write(&mut writer)).expect("writing to memory cannot fail");
    writer.get_mut().push(b'\n');
    writer.into_inner()
}

fn semantic_base(entity: &Entity, ids: &Ids) -> Element {
    // MPEG-7 has no entity for a relation's type, so a property is a concept one level above the classes.
    let (kind, dimension) = match entity.kind {
        Kind::Individual => ("ObjectType", 0),
        Kind::Class => ("ObjectType", 1),
        Kind::Property => ("ConceptType", 2),
    };
    let element = Element::new("SemanticBase").attribute("xsi:type", kind).attribute("id", &ids[entity.iri.as_str()]);
    describe(
        element.child(Element::new("AbstractionLevel").attribute("dimension", dimension)),
        entity,
        entity.texts.iter().collect(),
        ids,
    )
}

fn image(photo: &Entity, ids: &Ids) -> Element {
    let mut locator = None;
    let mut region = None;
    let mut descriptors = Vec::new();
    let mut texts = Vec::new();
    for text in &photo.texts {
        if text.property == FILE && locator.is_none() && is_iri(&format!("file:/{}", text.value)) {
            locator = Some(Element::new("MediaLocator").child(Element::new("MediaUri").text(&text.value)));
        } else if let (ROI, None, Ok(roi)) = (text.property.as_str(), &region, text.value.parse::<Roi>()) {
            let corners = format!("{} {} {} {}", roi.x, roi.y, roi.end()[0] - 1, roi.end()[1] - 1);
            region = Some(
                Element::new("SpatialLocator").child(Element::new("Box").attribute("mpeg7:dim", "2 2").text(&corners)),
            );
        } else if let Some(descriptor) = visual::write(text) {
            descriptors.push(descriptor);
        } else {
            texts.push(text);
        }
    }
    let semantic = describe(Element::new("Semantic"), photo, texts, ids);
    Element::new("Image")
        .attribute("id", &ids[photo.iri.as_str()])
        .children(locator)
        .child(semantic)
        .children(region)
        .children(descriptors)
}

/// Adds the parts that every semantic entity has.
fn describe(element: Element, entity: &Entity, texts: Vec<&Statement>, ids: &Ids) -> Element {
    let (glosses, properties): (Vec<_>, Vec<_>) = texts.into_iter().partition(|text| text.property == GLOSS);
    let definition = (!glosses.is_empty()).then(|| {
        Element::new("Definition")
            .children(glosses.iter().map(|gloss| Element::new("FreeTextAnnotation").text(&gloss.value)))
    });
    let property = |text: &Statement| {
        Element::new("Property").attribute("href", &text.property).child(Element::new("Name").text(&text.value))
    };
    let relation = |kind: &str, target: &str| {
        let target = ids.get(target).map_or_else(|| target.into(), |id| format!("#{id}"));
        Element::new("Relation").attribute("type", kind).attribute("target", target)
    };
    let is_a = if entity.kind == Kind::Individual { EXEMPLIFIES } else { SPECIALIZES };
    element
        .child(Element::new("Label").attribute("href", &entity.iri).child(Element::new("Name").text(&entity.name)))
        .children(definition)
        .children(properties.into_iter().map(property))
        .children(entity.parents.iter().map(|parent| relation(is_a, parent)))
        .children(entity.associations.iter().map(|link| relation(&link.property, &link.value)))
}

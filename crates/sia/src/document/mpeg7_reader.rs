//! Images, semantic entities and their relations from MPEG-7, in the namespace of 2001 or 2004.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use quick_xml::events::Event;
use roxmltree::{Node, NodeId};

use super::vocabulary::{
    DEPICTS, EXEMPLIFIES, FILE, GLOSS, MPEG7, ROI, SPECIALIZES, SYNONYM, TRANSITIVE, iri_in, is_iri,
};
use super::xml::{child, name_of, text_of, type_of};
use super::{Document, Entity, Kind, Statement, visual};
use crate::logic::NESTING_LIMIT;
use crate::photo::ContentId;
use crate::{Error, Notes, Roi, Warning};
use ontopic_common::xml::is_too_deep;

const NAMESPACES: [&str; 2] = ["urn:mpeg:mpeg7:schema:2001", "urn:mpeg:mpeg7:schema:2004"];
const GENERALIZES: &str = "urn:mpeg:mpeg7:cs:SemanticRelationCS:2001:generalizes";
const EXEMPLIFIED_BY: &str = "urn:mpeg:mpeg7:cs:SemanticRelationCS:2001:exemplifiedBy";

/// The text of a file, in the encoding that its byte-order mark or XML declaration names, and whether it is malformed.
fn decode(bytes: &[u8]) -> (std::borrow::Cow<'_, str>, bool) {
    let declared = match quick_xml::Reader::from_reader(bytes).read_event() {
        Ok(Event::Decl(declaration)) => {
            declaration.encoding().and_then(|name| encoding_rs::Encoding::for_label(&name.ok()?))
        }
        _ => None,
    };
    let (text, _, is_malformed) =
        declared.map_or(encoding_rs::UTF_8, |encoding| encoding.output_encoding()).decode(bytes);
    (text, is_malformed)
}

/// Whether the first element is `Mpeg7`.
pub fn is_mpeg7(bytes: &[u8]) -> bool {
    let (text, _) = decode(bytes);
    let mut reader = quick_xml::Reader::from_str(&text);
    loop {
        match reader.read_event() {
            Ok(Event::Start(element) | Event::Empty(element)) => return element.local_name().as_ref() == b"Mpeg7",
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

pub fn read(bytes: &[u8], path: &Path, notes: &mut Notes) -> Result<Document, Error> {
    let fault = |problem: String| Error::NotMpeg7 { path: path.into(), problem };
    let (text, is_malformed) = decode(bytes);
    if is_malformed {
        return Err(fault("it is not in the encoding that it declares; save it as UTF-8".into()));
    }
    if is_too_deep(&text) {
        return Err(fault(format!("its elements nest more than {NESTING_LIMIT} deep")));
    }
    let tree = roxmltree::Document::parse(text.trim_start()).map_err(|error| fault(error.to_string()))?;
    let root = tree.root_element();
    if !root.tag_name().namespace().is_some_and(|namespace| NAMESPACES.contains(&namespace)) {
        return Err(fault(format!("its namespace must be {}", NAMESPACES.join(" or "))));
    }

    // Ids such as `id_1` recur in every file, so IRIs that are made from them depend on the file's words.
    let words: Vec<_> = root
        .descendants()
        .filter(Node::is_text)
        .filter_map(|node| node.text())
        .flat_map(str::split_whitespace)
        .collect();
    let namespace = format!("urn:ontopic:mpeg7:{}#", &ContentId::of(words.join(" ").as_bytes()).to_string()[..16]);
    let mut reader = Reader { namespace, ..Reader::default() };
    reader.container(root);
    for relation in root.descendants().filter(|node| name_of(*node) == "Relation") {
        reader.relation(relation);
    }
    if !reader.left_out.is_empty() {
        notes.warnings.push(Warning::LeftOut(reader.left_out.into_iter().collect()));
    }
    Ok(reader.document)
}

/// All the text below an element, as one line.
fn summary(node: Node) -> String {
    let parts = node.descendants().filter(Node::is_text).filter_map(|text| text.text()).map(str::trim);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

#[derive(Default)]
struct Reader {
    document: Document,
    namespace: String,
    /// The IRI of each `#id`.
    by_id: HashMap<String, String>,
    /// The IRI of each element that describes an entity.
    by_node: HashMap<NodeId, String>,
    /// The names of the elements that were not read.
    left_out: BTreeSet<String>,
}

impl Reader {
    fn container(&mut self, node: Node) {
        for part in node.children().filter(Node::is_element) {
            match name_of(part) {
                "Image" | "StillRegion" => self.image(part),
                "SemanticBase" => _ = self.semantic_base(part),
                "Description" | "DescriptionUnit" | "MultimediaContent" | "Semantics" | "SpatialDecomposition" => {
                    self.container(part)
                }
                "Label" | "Graph" | "Relationships" | "Relation" => {}
                other => _ = self.left_out.insert(other.into()),
            }
        }
    }

    /// `text` if it is an IRI, or else one made from it.
    fn iri(&self, text: &str) -> String {
        if is_iri(text) { text.into() } else { iri_in(&self.namespace, text) }
    }

    /// Adds the entity of an element, whose label is in `labelled`.
    fn add(&mut self, node: Node, labelled: Option<Node>, kind: Kind) -> String {
        let label = labelled.and_then(|labelled| child(labelled, "Label"));
        let labelled_iri = label
            .and_then(|label| label.attribute("href"))
            .filter(|href| is_iri(href) && self.document.get(href).is_none());
        let made = || {
            self.iri(
                &node
                    .attribute("id")
                    .map_or_else(|| format!("{}-{}", name_of(node), self.by_node.len() + 1), String::from),
            )
        };
        let iri = labelled_iri.map_or_else(made, String::from);
        self.document.entry(&iri, kind);
        self.by_id.extend(node.attribute("id").map(|id| (format!("#{id}"), iri.clone())));
        self.by_node.insert(node.id(), iri.clone());
        iri
    }

    fn entity(&mut self, iri: &str) -> &mut Entity {
        self.document.entry(iri, Kind::Individual)
    }

    fn say(&mut self, iri: &str, property: &str, text: String) {
        if !text.is_empty() {
            self.entity(iri).texts.push(Statement::new(property, text));
        }
    }

    fn image(&mut self, node: Node) {
        let iri = self.add(node, child(node, "Semantic"), Kind::Individual);
        let file = node.ancestors().find_map(|image| {
            let media = child(image, "MediaLocator").or_else(|| child(image, "MediaInformation"))?;
            media.descendants().find(|part| name_of(*part) == "MediaUri")
        });
        if let Some(file) = file.map(|file| text_of(file).trim().to_owned()) {
            self.entity(&iri).name = percent_encoding::percent_decode_str(file.rsplit('/').next().unwrap_or_default())
                .decode_utf8_lossy()
                .into();
            self.entity(&iri).texts.push(Statement::new(FILE, file));
        }
        for part in node.children().filter(Node::is_element) {
            match name_of(part) {
                "Semantic" => self.semantics(part, &iri),
                "TextAnnotation" => self.annotation(part, &iri),
                "SpatialDecomposition" => self.container(part),
                "SpatialLocator" if let Some(roi) = rectangle(part) => self.say(&iri, ROI, roi.to_string()),
                "VisualDescriptor" => match visual::read(part) {
                    Some(descriptor) => self.entity(&iri).texts.push(descriptor),
                    None => _ = self.left_out.insert(format!("VisualDescriptor {}", type_of(part))),
                },
                "MediaLocator" | "Relation" => {}
                other => _ = self.left_out.insert(other.into()),
            }
        }
        // Without a locator it is still a photo, and its descriptors belong in an `Image`.
        if !self.entity(&iri).is_photo() {
            self.entity(&iri).texts.push(Statement::new(FILE, ""));
        }
    }

    fn semantic_base(&mut self, node: Node) -> String {
        let dimension =
            child(node, "AbstractionLevel").and_then(|level| level.attribute("dimension")?.trim().parse::<u32>().ok());
        let kind = match (dimension, type_of(node)) {
            (None | Some(0), _) => Kind::Individual,
            (Some(2), "ConceptType") => Kind::Property,
            _ => Kind::Class,
        };
        let iri = self.add(node, Some(node), kind);
        // Another tool's place, time or event is an individual of that class.
        if let (None, Some(class)) = (dimension, type_of(node).strip_suffix("Type")) {
            let class = self.document.entry(&iri_in(MPEG7, class), Kind::Class).iri.clone();
            self.entity(&iri).add_parent(&class);
        }
        self.semantics(node, &iri);
        iri
    }

    /// The parts of a semantic entity, or of an image's `Semantic`.
    fn semantics(&mut self, node: Node, iri: &str) {
        self.by_node.insert(node.id(), iri.into());
        let mut is_named = false;
        for part in node.children().filter(Node::is_element) {
            let name = child(part, "Name").map(text_of).unwrap_or_default();
            match name_of(part) {
                "Label" if !is_named && !name.is_empty() => (self.entity(iri).name, is_named) = (name, true),
                "Label" => self.say(iri, SYNONYM, name),
                "Definition" => self.annotation(part, iri),
                "Property" => {
                    let property =
                        part.attribute("href").map_or_else(|| iri_in(MPEG7, "Property"), |href| self.iri(href));
                    self.say(iri, &property, name);
                }
                "SemanticBase" => {
                    let inner = self.semantic_base(part);
                    self.associate(iri, DEPICTS, &inner);
                }
                "AbstractionLevel" | "Relation" | "Graph" => {}
                "MediaOccurrence" | "Header" => _ = self.left_out.insert(name_of(part).into()),
                // Such as a place's address, a time, or an agent's name.
                other => self.say(iri, &iri_in(MPEG7, other), summary(part)),
            }
        }
    }

    fn annotation(&mut self, node: Node, iri: &str) {
        for part in node.children().filter(Node::is_element) {
            match name_of(part) {
                "FreeTextAnnotation" => self.say(iri, GLOSS, text_of(part)),
                "StructuredAnnotation" | "KeywordAnnotation" => self.annotation(part, iri),
                other => self.say(iri, &iri_in(MPEG7, other), summary(part)),
            }
        }
    }

    fn associate(&mut self, source: &str, property: &str, target: &str) {
        self.document.entry(property, Kind::Property);
        self.entity(source).associations.push(Statement::new(property, target));
    }

    fn relation(&mut self, node: Node) {
        // An end that is not given is the entity that holds the relation.
        let holder = node.ancestors().find_map(|ancestor| self.by_node.get(&ancestor.id()));
        let ends = |attribute: &str| match node.attribute(attribute) {
            Some(ends) => ends
                .split_whitespace()
                .map(|end| self.by_id.get(end).cloned().unwrap_or_else(|| self.iri(end)))
                .collect(),
            None => Vec::from_iter(holder.cloned()),
        };
        let sources = ends("source");
        let targets = ends("target");
        let kinds: Vec<_> =
            node.attribute("type").unwrap_or("related").split_whitespace().map(|kind| self.iri(kind)).collect();
        if sources.len() * targets.len() * kinds.len() > 1000 {
            self.left_out.insert("a Relation of over 1000 links".into());
            return;
        }
        for (source, target) in sources.iter().flat_map(|source| targets.iter().map(move |target| (source, target))) {
            for kind in &kinds {
                match kind.as_str() {
                    GENERALIZES => self.link(target, SPECIALIZES, source),
                    EXEMPLIFIED_BY => self.link(target, EXEMPLIFIES, source),
                    _ => self.link(source, kind, target),
                }
            }
        }
    }

    fn link(&mut self, source: &str, kind: &str, target: &str) {
        let from = self.entity(source).kind;
        if from == Kind::Property && target == TRANSITIVE {
            return self.entity(source).add_parent(target);
        }
        let unknown = match kind {
            SPECIALIZES => from,
            EXEMPLIFIES => Kind::Class,
            _ => Kind::Individual,
        };
        match (from, kind, self.document.entry(target, unknown).kind) {
            (Kind::Class, SPECIALIZES, Kind::Class)
            | (Kind::Property, SPECIALIZES, Kind::Property)
            | (Kind::Individual, EXEMPLIFIES, Kind::Class) => self.entity(source).add_parent(target),
            (Kind::Property, ..) | (.., Kind::Property) => _ = self.left_out.insert(format!("Relation {kind}")),
            _ => self.associate(source, kind, target),
        }
    }
}

/// A `Box` has the first and the last pixel.
fn rectangle(locator: Node) -> Option<Roi> {
    let corners = text_of(child(locator, "Box")?)
        .split_whitespace()
        .map(|number| number.parse().ok())
        .collect::<Option<Vec<u32>>>()?;
    let [left, top, right, bottom] = corners[..] else { return None };
    Some(Roi::between([left, top], [right.checked_add(1)?, bottom.checked_add(1)?])).filter(|roi| roi.area() > 0)
}

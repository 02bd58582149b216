//! Reads the RDF/XML of an XMP packet.

use roxmltree::Node;

pub(super) const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";

pub(super) fn texts(property: Node) -> Vec<String> {
    match container(property) {
        Some(languages) if languages.has_tag_name((RDF, "Alt")) => {
            let is_default = |item: &Node| item.attribute((roxmltree::NS_XML_URI, "lang")) == Some("x-default");
            items(languages).find(is_default).or(items(languages).next()).map(value).into_iter().collect()
        }
        Some(list) => items(list).map(value).collect(),
        None => vec![value(property)],
    }
}

pub(super) fn container<'a>(property: Node<'a, 'a>) -> Option<Node<'a, 'a>> {
    property.children().find(|child| ["Bag", "Seq", "Alt"].iter().any(|&kind| child.has_tag_name((RDF, kind))))
}

pub(super) fn items<'a>(container: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    container.children().filter(|item| item.has_tag_name((RDF, "li")))
}

/// An item with qualifiers has its text in `rdf:value`.
pub(super) fn value(item: Node) -> String {
    let attribute = item.descendants().find_map(|node| node.attribute((RDF, "value")));
    let holder = item.descendants().find(|node| node.has_tag_name((RDF, "value"))).unwrap_or(item);
    let text = || holder.children().filter(Node::is_text).filter_map(|node| node.text()).collect();
    attribute.map_or_else(text, String::from)
}

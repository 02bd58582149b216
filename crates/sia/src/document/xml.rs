//! The XML elements of MPEG-7, for writing and for reading.

use std::io;

use quick_xml::Writer;
use quick_xml::events::BytesText;
use roxmltree::Node;

use super::printable;

/// An XML element, with either text or children.
#[derive(Default)]
pub struct Element {
    name: String,
    attributes: Vec<(&'static str, String)>,
    text: String,
    children: Vec<Element>,
}

impl Element {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn attribute(mut self, name: &'static str, value: impl ToString) -> Self {
        self.attributes.push((name, value.to_string()));
        self
    }

    pub fn text(self, text: &str) -> Self {
        Self { text: printable(text), ..self }
    }

    pub fn child(self, child: Self) -> Self {
        self.children([child])
    }

    pub(super) fn children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    pub(super) fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let element = writer
            .create_element(&self.name)
            .with_attributes(self.attributes.iter().map(|(name, value)| (*name, value.as_str())));
        match (self.children.as_slice(), self.text.as_str()) {
            ([], "") => element.write_empty(),
            ([], text) => element.write_text_content(BytesText::new(text)),
            (children, _) => {
                element.write_inner_content(|writer| children.iter().try_for_each(|child| child.write(writer)))
            }
        }
        .map(drop)
    }
}

pub fn child<'a, 'i>(node: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    node.children().find(|child| name_of(*child) == name)
}

/// The text right inside an element.
pub fn text_of(node: Node) -> String {
    node.children().filter(Node::is_text).filter_map(|text| text.text()).collect()
}

/// The `xsi:type`, without a prefix.
pub fn type_of<'a>(node: Node<'a, '_>) -> &'a str {
    node.attribute(("http://www.w3.org/2001/XMLSchema-instance", "type"))
        .and_then(|name| name.rsplit(':').next())
        .unwrap_or_default()
}

pub(super) fn name_of<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

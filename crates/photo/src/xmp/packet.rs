//! Reads and edits an XMP packet. Edits are made in the text, so all else stays byte for byte.

use std::ops::Range;

use ontopic_common::xml;
use quick_xml::escape::partial_escape;
use roxmltree::{Attribute, Document, Node};

use super::rdf::{RDF, container, items, texts, value};
use super::{Form, IN_PHOTO, Property, Schema, Values, legal};

const EMPTY: &str = "<?xpacket begin=\"\u{feff}\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>
<x:xmpmeta xmlns:x=\"adobe:ns:meta/\">
 <rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end=\"w\"?>
";

/// The text of a packet, which is known to parse.
#[derive(Clone, PartialEq)]
pub struct Packet {
    text: String,
    values: Values,
}

type Edit = (Range<usize>, String);

impl Packet {
    /// Nothing at all counts as an empty packet. The error says what is wrong.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8")?.trim_end_matches('\0');
        if text.trim_start_matches('\u{feff}').trim().is_empty() {
            return Self::parse(EMPTY.as_bytes());
        }
        if xml::is_too_deep(text) {
            return Err("its elements nest too deeply".into());
        }
        let document = Document::parse(text).map_err(|error| error.to_string())?;
        Ok(Self { text: text.to_owned(), values: values(root(&document).ok_or("it has no rdf:RDF element")?) })
    }

    /// The packet, to be stored.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What it says.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// Gives a property these texts. The items of a list that stay keep their place and their form.
    pub fn set(&mut self, list: Property, texts: &[String]) {
        let before = self.values.get(list);
        let mut after: Vec<String> = before.iter().filter(|item| texts.contains(item)).cloned().collect();
        let kept = after.len();
        for item in texts {
            if !after.contains(item) {
                after.push(item.clone());
            }
        }
        if after == before {
            return;
        }
        let document = Document::parse(&self.text).expect("it was checked");
        let root = root(&document).expect("it was checked");
        let mut edits: Vec<Edit> = match properties(root, list).collect::<Vec<_>>()[..] {
            [property]
                if let Some(container) = container(property)
                    && matches!(list.form, Form::Bag | Form::Seq)
                    && attributes(root, list).count() == 0 =>
            {
                let stale = items(container).filter(|item| !after.contains(&value(*item)));
                let item = self.tag(container).strip_suffix(container.tag_name().name()).unwrap_or_default();
                let new = self.appending(container, &lines(&after[kept..], item, ""));
                stale.map(|item| self.removal(item.range())).chain([new]).collect()
            }
            // A text, or a list that is missing or in an odd form, is written anew.
            ref odd => {
                let old = odd.iter().map(Node::range).chain(attributes(root, list).map(|attribute| attribute.range()));
                let new = (!after.is_empty()).then(|| self.appending(root, &description(root, list, &after)));
                old.map(|range| self.removal(range)).chain(new).collect()
            }
        };
        edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        let mut text = self.text.clone();
        for (range, new) in edits {
            text.replace_range(range, &new);
        }
        *self = Self::parse(text.as_bytes()).expect("edits keep it well-formed");
    }

    /// An element's name as it is written.
    fn tag(&self, element: Node) -> &str {
        let rest = &self.text[element.range().start + 1..];
        rest.split(['>', '/', ' ', '\t', '\r', '\n']).next().unwrap_or(rest)
    }

    fn after_text(&self, end: usize) -> usize {
        self.text[..end].trim_end_matches([' ', '\t', '\r', '\n']).len()
    }

    /// Takes the white space before it along.
    fn removal(&self, range: Range<usize>) -> Edit {
        (self.after_text(range.start)..range.end, String::new())
    }

    fn appending(&self, parent: Node, children: &str) -> Edit {
        let end = parent.range().end;
        match self.text[..end].rfind("</").filter(|_| !self.text[..end].ends_with("/>")).map(|at| self.after_text(at)) {
            Some(at) => (at..at, children.to_owned()),
            None => (end - 2..end, format!(">{children}\n</{}>", self.tag(parent))),
        }
    }
}

fn root<'a>(document: &'a Document) -> Option<Node<'a, 'a>> {
    document.descendants().find(|node| node.has_tag_name((RDF, "RDF")))
}

/// Some programs write a list of one item as plain text, or as an attribute.
fn values(root: Node) -> Values {
    let mut values = Values::default();
    let mut add = |namespace: Option<&str>, name: &str, texts: Vec<String>| {
        let known = values.0.entry((namespace.unwrap_or_default().to_owned(), name.to_owned())).or_default();
        known.extend(texts.into_iter().filter(|text| !text.trim().is_empty()));
    };
    for description in root.children() {
        for attribute in description.attributes() {
            add(attribute.namespace(), attribute.name(), vec![attribute.value().to_owned()]);
        }
        for property in description.children().filter(Node::is_element) {
            add(property.tag_name().namespace(), property.tag_name().name(), texts(property));
        }
    }
    if let Some(orientation) = super::darktable::orientation(root) {
        values.set_orientation(orientation);
    }
    super::subjects::gather(root, &mut values);
    values
}

fn properties<'a>(root: Node<'a, 'a>, list: Property) -> impl Iterator<Item = Node<'a, 'a>> {
    let properties = root.children().flat_map(|description| description.children());
    properties.filter(move |property| property.has_tag_name((list.schema.namespace, list.name)))
}

fn attributes<'a>(root: Node<'a, 'a>, list: Property) -> impl Iterator<Item = Attribute<'a, 'a>> {
    root.children().filter_map(move |description| description.attribute_node((list.schema.namespace, list.name)))
}

fn escaped(text: &str) -> String {
    partial_escape(super::legal(text)).replace('\r', "&#13;")
}

fn lines(items: &[String], prefix: &str, attributes: &str) -> String {
    items.iter().map(|item| format!("\n     <{prefix}li{attributes}>{}</{prefix}li>", escaped(item))).collect()
}

/// A description that declares its own prefixes, so that it means the same in any packet.
fn description(
    root: Node,
    Property { schema: Schema { prefix, namespace }, name, form }: Property,
    items: &[String],
) -> String {
    let within = |lines: String| format!("\n    <rdf:{form:?}>{lines}\n    </rdf:{form:?}>\n   ");
    let value = match form {
        Form::Text => escaped(&items[0]),
        Form::Alt => within(lines(&items[..1], "rdf:", " xml:lang=\"x-default\"")),
        Form::Bag | Form::Seq => within(lines(items, "rdf:", "")),
    };
    // All descriptions of a packet must be about the same thing.
    let about = root.children().find_map(|description| description.attribute((RDF, "about"))).unwrap_or_default();
    let rdf = if root.lookup_namespace_uri(Some("rdf")) == Some(RDF) { "" } else { &format!(" xmlns:rdf=\"{RDF}\"") };
    format!(
        "\n  <rdf:Description{rdf} rdf:about=\"{}\" xmlns:{prefix}=\"{namespace}\">\n   <{prefix}:{name}>\
         {value}</{prefix}:{name}>\n  </rdf:Description>",
        quick_xml::escape::escape(about),
    )
}

impl Values {
    /// Whatever can be read of a packet, in UTF-8 or UTF-16.
    pub(crate) fn read(bytes: &[u8]) -> Option<Self> {
        Self::parse(bytes).ok()
    }

    /// Like [`Values::read`]. The error says what is wrong.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = legal(&encoding_rs::UTF_8.decode(bytes).0);
        let markup = text.find('<').zip(text.rfind('>')).and_then(|(start, end)| text.get(start..=end));
        let markup = markup.filter(|markup| !markup.is_empty()).ok_or("it holds no XML")?;
        Ok(Packet::parse(markup.as_bytes())?.values().clone())
    }
}

impl Packet {
    /// Takes over what the photo says, as far as this sidecar has not seen it and said otherwise.
    pub fn follow(&mut self, photo: &Values) {
        let merged = self.values().following(photo, false);
        for property in Values::merged().map(|(property, _)| property).chain([IN_PHOTO]) {
            self.set(property, merged.get(property));
        }
    }
}

//! Reads and edits the lists of an XMP packet. Edits are made in the text, so all else stays byte for byte.

use std::ops::Range;

use quick_xml::escape::partial_escape;
use roxmltree::{Attribute, Document, Node};

use crate::logic::NESTING_LIMIT;
use crate::xml;

const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
const EMPTY: &str = "<?xpacket begin=\"\u{feff}\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>
<x:xmpmeta xmlns:x=\"adobe:ns:meta/\">
 <rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end=\"w\"?>
";

/// A property whose value is a list of texts.
#[derive(Clone, Copy)]
pub struct List {
    pub prefix: &'static str,
    pub namespace: &'static str,
    pub name: &'static str,
    /// `Bag` or `Seq`.
    pub container: &'static str,
}

/// The text of a packet, which is known to parse.
#[derive(Clone, PartialEq)]
pub struct Packet(String);

type Edit = (Range<usize>, String);

impl Packet {
    /// Nothing at all counts as an empty packet. The error says what is wrong.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8")?.trim_end_matches('\0');
        if text.trim_start_matches('\u{feff}').trim().is_empty() {
            return Ok(Self(EMPTY.to_owned()));
        }
        if xml::is_too_deep(text) {
            return Err(format!("its elements nest more than {NESTING_LIMIT} deep"));
        }
        root(&Document::parse(text).map_err(|error| error.to_string())?).ok_or("it has no rdf:RDF element")?;
        Ok(Self(text.to_owned()))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    fn read<T>(&self, read: impl FnOnce(Node) -> T) -> T {
        read(root(&Document::parse(&self.0).expect("edits keep it well-formed")).expect("it was checked"))
    }

    /// The items of a list. Some programs write a single one as plain text, or as an attribute.
    pub fn get(&self, list: List) -> Vec<String> {
        self.read(|root| {
            let attributes = attributes(root, list).map(|attribute| attribute.value());
            let elements = properties(root, list).flat_map(|property| match container(property) {
                Some(container) => items(container).map(value).collect(),
                None => vec![value(property)],
            });
            attributes.map(String::from).chain(elements).filter(|item| !item.trim().is_empty()).collect()
        })
    }

    /// Removes some items of a list, and appends those of `add` that it lacks.
    pub fn change(&mut self, list: List, remove: &[String], add: &[String]) {
        let before = self.get(list);
        let mut after: Vec<String> = before.iter().filter(|item| !remove.contains(item)).cloned().collect();
        let kept = after.len();
        for item in add {
            if !after.contains(item) {
                after.push(item.clone());
            }
        }
        if after == before {
            return;
        }
        let mut edits = self.read(|root| match properties(root, list).collect::<Vec<_>>()[..] {
            [property]
                if let Some(container) = container(property)
                    && attributes(root, list).count() == 0 =>
            {
                let stale = items(container).filter(|item| remove.contains(&value(*item)));
                let mut edits: Vec<Edit> = stale.map(|item| self.removal(item.range())).collect();
                let item = self.tag(container).strip_suffix(container.tag_name().name()).unwrap_or_default();
                edits.push(self.appending(container, &lines(&after[kept..], item)));
                edits
            }
            // A list that is missing or in an odd form is written anew.
            ref odd => {
                let old = odd.iter().map(Node::range).chain(attributes(root, list).map(|attribute| attribute.range()));
                let new = self.appending(root, &description(root, list, &after));
                old.map(|range| self.removal(range)).chain([new]).collect()
            }
        });
        edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        edits.into_iter().for_each(|(range, text)| self.0.replace_range(range, &text));
    }

    /// An element's name as it is written.
    fn tag(&self, element: Node) -> &str {
        let rest = &self.0[element.range().start + 1..];
        rest.split(['>', '/', ' ', '\t', '\r', '\n']).next().unwrap_or(rest)
    }

    fn after_text(&self, end: usize) -> usize {
        self.0[..end].trim_end_matches([' ', '\t', '\r', '\n']).len()
    }

    /// Takes the white space before it along.
    fn removal(&self, range: Range<usize>) -> Edit {
        (self.after_text(range.start)..range.end, String::new())
    }

    fn appending(&self, parent: Node, children: &str) -> Edit {
        let end = parent.range().end;
        match self.0[..end].rfind("</").filter(|_| !self.0[..end].ends_with("/>")).map(|at| self.after_text(at)) {
            Some(at) => (at..at, children.to_owned()),
            None => (end - 2..end, format!(">{children}\n</{}>", self.tag(parent))),
        }
    }
}

fn root<'a>(document: &'a Document) -> Option<Node<'a, 'a>> {
    document.descendants().find(|node| node.has_tag_name((RDF, "RDF")))
}

fn properties<'a>(root: Node<'a, 'a>, list: List) -> impl Iterator<Item = Node<'a, 'a>> {
    let properties = root.children().flat_map(|description| description.children());
    properties.filter(move |property| property.has_tag_name((list.namespace, list.name)))
}

fn attributes<'a>(root: Node<'a, 'a>, list: List) -> impl Iterator<Item = Attribute<'a, 'a>> {
    root.children().filter_map(move |description| description.attribute_node((list.namespace, list.name)))
}

fn container<'a>(property: Node<'a, 'a>) -> Option<Node<'a, 'a>> {
    property.children().find(|child| ["Bag", "Seq", "Alt"].iter().any(|&kind| child.has_tag_name((RDF, kind))))
}

fn items<'a>(container: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    container.children().filter(|item| item.has_tag_name((RDF, "li")))
}

/// An item with qualifiers has its text in `rdf:value`.
fn value(item: Node) -> String {
    let attribute = item.descendants().find_map(|node| node.attribute((RDF, "value")));
    let holder = item.descendants().find(|node| node.has_tag_name((RDF, "value"))).unwrap_or(item);
    let text = || holder.children().filter(Node::is_text).filter_map(|node| node.text()).collect();
    attribute.map_or_else(text, String::from)
}

fn lines(items: &[String], prefix: &str) -> String {
    let line = |item| format!("\n     <{prefix}li>{}</{prefix}li>", partial_escape(item).replace('\r', "&#13;"));
    items.iter().map(line).collect()
}

/// A description that declares its own prefixes, so that it means the same in any packet.
fn description(root: Node, List { prefix, namespace, name, container }: List, items: &[String]) -> String {
    // All descriptions of a packet must be about the same thing.
    let about = root.children().find_map(|description| description.attribute((RDF, "about"))).unwrap_or_default();
    let rdf = if root.lookup_namespace_uri(Some("rdf")) == Some(RDF) { "" } else { &format!(" xmlns:rdf=\"{RDF}\"") };
    format!(
        "\n  <rdf:Description{rdf} rdf:about=\"{}\" xmlns:{prefix}=\"{namespace}\">\n   <{prefix}:{name}>\n    \
         <rdf:{container}>{}\n    </rdf:{container}>\n   </{prefix}:{name}>\n  </rdf:Description>",
        quick_xml::escape::escape(about),
        lines(items, "rdf:")
    )
}

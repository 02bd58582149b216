//! Reads back the keywords that an export wrote.

use super::Sandbox;

/// The sorted flat keywords of a photo's sidecar.
pub fn keywords(sandbox: &Sandbox, photo: &str) -> Vec<String> {
    let text = std::fs::read_to_string(sandbox.path(format!("{photo}.xmp"))).unwrap();
    let document = roxmltree::Document::parse(&text).unwrap();
    let lists = document.descendants().filter(|node| node.tag_name().name() == "subject");
    let items = lists.flat_map(|list| list.descendants()).filter(|node| node.tag_name().name() == "li");
    let mut keywords: Vec<String> = items.filter_map(|item| item.text()).map(String::from).collect();
    keywords.sort();
    keywords
}

/// Whether a photo's sidecar has a flat keyword.
pub fn has(sandbox: &Sandbox, photo: &str, keyword: &str) -> bool {
    keywords(sandbox, photo).iter().any(|other| other == keyword)
}

/// Deletes a flat keyword, as a photo manager would.
pub fn delete(sandbox: &Sandbox, photo: &str, keyword: &str) {
    let name = format!("{photo}.xmp");
    let text = std::fs::read_to_string(sandbox.path(&name)).unwrap();
    let (before, list) = text.split_at(text.find("<dc:subject>").unwrap());
    sandbox.write(name, [before, &list.replacen(&format!("<rdf:li>{keyword}</rdf:li>"), "", 1)].concat());
}

//! The properties that name places and people, some of which lie inside structures.
//!
//! The fields of all items of a structure are gathered into one list, named `Structure/Field`. It is never written.

use roxmltree::Node;

use super::rdf::{RDF, texts};
use super::{Form, PHOTOSHOP, Property, Schema, Values, property};

const CORE: Schema = Schema { prefix: "Iptc4xmpCore", namespace: "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/" };
const EXTENSION: Schema = Schema { prefix: "Iptc4xmpExt", namespace: "http://iptc.org/std/Iptc4xmpExt/2008-02-29/" };
const MWG: Schema = Schema { prefix: "mwg-rs", namespace: "http://www.metadataworkinggroup.com/schemas/regions/" };
const MICROSOFT: Schema = Schema { prefix: "MP", namespace: "http://ns.microsoft.com/photo/1.2/" };
const MICROSOFT_REGION: &str = "http://ns.microsoft.com/photo/1.2/t/Region#";

/// The properties that name one place.
pub struct Location {
    pub sublocation: Property,
    pub city: Property,
    pub state: Property,
    pub country: Property,
    pub country_code: Property,
}

/// Those that repeat IPTC's older record.
pub const LOCATION: Location = Location {
    sublocation: property(CORE, "Location", Form::Text),
    city: property(PHOTOSHOP, "City", Form::Text),
    state: property(PHOTOSHOP, "State", Form::Text),
    country: property(PHOTOSHOP, "Country", Form::Text),
    country_code: property(CORE, "CountryCode", Form::Text),
};
pub const LOCATION_CREATED: Location = Location {
    sublocation: property(EXTENSION, "LocationCreated/Sublocation", Form::Bag),
    city: property(EXTENSION, "LocationCreated/City", Form::Bag),
    state: property(EXTENSION, "LocationCreated/ProvinceState", Form::Bag),
    country: property(EXTENSION, "LocationCreated/CountryName", Form::Bag),
    country_code: property(EXTENSION, "LocationCreated/CountryCode", Form::Bag),
};
pub const LOCATION_SHOWN: Location = Location {
    sublocation: property(EXTENSION, "LocationShown/Sublocation", Form::Bag),
    city: property(EXTENSION, "LocationShown/City", Form::Bag),
    state: property(EXTENSION, "LocationShown/ProvinceState", Form::Bag),
    country: property(EXTENSION, "LocationShown/CountryName", Form::Bag),
    country_code: property(EXTENSION, "LocationShown/CountryCode", Form::Bag),
};
/// The full names of those two.
pub const LOCATION_NAMES: [Property; 2] = [
    property(EXTENSION, "LocationCreated/LocationName", Form::Bag),
    property(EXTENSION, "LocationShown/LocationName", Form::Bag),
];

const MWG_FACES: Property = property(MWG, "Regions/Name", Form::Bag);
const MICROSOFT_FACES: Property = property(MICROSOFT, "RegionInfo/PersonDisplayName", Form::Bag);
const PERSONS: Property = property(EXTENSION, "PersonInImage", Form::Bag);
const DETAILED_PERSONS: Property = property(EXTENSION, "PersonInImageWDetails/PersonName", Form::Bag);
pub const PEOPLE: [Property; 4] = [MWG_FACES, MICROSOFT_FACES, PERSONS, DETAILED_PERSONS];

impl Location {
    fn properties(&self) -> [Property; 5] {
        [self.sublocation, self.city, self.state, self.country, self.country_code]
    }
}

/// Adds the lists that lie inside a packet's structures.
pub(super) fn gather(root: Node, values: &mut Values) {
    let locations = [LOCATION_CREATED, LOCATION_SHOWN].into_iter().flat_map(|location| location.properties());
    for list in locations.chain(LOCATION_NAMES).chain(PEOPLE) {
        let Some((structure, name)) = list.name.split_once('/') else { continue };
        let namespace = if list == MICROSOFT_FACES { MICROSOFT_REGION } else { list.schema.namespace };
        let properties = root.children().flat_map(|description| description.children());
        let structures = properties.filter(|node| is_same(node.tag_name().namespace(), list.schema.namespace));
        let nodes = structures.filter(|node| node.tag_name().name() == structure).flat_map(|node| node.descendants());
        let items = nodes.filter(|node| list != MWG_FACES || is_face(*node));
        values.fill(list, items.flat_map(|item| field(item, namespace, name)).collect());
    }
}

/// A region may also be a pet, a point of focus or a bar code. Its type is optional.
fn is_face(node: Node) -> bool {
    // The fields of one region may be split between an item's attributes and a description within it.
    let region = node.ancestors().find(|node| node.has_tag_name((RDF, "li"))).unwrap_or(node);
    let parts = std::iter::once(region).chain(region.children());
    parts.flat_map(|part| field(part, MWG.namespace, "Type")).all(|kind| kind.trim().eq_ignore_ascii_case("Face"))
}

/// A structure's field, which is an attribute or an element.
fn field(item: Node, namespace: &str, name: &str) -> Vec<String> {
    let attributes = item.attributes().filter(|one| one.name() == name && is_same(one.namespace(), namespace));
    let elements = item.children().filter(|one| one.tag_name().name() == name);
    let elements = elements.filter(|one| is_same(one.tag_name().namespace(), namespace));
    let all = attributes.map(|attribute| attribute.value().to_owned()).chain(elements.flat_map(texts));
    all.filter(|text| !text.trim().is_empty()).collect()
}

/// Microsoft's documentation gives its namespaces with `https`, and its programs write `http`.
fn is_same(found: Option<&str>, namespace: &str) -> bool {
    found.is_some_and(|found| {
        found.strip_prefix("https").or(found.strip_prefix("http")) == namespace.strip_prefix("http")
    })
}

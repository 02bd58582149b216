//! The names of a photo's places and people. For each property, the first source that has it counts.

use super::position::Position;
use crate::geography::countries::Country;
use crate::geography::names_at;
use crate::xmp::subjects::{LOCATION, LOCATION_CREATED, LOCATION_NAMES, LOCATION_SHOWN, Location, PEOPLE};
use crate::xmp::{Property, Values};

/// IPTC's datasets, with the XMP properties that repeat them.
pub const IPTC_PLACES: [(u8, Property); 5] = [
    (90, LOCATION.city),
    (92, LOCATION.sublocation),
    (95, LOCATION.state),
    (100, LOCATION.country_code),
    (101, LOCATION.country),
];

pub fn places(sources: &[&Values], position: Option<Position>) -> Vec<String> {
    let mut names: Vec<&str> = LOCATION_NAMES.into_iter().flat_map(|property| first(sources, property)).collect();
    for location in [LOCATION, LOCATION_CREATED, LOCATION_SHOWN] {
        for property in [location.sublocation, location.city, location.state] {
            names.extend(first(sources, property));
        }
        // Both from one source, so that an old code does not outlive a corrected name.
        let mut said = sources.iter().map(|source| countries(source, &location));
        names.extend(said.find(|names| !names.is_empty()).unwrap_or_default());
    }
    if let Some(Position { latitude, longitude: Some(longitude) }) = position {
        names.extend(names_at(latitude, longitude));
    }
    distinct(names)
}

pub fn people(sources: &[&Values], takeout: &serde_json::Value) -> Vec<String> {
    let written = PEOPLE.into_iter().flat_map(|property| first(sources, property));
    let recognised = takeout["people"].as_array().into_iter().flatten().filter_map(|person| person["name"].as_str());
    distinct(written.chain(recognised))
}

/// A known country under all its English names, and any other as it is written.
fn countries<'a>(source: &'a Values, location: &Location) -> Vec<&'a str> {
    let mut names = Vec::new();
    for written in source.get(location.country).iter().map(|name| name.trim()) {
        match Country::named(written).or_else(|| Country::with_code(written)) {
            Some(country) => names.extend(country.names()),
            None => names.push(written),
        }
    }
    for code in source.get(location.country_code) {
        names.extend(Country::with_code(code.trim()).map(Country::names).unwrap_or_default());
    }
    names
}

fn first<'a>(sources: &[&'a Values], property: Property) -> impl Iterator<Item = &'a str> + use<'a> {
    let texts = sources.iter().map(|source| source.get(property)).find(|texts| !texts.is_empty());
    texts.unwrap_or_default().iter().map(String::as_str)
}

fn distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut seen = rustc_hash::FxHashSet::default();
    let names = names.into_iter().map(str::trim).filter(|name| !name.is_empty());
    names.filter(|name| seen.insert(name.to_lowercase())).map(String::from).collect()
}

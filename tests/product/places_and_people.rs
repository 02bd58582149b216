//! What a photo says of its place, its people, its camera and its lens.

use std::path::Path;

use ontopic::photo::{Metadata, country_name};

use crate::camera_files::with_exif;
use crate::common::Sandbox;
use crate::common::exif::Field;
use crate::photo_files::{jpeg, scene};
use crate::photo_metadata::{with_xmp, xmp};

const NAMESPACES: &str = "xmlns:photoshop='http://ns.adobe.com/photoshop/1.0/' \
    xmlns:core='http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/' xmlns:ext='http://iptc.org/std/Iptc4xmpExt/2008-02-29/' \
    xmlns:mwg='http://www.metadataworkinggroup.com/schemas/regions/' xmlns:MP='https://ns.microsoft.com/photo/1.2/' \
    xmlns:MPRI='https://ns.microsoft.com/photo/1.2/t/RegionInfo#' \
    xmlns:MPReg='https://ns.microsoft.com/photo/1.2/t/Region#'";

fn packet(attributes: &str, elements: &str) -> String {
    let end = "</rdf:Description>";
    xmp(&format!("{NAMESPACES} {attributes}"), &[]).replace(end, &format!("{elements}{end}"))
}

fn plain() -> Vec<u8> {
    jpeg(&scene(32, 24)).encode().unwrap()
}

fn alone(file: &[u8]) -> Metadata {
    Metadata::read(Path::new("/absent/a.jpg"), file)
}

fn places_at(latitude: &str, longitude: &str) -> Vec<String> {
    let position = format!("exif:GPSLatitude='{latitude}' exif:GPSLongitude='{longitude}'");
    alone(&with_xmp(&plain(), &packet(&position, ""))).places
}

fn assert_among(places: &[String], expected: &[&str]) {
    assert!(expected.iter().all(|name| places.iter().any(|place| place == name)), "{expected:?} in {places:?}");
}

#[test]
fn a_position_has_a_town_a_region_and_a_country() {
    assert_eq!(places_at("57,43.2N", "10,34.8E"), ["Skagen", "North Denmark", "Denmark"]);
    assert_among(&places_at("69.65N", "18.96E"), &["Tromsø", "Norway"]);
    assert_among(&places_at("56.797N", "5.003W"), &["Fort William", "Scotland", "United Kingdom", "UK"]);
    assert_among(&places_at("78.22N", "15.65E"), &["Longyearbyen", "Svalbard", "Norway"]);
}

#[test]
fn a_district_is_also_in_its_city() {
    assert_among(&places_at("48.858N", "2.294E"), &["Paris", "France"]);
    assert_among(&places_at("40.782N", "73.965W"), &["New York City", "New York", "United States", "USA"]);
    assert_among(&places_at("33.857S", "151.215E"), &["Sydney", "New South Wales", "Australia"]);
}

#[test]
fn a_position_takes_nothing_from_across_a_border() {
    // The French bank of the Rhine, which is nearer to the centre of Kehl than to that of Strasbourg.
    let places = places_at("48.572N", "7.79E");
    assert_among(&places, &["Strasbourg", "France"]);
    assert!(!places.iter().any(|place| place == "Kehl" || place == "Germany"), "{places:?}");
    // Old Faithful's nearest town is in Montana.
    assert_eq!(places_at("44.46N", "110.83W")[..2], ["Wyoming", "United States"]);
}

#[test]
fn a_wilderness_has_no_town_and_the_open_sea_no_country() {
    assert_eq!(places_at("72N", "40W"), ["Greenland"]);
    assert_eq!(places_at("24N", "3E"), ["Algeria"]);
    assert_eq!(places_at("25S", "127E"), ["Western Australia", "Australia"]);
    assert_eq!(places_at("77.8S", "166.7E"), ["Antarctica"]);
    for (latitude, longitude) in [("30N", "40W"), ("56.5N", "3E"), ("35.5N", "18E"), ("90N", "180E"), ("10N", "181E")] {
        assert_eq!(places_at(latitude, longitude), [""; 0], "{latitude} {longitude}");
    }
}

#[test]
fn a_sidecar_corrects_a_name_and_leaves_the_others() {
    let sandbox = Sandbox::new();
    let said = "core:Location='Grenen' photoshop:City='Skagen' photoshop:Country='Sweden' core:CountryCode='SWE'";
    let file = with_xmp(&plain(), &packet(said, ""));
    let path = sandbox.write("a.jpg", &file);
    assert_eq!(Metadata::read(&path, &file).places, ["Grenen", "Skagen", "Sweden"]);
    sandbox.write("a.jpg.xmp", packet("photoshop:Country='Danmark'", ""));
    assert_eq!(Metadata::read(&path, &file).places, ["Grenen", "Skagen", "Danmark"]);
}

#[test]
fn only_a_country_gets_its_other_names() {
    let places = |said| alone(&with_xmp(&plain(), &packet(said, ""))).places;
    assert_among(&places("photoshop:Country='U.S.A.'"), &["United States", "USA"]);
    assert_eq!(places("core:CountryCode='no'"), ["Norway"]);
    assert_eq!(places("photoshop:City='Holland'"), ["Holland"]);
}

#[test]
fn faces_are_read_in_each_form_of_rdf_and_other_regions_are_not() {
    let regions = "<mwg:Regions rdf:parseType='Resource'><mwg:RegionList><rdf:Bag>\
        <rdf:li><rdf:Description mwg:Name='Ada' mwg:Type='Face'/></rdf:li>\
        <rdf:li mwg:Name='Ben'/>\
        <rdf:li mwg:Type='Face'/>\
        <rdf:li><rdf:Description mwg:Name='Rex'><mwg:Type>Pet</mwg:Type></rdf:Description></rdf:li>\
        <rdf:li rdf:parseType='Resource'><mwg:Name>Centre</mwg:Name><mwg:Type>Focus</mwg:Type></rdf:li>\
        </rdf:Bag></mwg:RegionList></mwg:Regions>\
        <MP:RegionInfo><rdf:Description><MPRI:Regions><rdf:Bag>\
        <rdf:li MPReg:PersonDisplayName='Ada'/><rdf:li MPReg:PersonDisplayName='Cy'/>\
        </rdf:Bag></MPRI:Regions></rdf:Description></MP:RegionInfo>";
    assert_eq!(alone(&with_xmp(&plain(), &packet("", regions))).people, ["Ada", "Ben", "Cy"]);
}

#[test]
fn takeout_gives_people_and_a_position_unless_that_is_zero() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("a.jpg", plain());
    let read = |latitude: f64, longitude: f64| {
        let position = serde_json::json!({"latitude": latitude, "longitude": longitude});
        let json = serde_json::json!({"title": "a.jpg", "photoTakenTime": {}, "geoData": position, "people": [{"name": "Ada Example"}]});
        sandbox.write("a.jpg.json", json.to_string());
        Metadata::read(&path, &plain())
    };
    let placed = read(57.72, 10.58);
    assert_eq!((placed.latitude, placed.longitude), (Some(57.72), Some(10.58)));
    assert_among(&placed.places, &["Skagen"]);
    assert_eq!(read(0.0, 0.0), Metadata { people: vec!["Ada Example".into()], ..Metadata::default() });
}

#[test]
fn a_camera_names_its_make_once() {
    for (make, model, expected) in [
        ("Canon", "Canon EOS R5", Some("Canon EOS R5")),
        ("NIKON CORPORATION", "NIKON D70", Some("NIKON D70")),
        ("OLYMPUS IMAGING CORP.  ", "E-M5  ", Some("OLYMPUS E-M5")),
        ("EASTMAN KODAK COMPANY", "KODAK DX4330", Some("KODAK DX4330")),
        ("Phase One", "IQ4", Some("Phase One IQ4")),
        ("Apple", "", Some("Apple")),
        ("", " ", None),
    ] {
        let file = with_exif(&plain(), &[(271, Field::text(make)), (272, Field::text(model))]);
        assert_eq!(alone(&file).camera.as_deref(), expected);
    }
}

#[test]
fn a_placeholder_is_no_lens() {
    for (name, expected) in [("XF23mmF2 R WR", Some("XF23mmF2 R WR")), ("----", None), ("0.0 mm f/0.0", None)] {
        let file = with_exif(&plain(), &[(34665, Field::Directory(vec![(42036, Field::text(name))]))]);
        assert_eq!(alone(&file).lens.as_deref(), expected);
    }
}

#[test]
fn countries_are_known_by_name_and_not_by_code() {
    for name in ["Norway", "new zealand", "USA", "uk", "the U.K.", "Scotland", "TÜRKIYE", "Trinidad & Tobago"] {
        assert!(country_name(name).is_some(), "{name}");
    }
    for name in ["", "the", "no", "in", "and", "can", "Paris", "lake"] {
        assert!(country_name(name).is_none(), "{name}");
    }
}

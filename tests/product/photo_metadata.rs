//! A photo's identity, its owner's words and its date, and which files a walk finds.

use std::fs;
use std::path::Path;

use image::ImageFormat;
use ontopic::photo::{self, ContentId, Entry, Exclusions, Metadata};

use crate::camera_files::{NOON, camera_jpeg, camera_raw};
use crate::common::{Sandbox, drinks, exif_orientation};
use crate::photo_files::{encode, jpeg, scene};

/// A packet with these attributes and flat keywords.
pub fn xmp(attributes: &str, keywords: &[&str]) -> String {
    let items = Vec::from_iter(keywords.iter().map(|keyword| format!("<rdf:li>{keyword}</rdf:li>"))).concat();
    let list = if items.is_empty() { items } else { format!("<dc:subject><rdf:Bag>{items}</rdf:Bag></dc:subject>") };
    format!(
        "<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>\
         <rdf:Description xmlns:dc='http://purl.org/dc/elements/1.1/' xmlns:xmp='http://ns.adobe.com/xap/1.0/' \
         xmlns:exif='http://ns.adobe.com/exif/1.0/' {attributes}>{list}</rdf:Description></rdf:RDF></x:xmpmeta>"
    )
}

/// A JPEG with one more segment at its start.
pub fn with_segment(file: &[u8], marker: u8, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [&file[..2], &[0xFF, marker], &(body.len() as u16 + 2).to_be_bytes(), &body, &file[2..]].concat()
}

pub fn with_xmp(file: &[u8], packet: &str) -> Vec<u8> {
    with_segment(file, 0xE1, &[b"http://ns.adobe.com/xap/1.0/\0", packet.as_bytes()])
}

fn plain() -> Vec<u8> {
    jpeg(&scene(32, 24)).encode().unwrap()
}

fn read(path: &Path) -> Metadata {
    Metadata::read(path, &fs::read(path).unwrap())
}

#[test]
fn an_identity_ignores_metadata_and_follows_what_shows() {
    let file = plain();
    let id = ContentId::of(&plain());
    let turned = |code| with_segment(&file, 0xE1, &[b"Exif\0\0", &exif_orientation(code)]);
    let commented = with_segment(&file, 0xFE, &[b"a comment"]);
    for same in [with_xmp(&file, &xmp("xmp:Rating='5'", &[])), commented, turned(1), [&file, &b"video"[..]].concat()] {
        assert_eq!(ContentId::of(&same), id);
        assert_ne!(ContentId::of_file(&same), ContentId::of_file(&file));
    }
    for other in [turned(6), with_segment(&file, 0xE2, &[b"ICC_PROFILE\0\x01\x01", b"wide"])] {
        assert_ne!(ContentId::of(&other), id);
    }
}

#[test]
fn no_change_that_shows_keeps_the_identity() {
    let stills = [ImageFormat::Png, ImageFormat::Tiff, ImageFormat::WebP].map(|format| encode(scene(8, 6), format));
    for file in stills.into_iter().chain([jpeg(&scene(8, 6)).exif_data(&exif_orientation(3)).encode().unwrap()]) {
        let shown = |file: &[u8]| photo::Photo::decode(file, Path::new("a"), 64).ok().map(|photo| photo.pixels);
        let id = ContentId::of(&file);
        let original = shown(&file);
        assert_ne!(id, ContentId::of_file(&file));
        for (at, bit) in (0..file.len()).flat_map(|at| [(at, 1), (at, 4), (at, 128)]) {
            let mut changed = file.clone();
            changed[at] ^= bit;
            if ContentId::of(&changed) == id {
                assert!(shown(&changed).is_none_or(|pixels| Some(pixels) == original), "{:?}, byte {at}", &file[..4]);
            }
        }
    }
}

#[test]
fn a_date_comes_from_the_first_place_that_has_one() {
    let sandbox = Sandbox::new();
    let dated = |year| xmp(&format!("exif:DateTimeOriginal='{year}-07-14T12:00:00+02:00'"), &[]);
    let exif =
        [&b"Exif\0\0II*\0\x08\0\0\0\x01\0\x03\x90\x02\0\x14\0\0\0\x1a\0\0\0\0\0\0\0"[..], b"2021:03:04 05:06:07\0"];
    let name = "IMG_20240630_101500.jpg";
    let scanned = with_segment(&plain(), 0xE1, &exif);
    for (file, content, expected) in [
        ("", plain(), "2024-06-30T10:15:00"),
        (
            ".supplemental-metadata.json",
            br#"{"photoTakenTime":{"timestamp":"1000000000"}}"#.into(),
            "2001-09-09T01:46:40",
        ),
        ("", scanned.clone(), "2021-03-04T05:06:07"),
        ("", with_xmp(&scanned, &dated(1999)), "1999-07-14T12:00:00"),
        (".xmp", dated(1987).into(), "1987-07-14T12:00:00"),
        (".xmp", xmp("exif:DateTimeOriginal='1962'", &[]).into(), "1962-01-01T00:00:00"),
        (".xmp", "<broken".into(), "1999-07-14T12:00:00"),
    ] {
        sandbox.write(format!("{name}{file}"), content);
        assert_eq!(read(&sandbox.path(name)).taken.as_deref(), Some(expected));
    }
}

#[test]
fn a_name_gives_a_date_only_if_it_is_one() {
    for (name, expected) in [
        ("dukehw_2015_01_15_120109", "2015-01-15T12:01:09"),
        ("PXL_20230102_030405678.MP", "2023-01-02T03:04:05"),
        ("IMG20230102030405", "2023-01-02T03:04:05"),
        ("IMG-20230102-WA0001", "2023-01-02T00:00:00"),
        ("1987-07-14 harbour 012", "1987-07-14T00:00:00"),
        ("Screenshot 2024-06-30 at 9.15.00 PM", "2024-06-30T21:15:00"),
        ("IMG_20230231_101500", ""),
        ("2011020345_5a1b2c_o", ""),
        ("ab20110203cd", ""),
        ("IMG_2011_0203", ""),
    ] {
        let taken = Metadata::read(Path::new(&format!("/absent/{name}.jpg")), &[]).taken;
        assert_eq!(taken.unwrap_or_default(), expected, "{name}");
    }
}

#[test]
fn a_sidecar_speaks_before_its_photo_and_its_stamp_follows_it() {
    let sandbox = Sandbox::new();
    let packet = xmp("xmp:Rating='5' xmp:Label='Red' dc:description='Low tide'", &["Harbour"]);
    let path = sandbox.write("in/a.jpg", with_xmp(&camera_jpeg(NOON), &packet));
    let stamp = || photo::find(&[sandbox.path("in")]).photos[0].sidecars;
    let label = Some("Red".into());
    let caption = Some("Low tide".into());
    let taken = Some("2020-05-06T12:00:00".into());
    let keywords = vec!["Harbour".into()];
    let camera = Some("D1".into());
    let expected = Metadata { taken, rating: Some(5), label, keywords, caption, camera, ..Metadata::default() };
    assert_eq!((&read(&path), stamp()), (&expected, 0));
    let mut stamps = vec![0];
    for (name, stars) in [("in/a.CR2.xmp", 2), ("in/a.XMP", -1), ("in/a.jpg.xmp", 3)] {
        sandbox.write("in/a.CR2", camera_raw(NOON));
        let sidecar = sandbox.write(name, xmp(&format!("xmp:Rating='{stars}'"), &["Port"]));
        assert_eq!(read(&path), Metadata { rating: Some(stars), keywords: vec!["Port".into()], ..expected.clone() });
        assert!(!stamps.contains(&stamp()) && stamp() == photo::sidecar_stamp(&path));
        stamps.push(stamp());
        fs::remove_file(sidecar).unwrap();
    }
}

#[test]
fn a_walk_pairs_twins_and_passes_over_what_is_private_or_excluded() {
    let sandbox = Sandbox::new();
    let kept = ["Photos.photoslibrary/originals/F/a.jpeg", "lone.NEF", "pair.JPG", "trip/b.jpg"];
    let passed = "pair.CR2 Photos.photoslibrary/resources/derivatives/a.jpeg Previews.lrdata/0/a_256 #recycle/a.jpg \
                  @Recycle/a.jpg $Recycle.Bin/a.jpg CaptureOne/Cache/a.jpg cache/a.jpg cache/CACHEDIR.TAG \
                  trip/Drafts/a.jpg trip/c.TIF";
    for name in kept.into_iter().chain(passed.split(' ')) {
        sandbox.write(format!("in/{name}"), camera_jpeg(NOON));
    }
    let exclusions = Exclusions::new(&["drafts/".into(), "trip/*.tif".into()]).unwrap();
    let photos = photo::originals_except(&[sandbox.path("in")], &exclusions).photos;
    assert_eq!(Vec::from_iter(photos.iter().map(|photo| photo.relative.to_str().unwrap())), kept);
    assert_eq!(photos[2].twin, Some(sandbox.path("in/pair.CR2")));
    let both = ["in/pair.CR2", "in/pair.JPG"].map(|name| sandbox.path(name));
    let entries: Vec<Entry> = photo::walk(&both, &exclusions).collect();
    assert!(matches!(&entries[..], [Entry::Photo(photo)] if *photo.path == both[1]));
}

#[test]
fn what_is_not_read_is_counted_and_is_an_error_if_it_was_named() {
    let sandbox = drinks::sandbox();
    for name in ["in/a.gif", "in/b.GIF", "in/c.psd", "in/Previews.lrdata/d.jpg"] {
        sandbox.write(name, "not read");
    }
    let done = sandbox.command(&["annotate", "in", "--exclude", "fl*"]).assert().success().get_output().clone();
    assert!(String::from_utf8(done.stderr).unwrap().contains("(2 GIF, 1 PSD)"));
    assert!(!String::from_utf8(done.stdout).unwrap().contains("flat.png"));
    assert!(sandbox.fail(&["annotate", "in/a.gif"]).contains("a.gif"));
    assert!(sandbox.fail(&["annotate", "in/flat.png", "--exclude", "*.png"]).contains("--exclude matches it"));
    assert!(sandbox.fail(&["annotate", "in/Previews.lrdata"]).contains("another program's previews"));
    assert!(sandbox.fail(&["annotate", "in", "--exclude", "[a"]).contains("cannot exclude [a"));
}

//! Which sidecar `--export xmp` edits, and which keywords it may remove.

use std::fs;

use proptest::prelude::*;

use crate::common::{Sandbox, drinks, seeded};

const OURS: [&str; 8] = ["Beer", "Coaster", "Drink", "Foam", "Fresh beer", "Head", "Table", "Wall"];

fn packet(description: &str) -> String {
    format!(
        "<x:xmpmeta xmlns:x='adobe:ns:meta/'><r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' \
         xmlns:dc='http://purl.org/dc/elements/1.1/' xmlns:lr='http://ns.adobe.com/lightroom/1.0/'>\
         <r:Description r:about=''{description}</r:RDF></x:xmpmeta>"
    )
}

fn bag(name: &str, items: &[&str]) -> String {
    let items: Vec<String> = items.iter().map(|item| format!("<r:li>{item}</r:li>")).collect();
    format!("<{name}><r:Bag>{}</r:Bag></{name}>", items.concat())
}

/// The sorted items of a property, which may occur only once.
fn list(sandbox: &Sandbox, file: &str, name: &str) -> Vec<String> {
    let text = fs::read_to_string(sandbox.path(file)).unwrap();
    let document = roxmltree::Document::parse(&text).unwrap();
    let properties: Vec<_> = document.descendants().filter(|node| node.tag_name().name() == name).collect();
    assert_eq!(properties.len(), 1, "{text}");
    let items = properties[0].descendants().filter(|node| node.tag_name().name() == "li");
    sorted(items.filter_map(|item| item.text()))
}

fn sorted<'a>(items: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut items: Vec<String> = items.into_iter().map(String::from).collect();
    items.sort();
    items
}

fn tag(sandbox: &Sandbox, more: &[&str]) {
    sandbox.run(&[&["annotate", "--export", "xmp", "--least-degree", "0"], more].concat());
}

#[test]
fn the_sidecar_is_the_one_that_exists_or_is_asked_for() {
    let sandbox = drinks::sandbox();
    sandbox.write("in/flat.xmp", packet(" dc:subject='mine'/>"));
    tag(&sandbox, &["in/flat.png", "in/fresh.png"]);
    tag(&sandbox, &["in/white-coaster.png", "--short-sidecars"]);
    // Two photos cannot share one.
    for name in ["in/twin.jpg", "in/twin.png"].iter() {
        drop(sandbox.write(name, drinks::picture("flat")));
    }
    tag(&sandbox, &["in/twin.jpg", "in/twin.png", "--short-sidecars"]);
    let names =
        fs::read_dir(sandbox.path("in")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: Vec<String> = names.filter(|name| name.ends_with(".xmp")).collect();
    let expected = ["flat.xmp", "fresh.png.xmp", "twin.jpg.xmp", "twin.png.xmp", "white-coaster.xmp"];
    assert_eq!(sorted(names.iter().map(String::as_str)), expected);
    assert_eq!(list(&sandbox, "in/fresh.png.xmp", "subject"), OURS);
    assert!(list(&sandbox, "in/fresh.png.xmp", "TagsList").contains(&"ontopic/Drink/Beer".to_owned()));
    assert_eq!(fs::read(sandbox.path("in/fresh.png")).unwrap(), drinks::picture("fresh"));
}

#[test]
fn a_sidecar_in_another_folder_starts_from_the_one_beside_the_photo() {
    let sandbox = drinks::sandbox();
    let original = packet(" dc:format='image/png' dc:subject='mine'/>");
    sandbox.write("in/fresh.xmp", &original);
    tag(&sandbox, &["in", "--out", "out"]);
    assert_eq!(list(&sandbox, "out/fresh.xmp", "subject"), sorted(OURS.into_iter().chain(["mine"])));
    assert!(fs::read_to_string(sandbox.path("out/fresh.xmp")).unwrap().contains("dc:format='image/png'"));
    assert_eq!(fs::read_to_string(sandbox.path("in/fresh.xmp")).unwrap(), original);
    assert!(sandbox.path("out/flat.png.xmp").exists() && !sandbox.path("in/flat.png.xmp").exists());
}

#[test]
fn a_flat_keyword_becomes_the_users_when_they_file_it() {
    let sandbox = drinks::sandbox();
    tag(&sandbox, &["in/fresh.png"]);
    let text = fs::read_to_string(sandbox.path("in/fresh.png.xmp")).unwrap();
    let (before, after) = text.rsplit_once("<rdf:li>ontopic|Wall").unwrap();
    sandbox.write("in/fresh.png.xmp", format!("{before}<rdf:li>Pub|Foam</rdf:li><rdf:li>ontopic|Wall{after}"));
    sandbox.write("in/fresh.png", drinks::picture("flat"));
    tag(&sandbox, &["in/fresh.png"]);
    assert_eq!(list(&sandbox, "in/fresh.png.xmp", "subject"), ["Beer", "Coaster", "Drink", "Foam", "Table", "Wall"]);
}

#[test]
fn a_sidecar_that_cannot_be_read_is_named_and_left() {
    let sandbox = drinks::sandbox();
    let whole = packet("/>");
    let utf16: Vec<u8> = format!("\u{feff}{whole}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [&whole.as_bytes()[..90], b"<notes/>", &utf16, "<a>".repeat(100_000).as_bytes()] {
        let path = sandbox.write("in/flat.png.xmp", content);
        assert!(sandbox.fail(&["annotate", "in", "--export", "xmp"]).contains("flat.png.xmp: its XMP cannot be read"));
        assert_eq!(fs::read(path).unwrap(), content);
    }
    assert!(sandbox.path("in/fresh.png.xmp").exists());
}

#[test]
fn a_list_may_have_any_form() {
    let sandbox = drinks::sandbox();
    let listed = |inner: &str| packet(&format!("><dc:subject>{inner}</dc:subject></r:Description>"));
    let plain = listed("<r:Bag><r:li>mine</r:li></r:Bag>");
    for (content, mine) in [
        (packet("/>"), None),
        (listed("<r:Bag/>"), None),
        (listed("mine"), Some("mine")),
        (listed("<r:Seq><!-- </r:Seq> --><r:li><![CDATA[mine]]></r:li><r:li/></r:Seq >"), Some("mine")),
        (format!("\u{feff}<?xml version='1.0'?>\r\n{}\r\n\r\n", plain.replace("><", ">\r\n<")), Some("mine")),
        (format!("{plain}\0"), Some("mine")),
    ] {
        sandbox.write("in/fresh.png.xmp", &content);
        tag(&sandbox, &["in/fresh.png"]);
        assert_eq!(list(&sandbox, "in/fresh.png.xmp", "subject"), sorted(OURS.into_iter().chain(mine)), "{content}");
    }
}

#[test]
fn our_stale_keywords_go_and_the_users_never_do() {
    let sandbox = drinks::sandbox();
    let file = "in/photo.png.xmp";
    let keywords = proptest::sample::subsequence(vec!["Foam", "Head", "Beer", "foam", "Anna", "ontopic"], 0..5);
    let paths = proptest::sample::subsequence(vec!["ontopic|Foam|Head", "People|Anna"], 0..3);
    proptest!(seeded(12), |(keywords in keywords, paths in paths)| {
        let lists = bag("dc:subject", &keywords) + &bag("lr:hierarchicalSubject", &paths);
        sandbox.write(file, packet(&format!(">{lists}</r:Description>")));
        for picture in ["fresh", "flat"] {
            sandbox.write("in/photo.png", drinks::picture(picture));
            tag(&sandbox, &["in/photo.png"]);
            let once = fs::read_to_string(sandbox.path(file)).unwrap();
            tag(&sandbox, &["in/photo.png"]);
            prop_assert_eq!(once, fs::read_to_string(sandbox.path(file)).unwrap());
        }
        let is_filed = paths.contains(&"ontopic|Foam|Head");
        let ours = OURS.into_iter().filter(|name| *name != "Fresh beer" && (is_filed || !["Foam", "Head"].contains(name)));
        let mut expected = sorted(ours.chain(keywords));
        expected.dedup();
        prop_assert_eq!(list(&sandbox, file, "subject"), expected);
        let filed = list(&sandbox, file, "hierarchicalSubject");
        prop_assert!(paths.iter().all(|path| filed.contains(&path.to_string())));
        prop_assert_eq!(filed.iter().any(|path| path.starts_with("ontopic|F")), is_filed);
    });
}

#[test]
fn a_short_sidecar_is_written_when_asked_for_though_a_long_one_exists() {
    let sandbox = drinks::sandbox();
    sandbox.write("in/fresh.png.xmp", packet(" dc:subject='mine'/>"));
    for (folder, out) in [("out", &["in/fresh.png", "--out", "out"][..]), ("in", &["in/fresh.png"])] {
        tag(&sandbox, out);
        tag(&sandbox, &[out, &["--short-sidecars"]].concat());
        for name in ["fresh.xmp", "fresh.png.xmp"] {
            let keywords = list(&sandbox, &format!("{folder}/{name}"), "subject");
            assert_eq!(keywords, sorted(OURS.into_iter().chain(["mine"])));
        }
    }
}

#[test]
fn a_dry_run_writes_nothing_and_a_keyword_that_was_deleted_stays_away() {
    let sandbox = drinks::sandbox();
    let dry = sandbox.command(&["annotate", "in/fresh.png", "--export", "xmp", "--dry-run"]).output().unwrap();
    let told = String::from_utf8(dry.stderr).unwrap();
    assert!(
        told.contains("+Beer") && !told.contains("+Coaster") && !sandbox.path("in/fresh.png.xmp").exists(),
        "{told}"
    );
    tag(&sandbox, &["in/fresh.png"]);
    let text = fs::read_to_string(sandbox.path("in/fresh.png.xmp")).unwrap();
    let start = text.find("<dc:subject").unwrap();
    let item = "<rdf:li>Wall</rdf:li>";
    sandbox.write("in/fresh.png.xmp", text[..start].to_owned() + &text[start..].replacen(item, "", 1));
    for _ in 0..2 {
        tag(&sandbox, &["in/fresh.png"]);
        assert_eq!(list(&sandbox, "in/fresh.png.xmp", "subject"), OURS[..7]);
    }
}

//! The keywords that a search adds to sidecars, and what later exports do to them.

use crate::common::sidecar::{delete, has, keywords};
use crate::common::{Sandbox, tiles};

/// Its river is large enough for a search, and too small for a keyword of its own.
const PHOTO: &str = "photos/valley.png";

fn indexed() -> Sandbox {
    let sandbox = tiles::world(&[("valley", "ssss/ffff/ffff/rrrr")]);
    sandbox.run(&["index", "photos"]);
    sandbox
}

fn export(sandbox: &Sandbox, query: &str) {
    sandbox.run(&["search", query, "--export", "xmp"]);
}

#[test]
fn only_what_was_asked_for_and_found_is_added() {
    let sandbox = indexed();
    export(&sandbox, "photo");
    let plain = keywords(&sandbox, PHOTO);
    assert!(has(&sandbox, PHOTO, "Forest") && !has(&sandbox, PHOTO, "River"), "{plain:?}");
    for query in [
        "sky and not boat",
        "river < 50%",
        "not river above sky",
        "sky or river above sky",
        "hasRegion some (Sky or Boat)",
        "hasRegion some (not River)",
    ] {
        export(&sandbox, query);
        assert_eq!(keywords(&sandbox, PHOTO), plain, "{query}");
    }
    for query in ["rivers", "forest above river", "river > 10%", "boat or river"] {
        std::fs::remove_file(sandbox.path(format!("{PHOTO}.xmp"))).unwrap();
        export(&sandbox, query);
        assert!(has(&sandbox, PHOTO, "River") && !has(&sandbox, PHOTO, "Boat"), "{query}");
    }
}

#[test]
fn what_was_asked_for_stays_until_it_no_longer_holds() {
    let sandbox = indexed();
    export(&sandbox, "river");
    let sidecar = || std::fs::read_to_string(sandbox.path(format!("{PHOTO}.xmp"))).unwrap();
    let before = sidecar();
    export(&sandbox, "forest > 99% or photo");
    sandbox.run(&["annotate", PHOTO, "--export", "xmp"]);
    assert_eq!(sidecar(), before);
    sandbox.write(PHOTO, tiles::picture("ssss/ffff"));
    sandbox.run(&["annotate", PHOTO, "--export", "xmp"]);
    assert!(!sidecar().contains("River"));
}

#[test]
fn a_deleted_keyword_stays_declined_though_it_is_asked_for() {
    let sandbox = indexed();
    export(&sandbox, "river");
    delete(&sandbox, PHOTO, "River");
    for _ in 0..2 {
        export(&sandbox, "river");
        assert!(!has(&sandbox, PHOTO, "River"));
    }
}

#[test]
fn a_list_that_cannot_be_used_is_refused_with_its_remedy() {
    let sandbox = indexed();
    sandbox.write("empty.txt", "\r\n# nothing yet\r\n");
    sandbox.write("cyrillic.txt", b"\xec\xe0\xff\xea\r\n");
    sandbox.write("list.txt", "Lighthouse\n");
    for (file, format, told) in [
        ("missing.txt", "xmp", "missing.txt: cannot read"),
        ("empty.txt", "xmp", "empty.txt: it lists no keyword"),
        ("cyrillic.txt", "xmp", "Save it as UTF-8"),
        (PHOTO, "xmp", "Save it as UTF-8"),
        ("list.txt", "csv", "Add --export xmp"),
        ("list.txt", "xmp", "needs search in any words"),
    ] {
        let error = sandbox.fail(&["search", "sky", "--export", format, "--out", "out", "--keywords", file]);
        assert!(error.contains(told), "{error}");
    }
}

#[test]
fn a_list_is_read_as_editors_and_photo_managers_save_it() {
    let text = "[Places]\r\n\tChâteau \r\n\t\t{Castle}\r\n\r\n# birds\r\"Gull, young\";;\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let western = text.chars().map(|letter| letter as u8).collect();
    let sandbox = Sandbox::new();
    for bytes in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16, western] {
        assert_eq!(ontopic::read_keywords(&sandbox.write("list.txt", bytes)).unwrap(), ["Château", "Gull, young"]);
    }
}

//! The user's own classes, and mattes.

use serde_json::{Value, json};

use crate::common::{Sandbox, png_indices, tiles};

/// A quarter each of sky, water (half of it sea), sand and forest. The sand touches the sea.
fn shore() -> Sandbox {
    tiles::world(&[("a", "s/wr/d/f")])
}

/// Each class's cover, in eighths.
fn eighths(sandbox: &Sandbox, classes: &str) -> Value {
    let photo = sandbox.json(&["annotate", "photos", "--json", "--classes", classes]).remove(0);
    let rounded =
        |(name, share): (&String, &Value)| (name.clone(), json!((8.0 * share.as_f64().unwrap()).round() as u8));
    Value::Object(photo["cover"].as_object().unwrap().iter().map(rounded).collect())
}

#[test]
fn each_class_gathers_its_subclasses_and_the_nearest_one_wins() {
    let sandbox = shore();
    assert_eq!(eighths(&sandbox, "sky,Water"), json!({"Sky": 2, "Water": 2, "Unknown": 4}));
    assert_eq!(eighths(&sandbox, "Water,ocean,Other"), json!({"Water": 1, "Sea": 1, "Other": 6}));
    assert_eq!(eighths(&sandbox, "Sand,Beach"), json!({"Beach": 2, "Unknown": 6}));
    let photo = sandbox.json(&["annotate", "photos", "--json", "--classes", "Water"]).remove(0);
    let waters = photo["regions"].as_array().unwrap().iter().filter(|region| region["concept"] == "Water").count();
    assert_eq!((waters, &photo["scenes"]), (1, &json!(["BeachScene"])));
    assert_eq!(Vec::from_iter(photo["totals"].as_object().unwrap().keys()), ["Unknown", "Water"]);
}

#[test]
fn among_equally_near_classes_the_first_wins() {
    let sandbox = shore();
    sandbox.write("home/kb/domain.ofn", tiles::domain("SubClassOf(:Forest :Green) SubClassOf(:Forest :Land)"));
    assert_eq!(eighths(&sandbox, "Green,Land")["Green"], 2);
    assert_eq!(eighths(&sandbox, "Land,Green")["Land"], 2);
}

#[test]
fn a_file_of_classes_is_read_as_people_save_it() {
    let sandbox = shore();
    for text in ["Sky\nWater\n", "\u{feff}sky \r\n\r\n\"WATER\"", "# mine\nSky;Water", "Sky,\rWater,\r"] {
        sandbox.write("classes.txt", text);
        assert_eq!(eighths(&sandbox, "classes.txt"), eighths(&sandbox, "Sky,Water"), "{text:?}");
    }
    for (classes, cause) in [
        ("Sky,Watr", "Water"),
        ("BeachScene", "no kind of region"),
        (",", "no class is named"),
        ("gone.txt", "No such file"),
    ] {
        assert!(sandbox.fail(&["annotate", "photos", "--classes", classes]).contains(cause), "{classes}");
    }
}

#[test]
fn a_name_may_have_a_comma() {
    let sandbox = shore();
    sandbox.run(&["rename", "Forest", "Wood, old"]);
    sandbox.write("classes.txt", "Sky\n\"Wood, old\"\n");
    assert_eq!(eighths(&sandbox, "classes.txt"), json!({"Sky": 2, "Wood, old": 2, "Unknown": 4}));
}

#[test]
fn evaluate_gathers_the_truth_into_the_classes_and_other_is_always_the_rest() {
    let sandbox = shore();
    sandbox.write("set/images/a.png", tiles::picture("s/wr/d/f"));
    let scored = |classes: &str| {
        let result = sandbox.json(&["evaluate", "set", "--json", "--classes", classes]).remove(0);
        let rows = result["concepts"].as_array().unwrap().iter().map(|row| row["concept"].as_str().unwrap());
        (result["miou"].as_f64().unwrap(), Vec::from_iter(std::collections::BTreeSet::from_iter(rows)).join(" "))
    };
    sandbox.run(&["annotate", "set/images", "--export", "masks", "--out", "set/masks"]);
    assert_eq!(scored("Sky,Water,Other"), (100.0, "Other Sky Water".into()));
    assert_eq!(scored("Sea"), (100.0, "Sea Unknown".into()));
    // Masks with either name for the rest can share a folder.
    sandbox.run(&["annotate", "photos", "--classes", "Sky,Other", "--export", "masks", "--out", "set/masks"]);

    sandbox.run(&["teach", "Other", "photos/a.png", "--at", "60,55"]);
    assert_eq!(eighths(&sandbox, "Sky,Other"), json!({"Sky": 2, "Other": 6}));
}

#[test]
fn every_export_has_only_the_classes() {
    let sandbox = shore();
    sandbox.run(&["index", "photos"]);
    let formats = "masks,csv,coco,labelme,html,xmp,overlay,chart,owl";
    for (out, command) in [("one", ["annotate", "photos"]), ("two", ["search", "sky"])] {
        sandbox.run(
            &[&command[..], &["--classes", "Sky,Water", "--export", formats, "--out", out, "--least-degree", "0"]]
                .concat(),
        );
        let text = |file: &str| std::fs::read_to_string(sandbox.path(out).join(file)).unwrap();
        assert_eq!(text("labels.txt"), "Unknown\nSky\nWater\n");
        assert_eq!(png_indices(&sandbox.path(out).join("a.png")).iter().filter(|&&value| value == 2).count(), 1800);
        for file in ["cover.csv", "coco.json", "a.json", "index.html", "a.png.xmp"] {
            assert!(
                text(file).contains("Water") && !text(file).contains("Forest") && !text(file).contains("River"),
                "{file}"
            );
        }
    }
    let found = sandbox.json(&["search", "sea", "--json", "--classes", "Water"]).remove(0);
    assert_eq!(found["regions"][0]["concept"], "Water");
    assert_eq!(tiles::found(&sandbox, "river"), "a", "the library keeps all the labels");
}

#[test]
fn mattes_show_each_class_and_what_a_search_matched() {
    let sandbox = shore();
    let white_rows = |file: &str| {
        let levels = png_indices(&sandbox.path(file));
        assert_eq!(levels.len(), 120 * 60);
        let rows = Vec::from_iter((0..60).filter(|y| levels[y * 120 + 10] > 127));
        rows[0]..rows[rows.len() - 1] + 1
    };
    sandbox.run(&["annotate", "photos", "--classes", "Water,Sky,Other", "--export", "mattes", "--out", "out"]);
    assert_eq!(
        ["Sky", "Water", "Other"].map(|class| white_rows(&format!("out/a.{class}.png"))),
        [0..15, 15..30, 30..60]
    );
    sandbox.run(&["index", "photos"]);
    sandbox.run(&["search", "beach", "--export", "mattes", "--out", "found"]);
    assert_eq!(white_rows("found/a.match.png"), 30..45);
    assert!(sandbox.fail(&["annotate", "photos", "--export", "mattes", "--out", "out"]).contains("--classes"));
}

#[test]
fn a_class_s_name_cannot_lead_a_matte_out_of_its_folder_or_onto_another_export() {
    let sandbox = tiles::world(&[("a", "s/f"), ("a.Sky", "s/d")]);
    let names =
        r#"AnnotationAssertion(skos:prefLabel :Forest "../up") AnnotationAssertion(skos:prefLabel :Sand "overlay")"#;
    sandbox.write("home/kb/domain.ofn", tiles::domain(names));
    sandbox.run(&[
        "annotate",
        "photos",
        "--classes",
        "Sky,Forest,Sand",
        "--export",
        "mattes,masks,overlay",
        "--out",
        "out",
    ]);
    let files = std::fs::read_dir(sandbox.path("out")).unwrap().map(|file| file.unwrap().path());
    assert_eq!(files.filter(|file| file.extension().is_some_and(|extension| extension == "png")).count(), 2 * 5);
}

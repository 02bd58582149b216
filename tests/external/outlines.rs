//! The shipped knowledge base's outlines and labels, by the independent scorers in `../shared/peers`.

use std::process::Command;

use serde_json::Value;

use crate::common::{Sandbox, png_indices, shared};

/// The line of JSON that a scorer prints for the binary and some datasets.
fn scored(script: &str, datasets: &[&str]) -> Value {
    let sandbox = Sandbox::new();
    let mut python = Command::new("python3");
    python
        .args(["-B", &shared(script), env!("CARGO_BIN_EXE_ontopic")])
        .args(datasets.iter().map(|dataset| shared(dataset)));
    let output = python.env("ONTOPIC_HOME", sandbox.path("home")).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn skylines_and_things_follow_the_photo() {
    let scores = scored("peers/edges.py", &["data/sky/test", "data/things"]);
    assert!(number(&scores["skyline_f"]) >= 73.0 && number(&scores["sky_wrong"]) <= 0.8, "{scores}");
    assert!(number(&scores["things_iou"]) >= 62.0 && number(&scores["small_found"]) >= 55.0, "{scores}");
}

#[test]
fn the_ontology_adds_to_appearance_on_nature_photos() {
    let scores = scored("peers/nature.py", &["data/nature/test"]);
    assert!(number(&scores["pixel"]) >= 82.0 && number(&scores["miou"]) >= 54.0, "{scores}");
    let ours = Sandbox::new().json(&["evaluate", &shared("data/nature/test"), "--json"]).remove(0);
    let gain = |measure: &str| number(&ours[measure]) - number(&ours["appearance_alone"][measure]);
    // A rare class in one photo moves the mean IoU by a point, so the pixels are the surer sign.
    assert!(gain("pixel") >= 1.0 && gain("miou") >= 0.5, "{} {}", gain("pixel"), gain("miou"));
    assert!(number(&ours["cover"]["within_interval"]) >= 87.0, "{}", ours["cover"]);
}

#[test]
fn a_full_size_mask_is_within_two_points_of_the_cover() {
    let sandbox = Sandbox::new();
    let photos = sandbox.json(&["annotate", &shared("data/photos"), "--json", "--export", "masks", "--out", "out"]);
    let labels = std::fs::read_to_string(sandbox.path("out/labels.txt")).unwrap();
    for photo in photos {
        let stem = std::path::Path::new(photo["photo"].as_str().unwrap()).file_stem().unwrap().display();
        let mask = png_indices(&sandbox.path(format!("out/{stem}.png")));
        let mut counts = [0; 256];
        for &value in &mask {
            counts[usize::from(value)] += 1;
        }
        for (name, count) in labels.lines().zip(counts) {
            let off = photo["cover"][name].as_f64().unwrap_or(0.0) - f64::from(count) / mask.len() as f64;
            assert!(off.abs() < 0.02, "{name} in {stem}: {off}");
        }
    }
}

#[test]
fn a_sure_waterfall_outlasts_its_spray_and_forgotten_sea_is_still_water() {
    let sandbox = Sandbox::new();
    for name in ["sun_ambozyxsgpprlajb", "sun_aratieajzjcpsxoh"] {
        let photo = sandbox.json(&["annotate", &shared(&format!("data/scenes/sun/waterfall/{name}.jpg")), "--json"]);
        assert!(photo[0]["scenes"].to_string().contains("WaterfallScene"), "{name}");
    }
    let beach = || sandbox.json(&["annotate", &shared("data/photos/beach.jpg"), "--json"]).remove(0);
    let before = beach();
    sandbox.run(&["forget", "Sea"]);
    let after = beach();
    assert!(after["cover"].get("Sea").is_none() && number(&before["cover"]["Sea"]) > 0.1);
    assert!((number(&after["totals"]["Water"]) - number(&before["totals"]["Water"])).abs() < 0.01, "{after}");
}

//! A year of a fixed camera's frames.

use image::{RgbImage, imageops};
use serde_json::Value;

use crate::common::{Sandbox, shared};

/// The frame of a day, such as `03_01`.
fn frame(day: &str) -> String {
    let files =
        std::fs::read_dir(shared("data/series")).unwrap().map(|file| file.unwrap().path().display().to_string());
    files.into_iter().find(|path| path.contains(&format!("_2015_{day}_"))).unwrap()
}

fn greatest<'a>(report: &Value, classes: &[&'a str]) -> &'a str {
    let cover = |class: &str| report["cover"][class].as_f64().unwrap_or(0.0);
    classes.iter().max_by(|a, b| cover(a).total_cmp(&cover(b))).unwrap()
}

#[test]
fn only_the_foggy_frames_are_untrusted_and_bare_green_and_autumn_come_in_their_seasons() {
    let year = Sandbox::new().json(&["annotate", &shared("data/series"), "--json"]);
    let of = |day: &str| year.iter().find(|report| report["photo"] == frame(day)).unwrap();
    let untrusted = year.iter().filter(|report| report["trusted"] == false).map(|report| report["photo"].clone());
    assert_eq!(Vec::from_iter(untrusted), ["03_01", "12_01"].map(frame));
    assert!(of("03_01")["conditions"].to_string().contains("Fog"));
    for (class, days) in [
        ("BareTree", &["01_01", "01_15", "02_01", "02_15", "03_15", "12_15"][..]),
        ("Tree", &["05_01", "06_01", "07_02", "08_01", "09_01"]),
        ("AutumnFoliage", &["10_15", "11_01"]),
    ] {
        for day in days {
            assert_eq!(greatest(of(day), &["BareTree", "Tree", "AutumnFoliage"]), class, "{}", of(day));
        }
    }
}

#[test]
fn a_grey_frame_is_not_autumn() {
    let sandbox = Sandbox::new();
    for day in ["07_02", "11_01"] {
        image::open(frame(day)).unwrap().grayscale().brighten(20).save(sandbox.path("grey.jpg")).unwrap();
        assert!(!sandbox.run(&["annotate", "grey.jpg"]).contains("Autumn"), "{day}");
    }
}

#[test]
fn after_four_lessons_a_mixed_canopy_has_its_true_shares() {
    let sandbox = Sandbox::new();
    let teach = |concept, day, area| sandbox.run(&["teach", concept, &frame(day), "--box", area, "--parent", "Tree"]);
    let canopy = |day| imageops::crop_imm(&image::open(frame(day)).unwrap().into_rgb8(), 0, 320, 1296, 640).to_image();
    let green = canopy("07_02");
    let autumn = canopy("10_15");
    let autumn_in = |tenths: u32| {
        let pixel = |x: u32, y: u32| if (x * 10 / 1296 * 3) % 10 < tenths { autumn[(x, y)] } else { green[(x, y)] };
        RgbImage::from_fn(1296, 640, pixel).save(sandbox.path("mixed.png")).unwrap();
        let report = sandbox.json(&["annotate", "mixed.png", "--json"]).remove(0);
        ["/cover/AutumnCanopy", "/intervals/AutumnCanopy/0", "/intervals/AutumnCanopy/1"]
            .map(|pointer| report.pointer(pointer).and_then(Value::as_f64).unwrap_or(0.0))
    };
    teach("GreenCanopy", "06_01", "60,480,560,440");
    teach("AutumnCanopy", "11_01", "60,480,560,440");
    let [cover, lower, _] = autumn_in(10);
    let first_margin = cover - lower;
    teach("GreenCanopy", "08_01", "660,480,560,440");
    teach("AutumnCanopy", "11_01", "660,480,560,440");
    let [cover, lower, _] = autumn_in(10);
    assert!(cover - lower < first_margin && cover - lower > 0.07, "{first_margin} {cover} {lower}");
    for tenths in [1, 3, 5, 7, 9] {
        let truth = f64::from(tenths) / 10.0;
        let [cover, lower, upper] = autumn_in(tenths);
        assert!((cover - truth).abs() <= 0.08 && (lower..=upper).contains(&truth), "{truth}: {cover} {lower} {upper}");
    }
}

//! Exports in the hands of other programs, and real files through `annotate` and `train`.

use std::fs;

use assert_cmd::Command;
use image::ImageEncoder;
use serde_json::Value;

use crate::common::{Sandbox, drinks, exif_orientation, repository, shared};

fn output(sandbox: &Sandbox, program: &str, arguments: &[&str]) -> String {
    let done = Command::new(program).current_dir(sandbox.path("")).args(arguments).assert().success();
    String::from_utf8(done.get_output().stdout.clone()).unwrap()
}

/// Each XMP field that ExifTool finds, and any complaint, as a list.
fn fields(sandbox: &Sandbox, file: &str) -> Vec<(String, Vec<Value>)> {
    let json = output(sandbox, "exiftool", &["-json", "-G1", "-a", "-struct", "-XMP:all", "-Warning", "-Error", file]);
    let Value::Object(fields) = serde_json::from_str::<Value>(&json).unwrap()[0].take() else { panic!("{json}") };
    fields.into_iter().map(|(name, value)| (name, value.as_array().cloned().unwrap_or_else(|| vec![value]))).collect()
}

fn assert_has(fields: &[(String, Vec<Value>)], name: &str, wanted: &[&str]) {
    let items = &fields.iter().find(|field| field.0 == name).unwrap().1;
    assert!(wanted.iter().all(|wanted| items.iter().any(|item| item == wanted)), "{name}: {items:?}");
}

#[test]
fn exiftool_finds_our_keywords_and_every_earlier_field() {
    let sandbox = drinks::sandbox();
    sandbox.write("a.jpg", drinks::picture("fresh"));
    for name in ["digikam.jpg.xmp", "darktable.raf.xmp", "photoshop.xmp"] {
        sandbox.write("a.jpg.xmp", fs::read(shared(&format!("data/imagefiles/sidecars/{name}"))).unwrap());
        let before = fields(&sandbox, "a.jpg.xmp");
        assert!(before.len() > 10);
        sandbox.run(&["annotate", "a.jpg", "--export", "xmp", "--least-degree", "0"]);
        let after = fields(&sandbox, "a.jpg.xmp");
        for (field, items) in &before {
            assert!(after.iter().any(|now| now.0 == *field && now.1.starts_with(items)), "{name}: {field}");
        }
        let mut new = after.iter().filter(|now| before.iter().all(|old| old.0 != now.0));
        assert!(new.all(|field| field.0.starts_with("XMP-")), "{after:?}");
        assert_has(&after, "XMP-dc:Subject", &["Beer", "Head", "Fresh beer"]);
        assert_has(&after, "XMP-lr:HierarchicalSubject", &["ontopic|Drink|Beer"]);
        assert_has(&after, "XMP-digiKam:TagsList", &["ontopic/Drink/Beer"]);
    }
}

#[test]
fn embedded_keywords_carry_over_and_stale_ones_go_after_exiftool_rewrote_the_sidecar() {
    let sandbox = drinks::sandbox();
    image::open(sandbox.path("in/fresh.png")).unwrap().save(sandbox.path("a.jpg")).unwrap();
    let keywords = ["-XMP:Subject=Zoë", "-XMP:HierarchicalSubject=People|Zoë", "-IPTC:Keywords=pub", "a.jpg"];
    output(&sandbox, "exiftool", &keywords);
    sandbox.run(&["annotate", "a.jpg", "--export", "xmp", "--least-degree", "0"]);
    output(&sandbox, "exiftool", &["-XMP:Subject+=later", "a.jpg.xmp"]);
    drinks::edit(&sandbox, ":Drink", ":Beverage");
    sandbox.run(&["annotate", "a.jpg", "--export", "xmp", "--least-degree", "0"]);
    let fields = fields(&sandbox, "a.jpg.xmp");
    assert_has(&fields, "XMP-dc:Subject", &["Zoë", "pub", "later", "Beverage"]);
    assert_has(&fields, "XMP-lr:HierarchicalSubject", &["People|Zoë", "ontopic|Beverage|Beer"]);
    assert_has(&fields, "XMP-digiKam:TagsList", &["People/Zoë", "pub"]);
    assert!(!format!("{fields:?}").contains("Drink"), "{fields:?}");
}

#[test]
fn pycocotools_and_pillow_read_the_same_pixels() {
    let sandbox = Sandbox::new();
    let photos = repository("examples/photos");
    let turned = shared("data/imagefiles/orientation/Landscape_6.jpg");
    sandbox.run(&["annotate", &photos, &turned, "--classic", "--export", "masks,coco,labelme", "--out", "out"]);
    let checked = output(&sandbox, "python3", &[&repository("tests/external/check_exports.py"), "out"]);
    assert!(checked.ends_with("5 photos agree\n"), "{checked}");
}

#[test]
fn the_independent_scorer_reads_the_masks() {
    let sandbox = Sandbox::new();
    let test = shared("data/stanford/test");
    sandbox.run(&["annotate", &format!("{test}/images"), "--classic", "--export", "masks", "--out", "out"]);
    let score: Value =
        serde_json::from_str(&output(&sandbox, "python3", &[&shared("peers/score.py"), &test, "out"])).unwrap();
    assert!(score["pixel"].as_f64().unwrap() > 50.0, "{score}");
}

/// The most that any concept's cover differs between two of the photos, in points.
fn spread(photos: &[String], mode: &[&str]) -> f64 {
    let arguments: Vec<&str> = ["annotate", "--json"].into_iter().chain(photos.iter().map(String::as_str)).collect();
    let reports = Sandbox::new().json(&[&arguments, mode].concat());
    assert_eq!(reports.len(), photos.len());
    let pairs = reports.iter().flat_map(|a| reports.iter().map(move |b| (&a["cover"], &b["cover"])));
    let differences = pairs.flat_map(|(a, b)| {
        a.as_object().unwrap().iter().map(|(name, share)| share.as_f64().unwrap() - b[name].as_f64().unwrap_or(0.0))
    });
    100.0 * differences.fold(0.0, f64::max)
}

fn same_scene(names: &str) -> Vec<String> {
    names.split(' ').map(|name| shared(&format!("data/imagefiles/same-scene/{name}"))).collect()
}

#[test]
fn the_same_pixels_have_the_same_cover_in_every_orientation_and_lossless_format() {
    let sandbox = Sandbox::new();
    let lossless = same_scene("reference.png 16bit.png lzw.tiff");
    let mut photos = Vec::new();
    // Small enough not to be reduced, which rounds differently along the two axes.
    let upright = image::open(&lossless[0]).unwrap().thumbnail(240, 240);
    for (code, inverse) in (1..=8).zip([1, 2, 3, 4, 5, 8, 7, 6]) {
        let mut stored = upright.clone();
        let mut file = Vec::new();
        stored.apply_orientation(image::metadata::Orientation::from_exif(inverse).unwrap());
        let mut encoder = image::codecs::png::PngEncoder::new(&mut file);
        encoder.set_exif_metadata(exif_orientation(code)).unwrap();
        stored.write_with_encoder(encoder).unwrap();
        photos.push(sandbox.write(format!("{code}.png"), file).to_str().unwrap().to_owned());
    }
    for mode in [&[][..], &["--classic"]] {
        assert_eq!([spread(&lossless, mode), spread(&photos, mode)], [0.0; 2]);
    }
}

#[test]
fn separately_compressed_copies_have_one_sky_and_lie_within_each_other_s_intervals() {
    let turned: Vec<String> =
        (1..=8).map(|code| shared(&format!("data/imagefiles/orientation/Landscape_{code}.jpg"))).collect();
    let encoded = same_scene("reference.png adobergb.jpg display-p3.jpg palette.png progressive.jpg");
    // Compression noise can tip a close call, such as dark water against rock. The intervals must allow for that.
    for copies in [encoded, turned] {
        let paths = copies.iter().map(String::as_str);
        let reports = Sandbox::new().json(&Vec::from_iter(["annotate", "--json"].into_iter().chain(paths)));
        for (one, other) in reports.iter().flat_map(|one| reports.iter().map(move |other| (one, other))) {
            for (name, interval) in one["intervals"].as_object().unwrap() {
                let share = other["cover"][name].as_f64().or(Some(0.0));
                assert!(interval[0].as_f64() <= share && share <= interval[1].as_f64(), "{name}: {share:?}");
            }
            let sky = |report: &serde_json::Value| report["totals"]["Sky"].as_f64().unwrap_or(0.0);
            assert!((sky(one) - sky(other)).abs() < 0.02);
        }
    }
}

#[test]
fn every_annotation_sample_trains_or_is_refused_for_a_reason() {
    let train = |name: &str| {
        let sandbox = Sandbox::new();
        let dataset = shared(&format!("data/annotations/{name}"));
        let done = sandbox.command(&["train", &dataset, "--classic", "--from-scratch"]).output().unwrap();
        (done.status.code(), sandbox.path("home/kb/knowledge.db").exists(), String::from_utf8(done.stderr).unwrap())
    };
    let good = "labelme/semantic labelme/instance labelme/bbox labelme/primitives labelme/embedded voc coco cvat/masks \
                cvat/shapes cvat/project label-studio/astronaut/all-tools.json label-studio/astronaut/brushlabels.json.gz";
    for name in good.split(' ') {
        let (status, is_stored, message) = train(name);
        assert!(status == Some(0) && is_stored, "{name}: {message}");
    }
    let photoless = ["mixed", "polygons", "rectangles", "rotated-rectangles"];
    let refused = photoless.map(|name| (format!("no-images/{name}"), "is missing"));
    for (name, reason) in refused.into_iter().chain([("prediction/brushlabels".to_owned(), "name no photo")]) {
        let (status, is_stored, message) = train(&format!("label-studio/{name}.json"));
        assert!(status == Some(2) && !is_stored && message.contains(&name) && message.contains(reason), "{message}");
    }
}

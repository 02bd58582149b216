//! The files of labelme, COCO, CVAT and Label Studio, on photos small enough to check by eye.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{GrayImage, ImageFormat};
use ontopic::dataset::{Dataset, Labelled, rle};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::common::{Sandbox, exif_orientation, seeded};

fn png(width: u32, height: u32, values: &[u8]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    GrayImage::from_raw(width, height, values.into()).unwrap().write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

/// A folder with an annotation file, and photos of 8 x 4 pixels.
fn folder(file: &str, content: impl ToString, photos: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(file, content.to_string());
    for photo in photos.iter() {
        drop(sandbox.write(photo, png(8, 4, &[9; 32])));
    }
    sandbox
}

fn load(sandbox: &Sandbox) -> Result<(Dataset, Vec<Labelled>), String> {
    let dataset = Dataset::open(sandbox.path("")).map_err(|error| error.to_string())?;
    let loaded: Result<_, _> = (0..dataset.len()).map(|index| dataset.load(index, 320)).collect();
    Ok((dataset, loaded.map_err(|error| error.to_string())?))
}

/// Compares the first mask with rows of its labels' initials.
fn assert_mask(sandbox: &Sandbox, rows: [&str; 4], empty_shapes: usize) {
    let (dataset, loaded) = load(sandbox).unwrap();
    let initial = |&value: &u16| value.checked_sub(1).and_then(|at| dataset.labels()[usize::from(at)].chars().next());
    let drawn =
        loaded[0].mask.values.chunks(8).map(|row| row.iter().map(|value| initial(value).unwrap_or('.')).collect());
    assert_eq!(drawn.collect::<Vec<String>>(), rows);
    assert_eq!(loaded[0].empty_shapes, empty_shapes);
}

fn assert_refused(sandbox: &Sandbox, parts: &[&str]) {
    let message = load(sandbox).unwrap_err();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

fn coco(annotations: Value) -> Value {
    json!({
        "images": [{"id": 1, "file_name": "a.png", "width": 8, "height": 4}],
        "categories": [{"id": 1, "name": "sea"}, {"id": 2, "name": "boat"}, {"id": 3, "name": "unused"}],
        "annotations": annotations,
    })
}

fn coco_with(segmentation: Value) -> Sandbox {
    let annotations = json!([{"id": 17, "image_id": 1, "category_id": 1, "segmentation": segmentation}]);
    folder("coco.json", coco(annotations), &["a.png"])
}

fn cvat(shapes: &str) -> Sandbox {
    let image = format!(r#"<annotations><image name="a.png" width="8" height="4">{shapes}</image></annotations>"#);
    folder("annotations.xml", image, &["images/a.png"])
}

/// Packs fields of `(value, bits)` as Label Studio does.
fn pack(fields: &[(u32, u32)]) -> Vec<u8> {
    let bits: Vec<u8> =
        fields.iter().flat_map(|&(value, bits)| (0..bits).rev().map(move |bit| (value >> bit & 1) as u8)).collect();
    bits.chunks(8).map(|byte| (0..).zip(byte).map(|(place, bit)| bit << (7 - place)).sum()).collect()
}

/// A brush with these opacities: equal neighbours as a repeat, and a lone pixel as four literal samples.
fn brush(opacities: &[u8]) -> Vec<u8> {
    let mut fields = vec![(opacities.len() as u32 * 4, 32), (7, 5), (2, 4), (3, 4), (7, 4), (15, 4)];
    for same in opacities.chunk_by(u8::eq) {
        match *same {
            [opacity] => fields.extend([(0, 1), (0, 2), (3, 3), (255, 8), (0, 8), (255, 8), (opacity.into(), 8)]),
            _ => fields.extend([(1, 1), (3, 2), (same.len() as u32 * 4 - 1, 16), (same[0].into(), 8)]),
        }
    }
    pack(&fields)
}

#[test]
fn labelme_shapes_include_their_outline_and_later_ones_lie_on_top() {
    let mask = BASE64_STANDARD.encode(png(2, 2, &[1, 0, 1, 1]));
    let shapes = json!([
        {"label": "海", "shape_type": "rectangle", "points": [[3.5, 0], [0, 2.9]]},
        {"label": "__ignore__", "shape_type": "rectangle", "points": [[1, 1], [-5, -5]]},
        {"label": "tree", "points": [[5, 0], [7, 0], [7, 2]]},
        {"label": "m", "shape_type": "mask", "points": [[4, 2], [5, 3]], "mask": mask},
        {"label": "path", "shape_type": "line", "points": [[0, 0], [7, 3]]},
        {"label": "tree", "shape_type": "polygon", "points": [[0, 3], [2, 3], [3, 3]]},
        {"label": "tree", "shape_type": "circle", "points": [[50, 50], [53, 50]]},
    ]);
    let embedded =
        json!({"shapes": shapes, "imagePath": "gone.png", "imageData": BASE64_STANDARD.encode(png(8, 4, &[9; 32]))});
    for sandbox in [
        folder("json/a.json", json!({"shapes": shapes, "imagePath": "..\\photos\\a.png"}), &["photos/a.png", "a.png"]),
        folder("a.json", json!({"shapes": shapes, "imagePath": "C:\\Users\\x\\A.PNG"}), &["a.png"]),
        folder("new.json", json!({"shapes": shapes, "imagePath": "old.png"}), &["new.png"]),
        folder("a.json", format!("\u{FEFF}{embedded}"), &[]),
    ] {
        assert_mask(&sandbox, ["..海海.ttt", "..海海..tt", "海海海海m..t", "....mm.."], 3);
    }
}

#[test]
fn coco_keeps_small_shapes_on_top_of_large_ones() {
    let annotations = json!([
        {"id": 1, "image_id": 1, "category_id": 2, "segmentation": {"size": [4, 8], "counts": [5, 2, 3, 1, 21]}},
        {"id": 2, "image_id": 1, "category_id": 2, "segmentation": [], "bbox": [6, 0, 2, 2]},
        {"id": 3, "image_id": 1, "category_id": 1, "segmentation": [[0, 1, 8, 1, 8, 4, 0, 4]]},
    ]);
    let sandbox = folder("annotations/instances_val.json", coco(annotations), &["train/a.png", "val/a.png"]);
    assert_mask(&sandbox, ["......bb", "sbssssbb", "sbbsssss", "ssssssss"], 0);
    let dataset = Dataset::open(sandbox.path("annotations/instances_val.json")).unwrap();
    assert_eq!(dataset.labels(), ["sea", "boat"]);
    assert!(dataset.load(0, 320).unwrap().path.ends_with("val/a.png"));
}

#[test]
fn cvat_follows_z_order_and_rotation() {
    let sandbox = cvat(
        r#"<mask label="m &amp; m" rle="1, 3, 2" left="0" top="0" width="3" height="2" z_order="1"/>
           <polygon label="p" points="0,0;2,0;2,4;0,4"/>
           <box label="b" xtl="2" ytl="1" xbr="6" ybr="3" rotation="90"><attribute name="a">1</attribute></box>
           <ellipse label="e" cx="7" cy="2" rx="1.2" ry="0.9"/><tag label="day"/><points label="q" points="1,1"/>"#,
    );
    assert_mask(&sandbox, ["pmmbb...", "mp.bb.ee", "pp.bb.ee", "pp.bb..."], 1);
}

#[test]
fn label_studio_turns_rectangles_about_their_corner_in_pixels() {
    let mut opacities = [0; 32];
    opacities[28..].copy_from_slice(&[127, 128, 255, 255]);
    let result = json!([
        {"id": "r", "type": "rectangle", "value": {"x": 25, "y": 0, "width": 37.5, "height": 50, "rotation": 90}},
        {"id": "r", "type": "labels", "value": {"labels": ["rock"]}},
        {"type": "brushlabels", "value": {"rle": brush(&opacities), "brushlabels": ["bush"]}},
        {"type": "ellipselabels", "value": {"x": 50, "y": 25, "radiusX": 15, "radiusY": 22, "ellipselabels": ["e"]}},
        {"type": "keypointlabels", "value": {"x": 1, "y": 1, "width": 1, "keypointlabels": ["k"]}},
        {"type": "choices", "value": {"choices": ["sunny"]}},
    ]);
    let other =
        json!([{"type": "polygonlabels", "value": {"points": [[0, 0], [99, 0], [99, 99]], "polygonlabels": ["x"]}}]);
    let annotations = json!([{"result": other}, {"result": result}, {"result": other, "was_cancelled": true}]);
    for address in
        ["/data/upload/3/0a1b2c3d-my_lake.png", "/data/local-files/?d=x/my%20lake.png", "s3://b/my%20lake.png?k=1"]
    {
        let sandbox = folder(
            "export.json",
            json!([{"data": {"image": address}, "annotations": annotations}]),
            &["images/my lake.png"],
        );
        assert_mask(&sandbox, ["rr.ee...", "rr.ee...", "rr......", ".....bbb"], 1);
    }
}

#[test]
fn a_stale_image_path_never_gives_the_labels_to_another_photo() {
    let shapes = json!([{"label": "sky", "shape_type": "Rectangle", "points": [[0, 0], [7, 3]]}]);
    let drawn_on = png(8, 4, &[200; 32]);
    let embedded = json!({"shapes": shapes, "imagePath": "1.png", "imageData": BASE64_STANDARD.encode(&drawn_on)});
    let sandbox = folder("2.json", embedded, &["1.png", "2.png"]);
    let photo = || load(&sandbox).unwrap().1[0].path.clone();
    assert_eq!(photo(), sandbox.path("2.json"));
    for name in ["1.png", "2.png"] {
        sandbox.write(name, &drawn_on);
        assert_eq!(photo(), sandbox.path(name));
    }

    let plain = json!({"shapes": shapes, "imagePath": "1.png"});
    assert_refused(&folder("2.json", &plain, &["1.png", "2.png"]), &["2.json", "1.png", "2.png", "imagePath"]);
    let sandbox = folder("monday/1.json", &plain, &["monday/1.png"]);
    sandbox.write("friday/1.json", plain.to_string());
    assert_refused(&sandbox, &["friday/1.json", "missing"]);
}

#[test]
fn the_original_of_a_photo_that_labelme_encoded_anew_is_recognised() {
    let sandbox = Sandbox::new();
    let photo = std::fs::read(crate::common::repository("examples/photos/forest-stream.jpg")).unwrap();
    let mut copy = Cursor::new(Vec::new());
    image::load_from_memory(&photo).unwrap().write_to(&mut copy, ImageFormat::Jpeg).unwrap();
    let shapes = json!([{"label": "sky", "points": [[0, 0], [7, 0], [7, 3]]}]);
    let file = json!({"shapes": shapes, "imagePath": "a.jpg", "imageData": BASE64_STANDARD.encode(copy.get_ref())});
    sandbox.write("a.json", file.to_string());
    let original = sandbox.write("a.jpg", photo);
    assert_eq!(load(&sandbox).unwrap().1[0].path, original);
}

#[test]
fn label_studios_coco_lies_on_the_upright_photo() {
    // Polygons are scaled to the stored 4 x 8 pixels, and boxes to the upright 8 x 4.
    let mut file = coco(json!([
        {"id": 1, "image_id": 1, "category_id": 1, "segmentation": [[0, 0, 4, 0, 4, 2, 0, 2]]},
        {"id": 2, "image_id": 1, "category_id": 2, "segmentation": [], "bbox": [6, 2, 2, 1]},
    ]));
    file["images"][0]["width"] = 4.into();
    file["images"][0]["height"] = 8.into();
    file["info"] = json!({"contributor": "Label Studio"});
    for orientation in 5..=8 {
        let sandbox = folder("result.json", &file, &[]);
        let encoder = libjpeg_turbo_rs::Encoder::new(&[9; 96], 4, 8, libjpeg_turbo_rs::PixelFormat::Rgb);
        sandbox.write("a.png", encoder.exif_data(&exif_orientation(orientation)).encode().unwrap());
        assert_mask(&sandbox, ["ssssssss", "........", "......bb", "........"], 0);
    }
}

#[test]
fn originals_are_found_under_the_names_of_uploads_in_every_format() {
    let files = |name: &str| {
        let mut coco = coco(json!([{"image_id": 1, "category_id": 1, "bbox": [0, 0, 2, 2]}]));
        coco["images"][0]["file_name"] = name.into();
        let region =
            json!({"type": "polygonlabels", "value": {"points": [[0, 0], [9, 0], [9, 9]], "polygonlabels": ["x"]}});
        let shape = r#"<polygon label="p" points="0,0;2,0;2,4"/>"#;
        [
            coco.to_string(),
            json!([{"data": {"image": name}, "annotations": [{"result": [region]}]}]).to_string(),
            json!({"imagePath": name, "shapes": [{"label": "x", "points": [[0, 0], [7, 0], [7, 3]]}]}).to_string(),
            format!(r#"<annotations><image name="{name}">{shape}</image></annotations>"#),
        ]
    };
    let photos = ["x/Bob's lake (1).png", "x/other.png"];
    for name in [
        "images/0a1b2c3d-Bobs_lake_1.png",
        "images/99887766__0a1b2c3d-Bobs_lake_1.png",
        "/data/upload/3/20240601-Bobs_lake_1.png",
        "Bob-s-lake-1-_png.rf.00112233445566778899aabbccddeeff.jpg",
        "/data/local-files/?d=x/Bob%27s%20lake%20(1).png",
    ] {
        for file in files(name) {
            assert!(load(&folder("a.json", &file, &photos)).unwrap().1[0].path.ends_with(photos[0]), "{file}");
        }
    }
    for file in files("20240601-other.png").into_iter().chain(files("o_ther.png")) {
        assert_refused(&folder("a.json", file, &photos), &["missing"]);
    }
}

#[test]
fn ids_and_types_are_read_however_they_are_spelled() {
    let rle = json!({"size": [4.0, 8.0], "counts": [0.0, 4.0, 28.0]});
    let annotations = json!([{"id": 1.0, "image_id": 1.0, "category_id": "1", "segmentation": rle}]);
    assert_mask(&folder("a.json", coco(annotations), &["a.png"]), ["s......."; 4], 0);
    let task = |kind: &str| {
        let value = json!({"x": 0, "y": 0, "width": 25, "height": 100, "rectanglelabels": ["r"]});
        let task = json!({"data": {"image": "a.png"}, "annotations": [{"result": [{"type": kind, "value": value}]}]});
        folder("a.json", task, &["a.png"])
    };
    assert_mask(&task("RectangleLabels"), ["rr......"; 4], 0);
    assert_refused(&task("bloblabels"), &["a.json", "bloblabels"]);
}

#[test]
fn a_fault_names_its_file_and_annotation() {
    let place = ["coco.json", "annotation 17 (sea)", "a.png"];
    for (segmentation, cause) in [
        (json!({"size": [4, 8], "counts": [5, 4_000_000_000_u32]}), "covers 4000000005 pixels, but its mask has 32"),
        (json!({"size": [4, 8], "counts": "5o"}), "cut short"),
        (json!({"size": [60_000, 60_000], "counts": [0, 3_600_000_000_u32]}), "60000 x 60000"),
        (json!([[0, 0, 1e300, 0, 1, 1]]), "coordinate"),
        (json!([vec![1; 200_002]]), "limit of 100000"),
    ] {
        assert_refused(&coco_with(segmentation), &[&place[..], &[cause]].concat());
    }
    let sandbox = coco_with(json!([[0, 0, 4, 0, 4, 4]]));
    sandbox.write("a.png", png(2, 2, &[0; 4]));
    assert_refused(&sandbox, &["coco.json", "8 x 4", "2 x 2"]);
    std::fs::remove_file(sandbox.path("a.png")).unwrap();
    assert_refused(&sandbox, &["coco.json", "a.png is missing"]);

    let overlong = r#"<mask label="m" rle="1, 9" left="0" top="0" width="3" height="2"/>"#;
    assert_refused(&cvat(overlong), &["annotations.xml", "mask 1 (m)", "covers 10 pixels"]);
    assert_refused(&cvat(r#"<box label="b" xtl="NaN" ytl="0" xbr="1" ybr="1"/>"#), &["box 1 (b)", "coordinate"]);
}

#[test]
fn a_missing_photo_does_not_borrow_its_namesake_from_another_subset() {
    let image =
        |subset| format!(r#"<image name="a.png" subset="{subset}"><polygon label="p" points="0,0;2,0;2,4"/></image>"#);
    let project = format!("<annotations>{}{}</annotations>", image("Train"), image("Test"));
    let (_, loaded) = load(&folder("a.xml", &project, &["images/Train/a.png", "images/Test/a.png"])).unwrap();
    assert!(loaded[0].path.ends_with("Train/a.png") && loaded[1].path.ends_with("Test/a.png"));
    assert_refused(&folder("a.xml", &project, &["images/Train/a.png"]), &["(Test) a.png", "missing"]);
}

#[test]
fn other_files_are_refused_with_the_reason() {
    let deep = format!(
        r#"{{"images": [], "annotations": [{{"segmentation": {}{}}}]}}"#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    for (file, content, reason) in [
        ("a.json", deep.as_str(), "recursion limit"),
        ("a.xml", &format!("<annotations>{}", "<a>".repeat(100_000)), "limit of 128"),
        ("a.xml", "<annotations><image name=\"a\">", "truncated"),
        ("a.xml", "<annotations><track/></annotations>", "CVAT for video"),
        ("a.json", r#"{"shapes": [{"label""#, "EOF"),
        ("a.json", r#"[{"image": "a.png", "annotation_id": 1}]"#, "JSON-MIN"),
        ("a.json", r#"{"shapes": [], "imagePath": "a.png"}"#, "no photo in it has"),
        ("a.json", r#"{"name": "settings"}"#, "not a dataset"),
    ] {
        assert_refused(&folder(file, content, &["a.png"]), &[reason]);
    }
}

#[test]
fn of_two_tools_in_one_folder_one_is_read_and_the_other_named() {
    let sandbox = coco_with(json!([[0, 0, 8, 0, 8, 4]]));
    sandbox.write(
        "a.json",
        json!({"imagePath": "a.png", "shapes": [{"label": "sky", "points": [[0, 0], [7, 0], [7, 3]]}]}).to_string(),
    );
    let (dataset, _) = load(&sandbox).unwrap();
    assert_eq!(dataset.labels(), ["sky"]);
    assert!(matches!(dataset.notes(), [note] if note.contains("coco.json")));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn an_encoded_coco_mask_is_imported_with_the_same_pixels(pixels in any::<[bool; 32]>()) {
        let counts = rle::encode_coco(8, 4, |x, y| pixels[(y * 8 + x) as usize]);
        let (_, loaded) = load(&coco_with(json!({"size": [4, 8], "counts": counts}))).unwrap();
        prop_assert_eq!(&loaded[0].mask.values, &pixels.map(u16::from));
    }

    #[test]
    fn compressed_runs_of_any_length_come_back(runs in prop::collection::vec(prop_oneof![0..40_u32, any::<u32>()], 0..20)) {
        prop_assert_eq!(rle::decompress_coco(&rle::compress_coco(&runs)), Ok(runs));
    }

    #[test]
    fn a_brush_covers_its_opaque_pixels(opacities in prop::collection::vec(prop::sample::select(vec![0, 127, 128, 255]), 1..60)) {
        let expected = rle::runs(opacities.iter().map(|&opacity| opacity >= 128));
        prop_assert_eq!(rle::decode_brush(&brush(&opacities), opacities.len() as u64), Ok(expected));
    }

    #[test]
    fn no_encoding_reaches_past_its_mask(text in "[0-o, ]{0,24}", bytes in prop::collection::vec(any::<u8>(), 0..40)) {
        let packed = [&400_u32.to_be_bytes()[..], &bytes].concat();
        for runs in [rle::decompress_coco(&text), rle::parse_cvat(&text), rle::decode_brush(&packed, 100)].iter().flatten() {
            prop_assert!(rle::stretches(runs, 100).into_iter().flatten().all(|stretch| stretch.end <= 100));
        }
    }

    #[test]
    fn a_polygon_covers_the_pixels_whose_centre_it_holds(points in prop::collection::vec((-3.0..11.0, -3.0..7.0), 3..9)) {
        let text: Vec<String> = points.iter().map(|(x, y): &(f64, f64)| format!("{x},{y}")).collect();
        let (_, loaded) = load(&cvat(&format!(r#"<polygon label="p" points="{}"/>"#, text.join(";")))).unwrap();
        for (at, &value) in (0..).zip(&loaded[0].mask.values) {
            let (x, y) = (f64::from(at % 8) + 0.5, f64::from(at / 8) + 0.5);
            let edges = points.iter().zip(points.iter().cycle().skip(1));
            let crossed = edges.filter(|(a, b)| (a.1 > y) != (b.1 > y) && x < a.0 + (y - a.1) * (b.0 - a.0) / (b.1 - a.1));
            prop_assert_eq!(usize::from(value), crossed.count() % 2);
        }
    }
}

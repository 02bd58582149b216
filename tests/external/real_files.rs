//! Files that real cameras, editors and annotation tools wrote, against those tools' own answers.

use std::path::Path;
use std::process::Command;

use image::RgbImage;
use ontopic::dataset::{Dataset, Labelled, rle};
use ontopic::photo::{self, Photo};
use serde_json::{Value, json};

use crate::common::{Sandbox, shared};

fn photo(name: &str, side: u32) -> Photo {
    Photo::open(shared(&format!("data/imagefiles/{name}")), side).unwrap()
}

fn annotations(name: &str) -> String {
    shared(&format!("data/annotations/{name}"))
}

fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

fn load(path: impl AsRef<Path>) -> (Vec<String>, Vec<Labelled>) {
    let dataset = Dataset::open(path).unwrap();
    (dataset.labels().to_vec(), (0..dataset.len()).map(|index| dataset.load(index, 64).unwrap()).collect())
}

fn overlap(pairs: impl Iterator<Item = (bool, bool)>) -> f64 {
    let (both, either) =
        pairs.fold((0, 0), |(both, either), (a, b)| (both + u32::from(a && b), either + u32::from(a || b)));
    f64::from(both) / f64::from(either)
}

fn run(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn every_sample_photo_is_read_and_half_of_one_is_not() {
    let found = photo::find(&[shared("data/imagefiles").into(), shared("data/photos").into()]);
    assert_eq!((found.photos.len(), found.errors.len()), (38, 0));
    for file in found.photos {
        let bytes = photo::read(&file.path).unwrap();
        let photo = Photo::decode(&bytes, &file.path, 320).unwrap();
        assert_eq!(photo.pixels.dimensions(), photo::fit(photo.width, photo.height, 320));
        assert!(Photo::decode(&bytes[..bytes.len() / 2], &file.path, 320).is_err(), "{}", file.path.display());
    }
}

#[test]
fn the_eight_orientations_agree() {
    for side in [200, 320] {
        let first = photo("orientation/Landscape_1.jpg", side);
        for code in 2..=8 {
            let other = photo(&format!("orientation/Landscape_{code}.jpg"), side);
            assert_eq!((other.width, other.height), (1800, 1200));
            assert!(difference(&first.pixels, &other.pixels) < 2.0, "{code}");
        }
    }
}

#[test]
fn the_same_scene_has_the_same_colours_in_every_encoding() {
    let reference = photo("same-scene/reference.png", 160).pixels;
    let off_by = |name: &str| difference(&photo(&format!("same-scene/{name}"), 160).pixels, &reference);
    assert_eq!((off_by("16bit.png"), off_by("lzw.tiff")), (0.0, 0.0));
    for name in ["adobergb.jpg", "display-p3.jpg", "progressive.jpg", "palette.png"] {
        assert!(off_by(name) < 2.0, "{name}: {}", off_by(name));
    }
    let transparent = photo("same-scene/alpha.png", 480).transparent.unwrap();
    assert!(transparent.enumerate_pixels().all(|(x, _, mask)| (mask.0 == [255]) == (x < 60)));
}

#[test]
fn profiles_and_reduced_decoding_agree_with_pillow() {
    const SCRIPT: &str = "import io, sys
from PIL import Image, ImageCms
photo = Image.open(sys.argv[1])
profile, photo = photo.info.get('icc_profile'), photo.resize((int(sys.argv[2]), int(sys.argv[3])))
if profile:
    photo = ImageCms.profileToProfile(photo, io.BytesIO(profile), ImageCms.createProfile('sRGB'), outputMode='RGB')
sys.stdout.buffer.write(photo.convert('RGB').tobytes())";
    let files = ["cmyk-swop-profile.jpg", "cmyk-no-profile.jpg", "photoshop-adobergb.tiff", "greyscale.jpg"];
    for name in files.into_iter().chain(["../photos/beach.jpg", "../photos/lake-pier.jpg"]) {
        let ours = photo(name, 320).pixels;
        let arguments =
            [shared(&format!("data/imagefiles/{name}")), ours.width().to_string(), ours.height().to_string()];
        let theirs = run(Command::new("python3").args(["-c", SCRIPT]).args(arguments));
        let off_by = difference(&ours, &RgbImage::from_raw(ours.width(), ours.height(), theirs).unwrap());
        assert!(off_by < 2.0, "{name}: {off_by}");
    }
}

#[test]
fn tiffs_for_print_and_from_scanners_keep_their_colours() {
    const SCRIPT: &str = "import sys
from PIL import Image
inks, scene = Image.open(sys.argv[1]), Image.open(sys.argv[2])
inks.save('cmyk.tiff', icc_profile=inks.info['icc_profile'])
scene.convert('YCbCr').save('jpeg.tiff', compression='jpeg', quality=95)
scene.convert('LA').save('grey.tiff')";
    let sandbox = Sandbox::new();
    let sources = ["cmyk-swop-profile.jpg", "same-scene/reference.png", "same-scene/greyscale.jpg"];
    let paths = sources.map(|name| shared(&format!("data/imagefiles/{name}")));
    run(Command::new("python3").args(["-c", SCRIPT]).args(paths).current_dir(sandbox.path("")));
    for (name, source) in ["cmyk.tiff", "jpeg.tiff", "grey.tiff"].into_iter().zip(sources) {
        let off_by = difference(&Photo::open(sandbox.path(name), 320).unwrap().pixels, &photo(source, 320).pixels);
        assert!(off_by < 2.0, "{name}: {off_by}");
    }
}

#[test]
fn an_iphone_photo_is_upright_and_dated() {
    let photo = photo("iphone-display-p3.heic", 320);
    assert_eq!((photo.width, photo.height, photo.taken.as_deref()), (3024, 4032, Some("2020-05-04T18:39:11")));
}

#[test]
fn what_exiftool_writes_into_a_photo_is_read() {
    let sandbox = Sandbox::new();
    for name in
        ["same-scene/progressive.jpg", "same-scene/lzw.tiff", "same-scene/reference.png", "lossy.webp", "shore.avif"]
    {
        let path = sandbox.write(name, photo::read(shared(&format!("data/imagefiles/{name}"))).unwrap());
        let has_iptc = name.ends_with("jpg") || name.ends_with("tiff");
        let iptc = ["-IPTC:Keywords=forêt", "-IPTC:Keywords=lake"].into_iter().filter(|_| has_iptc);
        let tags = ["-XMP:Subject=海", "-EXIF:DateTimeOriginal=2024:06:30 07:08:09", "-EXIF:Orientation#=6"];
        run(Command::new("exiftool").args(tags).args(iptc).arg(&path));

        let metadata = photo::Metadata::read(&path, &photo::read(&path).unwrap());
        assert_eq!(metadata.keywords, if has_iptc { &["海", "forêt", "lake"][..] } else { &["海"] }, "{name}");
        let photo = Photo::open(&path, 32).unwrap();
        assert_eq!(photo.taken.as_deref(), Some("2024-06-30T07:08:09"), "{name}");
        // In AVIF only the container turns the picture.
        assert_eq!(photo.height > photo.width, !name.ends_with("avif"), "{name}");
    }
}

#[test]
fn an_identity_survives_what_exiftool_writes() {
    let sandbox = Sandbox::new();
    let mut files = photo::find(&[shared("data/imagefiles").into(), shared("data/raw/colorchart.dng").into()]).photos;
    files.retain(|file| !photo::read(&file.path).unwrap().starts_with(b"BM"));
    let copies =
        Vec::from_iter(files.iter().map(|file| sandbox.write(&file.relative, photo::read(&file.path).unwrap())));
    let thumbnail = format!("-ThumbnailImage<={}", shared("cases/xmp-dates/photo.jpg"));
    let tags = ["-XMP:Rating=4", "-IPTC:Keywords=lake", "-EXIF:Artist=Anna", "-Comment=calm", &thumbnail];
    run(Command::new("exiftool").args(["-m", "-overwrite_original"]).args(tags).args(&copies));
    let mut pictures = std::collections::HashMap::new();
    for (file, copy) in files.iter().zip(&copies) {
        let before = photo::read(&file.path).unwrap();
        let after = photo::read(copy).unwrap();
        assert_eq!(photo::Metadata::read(copy, &after).rating, Some(4), "{}", copy.display());
        assert_eq!(photo::ContentId::of(&before), photo::ContentId::of(&after), "{}", copy.display());
        assert_eq!(pictures.insert(photo::ContentId::of(&after), copy), None, "{}", copy.display());
    }
}

/// The label of each pixel of a palette PNG, as labelme lists them.
fn expected(png: &str, list: &str) -> Vec<Option<String>> {
    let list = std::fs::read_to_string(annotations(list)).unwrap();
    let names: Vec<&str> = list.lines().collect();
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(std::fs::read(annotations(png)).unwrap())).read_info().unwrap();
    let mut indices = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut indices).unwrap();
    indices.iter().map(|&index| names.get(usize::from(index)).filter(|_| index > 0).map(|&name| name.into())).collect()
}

#[test]
fn labelme_and_voc_give_the_masks_that_labelme_made() {
    for (dataset, masks, list, least) in [
        ("labelme/semantic", "labelme/expected/semantic", "labelme/expected/semantic/class_names.txt", 0.99),
        ("labelme/instance", "labelme/expected/instance", "labelme/expected/instance/class_names.txt", 0.99),
        ("labelme/embedded", "labelme/expected/embedded", "labelme/expected/embedded/label_names.txt", 0.99),
        ("voc", "voc/SegmentationClass", "voc/class_names.txt", 1.0),
    ] {
        let (labels, loaded) = load(annotations(dataset));
        for one in loaded {
            let truth = expected(&format!("{masks}/{}.png", one.path.file_stem().unwrap().display()), list);
            assert_eq!(truth.len(), one.mask.values.len());
            for (value, label) in (1..).zip(&labels) {
                let pairs = one.mask.values.iter().zip(&truth).map(|(&a, b)| (a == value, b.as_ref() == Some(label)));
                let overlap = overlap(pairs);
                assert!(overlap.is_nan() || overlap >= least, "{label} in {}: {overlap}", one.path.display());
            }
        }
    }
}

#[test]
fn each_coco_annotation_gives_the_mask_of_pycocotools() {
    const SCRIPT: &str = "import contextlib, json, sys
from pycocotools import coco, mask
with contextlib.redirect_stdout(sys.stderr):
    data = coco.COCO(sys.argv[1])
print(json.dumps([mask.encode(data.annToMask(one))['counts'].decode() for one in data.dataset['annotations']]))";
    let path = annotations("coco/annotations.json");
    let truths: Vec<String> =
        serde_json::from_slice(&run(Command::new("python3").args(["-c", SCRIPT, &path]))).unwrap();
    let file: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    assert_eq!((truths.len(), load(&path).1.len()), (351, 25));

    let sandbox = Sandbox::new();
    for (annotation, truth) in file["annotations"].as_array().unwrap().iter().zip(truths) {
        let mut image = file["images"]
            .as_array()
            .unwrap()
            .iter()
            .find(|image| image["id"] == annotation["image_id"])
            .unwrap()
            .clone();
        image["file_name"] = annotations(&format!("coco/images/{}", image["file_name"].as_str().unwrap())).into();
        let mask_of = |annotation: &Value| {
            let alone = json!({"images": [image], "categories": file["categories"], "annotations": [annotation]});
            load(sandbox.write("alone.json", alone.to_string())).1.remove(0).mask
        };
        let ours = mask_of(annotation);
        if annotation["segmentation"].is_object() {
            assert_eq!(
                rle::encode_coco(ours.width, ours.height, |x, y| ours.values[(y * ours.width + x) as usize] > 0),
                truth
            );
        } else {
            let mut as_runs = annotation.clone();
            as_runs["segmentation"] = json!({"size": [ours.height, ours.width], "counts": truth});
            let theirs = mask_of(&as_runs).values;
            let overlap = overlap(ours.values.iter().zip(&theirs).map(|(&a, &b)| (a > 0, b > 0)));
            let is_large = theirs.iter().filter(|&&value| value > 0).count() >= 1000;
            assert!(overlap >= if is_large { 0.99 } else { 0.9 }, "{}: {overlap}", annotation["id"]);
        }
    }
}

#[test]
fn label_studio_brushes_give_the_masks_of_its_converter() {
    let opaque = |name: &str| -> Vec<bool> {
        let alpha = image::open(annotations(&format!("label-studio/expected/{name}-brush-alpha.png"))).unwrap();
        alpha.into_luma8().iter().map(|&alpha| alpha >= 128).collect()
    };
    let (_, loaded) = load(annotations("label-studio/astronaut/brushlabels.json.gz"));
    assert!(loaded[0].mask.values.iter().map(|&value| value > 0).eq(opaque("brushlabels")));

    let tasks: Value =
        serde_json::from_slice(&std::fs::read(annotations("label-studio/astronaut/all-tools.json")).unwrap()).unwrap();
    let brush =
        tasks[0]["annotations"][0]["result"].as_array().unwrap().iter().find(|region| region["type"] == "brush");
    let packed: Vec<u8> = serde_json::from_value(brush.unwrap()["value"]["rle"].clone()).unwrap();
    assert!(rle::decode_brush(&packed, 2242 * 2802) == Ok(rle::runs(opaque("all-tools"))));
}

#[test]
fn the_other_samples_are_read_or_refused_for_a_reason() {
    for (name, photos, labels, empty_shapes) in [
        ("labelme/bbox", 1, "bus car", 0),
        ("labelme/primitives/primitives.json", 1, "rectangle circle polygon octagon", 3),
        ("cvat/masks", 1, "CAR PEDESTRIAN TRAFFIC_SIGN ROAD_SURFACE", 0),
        ("cvat/project", 6, "label1", 6),
        ("cvat/shapes/annotations.xml", 2, "bird triangle rectangle ellipse", 1),
        ("label-studio/astronaut/all-tools.json", 1, "Moonwalker Planet", 3),
    ] {
        let (found, loaded) = load(annotations(name));
        let empty: usize = loaded.iter().map(|one| one.empty_shapes).sum();
        assert_eq!((loaded.len(), found.join(" ").as_str(), empty), (photos, labels, empty_shapes), "{name}");
    }
    let refusal =
        |name: &str| Dataset::open(annotations(&format!("label-studio/{name}.json"))).unwrap_err().to_string();
    for name in ["mixed", "polygons", "rectangles", "rotated-rectangles"] {
        assert!(refusal(&format!("no-images/{name}")).contains("is missing"));
    }
    assert!(refusal("prediction/brushlabels").contains("name no photo"));
}

//! Real RAW files, HDR and JPEG XL, against what ExifTool and LibRaw say of them.

use std::process::Command;

use ontopic::photo::{self, Metadata, Photo};

use crate::common::{Sandbox, repository, shared};

pub fn raw(name: &str) -> String {
    shared(&format!("data/raw/{name}"))
}

pub fn exiftool(arguments: &[&str], file: &std::path::Path) {
    let status = Command::new("exiftool").args(["-q", "-overwrite_original"]).args(arguments).arg(file).status();
    assert!(status.unwrap().success());
}

#[test]
fn a_raw_file_has_the_size_of_its_cameras_photos() {
    for (name, size) in [
        ("heads/canon.cr2", (5616, 3744)),
        ("heads/nikon.nef", (6000, 4000)),
        ("heads/sony.arw", (4912, 3264)),
        ("canon.crw", (2160, 1440)),
    ] {
        let photo = Photo::open(raw(name), 320).unwrap();
        assert_eq!((photo.width, photo.height), size, "{name}");
    }
}

#[test]
fn a_crw_file_has_a_date_and_a_turn() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("a.crw", photo::read(raw("canon.crw")).unwrap());
    let level = Photo::open(&path, 320).unwrap();
    assert_eq!(level.taken.as_deref(), Some("2018-01-01T13:03:32"));
    exiftool(&["-Rotation=90"], &path);
    assert!(Photo::open(&path, 320).unwrap().pixels == image::imageops::rotate90(&level.pixels));
}

#[test]
fn a_lossy_dng_of_a_dark_frame_is_black() {
    let photo = Photo::open(raw("lossy.dng"), 320).unwrap();
    let mean = photo.pixels.iter().map(|&value| f64::from(value)).sum::<f64>() / photo.pixels.len() as f64;
    assert!((photo.width, photo.height) == (600, 400) && mean < 5.0, "{mean}");
}

#[test]
fn each_kind_of_raw_file_pairs_with_a_jpeg_of_its_exposure_only() {
    let mut files = photo::find(&[raw("").into()]).photos;
    files.retain(|file| !file.path.ends_with("colorchart.dng"));
    for file in files {
        let sandbox = Sandbox::new();
        let name = format!("card/a.{}", file.path.extension().unwrap().display());
        sandbox.write(name, photo::read(&file.path).unwrap());
        let jpeg = sandbox.path("card/a.jpg");
        image::RgbImage::new(8, 8).save(&jpeg).unwrap();
        let count = || photo::originals(&[sandbox.path("card")]).photos.len();
        exiftool(&["-DateTimeOriginal=2001:02:03 04:05:06"], &jpeg);
        assert_eq!(count(), 2, "{}", file.path.display());
        exiftool(&["-tagsFromFile", file.path.to_str().unwrap(), "-DateTimeOriginal", "-Model"], &jpeg);
        assert_eq!(count(), 1, "{}", file.path.display());
    }
}

#[test]
fn a_tiff_may_have_its_bits_in_reverse_order() {
    let sandbox = Sandbox::new();
    for compression in ["none", "lzw", "zip", "rle", "group4"] {
        let [usual, reversed] = ["msb", "lsb"].map(|order| {
            let path = sandbox.path(format!("{order}.tif"));
            let options = ["rose:", "-define", &format!("tiff:fill-order={order}"), "-compress", compression];
            assert!(Command::new("convert").args(options).arg(&path).status().unwrap().success());
            Photo::open(path, 320).unwrap().pixels
        });
        assert!(usual == reversed, "{compression}");
    }
}

#[test]
fn jpeg_xl_has_its_metadata_in_packed_boxes() {
    let path = shared("cases/jxl-metadata/a.jxl");
    let metadata = Metadata::read(path.as_ref(), &photo::read(&path).unwrap());
    assert!(metadata.rating >= Some(4) && metadata.taken.unwrap().starts_with("2019"));
}

#[test]
fn hdr_shows_the_colour_that_it_was_made_from() {
    const GREEN: [u8; 3] = [70, 140, 50];
    for name in ["pq.avif", "hlg.heic", "pq.jxl", "hlg.jxl"] {
        let found = Photo::open(repository(&format!("tests/fixtures/hdr/{name}")), 320).unwrap().pixels[(8, 8)].0;
        assert!(found.iter().zip(GREEN).all(|(a, b)| a.abs_diff(b) <= 6), "{name}: {found:?}");
    }
}

#[test]
fn a_heic_is_analysed_from_its_thumbnail_only_if_that_is_large_enough() {
    let file = repository("tests/fixtures/thumbnail.heic");
    let whole = Photo::open(&file, 1280).unwrap();
    assert_eq!(whole.pixels.dimensions(), (1280, 960));
    let difference = |side| {
        let photo = Photo::open(&file, side).unwrap();
        assert_eq!((photo.width, photo.height, photo.pixels.width()), (1280, 960, side));
        let expected = ontopic::photo::resize(&whole.pixels, side, side * 3 / 4);
        let sum: f64 = expected.iter().zip(photo.pixels.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum();
        sum / expected.len() as f64
    };
    assert_eq!(difference(640), 0.0);
    assert!((0.01..3.0).contains(&difference(320)), "{}", difference(320));
}

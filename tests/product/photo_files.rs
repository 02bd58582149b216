//! Photos as cameras and editors write them, and as failed copies leave them.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::metadata::Orientation;
use image::{DynamicImage, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use libjpeg_turbo_rs::{Encoder, PixelFormat, Subsampling};
use ontopic::photo::{self, ContentId, Fault, Photo};
use proptest::prelude::*;

use crate::common::{Sandbox, exif_orientation, seeded};

const STILLS: [ImageFormat; 4] = [ImageFormat::Png, ImageFormat::Tiff, ImageFormat::WebP, ImageFormat::Bmp];

/// Smooth colours with no symmetry, under a grain that gives JPEG long blocks.
pub fn scene(width: u32, height: u32) -> RgbImage {
    let mut random = fastrand::Rng::with_seed(1);
    RgbImage::from_fn(width, height, |x, y| {
        let grain = random.u32(..40);
        Rgb([x * 200 / width, y * 200 / height, 100].map(|value| (value + grain) as u8))
    })
}

pub fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn jpeg(image: &RgbImage) -> Encoder<'_> {
    Encoder::new(image, image.width() as usize, image.height() as usize, PixelFormat::Rgb).quality(95)
}

fn decode(bytes: &[u8], side: u32) -> Result<Photo, Fault> {
    Photo::decode(bytes, Path::new("photo"), side).map_err(|error| error.fault)
}

fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

fn assert_shows(bytes: &[u8], original: &RgbImage, side: u32) {
    let photo = decode(bytes, side).unwrap();
    assert_eq!((photo.width, photo.height), original.dimensions());
    let (width, height) = photo::fit(photo.width, photo.height, side);
    let difference = difference(&photo.pixels, &photo::resize(original, width, height));
    assert!(difference < 3.0, "off by {difference} at side {side}");
}

#[test]
fn every_kind_of_jpeg_shows_the_same_scene_at_every_scale() {
    let original = scene(403, 299);
    for subsampling in [Subsampling::S444, Subsampling::S422, Subsampling::S420, Subsampling::S440, Subsampling::S411] {
        for (progressive, restart, arithmetic) in
            [(false, 0, false), (false, 7, false), (true, 0, false), (true, 5, false), (false, 0, true)]
        {
            let encoder = jpeg(&original).subsampling(subsampling).progressive(progressive).arithmetic(arithmetic);
            let file = encoder.restart_blocks(restart).encode().unwrap();
            for side in [40, 50, 90, 200, 1000] {
                assert_shows(&file, &original, side);
            }
        }
    }
}

#[test]
fn an_eighth_scale_jpeg_equals_that_of_the_general_decoder() {
    let original = scene(400, 296);
    for (progressive, quality) in [(false, 30), (false, 100), (true, 30), (true, 100)] {
        let file =
            jpeg(&original).quality(quality).subsampling(Subsampling::S444).progressive(progressive).encode().unwrap();
        let mut general = libjpeg_turbo_rs::Decoder::new(&file).unwrap();
        general.set_scale(libjpeg_turbo_rs::ScalingFactor::try_new(1, 8).unwrap());
        assert_eq!(decode(&file, 50).unwrap().pixels.into_raw(), general.decode_image().unwrap().data);
    }
}

#[test]
fn lossless_formats_are_recognised_by_content_and_exact() {
    let original = scene(61, 47);
    let deep = DynamicImage::from(original.clone()).into_rgba16();
    let files = STILLS.map(|format| encode(original.clone(), format));
    for file in files.iter().chain(&[encode(deep.clone(), ImageFormat::Png), encode(deep, ImageFormat::Tiff)]) {
        let photo = Photo::decode(file, Path::new("wrong.jpg"), 320).unwrap();
        assert!(photo.pixels == original && photo.transparent.is_none());
    }
}

#[test]
fn all_eight_orientations_come_out_upright() {
    let upright = scene(240, 160);
    for (code, inverse) in (1..=8).zip([1, 2, 3, 4, 5, 8, 7, 6]) {
        let mut stored = DynamicImage::from(upright.clone());
        stored.apply_orientation(Orientation::from_exif(inverse).unwrap());
        let file = jpeg(&stored.into_rgb8()).exif_data(&exif_orientation(code)).encode().unwrap();
        assert_shows(&file, &upright, 30);
        assert_shows(&file, &upright, 100);
    }
}

#[test]
fn a_wide_gamut_profile_is_converted_and_a_broken_one_ignored() {
    let flat = RgbImage::from_pixel(16, 16, Rgb([200, 100, 50]));
    let color = |profile: &[u8]| decode(&jpeg(&flat).icc_profile(profile).encode().unwrap(), 16).unwrap().pixels;
    // Display P3 (200, 100, 50), by the matrices of CSS Color 4.
    let in_srgb = RgbImage::from_pixel(16, 16, Rgb([215, 93, 31]));
    assert!(difference(&color(&moxcms::ColorProfile::new_display_p3().encode().unwrap()), &in_srgb) < 1.5);
    assert!(difference(&color(b"no profile"), &flat) < 1.5);
}

#[test]
fn colour_hidden_under_transparency_does_not_show() {
    let with_hidden = |hidden: u8| {
        let pixel = |x, _| if x < 20 { Rgba([hidden, 0, 0, 0]) } else { Rgba([0, 200, 0, 127]) };
        decode(&encode(RgbaImage::from_fn(80, 40, pixel), ImageFormat::Png), 40).unwrap()
    };
    let photo = with_hidden(255);
    assert_eq!(photo.pixels, with_hidden(0).pixels);
    assert_eq!(photo.pixels[(30, 5)], Rgb([0, 200, 0]));
    assert!(photo.transparent.unwrap().enumerate_pixels().all(|(x, _, mask)| (mask.0 == [255]) == (x < 10)));
}

#[test]
fn a_truncated_photo_is_an_error_wherever_it_is_cut() {
    let original = scene(320, 200);
    let jpegs = [false, true].map(|progressive| jpeg(&original).progressive(progressive).encode().unwrap());
    for file in jpegs.iter().chain(&STILLS.map(|format| encode(original.clone(), format))) {
        for (percent, side) in [1, 10, 50, 90, 99].into_iter().flat_map(|percent| [(percent, 40), (percent, 320)]) {
            assert!(decode(&file[..file.len() * percent / 100], side).is_err(), "{:?} at {percent} %", &file[..4]);
        }
    }
    for side in [40, 320] {
        for file in &jpegs {
            let mut zero_filled = file.clone();
            zero_filled[file.len() / 2..].fill(0);
            assert!(matches!(decode(&zero_filled, side), Err(Fault::Truncated)));
        }
        let closed_early = [&jpegs[0][..jpegs[0].len() / 2], &[0xFF, 0xD9]].concat();
        assert!(matches!(decode(&closed_early, side), Err(Fault::Truncated)));
    }
    assert!(matches!(decode(&[], 320), Err(Fault::Empty)));
}

#[test]
fn a_whole_jpeg_needs_no_end_marker_and_may_have_a_trailer() {
    let original = scene(320, 200);
    let file = jpeg(&original).encode().unwrap();
    for side in [40, 320] {
        assert_shows(&file[..file.len() - 2], &original, side);
        assert_shows(&[&file[..], b"ftypmp42\xFF\xC0\0\0\0"].concat(), &original, side);
    }
}

#[test]
fn a_small_file_that_declares_a_huge_photo_is_refused() {
    let declaring = |side: u16| {
        let mut file = jpeg(&scene(16, 16)).progressive(true).encode().unwrap();
        let frame = file.windows(2).position(|marker| marker == [0xFF, 0xC2]).unwrap();
        file[frame + 5..frame + 9].copy_from_slice([side.to_be_bytes(); 2].as_flattened());
        file
    };
    let mut png = Vec::new();
    png::Encoder::new(&mut png, 60_000, 60_000).write_header().unwrap().write_chunk(png::chunk::IDAT, &[0; 9]).unwrap();
    for file in [declaring(60_000), png] {
        assert!(matches!(decode(&file, 320), Err(Fault::TooManyPixels { width: 60_000, height: 60_000 })));
    }
    assert!(matches!(decode(&declaring(17_000), 320), Err(Fault::Truncated)));
}

#[test]
fn tiny_and_thin_photos_keep_at_least_a_pixel() {
    for (size, reduced) in [((1, 1), (1, 1)), ((10_000, 10), (320, 1)), ((1, 3000), (1, 320))] {
        let original = scene(size.0, size.1);
        for file in [jpeg(&original).encode().unwrap(), encode(original, ImageFormat::Png)] {
            assert_eq!(decode(&file, 320).unwrap().pixels.dimensions(), reduced);
        }
    }
}

#[test]
fn an_identity_survives_display() {
    let id = ContentId::of(b"");
    assert!(id.to_string().starts_with("af1349b9f5f9a1a6"));
    assert_eq!(ContentId::from_hex(&id.to_string()), Some(ContentId::from_bytes(*id.as_bytes())));
}

#[test]
fn finding_keeps_photos_counts_unread_pictures_and_passes_over_the_rest() {
    let sandbox = Sandbox::new();
    let png = encode(scene(4, 4), ImageFormat::Png);
    for name in ["b.JPG", "a/no extension", "a/c.dat", ".hidden/d.png", "._b.JPG", "@eaDir/e.jpg", "f.CR2", "g.thm"] {
        sandbox.write(format!("in/{name}"), &png);
    }
    for (name, content) in
        [("empty.jpg", ""), ("h.gif", "GIF89a"), ("b.JPG.xmp", "<x/>"), ("README", "BMW trip, the photos of May 2024")]
    {
        sandbox.write(format!("in/{name}"), content);
    }
    let found = photo::find(&["in", "in/b.JPG", "in/.hidden/d.png", "absent"].map(|name| sandbox.path(name)));
    let relative: Vec<_> = found.photos.into_iter().map(|photo| photo.relative).collect();
    assert_eq!(relative, ["a/c.dat", "a/no extension", "b.JPG", "empty.jpg", "f.CR2", "d.png"].map(PathBuf::from));
    assert_eq!(found.unread.to_string(), "1 GIF");
    assert_eq!(found.errors.into_iter().map(|error| error.path).collect::<Vec<_>>(), [sandbox.path("absent")]);
}

#[cfg(target_os = "linux")]
#[test]
fn finding_survives_symlink_loops_and_names_that_are_not_utf8() {
    use std::os::unix::{ffi::OsStrExt, fs::symlink};
    let sandbox = Sandbox::new();
    let odd = sandbox.write(Path::new("in").join(std::ffi::OsStr::from_bytes(b"caf\xE9.jpg")), "");
    for (link, target) in [("up", "."), ("self.jpg", "self.jpg"), (".#lock", "gone"), ("drive", "unplugged")] {
        symlink(target, sandbox.path("in").join(link)).unwrap();
    }
    let found = photo::find(&[sandbox.path("in")]);
    assert_eq!(found.photos.into_iter().map(|photo| photo.path).collect::<Vec<_>>(), [odd]);
    assert_eq!(found.errors.into_iter().map(|error| error.path).collect::<Vec<_>>(), [sandbox.path("in/drive")]);
}

#[test]
fn a_raw_file_is_not_mistaken_for_its_thumbnail() {
    let error = Photo::decode(&encode(scene(4, 4), ImageFormat::Tiff), Path::new("a.NEF"), 320).unwrap_err();
    assert!(matches!(error.fault, Fault::Raw(_)));
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_damaged_photo_never_panics(
        kind in 0..6_usize,
        side in prop::sample::select(vec![4, 12, 64]),
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let original = scene(40, 24);
        let mut file = match STILLS.get(kind) {
            Some(&format) => encode(original, format),
            None => jpeg(&original).progressive(kind == 5).encode().unwrap(),
        };
        for (at, value) in damage {
            *at.get_mut(&mut file) = value;
        }
        if let Ok(photo) = decode(&file, side) {
            prop_assert_eq!(photo.pixels.dimensions(), photo::fit(photo.width, photo.height, side));
        }
    }
}

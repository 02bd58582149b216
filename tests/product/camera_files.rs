//! What cameras write: RAW files and their JPEGs, maker notes, colour spaces and HDR.

use std::fs;
use std::path::Path;

use image::{ImageFormat, Rgb, Rgb32FImage, RgbImage};
use ontopic::photo::{self, ContentId, Fault, Metadata, Photo};

use crate::common::drinks;
use crate::common::exif::{Field, directory, tiff};
use crate::photo_files::{encode, jpeg, scene};
use crate::photo_metadata::{with_segment, xmp};

pub const NOON: &str = "2020:05:06 12:00:00";

/// The EXIF of one exposure.
fn shot(model: &str, time: &str, fraction: &str) -> Vec<(u16, Field)> {
    let exif = vec![(36867, Field::text(time)), (37521, Field::text(fraction))];
    vec![(272, Field::text(model)), (34665, Field::Directory(exif))]
}

pub fn with_exif(file: &[u8], fields: &[(u16, Field)]) -> Vec<u8> {
    with_segment(file, 0xE1, &[b"Exif\0\0", &tiff(fields)])
}

/// A JPEG that a camera took at this time.
pub fn camera_jpeg(time: &str) -> Vec<u8> {
    with_exif(&jpeg(&scene(48, 32)).encode().unwrap(), &shot("D1", time, ""))
}

/// A RAW file without its sensor's data, whose preview is 1,200 x 800.
fn raw(fields: &[(u16, Field)]) -> Vec<u8> {
    [tiff(fields), jpeg(&scene(1200, 800)).encode().unwrap()].concat()
}

pub fn camera_raw(time: &str) -> Vec<u8> {
    raw(&shot("D1", time, ""))
}

fn decode(bytes: &[u8], name: &str) -> Photo {
    Photo::decode(bytes, Path::new(name), 320).unwrap()
}

fn assert_near(found: [u8; 3], expected: [u8; 3]) {
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 3), "{found:?} is not {expected:?}");
}

#[test]
fn a_raw_file_and_a_jpeg_are_one_photo_only_if_they_are_one_exposure() {
    let sandbox = drinks::sandbox();
    let plain = jpeg(&scene(48, 32)).encode().unwrap();
    sandbox.write("card/a.NEF", raw(&shot("D1", NOON, "40")));
    sandbox.write("card/a.xmp", xmp("xmp:Rating='5'", &[]));
    for (fields, is_one) in [
        (shot("D1", NOON, "4"), true),
        (shot("Maker D1", "2020:05:06 12:00:01", ""), true),
        (shot("D1", NOON, "65"), false),
        (shot("D1", "2021:05:06 12:00:00", "40"), false),
        (shot("D2", NOON, "40"), false),
        (vec![], false),
    ] {
        let file = with_exif(&plain, &fields);
        let path = sandbox.write("card/a.jpg", &file);
        assert_eq!(photo::originals(&[sandbox.path("card")]).photos.len(), if is_one { 1 } else { 2 });
        assert_eq!(Metadata::read(&path, &file).rating, is_one.then_some(5));
    }
}

#[test]
fn a_pair_is_found_though_an_editor_moved_the_directories_to_the_end() {
    const FAR: usize = 1 << 20;
    let sandbox = drinks::sandbox();
    let mut file = [&b"II*\0"[..], &(FAR as u32).to_le_bytes()].concat();
    file.resize(FAR, 0);
    file.extend(directory(&shot("D1", NOON, ""), FAR));
    let twin = sandbox.write("card/a.dng", file);
    sandbox.write("card/a.jpg", camera_jpeg(NOON));
    assert_eq!(photo::originals(&[sandbox.path("card")]).photos[0].twin, Some(twin));
}

#[test]
fn an_unrelated_jpeg_keeps_out_of_a_raw_files_sidecar() {
    let sandbox = drinks::sandbox();
    sandbox.write("card/a.NEF", camera_raw(NOON));
    sandbox.write("card/a.jpg", camera_jpeg("2011:01:01 08:00:00"));
    let theirs = sandbox.write("card/a.xmp", xmp("xmp:Rating='5'", &["Harbour"]));
    let before = fs::read(&theirs).unwrap();
    sandbox.run(&["annotate", "card/a.jpg", "--export", "xmp", "--short-sidecars"]);
    assert_eq!(fs::read(&theirs).unwrap(), before);
    assert!(!fs::read_to_string(sandbox.path("card/a.jpg.xmp")).unwrap().contains("Harbour"));
    sandbox.run(&["annotate", "card/a.NEF", "--export", "xmp"]);
    assert!(fs::read(&theirs).unwrap() != before && !sandbox.path("card/a.NEF.xmp").exists());
}

#[test]
fn a_raw_file_has_the_size_of_the_developed_photo() {
    let pixels =
        |width, height| (34665, Field::Directory(vec![(40962, Field::long(width)), (40963, Field::long(height))]));
    let sensor = |width, height, more: &[(u16, Field)]| {
        let fields = [(256, Field::long(width)), (257, Field::long(height)), (262, Field::short(32803))];
        (330, Field::Directory([&fields, more].concat()))
    };
    for (fields, expected) in [
        (vec![pixels(6000, 4000)], (6000, 4000)),
        (vec![(274, Field::short(6)), pixels(6000, 4000)], (4000, 6000)),
        (vec![sensor(3040, 2014, &[]), pixels(1200, 800)], (3040, 2014)),
        (vec![sensor(3040, 2014, &[(50720, Field::Longs(vec![3000, 2000]))])], (3000, 2000)),
        // The preview is the photo without the sensor's margins, and then a crop of a sensor of 4:3.
        (vec![sensor(1216, 810, &[])], (1200, 800)),
        (vec![pixels(4800, 3600)], (4800, 3200)),
    ] {
        let photo = decode(&raw(&fields), "a.nef");
        assert_eq!((photo.width, photo.height), expected);
        assert_eq!(photo.pixels.dimensions(), photo::fit(expected.0, expected.1, 320));
    }
}

#[test]
fn a_date_is_found_in_a_maker_note() {
    let record = |start: &[u8], at: usize, date: &[u8]| [start, &vec![0; at - start.len()], date, &[0; 8]].concat();
    let words = |numbers: [u16; 6]| numbers.map(u16::to_le_bytes).concat();
    let pentax = [(6, Field::Bytes(vec![7, 227, 11, 23])), (7, Field::Bytes(vec![14, 35, 56]))];
    for (make, note) in [
        ("", record(b"\x01\xF1\x03\0", 0x16, &words([56, 35, 14, 11, 23, 2019]))),
        ("RECONYX", record(b"RECONYXH2\0", 0x3E, &words([56, 35, 14, 23, 11, 2019]))),
        ("RECONYX", record(b"RECONYXUF\0", 0x3B, &[56, 35, 14, 23, 11, 227, 7])),
        ("EASTMAN KODAK COMPANY", record(b"KDK INFO", 0x18, &[7, 227, 11, 23, 14, 35, 56])),
        ("EASTMAN KODAK COMPANY", record(b"", 0x0C, &[7, 227, 11, 23, 14, 35, 56])),
        ("PENTAX", [&b"AOC\0II"[..], &directory(&pentax, 0)].concat()),
    ] {
        let fields = [(271, Field::text(make)), (34665, Field::Directory(vec![(37500, Field::Bytes(note))]))];
        let file = with_exif(&jpeg(&scene(8, 8)).encode().unwrap(), &fields);
        assert_eq!(decode(&file, "a.jpg").taken.as_deref(), Some("2019-11-23T14:35:56"), "{make}");
    }
}

#[test]
fn a_cameras_mark_for_adobe_rgb_counts_as_its_profile() {
    const GREEN: [u8; 3] = [100, 160, 60];
    const IN_SRGB: [u8; 3] = [56, 161, 47];
    let plain = jpeg(&RgbImage::from_pixel(16, 16, Rgb(GREEN))).encode().unwrap();
    let index = |name| (40965, Field::Directory(vec![(1, Field::text(name))]));
    let canon = (37500, Field::Bytes(directory(&[(0xB4, Field::short(2))], 0)));
    for (space, more, expected) in [
        (0xFFFF, index("R03"), IN_SRGB),
        (2, index("R98"), IN_SRGB),
        (0xFFFF, canon, IN_SRGB),
        (0xFFFF, index("R98"), GREEN),
        // An editor has converted it.
        (1, index("R03"), GREEN),
    ] {
        let exif = Field::Directory(vec![(40961, Field::short(space)), more]);
        let file = with_exif(&plain, &[(271, Field::text("Canon")), (34665, exif)]);
        assert_near(decode(&file, "a.jpg").pixels[(8, 8)].0, expected);
        assert_eq!(ContentId::of(&file), ContentId::of(&plain));
    }
}

#[test]
fn hdr_keeps_its_mid_tones_and_tells_its_highlights_apart() {
    // Grey of 18% of white, white, and about five times white, on the curves PQ and HLG.
    let png = |transfer: u8, samples: [u8; 3]| {
        let mut file = Vec::new();
        let mut writer = png::Encoder::new(&mut file, 3, 1).write_header().unwrap();
        writer.write_chunk(png::chunk::ChunkType(*b"cICP"), &[9, transfer, 0, 1]).unwrap();
        writer.write_image_data(&samples).unwrap();
        writer.finish().unwrap();
        file
    };
    let linear = Rgb32FImage::from_fn(3, 1, |x, _| Rgb([[0.18, 1.0, 5.0][x as usize]; 3]));
    for file in [png(16, [104, 148, 192]), png(18, [111, 191, 255]), encode(linear, ImageFormat::Tiff)] {
        let pixels = decode(&file, "a").pixels;
        assert_near(pixels[(0, 0)].0, [118; 3]);
        assert_near(pixels[(1, 0)].0, [231; 3]);
        assert_near(pixels[(2, 0)].0, [255; 3]);
    }
}

#[test]
fn an_intact_file_of_a_rare_kind_is_not_called_damaged() {
    let strip = |compression, photometric, samples: u16, data: &[u8]| {
        const DATA_AT: u32 = 256;
        let fields = [(256, 1), (257, 1), (258, 8), (259, compression), (262, photometric), (277, samples), (278, 1)];
        let mut fields = Vec::from(fields.map(|(tag, value)| (tag, Field::short(value))));
        fields.extend([(273, Field::long(DATA_AT)), (279, Field::long(data.len() as u32))]);
        let mut file = tiff(&fields);
        file.resize(DATA_AT as usize, 0);
        [&file, data].concat()
    };
    let jpeg_ls =
        b"\xFF\xD8\xFF\xF7\0\x0B\x08\0\x01\0\x01\x01\x01\x11\0\xFF\xDA\0\x08\x01\x01\0\0\0\0\x80\xFF\xD9".to_vec();
    let heif = |kind: &[u8]| [b"\0\0\0\x10ftypavis\0\0\0\0\0\0\0\x0C", kind, b"\0\0\0\0"].concat();
    let cmyk_in_lzma = strip(34925, 5, 4, b"packed");
    let old_lzw = strip(5, 1, 1, &[0, 1, 5, 4]);
    for (index, file) in [jpeg_ls, cmyk_in_lzma, old_lzw, heif(b"moov"), heif(b"mini")].iter().enumerate() {
        let fault = Photo::decode(file, Path::new("a"), 320).unwrap_err().fault;
        assert!(matches!(fault, Fault::Unsupported(_) | Fault::MissingLibheif), "{index}: {fault}");
    }
}

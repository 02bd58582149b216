//! What lies beside a photo: turns and flags in sidecars, Takeout's JSON files, and such files when they are broken.

use std::fs;
use std::path::Path;

use image::ImageFormat;
use ontopic::dataset::Dataset;
use ontopic::photo::{self, ContentId, Metadata, Photo};
use serde_json::json;

use crate::camera_files::{NOON, camera_jpeg, camera_raw};
use crate::common::{Sandbox, drinks, exif_orientation};
use crate::photo_files::{encode, jpeg, scene};
use crate::photo_metadata::{with_segment, with_xmp, xmp};

pub fn turning(code: u8) -> String {
    xmp(&format!("xmlns:tiff='http://ns.adobe.com/tiff/1.0/' tiff:Orientation='{code}'"), &[])
}

fn plain() -> Vec<u8> {
    jpeg(&scene(48, 32)).encode().unwrap()
}

fn turned_in_file(code: u8) -> Vec<u8> {
    with_segment(&plain(), 0xE1, &[b"Exif\0\0", &exif_orientation(code)])
}

fn size(path: &Path) -> (u32, u32) {
    let photo = Photo::open(path, 64).unwrap();
    (photo.width, photo.height)
}

#[test]
fn a_turn_in_a_sidecar_counts_as_if_it_were_in_the_file() {
    let sandbox = Sandbox::new();
    for in_file in [1, 6] {
        let file = turned_in_file(in_file);
        let path = sandbox.write("a.jpg", &file);
        for code in 1..=8 {
            sandbox.write("a.jpg.xmp", turning(code));
            let same = turned_in_file(code);
            assert_eq!(Photo::open(&path, 64).unwrap().pixels, Photo::decode(&same, &path, 64).unwrap().pixels);
            assert_eq!(ContentId::at(&path, &file), ContentId::of(&same));
            assert_eq!(ContentId::former(&path, &file).is_some(), code == in_file);
        }
    }
    let bitmap = encode(scene(6, 4), ImageFormat::Bmp);
    let path = sandbox.write("b.bmp", &bitmap);
    assert_eq!(ContentId::at(&path, &bitmap), ContentId::of(&bitmap));
    sandbox.write("b.xmp", turning(8));
    assert!(ContentId::at(&path, &bitmap) != ContentId::of(&bitmap) && size(&path) == (4, 6));
}

#[test]
fn darktables_history_turns_a_photo_unless_the_step_was_undone() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("a.jpg", plain());
    for (end, code) in [(1, 1), (2, 6), (3, 8)] {
        let step = |params| format!("<rdf:li dt:operation='flip' dt:enabled='1' dt:params='{params}'/>");
        let steps = ["ffffffff", "05000000", "06000000"].map(step).concat();
        let history = format!("<dt:history><rdf:Seq>{steps}</rdf:Seq></dt:history></rdf:Description>");
        let packet = xmp(&format!("xmlns:dt='http://darktable.sf.net/' dt:history_end='{end}'"), &[]);
        sandbox.write("a.jpg.xmp", packet.replace("</rdf:Description>", &history));
        assert_eq!(ContentId::at(&path, &plain()), ContentId::of(&turned_in_file(code)));
    }
}

#[test]
fn a_raw_files_turn_holds_for_the_cameras_jpeg_but_not_for_one_that_was_developed() {
    let sandbox = Sandbox::new();
    let raw = sandbox.write("a.NEF", camera_raw(NOON));
    sandbox.write("a.xmp", turning(6));
    assert_eq!(size(&sandbox.write("a.jpg", camera_jpeg(NOON))), (32, 48));
    let upright = jpeg(&scene(32, 48)).encode().unwrap();
    let developed = with_xmp(&upright, &xmp("exif:DateTimeOriginal='2020-05-06T12:00:00'", &[]));
    assert_eq!(size(&sandbox.write("a.jpg", developed)), (32, 48));
    assert_eq!(size(&sandbox.write("a.tif", encode(scene(32, 48), ImageFormat::Tiff))), (32, 48));
    assert_eq!(size(&raw), (800, 1200));
}

#[test]
fn index_analyses_a_photo_again_when_its_sidecar_turns_it() {
    let sandbox = drinks::sandbox();
    sandbox.write("trip/a.jpg", plain());
    sandbox.write("trip/copy.jpg", plain());
    let tall = || {
        sandbox.run(&["index", "trip"]);
        let output = sandbox.command(&["search", "orientation:portrait"]).output().unwrap().stdout;
        Vec::from_iter(String::from_utf8(output).unwrap().lines().map(|line| line.ends_with("a.jpg")))
    };
    assert!(tall().is_empty());
    sandbox.write("trip/a.jpg.xmp", turning(6));
    assert_eq!(tall(), [true]);
    assert_eq!(sandbox.json(&["annotate", "trip/a.jpg", "--json"])[0]["width"], 32);
    sandbox.write("trip/a.jpg.xmp", turning(1));
    assert!(tall().is_empty());
}

#[test]
fn shapes_that_a_tool_drew_without_the_sidecar_turn_with_the_photo() {
    // The tool showed the photo 48 x 32 in the first case, and 32 x 48 in the second. The box is its top left corner.
    for (in_file, in_sidecar, drawn, corner) in [(1, 6, [48, 32], (30, 1)), (6, 1, [32, 48], (1, 30))] {
        let sandbox = Sandbox::new();
        sandbox.write("set/a.jpg", turned_in_file(in_file));
        sandbox.write("set/a.jpg.xmp", turning(in_sidecar));
        let shape = json!({"label": "sky", "shape_type": "rectangle", "points": [[0, 0], [8, 8]]});
        let file = json!({"imagePath": "a.jpg", "imageWidth": drawn[0], "imageHeight": drawn[1], "shapes": [shape]});
        sandbox.write("set/a.json", file.to_string());
        let mask = Dataset::open(sandbox.path("set")).unwrap().load(0, 64).unwrap().mask;
        assert_eq!([mask.height, mask.width], drawn);
        assert_eq!(mask.values[(corner.1 * mask.width + corner.0) as usize], 1);
    }
}

#[test]
fn labelme_gets_an_upright_copy_of_a_turned_photo_which_leads_back_to_the_file() {
    let sandbox = drinks::sandbox();
    let path = sandbox.write("trip/a.png", drinks::picture("flat"));
    sandbox.write("trip/a.xmp", turning(3));
    sandbox.run(&["annotate", "trip", "--export", "labelme", "--out", "shapes"]);
    let file: serde_json::Value = serde_json::from_slice(&fs::read(sandbox.path("shapes/a.json")).unwrap()).unwrap();
    assert!(file["imageData"].is_string());
    let labelled = Dataset::open(sandbox.path("shapes")).unwrap().load(0, 64).unwrap();
    assert_eq!(labelled.id, ContentId::at(&path, &fs::read(&path).unwrap()));
}

#[test]
fn a_flag_rejects_a_photo_whatever_its_stars() {
    let sandbox = Sandbox::new();
    let flagged = |flag: &str| {
        let names = "xmlns:dk='http://www.digikam.org/ns/1.0/' xmlns:dm='http://ns.adobe.com/xmp/1.0/DynamicMedia/'";
        xmp(&format!("{names} xmp:Rating='3' {flag}"), &[])
    };
    for (rejected, kept) in [
        ("dk:PickLabel='1'", "dk:PickLabel='3'"),
        ("dm:good='False'", "dm:good='True'"),
        ("dm:pick='-1'", "dm:pick='0'"),
    ] {
        let file = with_xmp(&plain(), &flagged(rejected));
        let path = sandbox.write("a.jpg", &file);
        assert_eq!(Metadata::read(&path, &file).rating, Some(-1));
        sandbox.write("a.xmp", flagged(kept));
        assert_eq!(Metadata::read(&path, &file).rating, Some(3));
        let sidecar = sandbox.write("a.xmp", flagged(rejected));
        assert_eq!(Metadata::read(&path, &plain()).rating, Some(-1));
        fs::remove_file(sidecar).unwrap();
    }
}

#[test]
fn a_takeout_photo_takes_the_date_of_its_own_json_file() {
    const LONG: &str = "Autumn_walk_along_the_northern_ridge_with_dogs";
    // A photo, its JSON file and that file's title, and the JSON file of another photo. `~` is the long name.
    for (photo, json_name, title, other) in [
        ("~_x(3).jpg", "~(3)", "", "~"),
        ("~_x(3).jpg", "", "", "~"),
        ("~_x(3).jpg", "~", "~_x(3).jpg", "~(1)"),
        ("~_b.jpg", "~(1)", "~_b.jpg", "~"),
        ("~_x-edited(2).jpg", "~(2)", "", "~"),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1)", "", "a.jpg.supplemental-metadata"),
        ("a(1)-edited.jpg", "a.jpg(1)", "", "a.jpg"),
        ("a-edytowane.jpg", "a.jpg", "", "b.jpg"),
        ("a-ha editado.jpg", "a.HEIC", "", "b.jpg"),
        ("a-modifie\u{301}.jpg", "a.jpg", "", "b.jpg"),
        ("a-ИЗМЕНЕНО.jpg", "a.jpg", "", "b.jpg"),
        ("a-harbour.jpg", "", "", "a.jpg"),
    ] {
        let sandbox = Sandbox::new();
        let long = |name: &str| name.replace('~', LONG);
        let write = |name: &str, title: String, seconds: &str| {
            let title = Some(title).filter(|title| !title.is_empty());
            let content = json!({"title": title, "photoTakenTime": {"timestamp": seconds}});
            sandbox.write(format!("{}.json", long(name)), content.to_string());
        };
        write(json_name, long(title), "1420113600");
        write(other, long("~_a.jpg"), "978350400");
        let taken = Metadata::read(&sandbox.write(long(photo), plain()), &plain()).taken;
        assert_eq!(taken.as_deref(), (!json_name.is_empty()).then_some("2015-01-01T12:00:00"), "{photo}");
    }
}

#[test]
fn a_sidecar_that_cannot_be_read_is_named() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("a.jpg", plain());
    let whole = xmp("xmp:Rating='5'", &[]);
    for (name, content) in [("a.jpg.xmp", &whole[..whole.len() - 20]), ("a.xmp", ""), ("a.jpg.json", "{\"title\":")] {
        let sidecar = sandbox.write(name, content);
        let errors = Metadata::read_checked(&path, &plain()).1;
        assert_eq!(Vec::from_iter(errors.iter().map(|error| &error.path)), [&sidecar]);
        fs::remove_file(sidecar).unwrap();
    }
}

#[cfg(unix)]
#[test]
fn a_stamp_follows_a_sidecar_that_kept_its_size_and_its_time() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("a.jpg", plain());
    let stamp = |stars: u8| {
        // A file system's clock ticks every few milliseconds.
        std::thread::sleep(std::time::Duration::from_millis(20));
        let sidecar = sandbox.write("a.xmp", xmp(&format!("xmp:Rating='{stars}'"), &[]));
        fs::File::options().write(true).open(sidecar).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        photo::sidecar_stamp(&path)
    };
    assert_ne!(stamp(1), stamp(2));
}

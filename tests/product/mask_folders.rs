//! Folders of masks with their label lists, and painted masks.

use std::path::Path;

use image::{DynamicImage, GrayImage, ImageBuffer, Luma, RgbImage, RgbaImage};
use ontopic::dataset::{self, Dataset, LabelMask, label_key};
use proptest::prelude::*;

use crate::common::{Sandbox, exif_orientation, seeded};

const SKY: [u8; 3] = [70, 130, 180];
const SAND: [u8; 3] = [240, 220, 130];

fn grey(values: [u8; 4]) -> DynamicImage {
    GrayImage::from_raw(4, 1, values.into()).unwrap().into()
}

fn rgb(colors: [[u8; 3]; 4]) -> DynamicImage {
    RgbImage::from_raw(4, 1, colors.concat()).unwrap().into()
}

fn rgba(colors: [[u8; 4]; 4]) -> DynamicImage {
    RgbaImage::from_raw(4, 1, colors.concat()).unwrap().into()
}

fn save(sandbox: &Sandbox, name: &str, image: &DynamicImage) {
    image.save(sandbox.write(name, "")).unwrap();
}

/// The indices 0, 1, 2, 3 at two bits each.
fn save_palette(sandbox: &Sandbox, name: &str, palette: [[u8; 3]; 4]) {
    let mut encoder = png::Encoder::new(std::fs::File::create(sandbox.write(name, "")).unwrap(), 4, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::Two);
    encoder.set_palette(palette.concat());
    encoder.write_header().unwrap().write_image_data(&[0b00_01_10_11]).unwrap();
}

fn folder(list: impl AsRef<[u8]>, mask: &DynamicImage) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("labels.txt", list);
    save(&sandbox, "images/a.png", &grey([9; 4]));
    save(&sandbox, "masks/a.png", mask);
    sandbox
}

/// The label of each pixel of the first photo, between slashes.
fn read(sandbox: &Sandbox) -> Result<String, String> {
    let dataset = Dataset::open(sandbox.path("")).map_err(|error| error.to_string())?;
    let mask = dataset.load(0, 320).map_err(|error| error.to_string())?.mask;
    let name = |&value: &u16| value.checked_sub(1).map_or("", |index| &dataset.labels()[usize::from(index)]);
    Ok(mask.values.iter().map(name).collect::<Vec<_>>().join("/"))
}

fn assert_refused(sandbox: &Sandbox, parts: &[&str]) {
    let message = read(sandbox).unwrap_err();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn lists_as_people_write_them_name_the_same_values() {
    let utf16: Vec<u8> = "\u{FEFF}void\nsky\nwet sand".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let lists = [
        "void\nsky\nwet sand\n",
        "\u{FEFF}Unknown\r\n\r\n sky \r\nwet sand\r\n\r\n",
        "__ignore__\n_background_\nsky\nwet sand",
        "# my classes\nLabels:\nbackground\nsky\nwet sand",
        "2 wet sand\n1 sky",
        "Coast superpixels\n1 sky\n2 wet sand",
        "Coast superpixels\r\n\r\nvoid\r\nsky\r\nwet sand",
        "Coast\n=====\nvoid\nsky\nwet sand",
        "Classes of the coast survey\nvoid\nsky\nwet sand",
        "```csv\n1.0,sky\n2.0,wet sand\n```",
        "0 void\n1 sky\n2 wet sand\n3 void\n4 sky",
        "0: void\n1: sky\n2: wet sand",
        "sky=1\nwet sand=2",
        "Coast superpixels\nnote;Name;ID\n;;\nchecked;\"wet sand\";2.0\n;sky;1",
        "\tid\tname\n\t1\tsky\n\t2\twet sand",
        "void 0 0 0\nsky 70 130 180\nwet sand 240 220 130",
    ];
    for list in lists.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        let labels = read(&folder(list, &grey([0, 1, 2, 255])));
        assert_eq!(labels.as_deref(), Ok("/sky/wet sand/"), "{}", String::from_utf8_lossy(list));
    }
}

#[test]
fn colour_maps_as_tools_write_them_name_the_same_colours() {
    for list in [
        "# label:color_rgb:parts:actions\nbackground:0,0,0::\nsand (wet):240,220,130::\nsky:70,130,180::",
        "70 130 180\tsky\n240 220 130\tsand (wet)",
        "b,name,g,r\n180,sky,130,70\n130,sand (wet),220,240",
        "sky #4682B4\nsand (wet) #f0dc82",
        "7 sky (70, 130, 180)\n9 sand (wet) (240, 220, 130)",
    ] {
        let colors = [[0; 3], SKY, SAND, [224, 224, 192]];
        let sandbox = folder(list, &rgb(colors));
        assert_eq!(read(&sandbox).as_deref(), Ok("/sky/sand (wet)/"), "{list}");
        save_palette(&sandbox, "masks/a.png", colors);
        assert_eq!(read(&sandbox).as_deref(), Ok("/sky/sand (wet)/"), "{list}");
    }
}

#[test]
fn masks_of_every_depth_give_the_same_labels() {
    let deep = ImageBuffer::<Luma<u16>, _>::from_raw(4, 1, vec![0, 1, 2, 65_535]).unwrap().into();
    let voc = rgb([[0; 3], [128, 0, 0], [0, 128, 0], [224, 224, 192]]);
    let clear = rgba([[2, 2, 2, 0], [1, 1, 1, 255], [2, 2, 2, 255], [0; 4]]);
    for mask in [deep, voc, clear] {
        assert_eq!(read(&folder("void\nsky\nsand", &mask)).as_deref(), Ok("/sky/sand/"));
    }
    let sandbox = folder("Unknown\nzone 1\nzone 2\nZONE_1", &grey([0; 4]));
    save_palette(&sandbox, "masks/a.png", [SAND, SKY, SKY, SAND]);
    assert_eq!(read(&sandbox).as_deref(), Ok("/zone 1/zone 2/zone 1"));
    for list in ["sky", "background\nsky"] {
        assert_eq!(read(&folder(list, &grey([0, 255, 255, 0]))).as_deref(), Ok("/sky/sky/"));
    }
}

#[test]
fn what_cannot_be_understood_is_named() {
    let unknown = rgb([SKY, SAND, SAND, [1, 2, 3]]);
    assert_refused(&folder("sky 70 130 180", &unknown), &["a.png", "240,220,130 (#f0dc82, 2 pixels)", "1,2,3"]);
    assert_refused(&folder("void\nsky", &grey([0, 1, 7, 7])), &["a.png", "7 (2 pixels)", "labels.txt"]);
    assert_refused(&folder("Coast superpixels\nvoid\nsky", &grey([1; 4])), &["Coast superpixels", "title"]);
    assert_refused(&folder("id,name\n1,sky\n1,sea", &grey([1; 4])), &["sky", "sea", "same number"]);
    assert_refused(&folder("name,r,g,b\nsky,1,2,300", &grey([1; 4])), &["sky,1,2,300"]);
    assert_refused(&folder(b"void\ncaf\xE9", &grey([1; 4])), &["labels.txt", "UTF-8"]);
    assert_refused(&folder("void\nsky", &GrayImage::new(5, 2).into()), &["masks/a.png", "5 x 2", "4 x 1"]);

    let sandbox = folder("void\nsky", &grey([1; 4]));
    save(&sandbox, "masks/b.png", &grey([1; 4]));
    assert_refused(&sandbox, &["masks/b.png", "photo is missing"]);
    std::fs::remove_file(sandbox.path("labels.txt")).unwrap();
    assert_refused(&sandbox, &["no label list"]);
}

#[test]
fn a_title_never_shifts_a_list_that_starts_with_a_concept() {
    let mask = grey([0, 1, 2, 2]);
    for title in ["", "My classes\n", "Coast:\n", "# coast\n", "// coast\n", "Coast\n-----\n"] {
        let labels = read(&folder(format!("{title}wet sand\nsky\nsea"), &mask));
        assert_eq!(labels.as_deref(), Ok("wet sand/sky/sea/sea"), "{title}");
    }
    for title in ["Coast", "north shore survey", "v2", "Küste 2024\n"] {
        assert_refused(&folder(format!("{title}\nsand\nsky\nsea"), &mask), &[title.trim(), "title"]);
    }
    assert_refused(&folder("1,sky\nn/a,sand\n3,sea", &mask), &["n/a,sand"]);
    // Nothing tells this title from a label that the masks lack.
    let dataset = Dataset::open(folder("coast\nsand\nsky\nsea", &mask).path("")).unwrap();
    assert!(matches!(dataset.notes(), [note] if note.contains("\"coast\"") && note.contains("title")));
}

#[test]
fn a_mask_with_the_name_of_an_upload_finds_the_original() {
    for name in ["0a1b2c3d-my_lake_1.png", "my-lake-1-_jpg.rf.00112233445566778899aabbccddeeff_mask.png"] {
        let sandbox = folder("void\nsky", &grey([1; 4]));
        save(&sandbox, "images/my lake (1).jpg", &grey([9; 4]));
        save(&sandbox, &format!("masks/{name}"), &grey([1; 4]));
        let dataset = Dataset::open(sandbox.path("")).unwrap();
        assert_eq!((dataset.len(), dataset.notes()), (2, &[][..]), "{name}");
    }
}

#[test]
fn masks_pair_with_photos_by_folder_and_name() {
    let sandbox = folder("void\nsky", &grey([1; 4]));
    for name in ["images/x/a.JPG", "masks/x/a_mask.png", "images/spare.png", "masks/a.overlay.png"] {
        save(&sandbox, name, &grey([0; 4]));
    }
    let dataset = Dataset::open(sandbox.path("labels.txt")).unwrap();
    let loaded: Vec<_> = (0..dataset.len()).map(|index| dataset.load(index, 320).unwrap()).collect();
    let pairs: Vec<_> = loaded.iter().map(|one| (one.path.clone(), one.mask.values[0])).collect();
    assert_eq!(pairs, [(sandbox.path("images/a.png"), 1), (sandbox.path("images/x/a.JPG"), 0)]);
    assert!(matches!(dataset.notes(), [note] if note.contains("spare.png")));
}

#[test]
fn a_mask_fits_a_turned_photo_whether_upright_or_as_stored() {
    let upright = GrayImage::from_raw(1, 4, vec![1, 1, 1, 2]).unwrap().into();
    for mask in [upright, grey([1, 1, 1, 2])] {
        let sandbox = folder("void\nsky\nsea", &mask);
        let encoder = libjpeg_turbo_rs::Encoder::new(&[9; 12], 4, 1, libjpeg_turbo_rs::PixelFormat::Rgb);
        sandbox.write("images/a.png", encoder.exif_data(&exif_orientation(6)).encode().unwrap());
        let mask = Dataset::open(sandbox.path("")).unwrap().load(0, 320).unwrap().mask;
        assert_eq!(mask, LabelMask { width: 1, height: 4, values: vec![1, 1, 1, 2] });
    }
}

#[test]
fn transparent_parts_of_a_photo_teach_nothing() {
    let sandbox = folder("void\nsky", &grey([1; 4]));
    save(&sandbox, "images/a.png", &rgba([[9, 9, 9, 0], [255; 4], [255; 4], [0; 4]]));
    assert_eq!(read(&sandbox).as_deref(), Ok("/sky/sky/"));
}

#[test]
fn painted_masks_mean_what_was_painted() {
    let sandbox = Sandbox::new();
    let white = [255; 4];
    let black = [0, 0, 0, 255];
    let inside = |path: &Path| dataset::read_binary_mask(path).unwrap().values;
    for mask in [
        grey([0, 255, 200, 30]),
        grey([0, 1, 2, 0]),
        rgb([[0; 3], [255, 0, 0], [0, 0, 255], [0; 3]]),
        rgb([[255; 3], [255, 0, 0], [255, 0, 0], [255; 3]]),
        rgba([[255, 255, 255, 0], black, black, [0; 4]]),
        rgba([[0; 4], [255, 0, 0, 90], white, [0; 4]]),
        rgba([black, white, white, [0; 4]]),
        rgba([[0, 0, 255, 10], [0, 0, 255, 80], [0, 0, 255, 80], [0; 4]]),
    ] {
        for name in ["mask.png", "mask.tiff"] {
            save(&sandbox, name, &mask);
            assert_eq!(inside(&sandbox.path(name)), [0, 1, 1, 0], "{name} {:?}", mask.as_bytes());
        }
    }
    save_palette(&sandbox, "mask.png", [[0; 3], [128, 0, 0], [0, 128, 0], [0; 3]]);
    assert_eq!(inside(&sandbox.path("mask.png")), [0, 1, 1, 0]);
}

#[test]
fn labels_match_through_spelling_but_stay_distinct() {
    let groups: [&[&str]; 14] = [
        &["wet sand", "Wet-Sand", "WET_SAND", "WetSand", "wet\u{A0}sand", "ｗｅｔ ｓａｎｄ"],
        &["forêt", "FORE\u{302}T"],
        &["foret"],
        &["Straße", "STRASSE"],
        &["ουρανός", "ΟΥΡΑΝΌΣ"],
        &["море", "МОРЕ"],
        &["海"],
        &["🌊"],
        &["⛰", "⛰\u{FE0F}"],
        &["plot 1-12", "plot 1 12"],
        &["plot 11-2"],
        &["c++"],
        &["-"],
        &["_"],
    ];
    let keys = groups.map(|group| label_key(group[0]));
    for (group, key) in groups.iter().zip(&keys) {
        assert!(group.iter().all(|label| label_key(label) == *key), "{group:?}");
        assert_eq!(keys.iter().filter(|other| *other == key).count(), 1, "{key}");
    }
}

#[test]
fn a_resized_mask_takes_the_label_under_each_centre() {
    let mask = LabelMask { width: 3, height: 2, values: vec![1, 2, 3, 4, 5, 6] };
    assert_eq!(mask.resized(1, 2).values, [2, 5]);
    assert_eq!(mask.resized(9, 4).resized(3, 2), mask);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_text_in_an_exported_list_comes_out_as_typed(first in "a\\PC{0,12}\\S", second in "[#0-9b][ ,:;0-9]{0,12}[0-9z]") {
        let sandbox = folder(format!("Unknown\n{first}\n{second}\n"), &grey([0, 1, 2, 0]));
        prop_assume!(!first.contains('\0'));
        prop_assert_eq!(read(&sandbox), Ok(format!("/{first}/{second}/")));
    }

    #[test]
    fn any_list_is_read_or_refused_by_name(list in "((name|id|void|sky|#ff0000|[0-9]{1,3}|é)[ ,:;\t\n\"]{1,2}){0,16}") {
        if let Err(message) = read(&folder(list, &grey([0, 1, 2, 3]))) {
            prop_assert!(message.contains("labels.txt"), "{}", message);
        }
    }
}

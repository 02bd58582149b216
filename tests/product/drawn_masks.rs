//! What the user drew comes back as drawn, at any size.

use image::{GrayImage, Luma, Rgb, RgbImage};

use crate::common::bands::*;
use crate::common::{Sandbox, png_indices};

/// A knowledge base, and `set/images/large.png`: sky over grass.
fn with_photo(width: u32, height: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.train_bands(&[]);
    let photo = RgbImage::from_fn(width, height, |_, y| Rgb(if y < height / 2 { SKY } else { GRASS }));
    photo.save(sandbox.write("set/images/large.png", "")).unwrap();
    sandbox
}

/// Each pixel's label in the exported mask.
fn exported(sandbox: &Sandbox, options: &[&str]) -> Vec<String> {
    sandbox.run(&[&["annotate", "set/images/large.png", "--export", "masks", "--out", "out"], options].concat());
    let list = std::fs::read_to_string(sandbox.path("out/labels.txt")).unwrap();
    let labels: Vec<&str> = list.lines().collect();
    png_indices(&sandbox.path("out/large.png")).into_iter().map(|value| labels[usize::from(value)].to_owned()).collect()
}

#[test]
fn a_thin_line_comes_back_pixel_for_pixel_and_survives_a_backup() {
    for (width, height) in [(2400, 1600), (3000, 500)] {
        let sandbox = with_photo(width, height);
        let line = GrayImage::from_fn(width, height, |x, y| Luma([255 * u8::from(y.abs_diff(41 + x / 40) < 2)]));
        line.save(sandbox.path("line.png")).unwrap();
        sandbox.run(&["teach", "Wire", "set/images/large.png", "--mask", "line.png"]);
        let beside = GrayImage::from_fn(width, height, |x, y| Luma([255 * u8::from(y.abs_diff(55 + x / 40) < 2)]));
        beside.save(sandbox.path("beside.png")).unwrap();
        sandbox.run(&["teach", "Cable", "set/images/large.png", "--mask", "beside.png"]);
        sandbox.run(&["examples", "--out", "backup"]);
        sandbox.run(&["train", "backup", "--kb", "copy", "--classic"]);
        for options in [&[][..], &["--kb", "copy"]] {
            let is_wire = exported(&sandbox, options).into_iter().map(|label| 255 * u8::from(label == "Wire"));
            assert!(is_wire.eq(line.iter().copied()), "{width} x {height} {options:?}");
        }
        sandbox.run(&["annotate", "set/images/large.png", "--export", "mattes", "--classes", "Wire", "--out", "soft"]);
        assert!(png_indices(&sandbox.path("soft/large.Wire.png")) == *line.as_raw());
    }
}

#[test]
fn a_trained_photo_gets_its_own_labels_back_and_the_latest_word_holds() {
    let (width, height) = (1500, 1000);
    let sandbox = with_photo(width, height);
    let names = ["void", "Sky", "Grass", "Rock", "Water", "Terrain", "Beach"];
    sandbox.write("set/labels.txt", names.join("\n"));
    let train = |radius: u32| {
        let label = |x: u32, y: u32| match () {
            () if x.abs_diff(700).pow(2) + y.abs_diff(600).pow(2) < radius.pow(2) => 3,
            () if x > 1400 => 5 + u8::from(y > 300),
            () if y > 900 + x % 7 => 4,
            () => 1 + u8::from(y > 480 + x / 50),
        };
        let mask = GrayImage::from_fn(width, height, |x, y| Luma([label(x, y)]));
        mask.save(sandbox.write("set/masks/large.png", "")).unwrap();
        sandbox.run(&["train", "set", "--classic"]);
        assert!(exported(&sandbox, &[]).iter().eq(mask.iter().map(|&value| names[usize::from(value)])), "{radius}");
    };
    train(2);
    let scores = sandbox.run(&["evaluate", "set"]);
    assert!(scores.contains("Trained on          1 of them") && scores.contains("Pixel accuracy  100.0"), "{scores}");

    sandbox.run(&["teach", "Snow", "set/images/large.png", "--box", "0,0,400,300"]);
    assert_eq!(exported(&sandbox, &[])[100 * width as usize + 100], "Snow");
    train(150);
}

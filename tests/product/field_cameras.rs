//! The files of field cameras, and the tables and the chart that are made of them.

use std::collections::HashMap;

use image::{GrayImage, Luma, Rgb, RgbImage, imageops};
use serde_json::Value;

use crate::common::{Sandbox, repository};

fn photo(name: &str) -> RgbImage {
    image::open(repository(&format!("examples/photos/{name}.jpg"))).unwrap().thumbnail_exact(640, 480).into_rgb8()
}

fn annotate(sandbox: &Sandbox, pixels: &RgbImage, more: &[&str]) -> Value {
    pixels.save(sandbox.path("frame.png")).unwrap();
    sandbox.json(&[&["annotate", "frame.png", "--classic", "--json"], more].concat()).remove(0)
}

/// The first row and the row after the last that any region has.
fn rows_of(report: &Value) -> (u64, u64) {
    let boxes = report["regions"].as_array().unwrap().iter().map(|region| &region["bbox"]);
    let rows = boxes.map(|bbox| (bbox[1].as_u64().unwrap(), bbox[1].as_u64().unwrap() + bbox[3].as_u64().unwrap()));
    rows.reduce(|all, next| (all.0.min(next.0), all.1.max(next.1))).unwrap()
}

fn table(sandbox: &Sandbox, name: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(sandbox.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

#[test]
fn a_trail_camera_s_info_bar_is_no_content() {
    let sandbox = Sandbox::new();
    assert_eq!(rows_of(&annotate(&sandbox, &photo("field"), &[])), (0, 480));
    for (top, ground, expected) in [(0, 0, (32, 480)), (448, 255, (0, 448)), (448, 20, (0, 448))] {
        let is_ink = |x: u32, y: u32| (9..23).contains(&y) && x % 200 < 120 && x % 12 < 4;
        let bar = RgbImage::from_fn(640, 32, |x, y| Rgb([if is_ink(x, y) { 255 - ground } else { ground }; 3]));
        let mut frame = photo("field");
        imageops::replace(&mut frame, &bar, 0, top);
        let (first, last) = rows_of(&annotate(&sandbox, &frame, &[]));
        assert!(first.abs_diff(expected.0) <= 4 && last.abs_diff(expected.1) <= 4, "{first} to {last}");
    }
}

#[test]
fn the_black_around_a_fisheye_picture_is_no_content() {
    let sandbox = Sandbox::new();
    let mut frame = photo("forest-stream");
    for (x, y, pixel) in frame.enumerate_pixels_mut() {
        if (x as f32 - 330.0).hypot(y as f32 - 240.0) > 200.0 {
            *pixel = Rgb([4; 3]);
        }
    }
    let report = annotate(&sandbox, &frame, &[]);
    let (first, last) = rows_of(&report);
    assert!(first.abs_diff(40) <= 6 && last.abs_diff(440) <= 6, "{first} to {last}");
    assert!(report["cover"]["Unknown"].as_f64() < Some(0.2), "{report}");
}

#[test]
fn an_infrared_frame_has_no_greenness_and_is_not_trusted() {
    for banner_rows in [0, 24] {
        let mut grey = image::DynamicImage::from(imageops::grayscale(&photo("field"))).into_rgb8();
        imageops::replace(&mut grey, &RgbImage::from_pixel(560, banner_rows, image::Rgb([0, 0, 160])), 0, 0);
        let report = annotate(&Sandbox::new(), &grey, &[]);
        assert!(
            report["gcc"].is_null() && report["vegetation_gcc"].is_null() && report["trusted"] == false,
            "{report}"
        );
    }
}

#[test]
fn a_phenocam_mask_is_black_on_the_plot() {
    let sandbox = Sandbox::new();
    let mask = |inside: u8| GrayImage::from_fn(640, 480, |_, y| Luma([if y >= 300 { inside } else { !inside }]));
    mask(0).save(sandbox.path("duke_hw_DB_1000_01.tif")).unwrap();
    mask(255).save(sandbox.path("plot_2024_01.tif")).unwrap();
    let [theirs, ours] = ["duke_hw_DB_1000_01.tif", "plot_2024_01.tif"]
        .map(|mask| annotate(&sandbox, &photo("field"), &["--within", mask]));
    mask(0).save(sandbox.path("duke_DB_1000_01 (1).tif")).unwrap();
    assert_eq!(annotate(&sandbox, &photo("field"), &["--within", "duke_DB_1000_01 (1).tif"])["cover"], ours["cover"]);
    assert!(theirs["cover"] == ours["cover"] && rows_of(&ours) == (300, 480), "{theirs} {ours}");
    let run = sandbox.command(&["annotate", "frame.png", "--classic", "--within", "duke_hw_DB_1000_01.tif"]).unwrap();
    assert!(String::from_utf8_lossy(&run.stderr).contains("its black part is the plot"));
}

#[test]
fn a_small_plot_of_a_large_photo_is_seen_at_its_own_resolution() {
    let sandbox = Sandbox::new();
    // At the working size, the whole plot has 20 by 15 pixels.
    let mut large = imageops::resize(&photo("forest-stream"), 5120, 3840, imageops::Nearest);
    imageops::replace(&mut large, &imageops::thumbnail(&photo("field"), 320, 240), 2400, 1920);
    let is_plot = |x, y| (600..680).contains(&x) && (480..540).contains(&y);
    GrayImage::from_fn(1280, 960, |x, y| Luma([255 * u8::from(is_plot(x, y))])).save(sandbox.path("plot.png")).unwrap();
    let plot = annotate(&sandbox, &large, &["--within", "plot.png"]);
    let alone = annotate(&sandbox, &photo("field"), &[]);
    let number = |report: &Value, pointer| report.pointer(pointer).and_then(Value::as_f64).unwrap();
    assert!((number(&plot, "/gcc") - number(&alone, "/gcc")).abs() < 0.003, "{plot} {alone}");
    let edges = plot["regions"].as_array().unwrap().iter().map(|region| region["bbox"][1].as_u64().unwrap());
    assert!(edges.clone().any(|top| top % 16 != 0), "{:?}", Vec::from_iter(edges));
}

/// Frames whose green channels are raised by more and more, and the greenness of each.
fn series(sandbox: &Sandbox, names: &[&str]) -> Vec<f64> {
    std::fs::create_dir(sandbox.path("frames")).unwrap();
    for (step, name) in (0..).zip(names) {
        let mut frame = photo("field");
        for pixel in frame.pixels_mut() {
            pixel[1] = pixel[1].saturating_add(4 * step);
        }
        frame.save(sandbox.path(format!("frames/{name}.png"))).unwrap();
    }
    let formats = "csv,long-csv,daily-csv,chart";
    let reports = sandbox.json(&["annotate", "frames", "--classic", "--json", "--export", formats, "--out", "out"]);
    reports.iter().map(|report| report["gcc"].as_f64().unwrap()).collect()
}

#[test]
fn the_long_table_is_the_wide_one_turned_and_daily_greenness_is_the_90th_percentile() {
    let sandbox = Sandbox::new();
    let names = ["c_2015_01_01_090000", "c_2015_01_01_120000", "c_2015_01_03_120000", "c_2015_01_04_120000", "undated"];
    let gcc = series(&sandbox, &names);
    let wide = table(&sandbox, "out/cover.csv");
    let long = table(&sandbox, "out/cover-long.csv");
    for photo in &wide {
        let rows = Vec::from_iter(long.iter().filter(|row| row["photo"] == photo["photo"]));
        assert_eq!(rows.len() * wide.len(), long.len());
        assert!(rows.iter().all(|row| row["cover"] == photo[&row["class"]] && row["taken"] == photo["taken"]));
        assert!((rows.iter().map(|row| row["cover"].parse::<f64>().unwrap()).sum::<f64>() - 1.0).abs() < 1e-5);
    }
    let daily = table(&sandbox, "out/greenness-daily.csv");
    let column = |name: &str| Vec::from_iter(daily.iter().map(|row| row[name].parse::<f64>().unwrap()));
    assert_eq!([column("doy"), column("frames"), column("frames_3day")], [[1., 3., 4.], [2., 1., 1.], [3., 3., 1.]]);
    let of_three = 0.2 * gcc[1] + 0.8 * gcc[2];
    let expected = [0.1 * gcc[0] + 0.9 * gcc[1], gcc[2], gcc[3], of_three, of_three, gcc[3]];
    let found = [column("gcc_90"), column("gcc_90_3day")].concat();
    assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 2e-5), "{found:?}");
    assert!(std::fs::read_to_string(sandbox.path("out/cover.svg")).unwrap().contains("1 photo without a date"));
}

#[test]
fn only_dated_photos_are_joined_by_curves_and_bands() {
    let counts = |names: &[&str]| {
        let sandbox = Sandbox::new();
        series(&sandbox, names);
        let chart = std::fs::read_to_string(sandbox.path("out/cover.svg")).unwrap();
        ["stroke-width=\"2\"", "opacity=\"0.16\"", "\nApr\n"].map(|part| chart.contains(part))
    };
    assert_eq!(counts(&["2015-01-10", "2015-05-10", "2015-09-10"]), [true; 3]);
    assert_eq!(counts(&["a", "b", "c"]), [false; 3]);
}

#[test]
fn a_chart_shows_each_chosen_class_however_small() {
    let sandbox = Sandbox::new();
    photo("field").save(sandbox.path("a.png")).unwrap();
    let classes = "Sky,Water,Tree,Grass,Rock,Mountain,Snow,Soil";
    sandbox.run(&["annotate", "a.png", "--classic", "--classes", classes, "--export", "chart", "--out", "out"]);
    let chart = std::fs::read_to_string(sandbox.path("out/cover.svg")).unwrap();
    assert!(classes.split(',').all(|class| chart.contains(&format!("\n{class}\n"))), "{chart}");
}

#[test]
fn a_world_file_that_places_nothing_is_refused() {
    let sandbox = Sandbox::new();
    photo("field").save(sandbox.path("a.png")).unwrap();
    for numbers in ["0 0 0 -1 500 500", "nan 0 0 -1 500 500", "1 0 0 -1 inf 500"] {
        sandbox.write("a.pgw", numbers.replace(' ', "\n"));
        let error = sandbox.fail(&["annotate", "a.png", "--classic", "--export", "geotiff", "--out", "out"]);
        assert!(error.contains("a.pgw") && error.contains("no size or no place"), "{error}");
    }
}

#[test]
fn no_line_crosses_a_long_gap() {
    let sandbox = Sandbox::new();
    series(&sandbox, &["2015-01-10", "2015-01-20", "2015-01-30", "2015-11-10", "2015-11-20"]);
    let chart = std::fs::read_to_string(sandbox.path("out/cover.svg")).unwrap();
    let lines = chart.lines().filter(|line| line.contains("stroke-width=\"2\""));
    assert_eq!(lines.map(|line| line.matches(',').count()).max(), Some(3), "{chart}");
}

#[test]
fn tiles_give_one_mask_whose_pixels_are_the_cover() {
    let sandbox = Sandbox::new();
    let mut wide = RgbImage::new(1281, 480);
    imageops::replace(&mut wide, &photo("field"), 0, 0);
    imageops::replace(&mut wide, &photo("forest-stream"), 640, 0);
    wide.save(sandbox.path("wide.tif")).unwrap();
    wide.save(sandbox.path("wide.png")).unwrap();
    let label = |picture: &str| {
        let formats = "masks,geotiff,overlay,html,csv";
        sandbox.json(&[
            "annotate",
            picture,
            "--classic",
            "--tile",
            "400",
            "--json",
            "--export",
            formats,
            "--out",
            &format!("of-{picture}"),
        ])
    };
    let report = label("wide.tif").remove(0);
    assert_eq!(report["cover"], label("wide.png")[0]["cover"]);
    let mask = crate::common::png_indices(&sandbox.path("of-wide.tif/wide.png"));
    assert_eq!(mask.len(), 1281 * 480);
    for (value, name) in std::fs::read_to_string(sandbox.path("of-wide.tif/labels.txt")).unwrap().lines().enumerate() {
        let share = mask.iter().filter(|&&pixel| usize::from(pixel) == value).count() as f64 / mask.len() as f64;
        assert!((share - report["cover"][name].as_f64().unwrap_or(0.0)).abs() < 1e-5, "{name}");
    }
    assert!(
        sandbox.fail(&["annotate", "wide.tif", "--tile", "400", "--export", "owl", "--out", "o"]).contains("geotiff")
    );
    assert!(sandbox.fail(&["annotate", "wide.tif", "--tile", "0"]).contains("64"));
}

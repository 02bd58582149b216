//! Cover as a scientist takes it: totals, intervals, conditions, plots and the chart.

use image::{GrayImage, Luma, Rgb, RgbImage};

use crate::common::{Sandbox, repository, tiles};

#[test]
fn totals_count_subclasses_and_intervals_hold_their_share() {
    let sandbox = tiles::world(&[("a", "s/wr/d")]);
    let photo = sandbox.json(&["annotate", "photos", "--json"]).remove(0);
    let share = |kind: &str, name: &str| photo[kind][name].as_f64().unwrap();
    assert!((share("totals", "Water") - share("cover", "Sea") - share("cover", "River")).abs() < 1e-5);
    assert!((share("totals", "Water") - 1.0 / 3.0).abs() < 0.02 && share("totals", "Beach") <= share("totals", "Sand"));
    let cover = photo["cover"].as_object().unwrap();
    assert!((cover.keys().map(|name| share("cover", name)).sum::<f64>() - 1.0).abs() < 1e-5);
    for name in cover.keys() {
        let [low, high] = [0, 1].map(|end| photo["intervals"][name][end].as_f64().unwrap());
        assert!(low - 1e-4 <= share("cover", name) && share("cover", name) <= high + 1e-4);
    }
}

#[test]
fn a_camera_s_plots_get_rows_greenness_and_a_chart_with_dates_from_names() {
    let sandbox = tiles::world(&[("cam_2015_01_01_120000", "s/n"), ("cam_2015_07_01_120000", "s/f")]);
    for (name, rows) in [("top.png", 0..30), ("ground.png", 30..60)] {
        let plot = GrayImage::from_fn(120, 60, |_, y| Luma([255 * u8::from(rows.contains(&y))]));
        plot.save(sandbox.path(name)).unwrap();
    }
    sandbox.run(&[
        "annotate",
        "photos",
        "--within",
        "top.png",
        "--within",
        "ground.png",
        "--export",
        "csv,chart",
        "--out",
        "out",
    ]);
    let mut table = csv::Reader::from_path(sandbox.path("out/cover.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, String>> = table.deserialize().map(Result::unwrap).collect();
    let summer = &rows[3];
    assert_eq!((rows.len(), &*summer["plot"], &*summer["taken"]), (4, "ground", "2015-07-01 12:00:00"));
    assert!(summer["Forest"].parse::<f32>().unwrap() > 0.95);
    assert!((summer["gcc"].parse::<f32>().unwrap() - 110.0 / 160.0).abs() < 0.01);

    // Flat tiles count as blurred, and the chart leaves such frames out.
    for day in ["2015-01-01", "2015-07-01"] {
        sandbox.write(format!("real/{day}.png"), "");
        image::open(repository("examples/photos/field.jpg"))
            .unwrap()
            .thumbnail_exact(240, 120)
            .save(sandbox.path(format!("real/{day}.png")))
            .unwrap();
    }
    sandbox.run(&["annotate", "real", "--within", "ground.png", "--export", "chart", "--out", "out"]);
    let chart = std::fs::read_to_string(sandbox.path("out/cover.svg")).unwrap();
    assert!(roxmltree::Document::parse(&chart).is_ok() && chart.contains("Cover of ground") && chart.contains("2015"));
}

#[test]
fn frames_that_cannot_be_trusted_are_marked_and_a_toned_print_is_no_sunset() {
    let sandbox = Sandbox::new();
    let photo = image::open(repository("examples/photos/field.jpg")).unwrap();
    let photo = photo.thumbnail(320, 320).into_rgb8();
    let report = |change: &dyn Fn([f32; 3]) -> [f32; 3]| {
        let pixel = |x, y| Rgb(change(photo.get_pixel(x, y).0.map(f32::from)).map(|value| value as u8));
        RgbImage::from_fn(photo.width(), photo.height(), pixel).save(sandbox.path("frame.png")).unwrap();
        sandbox.json(&["annotate", "frame.png", "--classic", "--json"]).remove(0)
    };
    assert_eq!(report(&|pixel| pixel)["trusted"], true);
    for (condition, gain, offset) in [("Night", 0.08, 0.0), ("Fog", 0.15, 170.0), ("Overexposed", 4.0, 200.0)] {
        let frame = report(&|pixel| pixel.map(|value| gain * value + offset));
        assert!(
            frame["trusted"] == false && frame["conditions"].as_array().unwrap().contains(&condition.into()),
            "{frame}"
        );
    }
    assert!(report(&|pixel| pixel.map(|value| 0.08 * value))["cover"]["Unknown"].as_f64() > Some(0.85));
    let sepia = report(&|pixel| [1.0, 0.85, 0.65].map(|tint| tint * pixel.iter().sum::<f32>() / 3.0));
    assert!(
        sepia["conditions"] == serde_json::json!(["Monochrome"]) && !sepia["scenes"].to_string().contains("Sunset")
    );
}

#[test]
fn cover_totals_regions_and_the_mask_are_one_answer() {
    let sandbox = Sandbox::new();
    let photos = sandbox.json(&[
        "annotate",
        &repository("examples/photos"),
        "--classic",
        "--json",
        "--export",
        "masks",
        "--out",
        "out",
    ]);
    let labels = std::fs::read_to_string(sandbox.path("out/labels.txt")).unwrap();
    for photo in photos {
        let of_regions = |is_in: &dyn Fn(&serde_json::Value) -> bool| -> f64 {
            let regions = photo["regions"].as_array().unwrap().iter().filter(|region| is_in(region));
            regions.map(|region| region["cover"].as_f64().unwrap()).sum()
        };
        for (name, total) in photo["totals"].as_object().unwrap() {
            let of_members = of_regions(&|region| region["types"].as_array().unwrap().contains(&name.as_str().into()));
            assert!((of_members - total.as_f64().unwrap()).abs() < 1e-4, "{name} in {photo}");
        }
        let stem = std::path::Path::new(photo["photo"].as_str().unwrap()).file_stem().unwrap().display();
        let mask = crate::common::png_indices(&sandbox.path(format!("out/{stem}.png")));
        for (value, name) in labels.lines().enumerate() {
            let share = photo["cover"][name].as_f64().unwrap_or(0.0);
            assert!((share - of_regions(&|region| region["concept"] == name)).abs() < 1e-4, "{name} in {photo}");
            let pixels = mask.iter().filter(|&&pixel| usize::from(pixel) == value).count();
            assert!((share - pixels as f64 / mask.len() as f64).abs() < 0.02, "{name} in {photo}");
        }
    }
}

#[test]
fn a_share_below_the_least_cover_is_found_by_its_percentage() {
    // A river counts from a tenth of a photo, and this one has a sixteenth.
    let sandbox = tiles::world(&[("brook", "s/f/f/rfff"), ("dry", "s/f")]);
    sandbox.run(&["index", "photos"]);
    assert_eq!([tiles::found(&sandbox, "river"), tiles::found(&sandbox, "river > 5%")], ["", "brook"]);
}

//! Regions and their facts, on pictures small enough to check by eye.

use std::collections::BTreeSet;

use crate::analysis::{Analyser, Analysis, Embedding, Quality};
use crate::features::{self, Feature, Relation, Value};
use crate::photo::Photo;
use crate::segment::{self, Grid, Partition};
use image::{Rgb, RgbImage};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Each letter is a region.
fn map(rows: &[&str]) -> Partition {
    Partition::from_keys(rows[0].len(), rows.len(), rows.concat().bytes().map(usize::from))
}

fn texture_of(brightness: impl Fn(u32, u32) -> f32) -> &'static str {
    let picture = RgbImage::from_fn(64, 64, |x, y| Rgb([(128.0 + brightness(x, y)) as u8; 3]));
    features::measure(&picture, &Partition::from_keys(64, 64, [0; 64 * 64]))[0].0.get(Feature::Texture).name()
}

fn noise(seed: u32) -> f32 {
    fastrand::Rng::with_seed(seed.into()).f32() * 80.0 - 40.0
}

#[test]
fn cns_has_627_names_each_with_superclasses() {
    let is_name = |value: &Value| value.feature() == Feature::Colour && !value.superclasses().is_empty();
    let names: BTreeSet<&str> = Value::all().filter(is_name).map(Value::name).collect();
    assert_eq!(names.len(), 627);
    let distinct: BTreeSet<&str> = Value::all().map(Value::name).collect();
    assert_eq!(distinct.len(), Value::count());
}

#[test]
fn colours_get_the_names_that_people_give_them() {
    for (colour, name) in [
        ([0, 0, 0], "black"),
        ([128, 128, 128], "gray"),
        ([255, 255, 255], "white"),
        ([20, 250, 10], "very-light-vivid-green"),
        ([255, 140, 0], "very-light-vivid-orange"),
        ([110, 65, 20], "medium-vivid-brown"),
        ([10, 30, 80], "dark-vivid-blue"),
        ([230, 190, 190], "very-light-grayish-red"),
    ] {
        assert_eq!(features::colour_name(colour).words(), name);
    }
    let teal: Vec<&str> =
        features::colour_name([0, 180, 140]).superclasses().iter().map(|value| value.name()).collect();
    assert!(
        ["Green", "Blue", "GreenBlue", "Light", "Vivid", "LightBlue"].iter().all(|name| teal.contains(name)),
        "{teal:?}"
    );
}

#[test]
fn every_texture_of_the_paper_is_recognised() {
    let wave = |at: u32| 50.0 * (at as f32 * 0.6).sin();
    assert_eq!(texture_of(|x, _| x as f32 * 0.5), "Homogeneous");
    assert_eq!(texture_of(|x, y| noise(y * 64 + x)), "Speckled");
    assert_eq!(texture_of(|x, y| noise(x) + 0.2 * noise(y * 64 + x)), "HatchedSpeckled");
    assert_eq!(texture_of(|x, y| 0.02 * wave(x) * wave(y)), "Multiarea");
    assert_eq!(texture_of(|_, y| wave(y)), "RippledMultiarea");
    assert_eq!(texture_of(|x, y| wave(x + y)), "HatchedMultiarea");
}

#[test]
fn relations_hold_in_both_directions() {
    use Relation::*;
    let map = map(&["aaaaaa", "bbbccc", "bbbccc", "dddccc"]);
    let links: BTreeSet<_> = features::links(&map, &segment::neighbours(&map))
        .iter()
        .map(|link| (link.from, link.relation, link.to))
        .collect();
    let [a, b, c, d] = [0, 1, 2, 3];
    let one_way = [
        (a, IsAbove, b),
        (a, IsAbove, c),
        (a, IsAbove, d),
        (b, IsAbove, d),
        (b, LiesBeneath, a),
        (c, LiesBeneath, a),
        (d, LiesBeneath, b),
        (b, LiesBeside, c),
        (d, LiesBeside, c),
    ];
    assert_eq!(
        links,
        one_way.into_iter().flat_map(|(from, how, to)| [(from, how, to), (to, how.inverse().unwrap(), from)]).collect()
    );
}

#[test]
fn only_regions_at_the_border_are_background() {
    let facts = features::frame(&map(&["aaaa", "abba", "aaaa"]));
    assert_eq!([facts[0][0].name(), facts[1][0].name()], ["True", "False"]);
}

#[test]
fn an_enlarged_mask_follows_the_photos_edge() {
    let is_left = |x: u32, y: u32| x < 70 + y / 3;
    let photo = RgbImage::from_fn(200, 200, |x, y| Rgb(if is_left(x, y) { [20, 90, 20] } else { [150, 190, 250] }));
    let coarse =
        Partition::from_keys(20, 20, (0..400).map(|at| usize::from(!is_left(at % 20 * 10 + 5, at / 20 * 10 + 5))));
    let wrong = |guide| {
        (0..)
            .zip(segment::snap(&coarse, (200, 200), guide, &|_| false))
            .filter(|&(at, id)| (id == 0) != is_left(at % 200, at / 200))
            .count()
    };
    assert!(wrong(None) > 200);
    assert_eq!(wrong(Some(&photo)), 0);
}

#[test]
fn a_stray_border_is_mended_between_every_pair_of_regions_unless_it_was_drawn() {
    let band = |x: u32| usize::from(x >= 130) + usize::from(x >= 270);
    let colours = [[20, 90, 20], [150, 190, 250], [200, 60, 40]];
    let photo = RgbImage::from_fn(400, 200, |x, _| Rgb(colours[band(x)]));
    // Each border lies two coarse pixels too far to the left.
    let coarse = Partition::from_keys(40, 20, (0..800).map(|at| band(at % 40 * 10 + 25)));
    let first_row = |is_drawn: bool| segment::snap(&coarse, (400, 200), Some(&photo), &|_| is_drawn)[..400].to_vec();
    assert_eq!(first_row(false), Vec::from_iter((0..400).map(|x| band(x) as u16)));
    assert_eq!((first_row(true)[95], first_row(true)[125]), (0, 1));
}

#[test]
fn sky_between_branches_is_sky_and_a_thin_pole_survives() {
    let is_dark = |x: u32, y: u32| (y >= 96 && (y >= 108 || x % 8 < 5)) || (y >= 20 && (100..104).contains(&x));
    let photo = RgbImage::from_fn(200, 200, |x, y| Rgb(if is_dark(x, y) { [30, 50, 20] } else { [170, 200, 250] }));
    let coarse =
        Partition::from_keys(50, 50, (0..2500).map(|at| usize::from(at / 50 >= 24 || at / 50 >= 5 && at % 50 == 25)));
    let labels = segment::snap(&coarse, (200, 200), Some(&photo), &|_| false);
    let wrong = (0..).zip(&labels).filter(|&(at, &label)| (label == 1) != is_dark(at % 200, at / 200)).count();
    // The gaps between the branches have 900 pixels.
    assert!(wrong < 90, "{wrong}");
    assert!((24..96).all(|y| labels[y * 200 + 101] == 1));
}

#[test]
fn a_matte_is_soft_only_at_the_edge() {
    let level = |x: u32| [40, 130, 180][usize::from(x >= 50) + usize::from(x >= 51)];
    let photo = RgbImage::from_fn(100, 100, |x, _| Rgb([level(x); 3]));
    let coarse = Partition::from_keys(50, 50, (0..2500).map(|at| usize::from(at % 50 >= 25)));
    let matte = segment::matte(&coarse, (100, 100), Some(&photo), &|_| false, &|region| region == 1);
    let row = &matte[5000..5100];
    assert!(row[..50].iter().all(|&level| level < 4) && row[51..].iter().all(|&level| level > 251), "{row:?}");
    assert!((40..215).contains(&row[50]), "{row:?}");
}

#[test]
fn the_season_follows_the_month_and_the_hemisphere() {
    let times = |latitude| features::times_of(Some("2024-12-31T10:00:00"), latitude);
    assert_eq!(times(None), ["TakenInDecember"]);
    assert_eq!(times(Some(47.5)), ["TakenInDecember", "TakenInWinter"]);
    assert_eq!(times(Some(-41.0)), ["TakenInDecember", "TakenInSummer"]);
    assert_eq!(times(Some(1.3)), ["TakenInDecember"]);
    assert_eq!(features::times_of(Some("2024-03-01"), Some(60.0))[1], "TakenInSpring");
    assert!(features::times_of(None, Some(47.5)).is_empty());
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_picture_gives_connected_regions_that_survive_storage(width in 1u32..70, height in 1u32..70, block in 1u32..12) {
        let pixels = RgbImage::from_fn(width, height, |x, y| Rgb([0, 1, 2].map(|c| (128.0 + 3.0 * noise(c + 3 * (y / block * 70 + x / block))) as u8)));
        let mut analysis = Analyser { network: None, quality: Quality::Fast }.analyse(&Photo::from(pixels));
        prop_assert_eq!(&Partition::components(width as usize, analysis.map.ids()), &analysis.map);
        prop_assert_eq!(analysis.map.areas().iter().sum::<u32>(), width * height);
        for (region, measures) in (0..).zip(&mut analysis.segments).filter(|_| block % 2 == 0) {
            measures.embedding = Some(Embedding::of(&[0, 1, 2, 3].map(|at| noise(4 * region + at))));
        }
        analysis.space = (block % 2 == 0).then_some(crate::Space { width: 4, ..crate::Space::DINOV2 });
        prop_assert_eq!(Analysis::from_bytes(&analysis.to_bytes(), Some(crate::Space::DINOV2)), None);
        prop_assert_eq!(Analysis::from_bytes(&analysis.to_bytes(), analysis.space), Some(analysis));
    }

    #[test]
    fn snapping_gives_each_pixel_a_region_that_is_near(width in 1u32..30, height in 1u32..30, scale in 1.0f32..5.0) {
        let map = Partition::from_keys(width as usize, height as usize, (0..width * height).map(|at| (at % width / 7 + 5 * (at / width / 9)) as usize));
        let size = ((width as f32 * scale) as u32, (height as f32 * scale) as u32);
        let photo = RgbImage::from_fn(size.0, size.1, |x, y| Rgb([0, 1, 2].map(|c| (128.0 + 3.0 * noise(c + 3 * (y * 150 + x))) as u8)));
        let (labels, bounds) = (segment::snap(&map, size, Some(&photo), &|_| false), map.bounds());
        prop_assert_eq!(labels.len(), photo.pixels().len());
        for ((x, y, _), label) in photo.enumerate_pixels().zip(labels) {
            let (x, y, near) = ((x * width / size.0) as usize, (y * height / size.1) as usize, bounds[usize::from(label)]);
            prop_assert!(x + 9 > near.left && x < near.right + 9 && y + 9 > near.top && y < near.bottom + 9);
        }
    }

    #[test]
    fn pooling_equals_the_mean_of_the_enlarged_grid(width in 1usize..40, height in 1usize..40, rows in 1usize..7, columns in 1usize..7, run in 1usize..9) {
        let map = Partition::from_keys(width, height, (0..width * height).map(|at| (noise((at / run) as u32) + 40.0) as usize / 20));
        let values: Vec<f32> = (0..rows * columns).map(|cell| noise(cell as u32)).collect();
        let tent = |pixel: usize, pixels: usize, cell: usize, cells: usize| {
            let place = ((pixel as f32 + 0.5) * cells as f32 / pixels as f32 - 0.5).clamp(0.0, cells as f32 - 1.0);
            (1.0 - (place - cell as f32).abs()).max(0.0)
        };
        let (mut slow, areas) = (vec![0.0; map.count()], map.areas());
        for (at, cell) in (0..width * height).flat_map(|at| (0..values.len()).map(move |cell| (at, cell))) {
            let (region, weight) = (usize::from(map.ids()[at]), tent(at % width, width, cell % columns, columns) * tent(at / width, height, cell / columns, rows));
            slow[region] += weight * values[cell] / areas[region] as f32;
        }
        for (fast, slow) in segment::pool(&map, &Grid { rows, columns, values: &values }).into_iter().zip(slow) {
            prop_assert!((fast - slow).abs() < 0.01, "{} and {}", fast, slow);
        }
    }
}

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
            .zip(segment::enlarge(&coarse, (200, 200), guide))
            .filter(|&(at, id)| (id == 0) != is_left(at % 200, at / 200))
            .count()
    };
    assert!(wrong(None) > 200);
    assert_eq!(wrong(Some(&photo)), 0);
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
        for (fast, slow) in segment::pool(&map, &Grid { rows, columns, values: &values }, |_, _| 1.0).into_iter().zip(slow) {
            prop_assert!((fast - slow).abs() < 0.01, "{} and {}", fast, slow);
        }
    }
}

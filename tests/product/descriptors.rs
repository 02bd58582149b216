//! SIA's descriptors, cut and decision tree, on images and data whose answers are known.

use image::{GrayImage, Luma, Rgb, RgbImage};
use ontopic::sia::{Descriptor, Descriptors, Grid, Pair, Subject, Tree};
use proptest::prelude::*;

use crate::common::seeded;

const COARSENESS: usize = 0;
const CONTRAST: usize = 1;
const DIRECTIONALITY: usize = 2;
const LINE_LIKENESS: usize = 3;
const REGULARITY: usize = 4;
const ROUGHNESS: usize = 5;

fn tamura(grey: impl Fn(u32, u32) -> u8) -> Vec<f32> {
    let image = RgbImage::from_fn(192, 192, |x, y| Rgb([grey(x, y); 3]));
    Descriptors::new(&Subject::whole(&image), None).get(Descriptor::Tamura).to_vec()
}

fn checks(side: u32, swing: u8) -> impl Fn(u32, u32) -> u8 {
    move |x, y| if (x / side + y / side).is_multiple_of(2) { 128 - swing } else { 128 + swing }
}

fn stripes(across: f32, down: f32) -> impl Fn(u32, u32) -> u8 {
    move |x, y| (128.0 + 100.0 * (across * x as f32 + down * y as f32).sin()) as u8
}

fn noise(x: u32, y: u32) -> u8 {
    fastrand::Rng::with_seed(u64::from(x) << 32 | u64::from(y)).u8(..)
}

fn rings(x: u32, y: u32) -> u8 {
    (128.0 + 100.0 * (0.6 * (x as f32 - 96.0).hypot(y as f32 - 96.0)).sin()) as u8
}

fn assert_rises(feature: usize, textures: &[Vec<f32>]) {
    let values: Vec<f32> = textures.iter().map(|texture| texture[feature]).collect();
    assert!(values.is_sorted_by(|a, b| a < b), "feature {feature}: {values:?}");
}

#[test]
fn tamura_orders_textures_on_each_feature() {
    assert_rises(COARSENESS, &[2, 4, 8, 16].map(|side| tamura(checks(side, 100))));
    assert_rises(CONTRAST, &[0, 10, 50, 120].map(|swing| tamura(checks(8, swing))));
    for (across, down) in [(0.6, 0.0), (0.0, 0.6), (0.4, 0.4), (0.5, -0.25)] {
        let lines = tamura(stripes(across, down));
        assert_rises(DIRECTIONALITY, &[tamura(rings), lines.clone()]);
        assert_rises(DIRECTIONALITY, &[tamura(noise), lines.clone()]);
        assert_rises(LINE_LIKENESS, &[tamura(noise), tamura(rings), lines]);
    }
    let patchwork = |x, y| if x < 96 { stripes(0.6, 0.0)(x, y) } else { noise(x, y) / 4 };
    assert_rises(REGULARITY, &[tamura(patchwork), tamura(checks(8, 100))]);
    assert_rises(ROUGHNESS, &[tamura(checks(2, 10)), tamura(checks(2, 100)), tamura(checks(16, 100))]);
}

#[test]
fn composite_descriptors_see_the_far_corner() {
    let corner = RgbImage::from_fn(224, 224, |x, y| Rgb(if x.min(y) >= 170 { [220, 0, 0] } else { [0, 0, 220] }));
    let [with, without] = [corner, RgbImage::from_pixel(224, 224, Rgb([0, 0, 220]))]
        .map(|image| Descriptors::new(&Subject::whole(&image), None));
    for descriptor in [Descriptor::Cedd, Descriptor::Fcth] {
        assert!(descriptor.distance(with.get(descriptor), without.get(descriptor)) > 0.01, "{descriptor:?}");
    }
}

fn pairs(count: usize, is_similar: impl Fn(&[f32], &mut fastrand::Rng) -> bool) -> Vec<Pair> {
    let mut random = fastrand::Rng::with_seed(1);
    let pair = |_| {
        let distances = vec![random.f32(), random.f32(), random.f32()];
        Pair { is_similar: is_similar(&distances, &mut random), distances }
    };
    (0..count).map(pair).collect()
}

#[test]
fn a_test_nearer_the_root_weighs_more() {
    let pairs = pairs(1000, |distances, _| distances[2] < 0.4 && distances[0] < 0.8);
    assert_eq!(Tree::learn(&pairs).weights(3).unwrap(), [1.0 / 3.0, 0.0, 2.0 / 3.0]);
    assert!(Tree::cross_validate(&pairs) > 0.98);
}

#[test]
fn noise_is_pruned_from_the_tree() {
    let noisy = pairs(1000, |distances, random| (distances[1] < 0.5) != (random.f32() < 0.15));
    assert_eq!(Tree::learn(&noisy).weights(3).unwrap(), [0.0, 1.0, 0.0]);
    assert!((0.8..0.9).contains(&Tree::cross_validate(&noisy)));
    assert_eq!(Tree::learn(&pairs(1000, |_, random| random.bool())).weights(3), None);
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn the_background_leaves_no_trace_in_the_seven(width in 1_u32..60, height in 1_u32..60, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut mask = GrayImage::from_fn(width, height, |x, y| Luma([255 * u8::from(noise(x / 9, y / 9) > 90)]));
        mask[(0, 0)] = Luma([255]);
        let mut color = || Rgb([random.u8(..), random.u8(..), random.u8(..)]);
        let one = RgbImage::from_fn(width, height, |_, _| color());
        let other = RgbImage::from_fn(width, height, |x, y| if mask[(x, y)] == Luma([0]) { color() } else { one[(x, y)] });
        let [one, other] = [one, other].map(|image| Descriptors::new(&Subject::new(&image, &mask), None));
        prop_assert_eq!(&one, &other);
        prop_assert!(one.iter().flat_map(|(_, values)| values).all(|value| value.is_finite()));
        prop_assert!(one.distances(&other).iter().all(|distance| distance.abs() < 1e-6));
    }

    #[test]
    fn the_cut_is_the_cheapest_of_all(preferences: [i8; 12], seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut grid = Grid::new(preferences.map(i32::from));
        let mut links = Vec::new();
        for from in 0..12_i32 {
            for (direction, right, down) in [(4, 1, 0), (5, -1, 1), (6, 0, 1), (7, 1, 1)] {
                if (0..4).contains(&(from % 4 + right)) && from / 4 + down < 3 {
                    let (to, weight) = (from + right + 4 * down, random.i32(0..50));
                    grid.link(from as u32, direction, to as u32, weight);
                    links.push((from, to, weight));
                }
            }
        }
        let cost = |source: i32| {
            let nodes = (0..12).filter(|node| source >> node & 1 == 0).map(|node| i32::from(preferences[node]));
            let parted = links.iter().filter(|(from, to, _)| (source >> from ^ source >> to) & 1 == 1);
            nodes.chain(parted.map(|link| link.2)).sum::<i32>()
        };
        let found = grid.cut().iter().enumerate().map(|(node, &is_source)| i32::from(is_source) << node).sum();
        prop_assert_eq!(Some(cost(found)), (0..1 << 12).map(cost).min());
    }
}

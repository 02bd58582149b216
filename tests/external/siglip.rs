//! SigLIP 2 against the float peer, and its tokenizer against Python's.

use std::fs;
use std::sync::LazyLock;

use assert_cmd::Command;
use image::RgbImage;
use ontopic_vit::vector::{add_scaled, dot};
use ontopic_vit::{Encoding, Hub, ImageTower, Instructions, TextTower};
use serde_json::json;

use crate::common::{Sandbox, repository, shared};

const PHOTOS: [&str; 6] = ["beach", "desert-canyon", "field", "forest", "snowy-mountains", "sunset"];
const PHRASES: [&str; 12] = [
    "waterfall",
    "Foggy forest",
    "black and white",
    "a red lighthouse on a rocky coast, with dramatic clouds above a stormy sea",
    "Herbstfarben am Flußufer",
    "coucher de soleil sur l'océan",
    "雪山と湖",
    "ВОДОПАД В ЛЕСУ",
    "غروب الشمس",
    "पहाड़ और नदी",
    "🌊",
    "",
];
const TEXTS: [&str; 16] = [
    "ΟΔΟΣ στο ΔΑΣΟΣ",
    "İstanbul'da gün batımı",
    "ทะเลและภูเขา",
    "눈 덮인 산",
    "夕阳下的海滩和灯塔",
    "שקיעה בים",
    "hoàng hôn trên biển",
    "cafe\u{301} Łódź Þingvellir",
    "ተራራ மலை ပင်လယ် მთა",
    "  two  spaces   and\ta tab\n\n\nlines ",
    "<eos> <pad><bos><unk> <start_of_turn> <b> <0x41>",
    "\0\u{7f}\u{10ffff} 𓀀 👨‍👩‍👧",
    "scree > 20% after 2023-06-01",
    "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
    "▁under▁score",
    "mlima na ziwa",
];

#[derive(serde::Deserialize)]
struct Reference {
    photos: Vec<Vec<f32>>,
    /// A vector for each row of patches of each photo.
    rows: Vec<Vec<f32>>,
    phrases: Vec<Vec<f32>>,
    tokens: Vec<Vec<u32>>,
}

static IMAGES: LazyLock<ImageTower> = LazyLock::new(|| ImageTower::load(&|_, _| {}).unwrap());
static WORDS: LazyLock<TextTower> = LazyLock::new(|| TextTower::load(&|_, _| {}).unwrap());
static REFERENCE: LazyLock<Reference> = LazyLock::new(|| {
    LazyLock::force(&WORDS);
    let mut python = Command::new("python3");
    python.arg("-B").arg(repository("tests/external/siglip_reference.py")).arg(shared("peers"));
    let asked = json!({ "photos": PHOTOS.map(path), "phrases": PHRASES, "texts": texts() });
    python.env("OMP_NUM_THREADS", "1").write_stdin(asked.to_string());
    serde_json::from_slice(&python.assert().success().get_output().stdout).unwrap()
});

fn path(name: &str) -> String {
    shared(&format!("data/photos/{name}.jpg"))
}

fn photo(name: &str) -> RgbImage {
    image::open(path(name)).unwrap().to_rgb8()
}

/// The fixed texts, one that is far too long, and seeded mixtures of their pieces.
fn texts() -> Vec<String> {
    let mut texts: Vec<String> = PHRASES.iter().chain(&TEXTS).map(|&text| text.into()).collect();
    let all = texts.join(" ").chars().collect::<Vec<_>>();
    let mut random = fastrand::Rng::with_seed(0);
    texts.push(texts.join(" ").repeat(20));
    let mut piece = || all[random.usize(..all.len())..].iter().take(random.usize(1..9)).collect::<String>();
    texts.extend((0..1000).map(|_| [piece(), piece(), piece()].concat()));
    texts
}

fn row_means(encoding: &Encoding) -> Vec<f32> {
    let mut means = vec![0.0; encoding.rows * 768];
    for (index, patch) in encoding.patches.chunks(768).enumerate() {
        add_scaled(&mut means[index / encoding.columns * 768..][..768], 1.0 / encoding.columns as f32, patch);
    }
    means
}

fn assert_close(label: &str, ours: &[Vec<f32>], theirs: &[Vec<f32>]) {
    assert_eq!(ours.len(), theirs.len());
    assert!(ours.iter().all(|vector| (dot(vector, vector) - 1.0).abs() < 1e-4), "{label} are not unit vectors");
    let least = ours.iter().zip(theirs).map(|(a, b)| dot(a, b)).fold(1.0, f32::min);
    println!("{label}: least cosine {least:.4}");
    // A region has few patches to average the rounding over, and AVX2 rounds more coarsely.
    assert!(least >= if label == "regions" { 0.98 } else { 0.99 }, "{label}: {least}");
}

#[test]
fn photos_and_their_regions_match_the_float_model() {
    let encodings = PHOTOS.map(|name| IMAGES.exact_patches(&photo(name)));
    assert_close("photos", &encodings.each_ref().map(|encoding| IMAGES.pool(encoding)), &REFERENCE.photos);
    assert_close("regions", &IMAGES.pool_regions(&encodings.each_ref().map(row_means).concat()), &REFERENCE.rows);
    assert!(IMAGES.pool_regions(&[]).is_empty());
}

#[test]
fn merging_tokens_keeps_a_photo_near_its_exact_vector() {
    let cosine = |(name, exact): (&&str, &Vec<f32>)| dot(&IMAGES.pool(&IMAGES.patches(&photo(name))), exact);
    let cosines: Vec<f32> = PHOTOS.iter().zip(&REFERENCE.photos).map(cosine).collect();
    assert!(cosines.iter().all(|&cosine| cosine > 0.97), "{cosines:?}");
}

#[test]
fn phrases_match_the_float_model() {
    assert_close("phrases", &PHRASES.map(|phrase| WORDS.embed(phrase)), &REFERENCE.phrases);
}

/// The portable instructions take the path of the processors whose sums have 32 bits.
#[test]
fn the_slowest_instructions_match_it_too() {
    let sandbox = Sandbox::new();
    let set = Instructions::available().last().unwrap();
    // A file where the folder of converted copies should be: the model is converted in memory.
    let assets = sandbox.write("assets", "");
    let hub = Hub::from_variables(|name| {
        if name == "HF_ASSETS_CACHE" { Some(assets.clone().into()) } else { std::env::var_os(name) }
    });
    let words = TextTower::from_hub(&hub, set, &|_, _| {}).unwrap();
    assert_close(set.name(), &[words.embed(PHRASES[0])], &REFERENCE.phrases[..1]);
    assert!(fs::read(assets).unwrap().is_empty());
}

#[test]
fn tokens_are_those_of_python_and_never_special() {
    for (text, expected) in texts().iter().zip(&REFERENCE.tokens) {
        let tokens = WORDS.tokens(text);
        assert_eq!(&tokens, expected, "{text:?}");
        assert!(tokens.iter().all(|token| ![0, 1, 2, 3, 106, 107].contains(token)), "{text:?}");
    }
}

#[test]
fn a_photo_of_any_size_has_a_unit_vector() {
    for (width, height) in [(0, 0), (1, 1), (3000, 2)] {
        let vector = IMAGES.pool(&IMAGES.patches(&RgbImage::new(width, height)));
        assert!((dot(&vector, &vector) - 1.0).abs() < 1e-4);
    }
}

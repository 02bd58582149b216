//! The network against an independent implementation, and its download against Python's client.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use assert_cmd::Command;
use image::{Rgb, RgbImage};
use ontopic_vit::{CELL, Encoding, Hub, Instructions, Network, WIDTH};
use proptest::prelude::*;
use rayon::prelude::*;

use crate::common::mock_hub::{MockHub, reply};
use crate::common::{Sandbox, repository, shared};

static NETWORK: LazyLock<Network> = LazyLock::new(|| Network::load(None, &|_, _| {}).unwrap());

fn model() -> PathBuf {
    LazyLock::force(&NETWORK);
    Network::path(&Hub::from_environment())
}

fn photo(name: &str) -> RgbImage {
    image::open(shared(&format!("data/photos/{name}"))).unwrap().to_rgb8()
}

/// The class token and the patches that NumPy finds, on the grid of `like`.
fn reference(photo: &RgbImage, like: &Encoding) -> Vec<f32> {
    let sandbox = Sandbox::new();
    photo.save(sandbox.path("photo.bmp")).unwrap();
    let mut python = Command::new("python3");
    python.arg(repository("tests/external/dinov2_reference.py")).args([model(), sandbox.path("photo.bmp")]);
    python.args([like.rows, like.columns].map(|n| n.to_string())).env("OPENBLAS_NUM_THREADS", "1");
    python.assert().success().get_output().stdout.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

fn assert_close(encoding: &Encoding, reference: &[f32], least_cosine: f32, label: &str) {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let cosine = |(a, b)| dot(a, b) / (dot(a, a) * dot(b, b)).sqrt();
    let (class, patches) = reference.split_at(WIDTH);
    assert_eq!(encoding.patches.len(), patches.len());
    let cosines = encoding.patches.chunks(WIDTH).zip(patches.chunks(WIDTH)).map(cosine);
    let mean = cosines.sum::<f32>() * WIDTH as f32 / patches.len() as f32;
    let class = cosine((&encoding.class, class));
    let length = (dot(&encoding.patches, &encoding.patches) / dot(patches, patches)).sqrt();
    println!("{label}: mean cosine {mean:.4}, class token's {class:.4}, relative length {length:.4}");
    assert!(mean > least_cosine && class > least_cosine - 0.01 && (length - 1.0).abs() < 0.01, "{label}");
}

#[test]
fn features_match_the_float_model_on_every_instruction_set() {
    let networks: Vec<_> = Instructions::available().map(|set| (set, Network::open(&model(), set).unwrap())).collect();
    for (name, patches) in [("beach.jpg", 256), ("forest.jpg", 256), ("lake-pier.jpg", 30)] {
        let photo = photo(name);
        let reference = reference(&photo, &NETWORK.encode(&photo, patches));
        for (set, network) in &networks {
            assert_close(&network.encode(&photo, patches), &reference, 0.99, &format!("{name}, {}", set.name()));
        }
    }
}

#[test]
fn features_match_the_float_model_on_a_fine_grid() {
    let photo = photo("mountain-path.jpg");
    let encoding = NETWORK.encode(&photo, 1200);
    assert_close(&encoding, &reference(&photo, &encoding), 0.99, "1200 patches");
}

#[test]
fn the_pooling_follows_a_slanted_edge_on_every_instruction_set() {
    let sky = photo("field.jpg");
    let forest = photo("forest.jpg");
    let is_sky = |x: u32, y: u32| 3 * y < 200 + x;
    let pick = |x, y| if is_sky(x, y) { sky[(x, y)] } else { forest[(4 * x, forest.height() / 2 + y)] };
    let picture = RgbImage::from_fn(20 * CELL as u32, 20 * CELL as u32, pick);
    let encoding = NETWORK.encode(&picture, 400);
    let usual = NETWORK.believed_patches(&picture, &encoding);

    // Pixels that share their patch with more of the other side.
    let mut sides = [[0; 2]; 400];
    for ((x, y, _), &patch) in picture.enumerate_pixels().zip(&usual) {
        sides[patch as usize][usize::from(is_sky(x, y))] += 1;
    }
    let astray: usize = sides.iter().map(|&[ground, sky]| usize::min(ground, sky)).sum();
    assert!(astray < usual.len() / 400, "{astray}");
    for set in Instructions::available() {
        let patches = Network::open(&model(), set).unwrap().believed_patches(&picture, &encoding);
        let differing = patches.iter().zip(&usual).filter(|(patch, usual)| patch != usual).count();
        assert!(differing < usual.len() / 1000, "{}: {differing}", set.name());
    }
}

#[test]
fn features_do_not_depend_on_threads() {
    let photos = ["beach.jpg", "field.jpg", "sunset.jpg", "forest.jpg"].map(photo);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let together: Vec<_> = pool.install(|| photos.par_iter().map(|photo| NETWORK.encode(photo, 100)).collect());
    assert!(photos.iter().map(|photo| NETWORK.encode(photo, 100)).eq(together));
}

#[test]
fn the_grid_keeps_the_aspect_within_the_budget() {
    for (width, height, grid) in
        [(320, 240, (14, 18)), (240, 320, (18, 14)), (1, 1, (16, 16)), (0, 0, (16, 16)), (10_000, 10, (1, 268))]
    {
        let encoding = NETWORK.encode(&RgbImage::new(width, height), 256);
        assert_eq!((encoding.rows, encoding.columns), grid);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_photo_gives_a_full_grid_of_finite_features(
        width in 1..400_u32, height in 1..60_u32, patches in 0..70_usize, grey: u8,
    ) {
        let encoding = NETWORK.encode(&RgbImage::from_pixel(width, height, Rgb([grey; 3])), patches);
        let count = encoding.rows * encoding.columns;
        prop_assert!((patches / 2).max(1) <= count && count <= patches + patches / 10 + 1);
        prop_assert_eq!((encoding.patches.len(), encoding.class.len()), (count * WIDTH, WIDTH));
        prop_assert!(encoding.patches.iter().chain(&encoding.class).all(|value| value.is_finite()));
    }
}

#[test]
fn a_truncated_or_altered_model_is_refused() {
    let sandbox = Sandbox::new();
    let mut bytes = fs::read(model()).unwrap();
    let refusal = |bytes: &[u8]| Network::load(Some(&sandbox.write("m", bytes)), &|_, _| {}).err().unwrap().to_string();
    assert!(refusal(&bytes[..1_000_000]).contains("has 1000000 bytes"));
    bytes[50_000_000] ^= 1;
    assert!(refusal(&bytes).contains("differs from the published"));
}

fn mirror() -> MockHub {
    let bytes = fs::read(model()).unwrap();
    MockHub::new(move |stream| reply(stream, "200 OK", bytes.len(), &bytes))
}

#[test]
fn two_loads_at_once_share_one_download_which_python_can_use() {
    let sandbox = Sandbox::new();
    let mock = mirror();
    let received = AtomicU64::new(0);
    let hub = mock.hub(&sandbox.path("cache"), &[]);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| Network::from_hub(&hub, &|done, _| received.store(done, Ordering::Relaxed)).unwrap());
        }
    });
    assert_eq!((mock.requests().len(), received.into_inner()), (1, fs::metadata(model()).unwrap().len()));
    // Only in these tests do converted copies lie within the cache.
    fs::remove_dir_all(sandbox.path("cache/assets")).unwrap();
    let script = "from huggingface_hub import hf_hub_download, scan_cache_dir
revision = 'ed25f3a31f01632728cabb09d1542f84ab7b0056'
assert not scan_cache_dir().warnings
print(hf_hub_download('facebook/dinov2-small', 'model.safetensors', revision=revision))";
    let mut python = Command::new("python3");
    python.args(["-c", script]).env("HF_HUB_CACHE", sandbox.path("cache")).env("HF_HUB_OFFLINE", "1");
    python.assert().success().stdout(format!("{}\n", Network::path(&hub).display()));
}

#[test]
fn a_cut_download_resumes_through_a_429_and_a_503() {
    let sandbox = Sandbox::new();
    let bytes = fs::read(model()).unwrap();
    let reports = std::sync::Mutex::new(Vec::new());
    let mock = MockHub::with_history(move |stream, requests| match requests.len() {
        1 => reply(stream, "429 Too Many Requests", 0, b""),
        2 => reply(stream, "200 OK", bytes.len(), &bytes[..1_000_000]),
        3 => reply(stream, "503 Service Unavailable", 0, b""),
        _ => reply(stream, "206 Partial Content", bytes.len() - 1_000_000, &bytes[1_000_000..]),
    });
    let hub = mock.hub(&sandbox.path("cache"), &[]);
    Network::from_hub(&hub, &|done, total| reports.lock().unwrap().push((done, total))).unwrap();
    assert!(mock.requests().len() == 4 && mock.requests()[3].contains("range: bytes=1000000-"));
    let reports = reports.into_inner().unwrap();
    assert!(reports.is_sorted() && reports[0] == (0, 88_249_960) && reports.ends_with(&[(88_249_960, 88_249_960)]));
}

#[test]
fn a_copy_that_python_cached_is_used_and_a_damaged_conversion_is_made_again() {
    let sandbox = Sandbox::new();
    let bytes = fs::read(model()).unwrap();
    let status = "200 OK\r\nX-Repo-Commit: ed25f3a31f01632728cabb09d1542f84ab7b0056\r\nETag: \"blob\"";
    let mock = MockHub::with_history(move |stream, requests| {
        reply(stream, status, bytes.len(), if requests[requests.len() - 1].starts_with("head") { b"" } else { &bytes });
    });
    let script = "from huggingface_hub import hf_hub_download
hf_hub_download('facebook/dinov2-small', 'model.safetensors', revision='ed25f3a31f01632728cabb09d1542f84ab7b0056')";
    let mut python = Command::new("python3");
    python.args(["-c", script]).env("HF_HUB_CACHE", sandbox.path("cache")).env("HF_ENDPOINT", &mock.endpoint);
    python.env_remove("HF_HUB_OFFLINE").assert().success();

    let hub = mock.hub(&sandbox.path("cache"), &[("HF_HUB_OFFLINE", "1")]);
    let photo = photo("beach.jpg");
    let load = || assert_eq!(Network::from_hub(&hub, &|_, _| {}).unwrap().encode(&photo, 9), NETWORK.encode(&photo, 9));
    load();
    let copy =
        sandbox.path("cache/assets/ontopic/models/converted").read_dir().unwrap().next().unwrap().unwrap().path();
    let intact = fs::read(&copy).unwrap();
    let mut flipped = intact.clone();
    flipped[intact.len() / 2] ^= 1;
    for damaged in [&flipped[..], &intact[..1000], &[]] {
        fs::write(&copy, damaged).unwrap();
        load();
        assert!(fs::read(&copy).unwrap() == intact);
    }
}

#[test]
fn a_damaged_cache_is_repaired_once() {
    let sandbox = Sandbox::new();
    let mock = mirror();
    let hub = mock.hub(&sandbox.path("cache"), &[]);
    let blob =
        "cache/models--facebook--dinov2-small/blobs/ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1";
    let partial = sandbox.write(format!("{blob}.incomplete"), "left by a process that was killed");
    sandbox.write(Network::path(&hub), "damaged");
    for _ in 0..2 {
        Network::from_hub(&hub, &|_, _| {}).unwrap();
    }
    assert!(mock.requests().len() == 1 && !partial.exists() && sandbox.path(blob).exists());
}

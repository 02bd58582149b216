//! The run-length encodings of COCO, CVAT and Label Studio.
#![no_main]

#[path = "../../crates/dataset/src/rle.rs"]
mod rle;

fn stays_on_its_mask(runs: &[u32], pixels: u64) {
    assert!(rle::stretches(runs, pixels).into_iter().flatten().all(|stretch| stretch.end <= pixels));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    for runs in [rle::decompress_coco(&text), rle::parse_cvat(&text)].into_iter().flatten() {
        assert_eq!(rle::decompress_coco(&rle::compress_coco(&runs)).as_ref(), Ok(&runs));
        stays_on_its_mask(&runs, 1 << 16);
    }
    // A brush starts with its number of samples, which must be four for each pixel.
    let pixels = bytes.first_chunk().map_or(0, |&samples| u64::from(u32::from_be_bytes(samples) / 4));
    if let Ok(runs) = rle::decode_brush(bytes, pixels) {
        assert_eq!(runs.iter().map(|&run| u64::from(run)).sum::<u64>(), pixels);
        stays_on_its_mask(&runs, pixels);
    }
});

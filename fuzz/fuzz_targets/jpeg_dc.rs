//! The decoder of JPEG at an eighth of its size. Put a few small JPEGs into its corpus first.
#![no_main]

#[path = "../../crates/photo/src/jpeg/dc.rs"]
mod dc;
#[path = "../../crates/photo/src/jpeg/entropy.rs"]
mod entropy;
#[path = "../../crates/photo/src/jpeg/segments.rs"]
mod segments;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    segments::has_end(bytes);
    for dc::Plane { samples, size: (width, height), extent } in dc::decode(bytes).into_iter().flatten() {
        assert_eq!(samples.len(), width as usize * height as usize);
        assert!(extent.0 > 0.0 && extent.1 > 0.0 && extent.0 <= width.into() && extent.1 <= height.into());
    }
});

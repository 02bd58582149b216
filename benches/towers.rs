//! Times each network on one photo or phrase, in milliseconds: `cargo bench --bench towers`.

use std::hint::black_box;
use std::time::Instant;

use ontopic_vit::{ImageTower, Instructions, Network, TextTower};

/// The thread's processor time where Linux tells it, so that other programs do not count.
fn clock(start: Instant) -> f64 {
    std::thread::yield_now();
    let used = std::fs::read_to_string("/proc/thread-self/schedstat").ok();
    used.and_then(|line| line.split(' ').next()?.parse().ok()).unwrap_or(start.elapsed().as_nanos() as f64) / 1e6
}

fn time<T>(label: &str, work: impl Fn() -> T) {
    let start = Instant::now();
    let mut times = [(); 7].map(|()| {
        let before = clock(start);
        black_box(work());
        clock(start) - before
    });
    times.sort_by(f64::total_cmp);
    println!("{label:<28}{:7.1}", times[times.len() / 2]);
}

fn main() -> anyhow::Result<()> {
    let photo = image::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data/photos/beach.jpg"))?.to_rgb8();
    let quiet = &|_, _| ();
    let network = Network::load(None, quiet)?;
    let images = ImageTower::load(quiet)?;
    let words = TextTower::load(quiet)?;
    let encoding = images.patches(&photo);
    println!("{}", Instructions::fastest().name());
    time("DINOv2: load", || Network::load(None, quiet));
    time("DINOv2: 256 patches", || network.encode(&photo, 256));
    time("SigLIP 2: load for photos", || ImageTower::load(quiet));
    time("SigLIP 2: patches", || images.patches(&photo));
    time("SigLIP 2: without merging", || images.exact_patches(&photo));
    time("SigLIP 2: pool", || images.pool(&encoding));
    time("SigLIP 2: pool 16 regions", || images.pool_regions(&encoding.patches[..16 * 768]));
    time("SigLIP 2: load for phrases", || TextTower::load(quiet));
    time("SigLIP 2: phrase", || words.embed("foggy forest"));
    Ok(())
}

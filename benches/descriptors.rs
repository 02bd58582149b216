//! Times SIA's seven descriptors beside one pass of the network: `cargo bench --bench descriptors -- DIR`.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use ontopic::photo::{self, Photo};
use ontopic::sia::{self, Descriptors, Subject};
use ontopic_vit::Network;

/// The best of several runs, which other work on the machine disturbs least.
fn time<T>(job: impl Fn() -> T) -> Duration {
    let run = |_| {
        let start = Instant::now();
        black_box(job());
        start.elapsed()
    };
    (0..9).map(run).min().unwrap_or_default()
}

fn main() -> anyhow::Result<()> {
    let inputs: Vec<PathBuf> = std::env::args().skip(1).filter(|word| word != "--bench").map(PathBuf::from).collect();
    let network = Network::load(None, &|_, _| ())?;
    for found in photo::find(&inputs).photos {
        let pixels = Photo::open(&found.path, sia::photo_side(None))?.pixels;
        let subject = Subject::whole(&pixels);
        let seven = time(|| Descriptors::new(&subject, None));
        let pass = time(|| network.encode(&pixels, 256));
        println!("{} x {}: the seven {seven:.1?}, the network {pass:.1?}", pixels.width(), pixels.height());
    }
    Ok(())
}

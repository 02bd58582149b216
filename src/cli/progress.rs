//! Progress bars, which show on standard error when it is a terminal.

use std::sync::LazyLock;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

fn styled(length: u64, message: &'static str, counts: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{msg}} {{wide_bar}} {counts}, {{eta}} left"));
    let bar = ProgressBar::new(length).with_message(message).with_finish(ProgressFinish::AndClear);
    bar.with_style(style.expect("the template is valid"))
}

/// A bar that counts items, and clears itself when dropped.
pub fn bar(length: usize, message: &'static str) -> ProgressBar {
    styled(length as u64, message, "{human_pos}/{human_len}")
}

/// A count with no known end, which clears itself when dropped.
pub fn counter(message: &'static str) -> ProgressBar {
    bar(0, message).with_style(ProgressStyle::with_template("{msg}: {human_pos}").expect("the template is valid"))
}

/// Reports `(done, total)` on a bar that appears with the first report and goes with the last.
fn reporter(message: &'static str, counts: &'static str) -> impl Fn(u64, u64) + Send + Sync {
    let bar = LazyLock::new(move || styled(0, message, counts));
    move |done, total| {
        if bar.is_finished() {
            bar.reset();
        }
        bar.set_length(total);
        bar.set_position(done);
        if done >= total {
            bar.finish_and_clear();
        }
    }
}

/// Reports the bytes of the model's download.
pub fn download() -> impl Fn(u64, u64) + Send + Sync {
    reporter("Downloading the model", "{bytes}/{total_bytes}")
}

/// Reports photos.
pub fn photos(message: &'static str) -> impl Fn(u64, u64) + Send + Sync {
    reporter(message, "{human_pos}/{human_len}")
}

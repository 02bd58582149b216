//! `ontopic cutout`.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use crate::photo::Photo;
use crate::sia::{self, Cutout, Roi};

use super::gallery::{expect_distinct, expect_extension, save};
use super::outcome::Outcome;

/// Cut a subject from its background, given a rectangle around it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ontopic cutout stray.jpg --roi 410,220,900,760 --out stray.mask.png")]
pub struct Arguments {
    /// The photo
    photo: PathBuf,
    /// A rectangle around all of the subject, in pixels of the upright photo
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    roi: Roi,
    /// The mask to write, as large as the photo: 255 on the subject, 0 elsewhere
    #[arg(long, value_name = "MASK.png")]
    out: PathBuf,
}

pub fn run(Arguments { photo: path, roi, out }: Arguments) -> anyhow::Result<Outcome> {
    expect_extension(&out, "png")?;
    expect_distinct(&path, &out)?;
    let photo = Photo::open(&path, sia::photo_side(Some(roi)))?;
    let cutout = Cutout::new(&photo, Some(roi)).map_err(|error| error.in_photo(&path))?;
    warn_if_uncut(&cutout, &path);
    let mut png = Cursor::new(Vec::new());
    cutout.full_size(&photo).write_to(&mut png, image::ImageFormat::Png)?;
    save(&out, png.get_ref())?;
    Ok(Outcome::Done)
}

pub fn warn_if_uncut(cutout: &Cutout, photo: &Path) {
    if cutout.is_whole_rectangle {
        tell!("warning: {}: no background sets the subject apart, so all of the rectangle is taken", photo.display());
    }
}

//! `ontopic explain`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;

use super::options::numbers;
use super::{Options, Outcome};

/// Say why regions have their labels
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ontopic explain bay.jpg --at 800,900")]
pub struct Arguments {
    /// The photo
    photo: PathBuf,
    /// Only the region at this pixel of the upright photo
    #[arg(long, value_name = "X,Y", value_parser = numbers::<2>)]
    at: Option<[u32; 2]>,
}

pub fn run(arguments: &Arguments, options: &Options) -> anyhow::Result<Outcome> {
    let annotator = options.annotator()?;
    let reasoned = annotator.reason(&annotator.analyse_file(&arguments.photo)?, None)?;
    let (mut out, annotation) = (std::io::stdout().lock(), &reasoned.annotation);
    if let Some([x, y]) = arguments.at {
        let segment = annotation.segment_at(x, y).with_context(|| {
            let (photo, width, height) = (arguments.photo.display(), annotation.width, annotation.height);
            format!("{photo}: the point {x},{y} is outside the photo, which is {width} x {height} pixels when upright")
        })?;
        write!(out, "{}", reasoned.explain(segment))?;
    } else {
        reasoned
            .telling_segments()
            .into_iter()
            .try_for_each(|segment| writeln!(out, "{}", reasoned.explain(segment)))?;
        reasoned.explain_scenes().iter().try_for_each(|scene| write!(out, "The photo is a {scene}"))?;
    }
    Ok(Outcome::Done)
}

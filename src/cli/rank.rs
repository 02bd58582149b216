//! `ontopic rank`.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::photo::{self, FoundPhoto, Photo};
use crate::sia::{self, Format, Method, RankedClass, Ranking, Roi, Warning};
use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rayon::prelude::*;

use super::cutout::warn_if_uncut;
use super::gallery::{open, save, with_notes};
use super::options::Options;
use super::outcome::Outcome;

/// How many classes are printed in full.
const SHOWN: usize = 3;

/// Name a photo's subject by ranking it against a gallery
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ontopic rank stray.jpg --gallery dogs.db --roi 410,220,900,760")]
pub struct Arguments {
    /// Photos, or folders of them
    #[arg(required = true, value_name = "PHOTO")]
    photos: Vec<PathBuf>,
    /// The gallery, from `gallery build`
    #[arg(long, value_name = "PATH")]
    gallery: PathBuf,
    /// Cut the subject out of this rectangle, in pixels of the upright photo [default: take the whole photo]
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    roi: Option<Roi>,
    /// How the references decide between classes
    #[arg(long, default_value_t, ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Method::NAMES).try_map(|name| name.parse::<Method>()))]
    method: Method,
    /// Print a line of JSON for each photo, with every class
    #[arg(long)]
    json: bool,
    /// Write each result as NAME.ofn (owl) or NAME.mp7.xml (mpeg7)
    #[arg(long, value_name = "FORMAT,...", value_delimiter = ',', ignore_case = true, requires = "out")]
    export: Vec<Export>,
    /// The folder to export to
    #[arg(long, value_name = "DIR", requires = "export")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Export {
    Owl,
    Mpeg7,
}

#[derive(serde::Serialize)]
struct Line<'a> {
    photo: &'a str,
    roi: Option<Roi>,
    #[serde(flatten)]
    ranking: &'a Ranking<'a>,
}

pub fn run(arguments: Arguments, options: &Options) -> anyhow::Result<Outcome> {
    with_notes(|notes| {
        let found = photo::originals(&arguments.photos);
        notes.skipped.extend(found.errors.into_iter().map(sia::Error::from));
        notes.warnings.extend((!found.unread.is_empty()).then_some(Warning::Unread(found.unread)));
        ensure!(!found.photos.is_empty(), "there is no photo to rank");
        let (gallery, network) = open(&arguments.gallery, options)?;
        let rank = |found: &FoundPhoto| {
            let photo = Photo::open(&found.path, sia::photo_side(arguments.roi))?;
            gallery
                .rank(&photo, arguments.roi, arguments.method, network.as_deref())
                .map_err(|error| error.in_photo(&found.path))
        };

        let out = &mut io::stdout().lock();
        let mut taken = HashSet::new();
        // In batches, so that results come in order and soon, and few masks are held at once.
        for batch in found.photos.chunks(8 * rayon::current_num_threads()) {
            for (found, ranking) in batch.iter().zip(batch.par_iter().map(rank).collect::<Vec<_>>()) {
                let Ok(ranking) = ranking.map_err(|error| notes.skipped.push(error)) else { continue };
                let name = found.path.to_string_lossy();
                warn_if_uncut(&ranking.cutout, &found.path);
                if let Some(folder) = &arguments.out {
                    let document = gallery.annotation(&ranking, &name);
                    let stem = free_stem(&found.relative, &mut taken);
                    for export in &arguments.export {
                        let (format, extension) = match export {
                            Export::Owl => (Format::Functional, "ofn"),
                            Export::Mpeg7 => (Format::Mpeg7, "mp7.xml"),
                        };
                        save(&folder.join(format!("{stem}.{extension}")), document.to_bytes(format)?)?;
                    }
                }
                match arguments.json {
                    true => writeln!(
                        out,
                        "{}",
                        serde_json::to_string(&Line { photo: &name, roi: ranking.cutout.roi, ranking: &ranking })?
                    )?,
                    false => write_ranking(out, &name, &ranking)?,
                }
            }
        }
        Ok(())
    })
}

/// The path without its extension, numbered if another photo has it.
fn free_stem(relative: &Path, taken: &mut HashSet<String>) -> String {
    let stem = relative.with_extension("").to_string_lossy().into_owned();
    let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
    names.find(|name| taken.insert(name.to_lowercase())).expect("the numbers do not end")
}

fn write_ranking(out: &mut impl Write, photo: &str, ranking: &Ranking) -> io::Result<()> {
    writeln!(out, "{photo}")?;
    if !ranking.is_near {
        writeln!(out, "  Nothing in the gallery is near. These classes are only the least far.")?;
    }
    for (place, RankedClass { class, score, nearest }) in (1..=SHOWN).zip(&ranking.classes) {
        let score = match ranking.method {
            Method::ClassMean | Method::BestMatch => format!("distance {score:.2}"),
            Method::MaxOccurrence => format!("{score} of the nearest {}", ranking.references.len()),
            Method::Avr => format!("average rank {score:.1}"),
        };
        writeln!(out, "  {place}. {} ({score})", class.name)?;
        let associations: Vec<_> =
            class.associations.iter().map(|link| format!("{} {}", link.property, link.target)).collect();
        let nearest: Vec<_> =
            nearest.iter().map(|near| format!("{} ({:.2})", near.reference.name, near.distance)).collect();
        let rows = [
            ("path", class.path.join(" > ")),
            ("gloss", class.gloss.clone().unwrap_or_default()),
            ("size", class.size.clone().unwrap_or_default()),
            ("description", class.description.clone().unwrap_or_default()),
            ("associations", associations.join("; ")),
            ("nearest", nearest.join(", ")),
        ];
        for (title, text) in rows.iter().filter(|(_, text)| !text.is_empty()) {
            writeln!(out, "     {title:13} {}", text.replace(char::is_control, " "))?;
        }
    }
    Ok(())
}

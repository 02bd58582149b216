//! `ontopic gallery build` and `ontopic gallery evaluate`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::files;
use crate::sia::{Descriptor, Evaluation, Folder, Gallery, Hierarchy, Notes, Sources};
use crate::vit::Network;
use anyhow::{anyhow, ensure};

use super::options::Options;
use super::outcome::Outcome;
use super::progress;

/// Build and test a gallery of reference photos, for `rank`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ontopic gallery build breeds --gallery dogs.db --wordnet /usr/share/wordnet")]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Build(Build),
    Evaluate(Evaluate),
}

/// Make a gallery from a folder of photos for each class, or add to one
///
/// An existing gallery follows the changes in DIR, and keeps what it has from other folders.
/// DIR may hold rois.csv (photo, x, y, width, height), and it or its parent classes.csv (class, wordnet30, size,
/// description).
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ontopic gallery build breeds --gallery dogs.db --wordnet /usr/share/wordnet")]
struct Build {
    /// A folder with a subfolder of photos for each class
    dir: PathBuf,
    /// The gallery's file
    #[arg(long, value_name = "PATH")]
    gallery: PathBuf,
    /// Take superclasses and glosses from the WordNet database in this folder
    #[arg(long, value_name = "DIR", conflicts_with = "ontology")]
    wordnet: Option<PathBuf>,
    /// Take superclasses, glosses and associations from this OWL file
    #[arg(long, value_name = "FILE")]
    ontology: Option<PathBuf>,
    /// Further photos, sorted like DIR, that only serve to learn how descriptors are weighed
    #[arg(long, value_name = "DIR")]
    pairs: Option<PathBuf>,
}

/// Measure how well a gallery names photos of known classes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ontopic gallery evaluate test-photos --gallery dogs.db --plot curves.svg")]
struct Evaluate {
    /// A folder with a subfolder of photos for each class, none of them in the gallery
    dir: PathBuf,
    /// The gallery's file
    #[arg(long, value_name = "PATH")]
    gallery: PathBuf,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// Draw the precision-recall curves into this SVG file
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

pub fn run(arguments: Arguments, options: &Options) -> anyhow::Result<Outcome> {
    with_notes(|notes| match arguments.command {
        Command::Build(arguments) => build(arguments, options, notes),
        Command::Evaluate(arguments) => evaluate(arguments, options, notes),
    })
}

/// Runs a job and prints its notes, even if it fails: they may be the cause.
pub fn with_notes(job: impl FnOnce(&mut Notes) -> anyhow::Result<()>) -> anyhow::Result<Outcome> {
    let mut notes = Notes::default();
    let result = job(&mut notes);
    for warning in &notes.warnings {
        tell!("warning: {warning}");
    }
    for error in &notes.skipped {
        tell!("skipped {error}");
    }
    result.map(|()| if notes.skipped.is_empty() { Outcome::Done } else { Outcome::SkippedFiles })
}

/// A gallery, with the network if it needs one.
pub fn open(path: &Path, options: &Options) -> anyhow::Result<(Gallery, Option<std::sync::Arc<Network>>)> {
    let gallery = Gallery::open(path, options.classic)?;
    let network = (!gallery.is_classic()).then(|| options.setup().network()).transpose()?;
    Ok((gallery, network))
}

pub fn save(path: &Path, bytes: impl AsRef<[u8]>) -> anyhow::Result<()> {
    files::write_atomically(path, bytes).map_err(|error| anyhow!("cannot write {}: {error}", path.display()))
}

/// Refuses a name that promises another format, which is also how a photo or a gallery would be overwritten.
pub fn expect_extension(path: &Path, extension: &str) -> anyhow::Result<()> {
    let fits = path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension));
    ensure!(fits, "{} would hold {}; end its name with .{extension}", path.display(), extension.to_uppercase());
    Ok(())
}

/// Refuses to write over the file that is being read.
pub fn expect_distinct(input: &Path, output: &Path) -> anyhow::Result<()> {
    let is_same = input.canonicalize().is_ok_and(|input| output.canonicalize().is_ok_and(|output| input == output));
    ensure!(!is_same, "{} is the input; give the output another name", output.display());
    Ok(())
}

fn build(arguments: Build, options: &Options, notes: &mut Notes) -> anyhow::Result<()> {
    let sources = Sources {
        references: Folder::read(&arguments.dir, notes)?,
        pairs: arguments.pairs.map(|dir| Folder::read(&dir, notes)).transpose()?,
        hierarchy: match (arguments.wordnet, arguments.ontology) {
            (Some(dir), _) => Some(Hierarchy::wordnet(&dir)?),
            (_, file) => file.map(|file| Hierarchy::ontology(&file, notes)).transpose()?,
        },
    };
    let network = (!options.classic).then(|| options.setup().network()).transpose()?;
    let gallery =
        Gallery::build(&arguments.gallery, &sources, network.as_deref(), &progress::photos("Describing"), notes)?;

    let out = &mut io::stdout().lock();
    let metric = gallery.metric();
    let classes = gallery.classes().len();
    let references = gallery.references().len();
    writeln!(out, "{}: {classes} classes, {references} references", arguments.gallery.display())?;
    match &metric.training {
        Some(tree) => writeln!(
            out,
            "Decision tree: {:.1} % right in stratified cross-validation, on {} similar and {} dissimilar pairs",
            100.0 * tree.accuracy,
            tree.similar,
            tree.dissimilar
        )?,
        None => writeln!(out, "Decision tree: too few pairs to learn from; --pairs gives more")?,
    }
    writeln!(out, "\n{:16}{:>8}{:>8}", "Weight", "tree", "in use")?;
    for (at, (descriptor, weight)) in Descriptor::ALL.iter().zip(&metric.weights).enumerate() {
        let by_tree = metric.training.as_ref().map_or("-".into(), |tree| format!("{:.3}", tree.weights[at]));
        writeln!(out, "{:16}{by_tree:>8}{weight:8.3}", descriptor.name())?;
    }
    Ok(())
}

fn evaluate(arguments: Evaluate, options: &Options, notes: &mut Notes) -> anyhow::Result<()> {
    arguments.plot.iter().try_for_each(|plot| expect_extension(plot, "svg"))?;
    let folder = Folder::read(&arguments.dir, notes)?;
    let (gallery, network) = open(&arguments.gallery, options)?;
    let evaluation = gallery.evaluate(&folder, network.as_deref(), &progress::photos("Ranking"), notes)?;
    arguments.plot.iter().try_for_each(|plot| save(plot, evaluation.plot()))?;
    let out = &mut io::stdout().lock();
    match arguments.json {
        true => writeln!(out, "{}", serde_json::to_string(&evaluation)?)?,
        false => write_tables(out, &evaluation)?,
    }
    Ok(())
}

fn write_tables(out: &mut impl Write, evaluation: &Evaluation) -> io::Result<()> {
    let Evaluation { photos, top1, top3, far, methods, weights } = evaluation;
    writeln!(out, "{photos} photos: top-1 {top1:.1} %, top-3 {top3:.1} %; {far:.1} % near no reference")?;
    writeln!(out, "\n{:16}{:>8}{:>8}{:>8}{:>8}", "Right class, %", "1st", "2nd", "3rd", "top-3")?;
    for accuracy in methods {
        let [first, second, third] = accuracy.ranked;
        writeln!(out, "{:16}{first:8.1}{second:8.1}{third:8.1}{:8.1}", accuracy.method, first + second + third)?;
    }
    let answers = weights[0].precision.len();
    let [precision, recall] = ["precision", "recall"].map(|name| format!("{name} at {answers}"));
    writeln!(out, "\n{:16}{:>8}{:>8}{precision:>18}{recall:>15}", "Weights", "top-1", "top-3")?;
    for row in weights {
        let precision = row.precision[answers - 1];
        let recall = row.recall[answers - 1];
        writeln!(out, "{:16}{:8.1}{:8.1}{precision:18.1}{recall:15.1}", row.name, row.top1, row.top3)?;
    }
    Ok(())
}

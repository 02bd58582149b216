//! `ontopic search`

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use ontopic::export::Source;
use ontopic::library::{Edition, Hit, Library, Match, Query};

use super::{Options, Outcome, counted, export, index};

const EXAMPLES: &str = r#"Examples:
  ontopic search "beach scene"
  ontopic search "snow above forest and not building"
  ontopic search "orange sky > 40% and after 2024-06" --export html --out found/
  ontopic search "hasRegion some (Water and isBelow some Mountain)" --json
  ontopic search --limit 20 -- "-sea"
  ontopic search --like bay.jpg --limit 20"#;

/// Find photos in the library by what is in them, and where
///
/// Prints one path a line, best first. A query has scenes and concepts (`ontopic concepts` lists them), colours,
/// relations (above, below, beneath, on, beside), covers (sky > 40%), dates (after, since, before, until, in), `and`,
/// `or`, `not` and brackets, or a class expression in Manchester syntax.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// What to look for. Put `--` before a query that starts with `-`
    #[arg(required_unless_present = "like", conflicts_with = "like")]
    query: Vec<String>,
    /// Find photos of a similar make-up instead
    #[arg(long, value_name = "PHOTO")]
    like: Option<PathBuf>,
    /// Print a line of JSON for each photo, with the regions that matched and why
    #[arg(long)]
    json: bool,
    /// Print only the N best
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// End each path with a zero byte, for `xargs -0`
    #[arg(long, short = '0', conflicts_with = "json")]
    null: bool,
    #[command(flatten)]
    export: export::Arguments,
}

#[derive(serde::Serialize)]
struct Line<'a> {
    photo: &'a str,
    score: f32,
    #[serde(flatten)]
    matched: Match,
}

pub fn run(arguments: &Arguments, options: &Options) -> anyhow::Result<Outcome> {
    let library = Library::open(options.library())?;
    let edition = Edition::load(&options.knowledge_base()?, &library.setup(&options.setup())?)?;
    let text = arguments.query.join(" ");
    let query = if arguments.like.is_some() { Query::everything(&edition) } else { Query::parse(&text, &edition)? };
    let (relabelled, mut outcome) = index::watched(|_| false, |watch| library.relabel(&edition, watch))?;
    let results = match &arguments.like {
        Some(photo) => library.like_file(photo, &edition)?,
        None => library.search(&query)?,
    };
    if results.outdated > 0 {
        let remedy = if relabelled.skipped > 0 { "" } else { "; another run has just stored them, so search again" };
        tell!("warning: left out {} whose labels are outdated{remedy}", counted(results.outdated, "photo"));
        outcome = Outcome::SkippedFiles;
    }
    let limit = arguments.limit.map_or(usize::MAX, NonZeroUsize::get);
    let hits = results.hits.iter().filter(|hit| hit.current).take(limit);
    let copies = hits.clone().zip(library.paths_of(hits.map(|hit| hit.photo))?);
    let files: Vec<(Hit, PathBuf)> =
        copies.flat_map(|(&hit, paths)| paths.into_iter().map(move |path| (hit, path))).take(limit).collect();

    // Before any path is printed, for `| head` must not cut the exports short.
    let title = arguments.like.as_ref().map_or(text, |photo| format!("Like {}", photo.display()));
    if let Outcome::SkippedFiles = write_exports(&arguments.export, &title, &files, &library, &edition)? {
        outcome = Outcome::SkippedFiles;
    }
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    for (hit, path) in &files {
        if arguments.json {
            let matched = match arguments.like {
                Some(_) => library.make_up(hit.photo, &edition)?,
                None => library.explain(hit.photo, &query)?,
            };
            let line = Line { photo: &path.to_string_lossy(), score: hit.score, matched };
            writeln!(out, "{}", serde_json::to_string(&line)?)?;
        } else {
            out.write_all(path.as_os_str().as_encoded_bytes())?;
            out.write_all(if arguments.null { b"\0" } else { b"\n" })?;
        }
    }
    out.flush()?;
    if files.is_empty() && matches!(outcome, Outcome::Done) {
        let wanted = if arguments.like.is_some() { "is like that one".to_owned() } else { format!("matches: {query}") };
        tell!("Of {}, none {wanted}", counted(library.photos()?, "photo"));
        outcome = Outcome::NothingFound;
    }
    Ok(outcome)
}

fn write_exports(
    arguments: &export::Arguments,
    title: &str,
    files: &[(Hit, PathBuf)],
    library: &Library,
    edition: &Edition,
) -> anyhow::Result<Outcome> {
    let request = arguments.request(title);
    if request.formats.is_empty() {
        return Ok(Outcome::Done);
    }
    let (annotator, folders) = (edition.annotator()?, library.folders()?);
    // As if the indexed folder had been annotated.
    let source = |path: &Path| {
        let mut starts = folders.iter().map(PathBuf::as_path).chain(path.parent());
        let relative = starts.find_map(|start| path.strip_prefix(start).ok()).unwrap_or(path);
        Source { path: path.to_owned(), relative: relative.to_owned() }
    };
    let sources: Vec<Source> = files.iter().map(|(_, path)| source(path)).collect();
    export::run(request, annotator.knowledge(), &sources, "Exporting", |position| {
        let (hit, path) = &files[position];
        Ok((annotator.reason(&library.analysed_at(hit.photo, path, edition)?, None)?, String::new()))
    })
}

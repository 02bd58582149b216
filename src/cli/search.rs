//! `ontopic search`

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::outcome::Outcome;
use super::progress::Watcher;
use super::{Options, counted, export};
use crate::library::{Library, Match, Reference, SearchOptions};

const EXAMPLES: &str = r#"Examples:
  ontopic search "beach scene"
  ontopic search "foggy forest without buildings"
  ontopic search "waterfall beside rock and rating >= 4"
  ontopic search "snow above forest and not building"
  ontopic search "orange sky > 40% and after 2024-06" --export html --out found/
  ontopic search "hasRegion some (Water and isBelow some Mountain)" --json
  ontopic search --limit 20 -- "-sea"
  ontopic search --like bay.jpg --limit 20"#;

/// Find photos in the library by what is in them, and where
///
/// Prints one path a line, best first. A query has any words, scenes and concepts (`ontopic concepts` lists them),
/// colours, relations (above, below, beneath, on, beside), covers (sky > 40%), dates (after, since, before, until, in),
/// your own metadata (rating >= 4, keyword:, caption:, folder:, name:, place:, person:, camera:, lens:, label:,
/// orientation:), `and`, `or`, `not` and brackets, or a
/// class expression in Manchester syntax.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// What to look for. Put `--` before a query that starts with `-`
    #[arg(required_unless_present = "like")]
    query: Vec<String>,
    /// Put the photos first that are most like this one
    #[arg(long, value_name = "PHOTO")]
    like: Option<PathBuf>,
    /// Go on past the matches with the photos that come nearest. Negations and filters still hold
    #[arg(long)]
    nearest: bool,
    /// Print only the best photo of each burst, or set of near copies
    #[arg(long)]
    stacks: bool,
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
    classes: super::classes::Arguments,
    #[command(flatten)]
    export: export::Arguments,
    /// Your own subjects for --export xmp, one phrase a line, in place of the shipped ones
    #[arg(long, value_name = "FILE", requires = "export")]
    keywords: Option<PathBuf>,
}

#[derive(serde::Serialize)]
struct Line<'a> {
    photo: &'a str,
    score: f32,
    offline: bool,
    #[serde(flatten)]
    matched: Match,
}

pub fn run(arguments: &Arguments, options: &Options) -> anyhow::Result<Outcome> {
    let library = Library::open(options.library())?;
    let base = options.knowledge_base()?;
    let keywords = arguments.keywords.as_deref().map(crate::read_keywords).transpose()?;
    let edition = library.search_edition(&base, &options.setup(), arguments.classes.given(), keywords.as_deref())?;
    let text = arguments.query.join(" ");
    let search = SearchOptions {
        text: (!arguments.query.is_empty()).then_some(&text),
        like: arguments.like.as_deref().map(Reference::File),
        only_similar: false,
        nearest: arguments.nearest,
        stacked: arguments.stacks,
    };
    let query = library.query_with(search, &edition)?;
    library.check(&query)?;
    if !arguments.query.is_empty() {
        tell!("Read as: {}", query.reading());
    }
    if let Some(respelt) = query.respelt() {
        tell!("note: did you mean `{respelt}`?");
    }
    let watcher = Watcher::new("Searching", |_| false);
    let found = library.search_files(&query, arguments.limit.map_or(usize::MAX, NonZeroUsize::get), &watcher.watch)?;
    // Before any path is printed, for `| head` must not cut the exports short.
    let title = arguments.like.as_ref().map_or(text, |photo| format!("Like {}", photo.display()));
    let exported = library.export(&found, arguments.export.request(&title), &edition, &watcher.watch)?;
    let mut outcome = watcher.finish();
    export::report(&exported);
    for caveat in &found.caveats() {
        tell!("note: {caveat}");
    }
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    for (hit, path) in &found.files {
        if arguments.json {
            let matched = library.explain_file(hit.photo, path, &query)?;
            let offline = library.is_offline(hit.photo, path)?;
            let line = Line { photo: &path.to_string_lossy(), score: hit.score, offline, matched };
            writeln!(out, "{}", serde_json::to_string(&line)?)?;
        } else {
            out.write_all(path.as_os_str().as_encoded_bytes())?;
            out.write_all(if arguments.null { b"\0" } else { b"\n" })?;
        }
    }
    out.flush()?;
    if found.files.is_empty() && matches!(outcome, Outcome::Done) {
        let wanted = if arguments.like.is_some() { "is like that one".to_owned() } else { format!("matches: {query}") };
        tell!("Of {}, none {wanted}", counted(library.photos()?, "photo"));
        if let Some(cause) = library.emptied_by(&query)? {
            tell!("{cause}.");
        }
        outcome = Outcome::NothingFound;
    }
    // The process ends next, and to free it would take 3 % of a search.
    std::mem::forget(edition);
    Ok(outcome)
}

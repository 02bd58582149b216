//! XMP sidecars. Unlike other exports they are the user's files too, so they are edited and never replaced.

mod described;
mod keywords;
mod list;
mod wanted;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::Error;
use super::folder::{self, Folder};
use super::names::Name;
use super::request::Request;
use crate::annotate::Reasoned;
use crate::knowledge::{ConceptId, Domain};
use crate::{files, photo};
pub(super) use described::resting_on_words;
use keywords::Keywords;
pub use list::read_keywords;
use photo::xmp::{DECLINED, KEYWORDS, Packet};
use wanted::KeywordChooser;

/// The degree from which a label becomes a keyword, unless another is asked for.
const LEAST_DEGREE: f32 = 0.8;

impl Request {
    /// The degree from which a label is sure, and the grade from which a phrase is.
    pub(crate) fn least_degree(&self) -> f32 {
        self.least_degree.unwrap_or(LEAST_DEGREE)
    }
}

/// What an export would do to the keywords of a sidecar.
#[derive(Clone, Debug)]
pub struct Change {
    /// The sidecar, which may not exist yet.
    pub sidecar: PathBuf,
    /// The keywords that it would gain.
    pub added: Vec<String>,
    /// Those that it would lose.
    pub removed: Vec<String>,
}

/// Brings a photo's sidecars up to date: those beside it, or else those under its name in a folder.
pub(super) fn write(
    reasoned: &Reasoned,
    domain: &Domain,
    resting_on_words: &[ConceptId],
    out: Option<(&Folder, &Name)>,
    request: &Request,
) -> Result<Vec<Change>, Error> {
    let path = &reasoned.annotation.path;
    let mut changes = Vec::new();
    if out.is_none() && photo::is_private(path) {
        return Err(Error::Private(path.clone()));
    }
    let unjudged = if reasoned.is_described { &[] } else { resting_on_words };
    let judge = KeywordChooser { reasoned, domain, sure: reasoned.sure_concepts(request.least_degree()), unjudged };
    // Lightroom reads only `IMG.xmp`, and only for RAW files.
    let short = request.short_sidecars || photo::is_raw_shot(path);
    let in_photo = photo::embedded(path, &photo::read(path)?);

    // `IMG.xmp` cannot speak for both IMG.jpg and IMG.png.
    let stems = [path.clone(), path.with_extension("")];
    let (beside, short) = match existing(&stems[1]) {
        None if !short => (&stems[..1], false),
        _ if has_namesake(path) => (&stems[..1], false),
        found => (&stems[..], short || found.is_some()),
    };
    let mut sources: Vec<PathBuf> = beside.iter().filter_map(|stem| existing(stem)).collect();
    let places = match out {
        None => beside.to_vec(),
        Some((folder, name)) if name.has_extension => vec![folder.path.join(&name.stem)],
        Some((folder, name)) => {
            let stem = folder.path.join(&name.stem);
            let long = stem.with_added_extension(path.extension().unwrap_or_default());
            if has_namesake(&long) && long.exists() { vec![long] } else { vec![long, stem] }
        }
    };
    // Where both forms exist, neither is left to go stale.
    let mut targets: Vec<PathBuf> = places.iter().filter_map(|stem| existing(stem)).collect();
    let wanted = &places[if short { places.len() - 1 } else { 0 }];
    if targets.is_empty() || short && existing(wanted).is_none() {
        targets.push(wanted.with_added_extension("xmp"));
    }
    sources.retain(|source| targets.iter().all(|target| folder::real(target) != folder::real(source)));
    let sources: Vec<Packet> = sources.iter().filter_map(|path| read(path).transpose()).collect::<Result<_, _>>()?;

    let mut other_form = None;
    for target in targets {
        let before = read(&target)?;
        // A new one starts from its other form, or from the sidecar beside the photo, so that it can take its place.
        let start = before.as_ref().or(other_form.as_ref()).or(sources.last());
        let mut sidecar = start.cloned().map_or_else(|| parse(&[], &target), Ok)?;
        let mut theirs = Keywords::default();
        for source in &sources {
            theirs.carry(source.values());
        }
        let declined = sidecar.values().declined();
        sidecar.follow(&in_photo);
        sidecar.set(DECLINED, &declined);
        theirs.carry(sidecar.values());
        let mut ours = judge.wanted(sidecar.values());
        ours.phrases.retain(|phrase| !theirs.has_other_spelling(phrase));
        Keywords::of(&ours, domain, &declined).write(&mut sidecar, theirs);
        ours.record(&mut sidecar);
        let [old, new] = [before.as_ref(), Some(&sidecar)]
            .map(|packet| packet.map_or(&[][..], |packet| packet.values().get(KEYWORDS[0].items)));
        let beyond =
            |one: &[String], other: &[String]| one.iter().filter(|item| !other.contains(item)).cloned().collect();
        if request.dry_run && old != new {
            changes.push(Change { sidecar: target, added: beyond(new, old), removed: beyond(old, new) });
        } else if !request.dry_run && before.as_ref() != Some(&sidecar) {
            // A sidecar that is a link stays one.
            files::write_atomically(folder::real(&target), sidecar.text()).map_err(Error::io(&target))?;
        }
        other_form = Some(sidecar);
    }
    Ok(changes)
}

/// The sidecar that adds `.xmp` to a path, if there is one.
fn existing(stem: &Path) -> Option<PathBuf> {
    ["xmp", "XMP"].into_iter().map(|extension| stem.with_added_extension(extension)).find(|path| path.exists())
}

/// Whether another photo has a claim to this one's `IMG.xmp`. Only another RAW file can contest that of a RAW file.
fn has_namesake(path: &Path) -> bool {
    if photo::has_unrelated_raw(path) {
        return true;
    }
    if photo::is_raw_shot(path) {
        return false;
    }
    let others = photo::EXTENSIONS
        .split(' ')
        .filter(|other| path.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case(other)));
    others.flat_map(|other| [other.to_owned(), other.to_uppercase()]).any(|other| path.with_extension(other).exists())
}

fn read(path: &Path) -> Result<Option<Packet>, Error> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        // A crash leaves such files, and the library still has what they said.
        Ok(bytes) if bytes.iter().all(|&byte| byte == 0) => {
            Err(Error::Xmp { path: path.to_owned(), cause: "it is empty".into() })
        }
        bytes => parse(&bytes.map_err(Error::io(path))?, path).map(Some),
    }
}

fn parse(bytes: &[u8], path: &Path) -> Result<Packet, Error> {
    Packet::parse(bytes).map_err(|cause| Error::Xmp { path: path.to_owned(), cause })
}

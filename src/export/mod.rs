//! Results as other tools' files.
//!
//! An [`Exporter`] is told of all photos first, so that it can give each a name of its own. [`Exporter::prepare`] runs
//! on any thread, and writes a photo's own files. [`Exporter::record`] streams the rest, in order, into the files of
//! the whole run, which [`Exporter::finish`] puts in place.

mod batch;
mod coco;
mod contact_sheet;
mod csv;
mod error;
mod folder;
mod format;
mod labelme;
mod masks;
mod mattes;
mod names;
mod naming;
mod overlay;
mod owl;
mod request;
mod series;
mod shapes;
mod sheet;
mod subject;
mod table;
mod xmp;

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rustc_hash::{FxHashMap, FxHashSet};

pub use batch::Batch;
pub use error::Error;
pub use format::Format;
pub use request::{Labelled, Request, Source};
pub use xmp::{Change, read_keywords};

use crate::annotate::{Annotation, Reasoned};
use crate::knowledge::{ConceptId, Knowledge};
use crate::watch::{Stage, Watch};
use crate::{files, parallel};
use coco::Coco;
use contact_sheet::ContactSheet;
use folder::{Draft, Folder};
use format::NAMED;
use masks::Masks;
use names::Name;
use owl::Owl;
use series::Series;
use sheet::Sheet;
use subject::Subject;
use table::Table;

/// What a run over photos did.
#[derive(Clone, Debug, Default)]
pub struct Exported {
    /// How many photos were labelled.
    pub photos: usize,
    /// How many errors the watch was told of.
    pub skipped: usize,
    /// The pictures in formats that are not read.
    pub unread: crate::photo::Unread,
    /// The files that hold the whole run, such as `cover.csv`.
    pub files: Vec<PathBuf>,
    /// In a dry run, the sidecars whose keywords would change.
    pub changes: Vec<Change>,
}

/// The files of the whole run, while they are written.
#[derive(Default)]
struct Streams {
    /// One for each sheet.
    drafts: Vec<Draft>,
    coco: Option<Coco>,
    series: Series,
    series_drafts: Vec<(Format, Draft)>,
}

/// Exports the photos of one run. Threads share it.
pub struct Exporter<'k> {
    knowledge: &'k Knowledge,
    request: Request,
    /// Each photo's position in the lists below.
    positions: FxHashMap<u64, usize>,
    real: Vec<PathBuf>,
    names: Vec<Name>,
    relative: Vec<PathBuf>,
    /// Empty unless COCO is wanted.
    uploaded: Vec<PathBuf>,
    folder: Option<Folder>,
    masks: Option<Masks>,
    /// The classes that get a matte, each with the word in its file's name.
    mattes: Vec<(ConceptId, String)>,
    /// The concepts that sidecars keep where a photo has no description.
    resting_on_words: Vec<ConceptId>,
    sheets: Vec<Box<dyn Sheet + 'k>>,
    streams: Mutex<Streams>,
}

/// A photo's part of the files of the whole run.
#[derive(Default)]
#[must_use = "pass it to `Exporter::record`"]
struct Prepared {
    /// One for each sheet.
    entries: Vec<String>,
    coco: Option<coco::Entry>,
    errors: Vec<Error>,
    changes: Vec<Change>,
}

impl Prepared {
    /// A photo that cannot be read fails in several formats, and is named once.
    fn attempt<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        let is_new = |errors: &[Error], new: &Error| errors.iter().all(|known| known.to_string() != new.to_string());
        result.map_err(|error| is_new(&self.errors, &error).then(|| self.errors.push(error))).ok()
    }
}

impl<'k> Exporter<'k> {
    /// Names the photos and begins the files of the whole run. It fails if one of those may not be replaced.
    pub fn new(knowledge: &'k Knowledge, request: Request, photos: &[Source]) -> Result<Self, Error> {
        if let (None, Some(&format)) = (&request.out, request.formats.iter().find(|&&format| format != Format::Xmp)) {
            return Err(Error::NoFolder(format));
        }
        if request.dry_run && (request.out.is_some() || request.formats != [Format::Xmp]) {
            return Err(Error::DryRun);
        }
        let photos = if request.formats.is_empty() { &[] } else { photos };
        let real: Vec<PathBuf> = photos.iter().map(|photo| folder::real(&photo.path)).collect();
        let inputs = real.iter().cloned().chain(request.inputs.iter().map(|input| folder::real(input)));
        let out = request.out.as_ref().filter(|_| !request.formats.is_empty());
        let (folder, _turn) = out.map(|out| Folder::open(out, inputs)).transpose()?.unzip();
        let wanted = |format| folder.as_ref().filter(|_| request.formats.contains(&format));
        let mattes = wanted(Format::Mattes).map_or_else(Vec::new, |_| mattes::classes(knowledge));
        let mut endings = vec!["overlay"];
        endings.extend(wanted(Format::Mattes).map(|_| mattes::MATCH));
        endings.extend(mattes.iter().map(|(_, word)| word.as_str()));
        let extensions: &[&str] = if wanted(Format::Geotiff).is_some() { &["png", "tif"] } else { &["png"] };
        let plan = |folder| naming::plan(photos, &real, folder, &endings, extensions);
        let mut names = folder.as_ref().map_or_else(Vec::new, plan);
        if let Some(photo) =
            wanted(Format::Labelme).and_then(|folder| naming::flatten(&mut names, photos, &real, folder))
        {
            log::warn!(
                "`labelme --output` cannot tell namesakes such as {} apart. Open their JSON files instead, or export \
                 each folder of photos to a folder of its own",
                photo.display()
            );
        }
        // Where this run writes, an interrupted one may have left its drafts.
        let places: &Vec<PathBuf> = match &folder {
            Some(folder) => &names.iter().map(|name| folder.path.join(&name.stem)).collect(),
            None => &real,
        };
        let places: FxHashSet<&Path> =
            places.iter().filter_map(|path| path.parent()).chain(out.map(PathBuf::as_path)).collect();
        for place in places {
            files::sweep(place);
        }
        let mut sheets: Vec<Box<dyn Sheet>> = Vec::new();
        let title = || request.title.clone();
        sheets.extend(wanted(Format::Owl).map(|_| Box::new(Owl::new(knowledge)) as _));
        sheets.extend(wanted(Format::Csv).map(|_| Box::new(Table::new(knowledge, photos)) as _));
        sheets
            .extend(wanted(Format::Html).map(|_| Box::new(ContactSheet { title: title(), count: photos.len() }) as _));
        let mut streams = Streams::default();
        for (sheet, folder) in sheets.iter().zip(folder.iter().cycle()) {
            let mut draft = folder.begin(Path::new(sheet.file()))?;
            draft.write(sheet.head())?;
            streams.drafts.push(draft);
        }
        streams.coco = wanted(Format::Coco).map(|folder| Coco::begin(knowledge, folder)).transpose()?;
        for (format, file) in series::FILES {
            if let Some(folder) = wanted(format) {
                streams.series_drafts.push((format, folder.begin(Path::new(file))?));
            }
        }
        let masks = wanted(Format::Masks).or(wanted(Format::Geotiff));
        let masks = masks.map(|folder| Masks::begin(knowledge, folder, &names)).transpose()?;
        if let Some(folder) = NAMED.into_iter().find_map(wanted) {
            for (name, real) in names.iter().zip(&real) {
                name.keys().try_for_each(|name| folder.reserve(name, real))?;
            }
        }
        let uploaded = wanted(Format::Coco).map_or_else(Vec::new, |_| naming::uploaded(photos));
        let relative = photos.iter().map(|photo| photo.relative.clone()).collect();
        let positions = photos.iter().map(|photo| folder::path_key(&photo.path)).zip(0..).collect();
        let has_sidecars = request.formats.contains(&Format::Xmp);
        let resting_on_words = if has_sidecars { xmp::resting_on_words(knowledge.domain()) } else { Vec::new() };
        Ok(Self {
            knowledge,
            request,
            positions,
            real,
            names,
            relative,
            uploaded,
            folder,
            masks,
            mattes,
            resting_on_words,
            sheets,
            streams: Mutex::new(streams),
        })
    }

    /// Exports `count` photos on all cores. `label` hands over each plot of the one at a position, and `each` gets them
    /// in order. A run that is stopped leaves the earlier files of the whole run in place.
    pub fn run<E: std::error::Error + Send + 'static>(
        self,
        count: usize,
        label: impl Fn(usize, &mut dyn FnMut(Labelled)) -> Result<(), E> + Sync,
        stage: Stage,
        watch: &Watch,
        mut each: impl FnMut(Annotation),
    ) -> Result<Exported, Error> {
        let mut report = Exported::default();
        let mut done = 0;
        let prepare = |labelled| match labelled {
            Labelled::Whole(reasoned) => (self.prepare(&reasoned.annotation, Some(&reasoned)), reasoned.annotation),
            Labelled::Tiled(annotation) => (self.prepare(&annotation, None), *annotation),
        };
        let work = |position| {
            let mut plots = Vec::new();
            label(position, &mut |labelled| plots.push(prepare(labelled))).map(|()| plots)
        };
        parallel::in_order((0..count).take_while(|_| !watch.is_stopped()), work, |result| -> Result<(), Error> {
            match result {
                // The run was stopped within this photo.
                Ok(plots) if plots.is_empty() => return Ok(()),
                Ok(plots) => {
                    for (mut prepared, annotation) in plots {
                        report.changes.append(&mut prepared.changes);
                        for error in self.record(prepared, &annotation)? {
                            report.skipped += 1;
                            watch.skip(&error);
                        }
                        each(annotation);
                    }
                    report.photos += 1;
                }
                Err(error) => {
                    report.skipped += 1;
                    watch.skip(&error);
                }
            }
            done += 1;
            watch.progress(stage, done, count);
            Ok(())
        })?;
        Ok(Exported { files: if done < count { Vec::new() } else { self.finish()? }, ..report })
    }

    /// Writes a photo's own files. One that [`Exporter::new`] was not told of is passed over.
    fn prepare(&self, annotation: &Annotation, reasoned: Option<&Reasoned>) -> Prepared {
        let mut prepared = Prepared::default();
        let Some(&position) = self.positions.get(&folder::path_key(&annotation.path)) else { return prepared };
        let out = self.folder.as_ref().map(|folder| (folder, &self.names[position]));
        let real_folder = self.folder.as_ref().map_or(Path::new(""), |folder| &folder.real);
        let mut subject = Subject::new(
            annotation,
            self.knowledge.domain(),
            &self.real[position],
            &self.relative[position],
            real_folder,
        );
        subject.reasoned = reasoned;
        subject.is_self_contained = self.request.self_contained;
        let wants = |format| self.request.formats.contains(&format);
        if let Some((folder, name)) = out {
            if NAMED.into_iter().any(wants) {
                prepared.attempt(folder.claim(name, subject.real));
            }
            let mut write = |file: PathBuf, bytes: Result<Vec<u8>, Error>| {
                prepared.attempt(bytes.and_then(|bytes| folder.write(&file, &bytes)));
            };
            if let Some(masks) = self.masks.as_ref().filter(|_| wants(Format::Masks)) {
                write(name.with("png"), masks.png(&subject));
            }
            if let Some(masks) = self.masks.as_ref().filter(|_| wants(Format::Geotiff)) {
                write(name.with("tif"), masks.geotiff(&subject));
            }
            for (class, word) in &self.mattes {
                write(name.with(&format!("{word}.png")), mattes::of_class(&subject, *class));
            }
            if let Some(reasoned) = reasoned
                && let Some(regions) = reasoned.matched.as_ref().filter(|_| wants(Format::Mattes))
            {
                write(name.with(&format!("{}.png", mattes::MATCH)), mattes::of_match(&subject, reasoned, regions));
            }
            if wants(Format::Overlay) {
                write(name.with("overlay.png"), overlay::png(&subject));
            }
            if wants(Format::Labelme) {
                write(name.labelme(), labelme::json(&subject, &name.labelme()));
            }
        }
        if let Some(reasoned) = reasoned.filter(|_| wants(Format::Xmp)) {
            let changes = xmp::write(reasoned, subject.domain, &self.resting_on_words, out, &self.request);
            prepared.changes = prepared.attempt(changes).unwrap_or_default();
        }
        if wants(Format::Coco) {
            prepared.coco = prepared.attempt(coco::Entry::new(&subject, &self.uploaded[position]));
        }
        for sheet in &self.sheets {
            let entry = prepared.attempt(sheet.entry(&subject));
            prepared.entries.push(entry.unwrap_or_default());
        }
        prepared
    }

    /// Adds a photo to the files of the whole run. Returns what failed for this photo alone; an error ends the run.
    fn record(&self, prepared: Prepared, annotation: &Annotation) -> Result<Vec<Error>, Error> {
        let mut streams = self.streams.lock().expect("nothing panics while it holds the lock");
        streams.drafts.iter_mut().zip(prepared.entries).try_for_each(|(draft, entry)| draft.write(entry))?;
        streams.coco.iter_mut().zip(prepared.coco).try_for_each(|(coco, entry)| coco.add(entry))?;
        if !streams.series_drafts.is_empty() {
            streams.series.add(annotation);
        }
        Ok(prepared.errors)
    }

    /// Puts the files of the whole run in place, and returns their paths. Without this, the earlier ones stay.
    fn finish(self) -> Result<Vec<PathBuf>, Error> {
        let Some(folder) = &self.folder else { return Ok(Vec::new()) };
        let Streams { drafts, coco, series, series_drafts } =
            self.streams.into_inner().expect("nothing panics while it holds the lock");
        let close = |(mut draft, foot): (Draft, &str)| {
            draft.write(foot)?;
            folder.finish(draft)
        };
        drafts
            .into_iter()
            .zip(self.sheets.iter().map(|sheet| sheet.foot()))
            .map(close)
            .chain(coco.map(|coco| coco.finish(folder)))
            .chain(
                series_drafts.into_iter().map(|(format, draft)| close((draft, &series.text(format, self.knowledge)))),
            )
            .collect()
    }
}

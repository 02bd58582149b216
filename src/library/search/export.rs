//! What a search found, as other tools' files.

use std::path::{Path, PathBuf};

use super::keywords::Keyworder;
use crate::export::{Exported, Exporter, Format, Labelled, Request, Source};
use crate::library::{Edition, Error, Found, Library, Result, Stage, Watch};

impl Library {
    /// Exports what a search found, as if the indexed folders had been annotated. Sidecars also get the photos' sure
    /// subjects, and what the search asked for and found.
    pub fn export(&self, found: &Found, request: Request, edition: &Edition, watch: &Watch) -> Result<Exported> {
        let wants_keywords = request.formats.contains(&Format::Xmp);
        if edition.keywords.is_some() && !wants_keywords {
            return Err(Error::KeywordsWithoutSidecars);
        } else if request.formats.is_empty() {
            return Ok(Exported::default());
        }
        let annotator = edition.in_classes.as_ref().map_or_else(|| edition.annotator(), Ok)?;
        let folders = self.folders()?;
        let for_mattes = found.query.as_ref().filter(|_| request.formats.contains(&Format::Mattes));
        let keyworder = wants_keywords.then(|| Keyworder::new(self, edition, found.query.as_ref(), &request));
        let keyworder = keyworder.transpose()?;
        let source = |path: &Path| {
            let mut starts = folders.iter().map(PathBuf::as_path).chain(path.parent());
            let relative = starts.find_map(|start| path.strip_prefix(start).ok()).unwrap_or(path);
            Source { path: path.to_owned(), relative: relative.to_owned() }
        };
        let sources: Vec<Source> = found.files.iter().map(|(_, path)| source(path)).collect();
        let label = |position: usize, export: &mut dyn FnMut(Labelled)| -> Result<()> {
            let (hit, path) = &found.files[position];
            let analysed = self.analysed_at(hit.photo, path, edition)?;
            let mut reasoned = annotator.reason(&analysed, None)?;
            reasoned.annotation.taken =
                self.read(|tables| tables.metadata_at(hit.photo, path))?.and_then(|metadata| metadata.taken);
            if let Some(query) = for_mattes {
                reasoned.matched =
                    Some(self.explain_file(hit.photo, path, query)?.regions.iter().map(|region| region.id).collect());
            }
            if let Some(keyworder) = &keyworder {
                reasoned.findings = keyworder.findings(hit.photo, &analysed, &reasoned)?;
            }
            export(Labelled::Whole(reasoned.into()));
            Ok(())
        };
        let exporter = Exporter::new(annotator.knowledge(), request, &sources)?;
        Ok(exporter.run(sources.len(), label, Stage::Exporting, watch, drop)?)
    }
}

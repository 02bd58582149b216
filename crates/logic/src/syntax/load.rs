//! Recognises a document's syntax by its content, and follows its imports to local files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use horned_catalog::Catalog;
use horned_owl::io::{ResourceType, detect_format};
use oxrdfio::RdfFormat;
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashSet;

use super::tokens::{Token, Tokens};
use super::{Document, Sink, Source, Syntax, functional, manchester, rdf, xml};
use crate::error::NESTING_LIMIT;
use crate::model::{Component, Import};
use crate::{Error, Result};

/// Where Protégé notes which file holds which ontology.
const CATALOG: &str = "catalog-v001.xml";
const EXTENSIONS: [&str; 6] = ["ofn", "owl", "owx", "rdf", "ttl", "omn"];

/// Hands the axioms of a file and of its imports to `sink`, and describes the file itself.
pub fn read_file(path: &Path, sink: &mut Sink) -> Result<Arc<Source>> {
    Loader::default().file(path, sink)
}

/// The other files that reading a file takes: its imports, theirs, and the catalogs that locate them.
pub fn imported_files(path: &Path) -> Result<Vec<PathBuf>> {
    let mut loader = Loader::default();
    loader.file(path, &mut |_, _| Ok(()))?;
    Ok(loader.imported.into_iter().collect())
}

/// Like [`read_file`], for text that has no folder to import from.
pub fn read_text(text: &str, name: &str, sink: &mut Sink) -> Result<Arc<Source>> {
    Loader::default().text(text.trim_start_matches('\u{feff}'), name, None, sink)
}

#[derive(Default)]
struct Loader {
    files: FxHashSet<PathBuf>,
    /// The files that imports have needed, by the paths that led to them.
    imported: BTreeSet<PathBuf>,
    /// The IRIs of the ontologies that have been begun.
    ontologies: FxHashSet<String>,
    properties: rdf::Properties,
    depth: usize,
}

impl Loader {
    fn file(&mut self, path: &Path, sink: &mut Sink) -> Result<Arc<Source>> {
        let file = path.display().to_string();
        let bytes = std::fs::read(path).map_err(|source| Error::Read { file: file.clone(), source })?;
        self.files.extend(path.canonicalize());
        match encoding_rs::UTF_8.decode(&bytes) {
            (text, _, false) => self.text(&text, &file, path.parent(), sink),
            (_, _, true) => Err(Error::Encoding { file }),
        }
    }

    fn text(&mut self, text: &str, name: &str, folder: Option<&Path>, sink: &mut Sink) -> Result<Arc<Source>> {
        let syntax = recognise(text).ok_or_else(|| Error::UnknownSyntax { file: name.into() })?;
        let document = Document { text, name, syntax };
        let translation = match syntax {
            Syntax::Functional => None,
            Syntax::OwlXml => Some(xml::translate(document)?),
            Syntax::Manchester => Some(manchester::translate(document)?),
            Syntax::RdfXml | Syntax::Turtle => {
                // What a triple means depends on declarations, which may be in the imports.
                let graph = rdf::Graph::parse(document)?;
                for import in graph.imports() {
                    self.import(import, &graph.source, folder, sink)?;
                }
                Some(graph.translate(&mut self.properties)?)
            }
        };
        let document = Document { text: translation.as_deref().unwrap_or(text), ..document };
        functional::read(document, &mut |axiom, source| match &axiom.component {
            Component::Import(Import(import)) => self.import(import, source, folder, sink),
            component => {
                self.properties.note(component);
                sink(axiom, source)
            }
        })
    }

    fn import(&mut self, import: &str, importer: &Source, folder: Option<&Path>, sink: &mut Sink) -> Result<()> {
        self.ontologies.extend(importer.names().map(String::from));
        if !self.ontologies.insert(bare(import).into()) {
            return Ok(());
        }
        let missing = || Error::Import { file: importer.name.clone(), import: import.into() };
        let (path, is_guess) = locate(import, folder.ok_or_else(missing)?)?.ok_or_else(missing)?;
        if path.canonicalize().is_ok_and(|path| self.files.contains(&path)) {
            return if is_guess { Err(missing()) } else { Ok(()) };
        }
        if self.depth == NESTING_LIMIT {
            return Err(Error::TooDeep { file: importer.name.clone() });
        }
        self.imported.insert(path.clone());
        self.imported.extend(folder.map(|folder| folder.join(CATALOG)).filter(|catalog| catalog.is_file()));
        self.depth += 1;
        let imported = self.file(&path, sink)?;
        self.depth -= 1;
        self.ontologies.extend(imported.names().map(String::from));
        let is_named = imported.names().any(|name| name == bare(import));
        if is_guess && !is_named { Err(missing()) } else { Ok(()) }
    }
}

impl Source {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.iri.iter().chain(&self.version).map(|iri| bare(iri))
    }
}

fn bare(iri: &str) -> &str {
    iri.trim_end_matches(['#', '/'])
}

fn recognise(text: &str) -> Option<Syntax> {
    match Tokens::new(text, 0).current {
        Token::Open("Prefix" | "Ontology") | Token::End => Some(Syntax::Functional),
        Token::Word(word) if ["prefix", "base"].iter().any(|start| word.eq_ignore_ascii_case(start)) => {
            Some(Syntax::Turtle)
        }
        _ => match detect_format(text.as_bytes())? {
            (ResourceType::OWX, _) => Some(Syntax::OwlXml),
            (ResourceType::OMN, _) => Some(Syntax::Manchester),
            (ResourceType::RDF, Some(RdfFormat::RdfXml)) => Some(Syntax::RdfXml),
            (ResourceType::RDF, _) => Some(Syntax::Turtle),
            _ => None,
        },
    }
}

/// The file for an import, and whether only a likeness of names speaks for it.
fn locate(import: &str, folder: &Path) -> Result<Option<(PathBuf, bool)>> {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let by_uri = |uri: &str| match uri.strip_prefix("file:") {
        Some(path) => {
            folder.join(decoded(path.strip_prefix("//localhost").or(path.strip_prefix("//")).unwrap_or(path)))
        }
        None => folder.join(decoded(uri)),
    };
    let mut stated = Vec::new();
    let catalog = folder.join(CATALOG);
    if catalog.is_file() {
        let file = catalog.display().to_string();
        let text = std::fs::read_to_string(&catalog).map_err(|source| Error::Read { file: file.clone(), source })?;
        // With no base, an entry comes back as the URI that was written.
        let catalog = Catalog::from_str(&text, "").map_err(|error| Error::Syntax {
            file,
            syntax: "as an XML catalog",
            problem: error.to_string(),
        })?;
        stated.extend(catalog.resolve(import).map(|uri| by_uri(&uri.to_string_lossy())));
    }
    let name = decoded(bare(import).rsplit(['/', ':']).next().unwrap_or_default());
    stated.push(by_uri(import));
    let mut guesses = vec![folder.join(&name)];
    guesses.extend(EXTENSIONS.map(|extension| folder.join(format!("{name}.{extension}"))));
    let candidates = stated.into_iter().map(|path| (path, false)).chain(guesses.into_iter().map(|path| (path, true)));
    Ok(candidates.into_iter().find(|(path, _)| path.is_file()))
}

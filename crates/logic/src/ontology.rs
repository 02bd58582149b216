//! An ontology: axioms in the order of their files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Result;
use super::model::Axiom;
use super::syntax::{self, Source};

/// An ontology with its imports merged in.
#[derive(Clone, Debug, Default)]
pub struct Ontology {
    /// The ontology's IRI, if it has one.
    pub iri: Option<String>,
    /// Prefix names, without the colon, and what they stand for.
    pub prefixes: Vec<(String, String)>,
    axioms: Vec<Axiom>,
    /// The document of each axiom that was read; those pushed later have none.
    sources: Vec<Arc<Source>>,
}

impl Ontology {
    /// An empty ontology.
    pub fn new(iri: impl Into<String>) -> Self {
        Self { iri: Some(iri.into()), ..Self::default() }
    }

    /// Reads a file in any of the five syntaxes, and the local files that it imports.
    pub fn read(path: &Path) -> Result<Self> {
        Self::collect(|sink| syntax::read_file(path, sink))
    }

    /// The other files that [`Ontology::read`] needs for a file: its imports, and the catalogs that locate them.
    pub fn imported_files(path: &Path) -> Result<Vec<PathBuf>> {
        syntax::imported_files(path)
    }

    /// Reads text in any of the five syntaxes. Errors call it `name`. It may not import anything.
    pub fn parse(text: &str, name: &str) -> Result<Self> {
        Self::collect(|sink| syntax::read_text(text, name, sink))
    }

    fn collect(read: impl FnOnce(&mut syntax::Sink) -> Result<Arc<Source>>) -> Result<Self> {
        let mut axioms = Vec::new();
        let mut sources = Vec::new();
        let root = read(&mut |axiom, source| {
            axioms.push(axiom);
            sources.push(source.clone());
            Ok(())
        })?;
        Ok(Self { iri: root.iri.clone(), prefixes: root.prefixes.clone(), axioms, sources })
    }

    /// Lets `name:` stand for `iri` in what is written. The default prefix has the empty name.
    pub fn add_prefix(&mut self, name: impl Into<String>, iri: impl Into<String>) {
        let name = name.into();
        self.prefixes.retain(|(known, _)| *known != name);
        self.prefixes.push((name, iri.into()));
    }

    /// Adds an axiom at the end.
    pub fn push(&mut self, axiom: impl Into<Axiom>) {
        self.axioms.push(axiom.into());
    }

    /// Removes the axioms that `keep` refuses.
    pub fn retain(&mut self, keep: impl FnMut(&Axiom) -> bool) {
        let kept: Vec<bool> = self.axioms.iter().map(keep).collect();
        let mut axioms = kept.iter();
        let mut sources = kept.iter();
        self.axioms.retain(|_| axioms.next() == Some(&true));
        self.sources.retain(|_| sources.next() == Some(&true));
    }

    /// Every axiom, declaration and annotation.
    pub fn axioms(&self) -> &[Axiom] {
        &self.axioms
    }

    /// Hands each axiom to `visit`, with the document that errors should name for it.
    pub(super) fn visit(&self, mut visit: impl FnMut(&Axiom, &Arc<Source>) -> Result<()>) -> Result<()> {
        let name = self.iri.clone().unwrap_or_else(|| "the ontology".into());
        let this_source = Arc::new(Source { name, prefixes: self.prefixes.clone(), ..Source::default() });
        let sources = self.sources.iter().chain(std::iter::repeat(&this_source));
        self.axioms.iter().zip(sources).try_for_each(|(axiom, source)| visit(axiom, source))
    }
}

//! From the options that the command, the page and Python take, to a query.

use std::path::Path;

use crate::knowledge::{KnowledgeBase, Setup, class_names};
use crate::library::{Edition, Library, PhotoId, Query, Result};

/// What to search for. The default finds every photo.
#[derive(Clone, Copy, Debug, Default)]
pub struct SearchOptions<'a> {
    /// The text of the query.
    pub text: Option<&'a str>,
    /// A photo to rank the matches by: see [`Query::like`].
    pub like: Option<Reference<'a>>,
    /// Whether to stop where photos are no longer like that one: see [`Query::similar_to`].
    pub only_similar: bool,
    /// Whether to go on past the matches: see [`Query::nearest`].
    pub nearest: bool,
    /// Whether to give one photo of each burst: see [`Query::stacked`].
    pub stacked: bool,
}

/// The photo of a query by example.
#[derive(Clone, Copy, Debug)]
pub enum Reference<'a> {
    /// Any file.
    File(&'a Path),
    /// A photo of the library.
    Photo(PhotoId),
}

impl Library {
    /// The edition to search this library with. `classes` are as [`class_names`] reads them, and `keywords` are for
    /// [`Edition::with_keywords`].
    pub fn search_edition(
        &self,
        base: &KnowledgeBase,
        setup: &Setup,
        classes: Option<&[String]>,
        keywords: Option<&[String]>,
    ) -> Result<Edition> {
        let mut edition = Edition::load(base, &self.setup(setup)?)?;
        if let Some(classes) = classes {
            edition = edition.with_classes(&class_names(classes)?)?;
        }
        if let Some(keywords) = keywords {
            edition = edition.with_keywords(keywords);
        }
        Ok(edition)
    }

    /// The query that some options ask for.
    pub fn query_with(&self, options: SearchOptions, edition: &Edition) -> Result<Query> {
        let mut query = match options.text {
            Some(text) => self.query(text, edition)?,
            None => Query::everything(edition),
        };
        if let Some(reference) = options.like {
            let photo = match reference {
                Reference::File(path) => self.analysed_file(path, edition)?,
                Reference::Photo(photo) => self.analysed(photo, edition)?,
            };
            query = if options.only_similar { query.similar_to(&photo)? } else { query.like(&photo)? };
        }
        if options.nearest {
            query = query.nearest();
        }
        Ok(if options.stacked { query.stacked() } else { query })
    }
}

//! The options that go with any command.

use std::path::PathBuf;
use std::sync::Arc;

use crate::analysis::Quality;
use crate::annotate::Annotator;
use crate::knowledge::{self, KnowledgeBase, Setup};
use clap::ValueEnum;

use super::progress;

#[derive(Clone, Copy, ValueEnum)]
enum QualityName {
    Fast,
    Best,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Options {
    /// The knowledge base [default: kb in $ONTOPIC_HOME, or in your data folder]
    #[arg(long, global = true, value_name = "DIR")]
    kb: Option<PathBuf>,
    /// The photo library [default: library.db in $ONTOPIC_HOME, or in your data folder]
    #[arg(long, global = true, value_name = "FILE")]
    library: Option<PathBuf>,
    /// Use only the papers' features: less accurate, but it needs no download
    #[arg(long, global = true)]
    pub classic: bool,
    /// Leave out search in any words, and its model of 1.5 GB
    #[arg(long, global = true)]
    no_words: bool,
    /// `best` has finer outlines and finds more small things, and takes six times as long
    #[arg(long, global = true, value_enum, default_value = "fast")]
    quality: QualityName,
    /// A local copy of facebook/dinov2-small's model.safetensors
    #[arg(long, global = true, value_name = "FILE")]
    model: Option<PathBuf>,
    /// How many cores to use [default: all]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

impl Options {
    pub fn kb(&self) -> PathBuf {
        self.kb.clone().unwrap_or_else(|| crate::home().join("kb"))
    }

    pub fn library(&self) -> PathBuf {
        self.library.clone().unwrap_or_else(|| crate::home().join("library.db"))
    }

    pub fn quality(&self) -> Quality {
        match self.quality {
            QualityName::Fast => Quality::Fast,
            QualityName::Best => Quality::Best,
        }
    }

    pub fn setup(&self) -> Setup {
        let mut setup = Setup::default();
        setup.classic = self.classic;
        setup.quality = self.quality();
        setup.model = self.model.clone();
        setup.no_words = self.no_words;
        setup.on_download = Some(Arc::new(progress::download()));
        setup.on_examples = Some(Arc::new(progress::photos("Studying examples")));
        setup
    }

    /// The knowledge base to read. A mistyped `--kb` must not give the shipped one's answers.
    pub fn knowledge_base(&self) -> anyhow::Result<KnowledgeBase> {
        match &self.kb {
            Some(folder) if !folder.is_dir() => Err(knowledge::Error::Missing(folder.clone()).into()),
            _ => Ok(KnowledgeBase::at(self.kb())),
        }
    }

    pub fn annotator(&self) -> anyhow::Result<Annotator> {
        Ok(Annotator::new(&self.knowledge_base()?, &self.setup())?)
    }
}

/// Parses whole numbers with commas between them.
pub fn numbers<const N: usize>(text: &str) -> Result<[u32; N], String> {
    let parsed: Option<Vec<u32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    parsed
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or_else(|| format!("give {N} whole numbers of pixels, with commas between them"))
}

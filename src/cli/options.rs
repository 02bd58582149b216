//! The options that go with any command.

use std::path::PathBuf;

use clap::ValueEnum;
use ontopic::analysis::Quality;
use ontopic::appearance::Network;
use ontopic::files;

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
    /// `best` is about a point more accurate, and takes eight times as long
    #[arg(long, global = true, value_enum, default_value = "fast")]
    quality: QualityName,
    /// A local copy of facebook/dinov2-small's model.safetensors
    #[arg(long, global = true, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// How many cores to use [default: all]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

impl Options {
    pub fn kb(&self) -> PathBuf {
        self.kb.clone().unwrap_or_else(|| files::home().join("kb"))
    }

    pub fn library(&self) -> PathBuf {
        self.library.clone().unwrap_or_else(|| files::home().join("library.db"))
    }

    pub fn quality(&self) -> Quality {
        match self.quality {
            QualityName::Fast => Quality::Fast,
            QualityName::Best => Quality::Best,
        }
    }

    /// Loads the network, with a progress bar if it has to be downloaded.
    pub fn network(&self) -> anyhow::Result<Network> {
        Ok(Network::load(self.model.as_deref(), &progress::download())?)
    }
}

//! `ontopic init`

use std::io::Write;
use std::path::PathBuf;

use crate::knowledge::KnowledgeBase;

use super::Options;
use super::outcome::Outcome;

/// What a new knowledge base starts from.
#[derive(clap::Args)]
pub struct Origin {
    /// Start empty, and not from the shipped landscape knowledge base. An existing one is refused
    #[arg(long)]
    from_scratch: bool,
    /// The domain ontology to start from
    #[arg(long, value_name = "FILE", requires = "from_scratch")]
    ontology: Option<PathBuf>,
}

impl Origin {
    pub fn knowledge_base(&self, options: &Options) -> anyhow::Result<KnowledgeBase> {
        if self.from_scratch {
            Ok(KnowledgeBase::from_scratch(options.kb(), self.ontology.as_deref())?)
        } else {
            Ok(KnowledgeBase::at(options.kb()))
        }
    }
}

/// Create the knowledge base, with a domain.ofn to edit
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ontopic init\n  ontopic init --kb harbour --from-scratch --ontology harbour.ofn")]
pub struct Arguments {
    #[command(flatten)]
    origin: Origin,
}

pub fn run(arguments: &Arguments, options: &Options) -> anyhow::Result<Outcome> {
    let base = arguments.origin.knowledge_base(options)?;
    base.init(&options.setup())?;
    writeln!(
        std::io::stdout(),
        "The knowledge base is in {}. Edit domain.ofn there; changes take effect at once.",
        base.folder().display()
    )?;
    Ok(Outcome::Done)
}

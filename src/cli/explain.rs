//! `ontopic explain`

use std::io::Write;
use std::path::PathBuf;

use super::Options;
use super::options::numbers;
use super::outcome::Outcome;

/// Say why regions have their labels
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ontopic explain bay.jpg --at 800,900")]
pub struct Arguments {
    /// The photo
    photo: PathBuf,
    /// Only the region at this pixel of the upright photo
    #[arg(long, value_name = "X,Y", value_parser = numbers::<2>)]
    at: Option<[u32; 2]>,
    /// Also write the facts and axioms that entail its types, as an ontology in functional syntax
    #[arg(long, value_name = "FILE")]
    proof: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, options: &Options) -> anyhow::Result<Outcome> {
    let annotator = options.annotator()?;
    let reasoned = annotator.reason(&annotator.analyse_file(&arguments.photo)?, None)?;
    if let Some(file) = &arguments.proof {
        let is_ours = |text: String| text.is_empty() || text.contains("<https://ontopic.example/proof>");
        anyhow::ensure!(
            !file.is_file() || std::fs::read_to_string(file).is_ok_and(is_ours),
            "{} is not a proof, and was left as it is. Name another file",
            file.display()
        );
        let region =
            arguments.at.map(|[x, y]| reasoned.explain_at(x, y)).transpose()?.map(|explained| explained.region);
        super::gallery::save(file, reasoned.proof(region).to_functional())?;
    }
    let mut out = std::io::stdout().lock();
    if let Some([x, y]) = arguments.at {
        write!(out, "{}", reasoned.explain_at(x, y)?)?;
    } else {
        reasoned
            .telling_segments()
            .into_iter()
            .try_for_each(|segment| writeln!(out, "{}", reasoned.explain(segment)))?;
        reasoned.explain_scenes().iter().try_for_each(|scene| write!(out, "The photo is a {scene}"))?;
    }
    Ok(Outcome::Done)
}

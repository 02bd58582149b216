//! `ontopic concepts`

use std::io::{self, Write};

use ontopic::knowledge::{Census, ConceptId, Kind};

use super::{Options, Outcome, counted};

/// List the concepts with their examples, and check the ontology
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ontopic concepts")]
pub struct Arguments {}

pub fn run(options: &Options) -> anyhow::Result<Outcome> {
    let census = options.knowledge_base()?.census()?;
    let (mut out, domain) = (io::stdout().lock(), &census.domain);
    for name in domain.orphans().map(|id| domain.name(id)) {
        let remedy = format!("Give its class the synonym \"{name}\" (skos:altLabel), or run `ontopic forget`");
        writeln!(io::stderr(), "warning: {name} was learned, but the domain ontology no longer has it. {remedy}")?;
    }
    let heading = |id| match domain.concept(id).kind {
        Kind::Scene => "Scenes",
        Kind::NonConcept(_) => "Non-concepts",
        _ => "Concepts",
    };
    for title in ["Concepts", "Scenes", "Non-concepts"] {
        let mut listed: Vec<ConceptId> =
            domain.ids().skip(1).filter(|&id| heading(id) == title && !census.hidden.contains(&id)).collect();
        listed.sort_by_key(|&id| domain.name(id).to_lowercase());
        if !listed.is_empty() || title == "Concepts" {
            writeln!(out, "{title}")?;
        }
        let is_root = |id: &&ConceptId| !domain.concept(**id).parents.iter().any(|parent| listed.contains(parent));
        listed.iter().filter(is_root).try_for_each(|&root| write_tree(&mut out, &census, &listed, root, 1))?;
    }
    Ok(Outcome::Done)
}

fn write_tree(
    out: &mut impl Write,
    census: &Census,
    listed: &[ConceptId],
    id: ConceptId,
    depth: usize,
) -> io::Result<()> {
    let concept = census.domain.concept(id);
    let notes = [
        (concept.kind == Kind::Logical).then(|| "logical".to_owned()),
        if let Kind::NonConcept(denied) = concept.kind {
            Some(format!("denies {}", census.domain.name(denied)))
        } else {
            None
        },
        Some(census.examples_of(id).count()).filter(|&count| count > 0).map(|count| counted(count, "example")),
        Some(census.shipped[id.index()]).filter(|&count| count > 0).map(|count| format!("{count} shipped")),
        (!concept.synonyms.is_empty()).then(|| format!("also {}", concept.synonyms.join(", "))),
    ];
    let line = format!(
        "{:<26}  {}",
        "  ".repeat(depth) + &concept.name,
        notes.into_iter().flatten().collect::<Vec<_>>().join("; ")
    );
    writeln!(out, "{}", line.trim_end())?;
    let mut children = listed.iter().filter(|&&child| census.domain.concept(child).parents.contains(&id));
    children.try_for_each(|&child| write_tree(out, census, listed, child, depth + 1))
}

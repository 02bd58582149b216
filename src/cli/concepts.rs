//! `ontopic concepts`

use std::io::{self, Write};

use crate::knowledge::{ConceptId, Inventory, Kind};

use super::outcome::Outcome;
use super::{Options, counted};

/// List the concepts with their examples, and check the ontology
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ontopic concepts")]
pub struct Arguments {}

pub fn run(options: &Options) -> anyhow::Result<Outcome> {
    let inventory = options.knowledge_base()?.inventory()?;
    let mut out = io::stdout().lock();
    let domain = &inventory.domain;
    for warning in inventory.warnings() {
        tell!("warning: {warning}");
    }
    let heading = |id| match domain.concept(id).kind {
        Kind::Scene if domain.concept(id).is_condition => "Conditions",
        Kind::Scene => "Scenes",
        _ if domain.concept(id).is_evidence => "Evidence",
        Kind::NonConcept(_) => "Non-concepts",
        _ => "Concepts",
    };
    for title in ["Concepts", "Scenes", "Conditions", "Evidence", "Non-concepts"] {
        let mut listed: Vec<ConceptId> =
            domain.ids().skip(1).filter(|&id| heading(id) == title && !inventory.hidden.contains(&id)).collect();
        listed.sort_by_key(|&id| domain.name(id).to_lowercase());
        if !listed.is_empty() || title == "Concepts" {
            writeln!(out, "{title}")?;
        }
        let is_root = |id: &&ConceptId| !domain.concept(**id).parents.iter().any(|parent| listed.contains(parent));
        listed.iter().filter(is_root).try_for_each(|&root| write_tree(&mut out, &inventory, &listed, root, 1))?;
    }
    Ok(Outcome::Done)
}

fn write_tree(
    out: &mut impl Write,
    inventory: &Inventory,
    listed: &[ConceptId],
    id: ConceptId,
    depth: usize,
) -> io::Result<()> {
    let concept = inventory.domain.concept(id);
    let notes = [
        (concept.kind == Kind::Logical).then(|| "logical".to_owned()),
        if let Kind::NonConcept(denied) = concept.kind {
            Some(format!("denies {}", inventory.domain.name(denied)))
        } else {
            None
        },
        Some(inventory.examples_of(id).count()).filter(|&count| count > 0).map(|count| counted(count, "example")),
        Some(inventory.shipped[id.index()]).filter(|&count| count > 0).map(|count| format!("{count} shipped")),
        (!concept.synonyms.is_empty()).then(|| format!("also {}", concept.synonyms.join(", "))),
    ];
    let line = format!(
        "{:<26}  {}",
        "  ".repeat(depth) + &concept.name,
        notes.into_iter().flatten().collect::<Vec<_>>().join("; ")
    );
    writeln!(out, "{}", line.trim_end())?;
    let mut children = listed.iter().filter(|&&child| inventory.domain.concept(child).parents.contains(&id));
    children.try_for_each(|&child| write_tree(out, inventory, listed, child, depth + 1))
}

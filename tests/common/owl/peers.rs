//! Runs Konclude and whelk on a file in functional syntax.

use std::path::Path;
use std::time::Duration;

use assert_cmd::Command;
use ontopic::logic::model::{NOTHING, THING};

use super::{Classes, Taxonomy};
use crate::common::repository;

const PATIENCE: Duration = Duration::from_secs(300);

/// Konclude's class hierarchy, with no types.
pub fn konclude_taxonomy(ontology: &Path) -> Taxonomy {
    konclude("classification", ontology)
}

/// Every type that Konclude derives for each individual, or `None` if it finds an inconsistency.
/// `owl:Thing` is left out, and so is an individual with no other type.
pub fn konclude_types(ontology: &Path) -> Option<Classes> {
    let taxonomy = konclude("realization", ontology);
    (!taxonomy.is_inconsistent).then_some(taxonomy.types)
}

fn konclude(task: &str, ontology: &Path) -> Taxonomy {
    let output = tempfile::NamedTempFile::new().unwrap();
    // With one worker, Konclude waits for ever.
    let mut command = Command::new("Konclude");
    command.args([task, "-w", "2", "-i"]).arg(ontology).arg("-o").arg(output.path()).timeout(PATIENCE);
    let log = String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap();
    if log.contains("is inconsistent") {
        return Taxonomy::parse(&format!("Ontology(EquivalentClasses(<{THING}> <{NOTHING}>))"));
    }
    // It complains of each declaration of an annotation property, which OWL requires, and reads on.
    let declared = std::fs::read_to_string(ontology).unwrap().matches("Declaration(AnnotationProperty(").count();
    let complaints = log.matches("Couldn't match parameters for 'Declaration'").count();
    assert!(log.matches("{error}").count() == complaints && complaints <= declared, "{log}");
    Taxonomy::parse(&std::fs::read_to_string(output.path()).unwrap())
}

/// Every type that whelk derives for each individual, in the form of [`konclude_types`].
pub fn whelk_types(ontology: &Path) -> Classes {
    let mut command = Command::new("python3");
    command.arg(repository("tests/external/whelk_types.py")).arg(ontology).timeout(PATIENCE);
    let mut types = Classes::new();
    for line in str::from_utf8(&command.assert().success().get_output().stdout).unwrap().lines() {
        let (individual, class) = line.split_once('\t').unwrap();
        types.entry(individual.into()).or_default().insert(class.into());
    }
    types
}

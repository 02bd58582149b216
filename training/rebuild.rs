//! Rebuilds the shipped knowledge base: `cargo run --release --example rebuild -- DATA`. See README.md beside this file.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use ontopic::knowledge::{KnowledgeBase, Setup};

const DATASETS: [&str; 2] = ["siftflow", "stanford"];

fn main() -> anyhow::Result<()> {
    let data = PathBuf::from(std::env::args_os().nth(1).context("name the folder that holds siftflow/ and stanford/")?);
    let (root, scratch) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir()?);
    let mut datasets = Vec::new();
    for name in DATASETS {
        let copy = scratch.path().join(name);
        for part in ["images", "masks"] {
            fs::create_dir_all(copy.join(part))?;
            let source = data.join(name).join("train").join(part);
            for file in fs::read_dir(&source).with_context(|| format!("cannot read {}", source.display()))? {
                let file = file?;
                fs::copy(file.path(), copy.join(part).join(file.file_name()))?;
            }
        }
        fs::copy(root.join(format!("training/labels/{name}.txt")), copy.join("labels.txt"))?;
        datasets.push(copy);
    }
    for (name, setup) in [("appearance", Setup::default()), ("classic", Setup::classic())] {
        let base = KnowledgeBase::from_scratch(scratch.path().join(name), Some(&root.join("tbox/landscape.ofn")))?;
        base.train(&datasets, None, None, &setup)?;
        fs::write(root.join(format!("tbox/{name}.layer")), base.frozen_layer(&setup)?)?;
    }
    Ok(())
}

//! Rebuilds the shipped knowledge base: `cargo run --release --example rebuild -- DATA`. See README.md beside this file.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use ontopic::knowledge::{KnowledgeBase, Setup};

const DATASETS: [&str; 2] = ["siftflow", "stanford"];

fn main() -> anyhow::Result<()> {
    let data = PathBuf::from(std::env::args_os().nth(1).context("name the folder that holds siftflow/ and stanford/")?);
    let (root, scratch) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir()?);
    let training = root.join("training");
    let mut datasets = vec![training.join("photos")];
    for name in DATASETS {
        let train = data.join(name).join("train");
        // Our regions come after the dataset's own masks, so that they overwrite those.
        for (masks, labels) in [(train.join("masks"), name), (training.join("regions").join(name), "regions")] {
            let dataset = scratch.path().join(datasets.len().to_string());
            assemble(&train.join("images"), &masks, &training.join(format!("labels/{labels}.txt")), &dataset)?;
            datasets.push(dataset);
        }
    }
    // Colour and texture cannot tell what Stanford's `foreground` is, and would take every tree for an animal.
    let without_stanford = &datasets[..datasets.len() - 2];
    for (name, setup, datasets) in
        [("appearance", Setup::default(), &datasets[..]), ("classic", Setup::classic(), without_stanford)]
    {
        let base = KnowledgeBase::from_scratch(scratch.path().join(name), Some(&root.join("tbox/landscape.ofn")))?;
        base.train(datasets, None, None, &setup)?;
        fs::write(root.join(format!("tbox/{name}.layer")), base.frozen_layer(&setup)?)?;
    }
    Ok(())
}

/// Makes a dataset of the masks, their photos and a label list.
fn assemble(photos: &Path, masks: &Path, labels: &Path, dataset: &Path) -> anyhow::Result<()> {
    let copy = |from: &Path, to: PathBuf| fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display()));
    fs::create_dir_all(dataset.join("images"))?;
    fs::create_dir_all(dataset.join("masks"))?;
    copy(labels, dataset.join("labels.txt"))?;
    for mask in fs::read_dir(masks).with_context(|| format!("cannot read {}", masks.display()))? {
        let mask = PathBuf::from(mask?.file_name());
        let photo = mask.with_extension("jpg");
        copy(&masks.join(&mask), dataset.join("masks").join(&mask))?;
        copy(&photos.join(&photo), dataset.join("images").join(&photo))?;
    }
    Ok(())
}

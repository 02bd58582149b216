//! Finer names for whole regions of the datasets' photos: this photo's water is a lake, and its relief a hill.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use image::GrayImage;
use ontopic::dataset::Dataset;

/// For each photo's name, the labels that it renames, and their new names.
type Renames<'a> = BTreeMap<&'a str, BTreeMap<&'a str, &'a str>>;

/// Writes a dataset of the renamed regions to `target`. Each line of `list` has a photo's name, a label and its new
/// name. The labels are those of the `sources`, of which a later one overwrites an earlier one.
pub fn write(list: &str, sources: &[PathBuf], target: &Path) -> anyhow::Result<()> {
    let mut renames = Renames::new();
    for line in list.lines() {
        let [photo, old, new] = *Vec::from_iter(line.split(' ')) else { anyhow::bail!("not three words: {line}") };
        renames.entry(photo).or_default().insert(old, new);
    }
    let names: BTreeSet<&str> = renames.values().flat_map(BTreeMap::values).copied().collect();
    let names: Vec<&str> = ["void"].into_iter().chain(names).collect();
    fs::create_dir_all(target.join("images"))?;
    fs::create_dir_all(target.join("masks"))?;
    fs::write(target.join("labels.txt"), names.join("\n"))?;

    let mut masks = BTreeMap::new();
    for source in sources {
        let dataset = Dataset::open(source)?;
        for index in 0..dataset.len() {
            let labelled = dataset.load(index, u32::MAX)?;
            let stem = labelled.path.file_stem().and_then(|stem| stem.to_str()).context("a photo has no name")?;
            let Some((&photo, renames)) = renames.get_key_value(stem) else { continue };
            fs::copy(&labelled.path, target.join(format!("images/{photo}.jpg")))?;
            let mask = masks.entry(photo).or_insert_with(|| GrayImage::new(labelled.mask.width, labelled.mask.height));
            for (pixel, &value) in mask.iter_mut().zip(&labelled.mask.values).filter(|&(_, &value)| value != 0) {
                let new = renames.get(dataset.labels()[usize::from(value) - 1].as_str());
                *pixel = names.iter().position(|name| Some(name) == new).unwrap_or(0) as u8;
            }
        }
    }
    for (photo, mask) in masks {
        mask.save(target.join(format!("masks/{photo}.png")))?;
    }
    Ok(())
}

//! Rebuilds the shipped knowledge base: `cargo run --release --example rebuild -- DATA`. See README.md beside this file.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use image::imageops::{self, FilterType};
use image::{GrayImage, Luma};
use ontopic::dataset::Dataset;
use ontopic::{KnowledgeBase, Setup};

const DATASETS: [&str; 2] = ["siftflow", "stanford"];

/// The datasets show rock from afar and in flat light, and photographers close up and in deep shadow.
const CLOSE_UP_LABEL: &str = "Rock";
/// Each copy's side as a part of the photo's, and the power to which it raises red, green and blue.
const CLOSE_UPS: [(f32, [f32; 3]); 5] = [
    (1.0, [1.7, 2.1, 1.7]),
    (0.7, [1.1, 1.6, 1.9]),
    (0.5, [1.2, 1.5, 1.3]),
    (0.4, [2.0, 2.6, 2.0]),
    (0.3, [1.3, 1.9, 1.6]),
];

fn main() -> anyhow::Result<()> {
    let data = PathBuf::from(std::env::args_os().nth(1).context("name the folder that holds siftflow/ and stanford/")?);
    let (root, scratch) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir()?);
    let training = root.join("training");
    let mut datasets = vec![training.join("photos"), scratch.path().join("close-ups")];

    for name in DATASETS {
        let train = data.join(name).join("train");
        // Our regions come after the dataset's own masks, so that they overwrite those.
        for (masks, labels) in [(train.join("masks"), name), (training.join("regions").join(name), "regions")] {
            let dataset = scratch.path().join(datasets.len().to_string());
            assemble(&train.join("images"), &masks, &training.join(format!("labels/{labels}.txt")), &dataset)?;
            if labels == "regions" {
                add_close_ups(&dataset, &datasets[1])?;
            }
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

/// Adds enlarged and darkened crops of the photos that are a quarter rock or more to the dataset `target`.
fn add_close_ups(source: &Path, target: &Path) -> anyhow::Result<()> {
    let dataset = Dataset::open(source)?;
    let rock = dataset.labels().iter().position(|label| label == CLOSE_UP_LABEL).context("no label is rock")? + 1;
    fs::create_dir_all(target.join("images"))?;
    fs::create_dir_all(target.join("masks"))?;
    fs::write(target.join("labels.txt"), format!("void\n{CLOSE_UP_LABEL}\n"))?;
    for index in 0..dataset.len() {
        let labelled = dataset.load(index, u32::MAX)?;
        let (width, height) = labelled.photo.pixels.dimensions();
        let is_rock = |x, y| usize::from(labelled.mask.values[(y * width + x) as usize]) == rock;
        let mask = GrayImage::from_fn(width, height, |x, y| Luma([is_rock(x, y).into()]));
        let area = |mask: &GrayImage| mask.iter().filter(|&&value| value != 0).count();
        for (copy, (part, powers)) in CLOSE_UPS.into_iter().enumerate().filter(|_| 4 * area(&mask) >= mask.len()) {
            let (w, h) = ((part * width as f32) as u32, (part * height as f32) as u32);
            let crop = |(x, y)| imageops::crop_imm(&mask, x, y, w, h).to_image();
            let corners = (0..=width - w).step_by(16).flat_map(|x| (0..=height - h).step_by(16).map(move |y| (x, y)));
            let (x, y) = corners.max_by_key(|&corner| area(&crop(corner))).unwrap_or_default();
            let pixels = imageops::crop_imm(&labelled.photo.pixels, x, y, w, h).to_image();
            let mut pixels = imageops::resize(&pixels, width, height, FilterType::Gaussian);
            for (value, power) in pixels.iter_mut().zip(powers.into_iter().cycle()) {
                *value = (255.0 * (f32::from(*value) / 255.0).powf(power)) as u8;
            }
            let name = format!("{}-{copy}.png", labelled.path.file_stem().unwrap_or_default().display());
            pixels.save(target.join("images").join(&name))?;
            imageops::resize(&crop((x, y)), width, height, FilterType::Nearest)
                .save(target.join("masks").join(&name))?;
        }
    }
    Ok(())
}

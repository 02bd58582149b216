//! Rebuilds the shipped knowledge base: `cargo run --release --example rebuild -- DATA [PART]...`.
//! See README.md beside this file.

mod cutouts;
mod kinds;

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

/// Colour and texture tell few of the finer concepts apart, so the classic layer learns only these from the zones.
const CLASSIC_ZONES: [&str; 3] = ["Sea", "River", "Lake"];
/// One zone in so many is shipped.
const ZONE_STEP: usize = 2;

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let data = PathBuf::from(arguments.next().context("name the folder that holds the datasets")?);
    let parts = Vec::from_iter(arguments);
    let scratch = tempfile::tempdir()?;
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let shipped = KnowledgeBase::at(scratch.path().join("shipped"));
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|asked| asked == part);
    if wants("words") {
        let list = fs::read_to_string(root.join("training/background.txt"))?;
        let background = list.split(',').map(|word| word.trim().to_owned()).filter(|word| !word.is_empty());
        fs::write(root.join("tbox/words.vectors"), shipped.frozen_words(&Vec::from_iter(background))?)?;
    }
    for (name, setup) in
        [("appearance", Setup::default()), ("classic", Setup::classic())].iter().filter(|layer| wants(layer.0))
    {
        let datasets = datasets(&data, &root.join("training"), &scratch.path().join(name), setup.classic)?;
        let base =
            KnowledgeBase::from_scratch(scratch.path().join(name).join("kb"), Some(&root.join("tbox/landscape.ofn")))?;
        base.train(&datasets, None, None, setup)?;
        fs::write(root.join(format!("tbox/{name}.layer")), base.frozen_layer(setup)?)?;
    }
    if wants("zones") {
        let photos = scratch.path().join("zones");
        assemble(&data, &root.join("training/zones"), "", &photos)?;
        let photos = fs::read_dir(photos.join("images"))?.map(|entry| Ok(entry?.path()));
        let mut photos = photos.collect::<std::io::Result<Vec<_>>>()?;
        photos.sort();
        fs::write(
            root.join("tbox/outdoor.zones"),
            KnowledgeBase::frozen_zones(&photos, ZONE_STEP, &Setup::default())?,
        )?;
    }
    Ok(())
}

/// Puts the datasets of one layer together in `scratch`.
fn datasets(data: &Path, training: &Path, scratch: &Path, classic: bool) -> anyhow::Result<Vec<PathBuf>> {
    let labels = |name: &str| -> anyhow::Result<String> {
        let list = fs::read_to_string(training.join(format!("labels/{name}.txt")))?;
        let coarser = |label| match label {
            "Relief" if classic => "Mountain",
            "BareTree" | "Object" | "Cloud" if classic => "void",
            _ if classic && name == "zones" && !CLASSIC_ZONES.contains(&label) => "void",
            _ => label,
        };
        Ok(list.lines().map(coarser).collect::<Vec<_>>().join("\n"))
    };
    let mut datasets = vec![training.join("photos"), scratch.join("close-ups"), scratch.join("zones")];
    assemble(data, &training.join("zones"), &labels("zones")?, &datasets[2])?;
    for name in DATASETS {
        let train = data.join(name).join("train");
        // Our regions come after the dataset's own masks, so that they overwrite those.
        for (masks, list) in [(train.join("masks"), name), (training.join("regions").join(name), "regions")] {
            let dataset = scratch.join(format!("{name}-{list}"));
            assemble(&train.join("images"), &masks, &labels(list)?, &dataset)?;
            if list == "regions" {
                add_close_ups(&dataset, &datasets[1])?;
            }
            // Colour and texture cannot tell what Stanford's `foreground` is, and would take every tree for an animal.
            datasets.extend((!classic || name != "stanford").then_some(dataset));
        }
    }
    if !classic {
        kinds::write(&fs::read_to_string(training.join("kinds.txt"))?, &datasets[3..], &scratch.join("kinds"))?;
        datasets.push(scratch.join("kinds"));
        let mut things = cutouts::read(&fs::read_to_string(training.join("cutouts.txt"))?, &data.join("stamps"))?;
        things.extend(cutouts::people(&scratch.join("stanford-regions"))?);
        let landscapes = scratch.join("siftflow-siftflow");
        let collages = scratch.join("collages");
        cutouts::write_collages(&things, &landscapes, &training.join("regions/siftflow"), &collages)?;
        datasets.push(collages);
    }
    Ok(datasets)
}

/// Makes a dataset of the masks below a folder, of the photos at the same places below another, and of a label list.
fn assemble(photos: &Path, masks: &Path, labels: &str, dataset: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(dataset.join("images"))?;
    fs::create_dir_all(dataset.join("masks"))?;
    fs::write(dataset.join("labels.txt"), labels)?;
    for mask in walkdir::WalkDir::new(masks) {
        let mask = mask?.into_path();
        if mask.is_file() {
            let below = mask.strip_prefix(masks)?;
            let photo = photos.join(below).with_extension("jpg");
            let name = PathBuf::from(below.to_string_lossy().replace(['/', '\\'], "-"));
            let unread = || format!("cannot read {}", photo.display());
            let size = image::image_dimensions(&photo).with_context(unread)?;
            let mask_size = image::image_dimensions(&mask)?;
            fs::copy(&photo, dataset.join("images").join(name.with_extension("jpg")))?;
            if mask_size == size {
                fs::copy(&mask, dataset.join("masks").join(name))?;
            } else {
                image::open(&mask)?
                    .resize_exact(size.0, size.1, FilterType::Nearest)
                    .save(dataset.join("masks").join(name))?;
            }
        }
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

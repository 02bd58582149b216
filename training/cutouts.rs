//! Collages of cut-out animals, vehicles, people and objects on landscapes. The datasets show few kinds, hardly a bird, and
//! little from nearby. Without these, a zebra or an aeroplane is unlike all that was learned.

use std::fs;
use std::path::Path;

use anyhow::Context;
use image::imageops::{self, FilterType};
use image::{GrayImage, Luma, Pixel, RgbImage, Rgba, RgbaImage};
use ontopic::dataset::Dataset;

/// The scenes of SIFT Flow that things are put into.
const SCENES: [&str; 4] = ["opencountry", "coast", "highway", "forest"];
/// Each cut-out is the subject of a collage at each of these sizes, as a share of the photo's side.
const SUBJECT_SIZES: [f32; 3] = [0.85, 0.55, 0.3];
/// Others stand in the distance, at these sizes.
const DISTANT_SIZES: [f32; 2] = [0.14, 0.07];
/// Darker copies blend in with a landscape, for most cut-outs were lit in a studio.
const LEAST_BRIGHTNESS: f32 = 0.65;

/// People are cut out of a photo if they cover this share of it, and this share of the box around them.
const LEAST_PEOPLE_COVER: f32 = 0.03;
const LEAST_PEOPLE_FILL: f32 = 0.3;
const PEOPLE_LABEL: &str = "Person";

pub struct Cutout {
    pixels: RgbaImage,
    label: String,
}

/// Reads pictures with transparent backgrounds. Each line of `list` has a label, and a file below `folder`.
pub fn read(list: &str, folder: &Path) -> anyhow::Result<Vec<Cutout>> {
    let mut cutouts = Vec::new();
    for (label, file) in list.lines().filter_map(|line| line.split_once(' ')) {
        let path = folder.join(file);
        let pixels = image::open(&path).with_context(|| format!("cannot read {}", path.display()))?.into_rgba8();
        cutouts.push(Cutout { pixels, label: label.to_owned() });
    }
    Ok(cutouts)
}

/// The people that a dataset's photos show large enough.
pub fn people(dataset: &Path) -> anyhow::Result<Vec<Cutout>> {
    let dataset = Dataset::open(dataset)?;
    let value = value_of(dataset.labels(), PEOPLE_LABEL)?;
    let mut cutouts = Vec::new();
    for index in 0..dataset.len() {
        let labelled = dataset.load(index, u32::MAX)?;
        let photo = &labelled.photo.pixels;
        let is_person = |x: u32, y: u32| labelled.mask.values[(y * photo.width() + x) as usize] == u16::from(value);
        let (columns, rows): (Vec<u32>, Vec<u32>) =
            photo.enumerate_pixels().map(|(x, y, _)| (x, y)).filter(|&(x, y)| is_person(x, y)).unzip();
        let extent = |places: &[u32]| Some(*places.iter().min()?..places.iter().max()? + 1);
        let Some((across, down)) = extent(&columns).zip(extent(&rows)) else { continue };
        let area = rows.len() as f32;
        if area >= LEAST_PEOPLE_COVER * labelled.mask.values.len() as f32
            && area >= LEAST_PEOPLE_FILL * (across.len() * down.len()) as f32
        {
            let pixels = RgbaImage::from_fn(across.len() as u32, down.len() as u32, |x, y| {
                let (x, y) = (across.start + x, down.start + y);
                let [red, green, blue] = photo[(x, y)].0;
                Rgba([red, green, blue, if is_person(x, y) { 255 } else { 0 }])
            });
            cutouts.push(Cutout { pixels, label: PEOPLE_LABEL.to_owned() });
        }
    }
    Ok(cutouts)
}

/// A label's value in the masks of a dataset with these labels.
fn value_of(labels: &[String], label: &str) -> anyhow::Result<u8> {
    let index = labels.iter().position(|known| known == label).with_context(|| format!("no label is {label}"))?;
    Ok(index as u8 + 1)
}

/// Writes the collages as the dataset `target`. Their backgrounds keep the labels that they have in `landscapes`, and
/// those that have a mask in `corrected` are left out.
pub fn write_collages(cutouts: &[Cutout], landscapes: &Path, corrected: &Path, target: &Path) -> anyhow::Result<()> {
    let dataset = Dataset::open(landscapes)?;
    let mut labels = dataset.labels().to_vec();
    for cutout in cutouts {
        if !labels.contains(&cutout.label) {
            labels.push(cutout.label.clone());
        }
    }
    let mut backgrounds = Vec::new();
    for index in 0..dataset.len() {
        let labelled = dataset.load(index, u32::MAX)?;
        let name = labelled.path.file_stem().unwrap_or_default().to_string_lossy();
        if SCENES.iter().any(|scene| name.starts_with(scene)) && !corrected.join(format!("{name}.png")).exists() {
            backgrounds.push(labelled);
        }
    }

    fs::create_dir_all(target.join("images"))?;
    fs::create_dir_all(target.join("masks"))?;
    fs::write(target.join("labels.txt"), format!("void\n{}\n", labels.join("\n")))?;
    let mut random = fastrand::Rng::with_seed(0);
    for (number, subject) in cutouts.iter().enumerate() {
        for (copy, size) in SUBJECT_SIZES.into_iter().enumerate() {
            let background = random.choice(&backgrounds).context("no photo can be a background")?;
            let mut photo = background.photo.pixels.clone();
            let values = background.mask.values.iter().map(|&value| value as u8).collect();
            let mut mask =
                GrayImage::from_raw(photo.width(), photo.height(), values).context("a mask has another size")?;
            let distant = DISTANT_SIZES.map(|size| (&cutouts[random.usize(..cutouts.len())], size));
            for (cutout, size) in distant.into_iter().chain([(subject, size)]) {
                let value = value_of(&labels, &cutout.label)?;
                paste(&cutout.pixels, value, size, &mut photo, &mut mask, &mut random);
            }
            photo.save(target.join(format!("images/cutout-{number}-{copy}.png")))?;
            mask.save(target.join(format!("masks/cutout-{number}-{copy}.png")))?;
        }
    }
    Ok(())
}

fn paste(
    cutout: &RgbaImage,
    value: u8,
    size: f32,
    photo: &mut RgbImage,
    mask: &mut GrayImage,
    random: &mut fastrand::Rng,
) {
    let (width, height) = cutout.dimensions();
    let scale = size * photo.width().min(photo.height()) as f32 / width.max(height) as f32;
    let scaled = |length: u32| (length as f32 * scale).ceil() as u32;
    let mut thing = imageops::resize(cutout, scaled(width), scaled(height), FilterType::Triangle);
    if random.bool() {
        imageops::flip_horizontal_in_place(&mut thing);
    }
    let brightness = LEAST_BRIGHTNESS + random.f32() * (1.0 - LEAST_BRIGHTNESS);
    let left = random.u32(..=photo.width() - thing.width());
    let room = photo.height() - thing.height();
    // Most things stand on the ground, and some fly.
    let top = random.u32(..=room).max(random.u32(..=room));
    for (x, y, pixel) in thing.enumerate_pixels() {
        let opacity = f32::from(pixel[3]) / 255.0;
        photo[(left + x, top + y)].apply2(&pixel.to_rgb(), |below, above| {
            (f32::from(below) * (1.0 - opacity) + f32::from(above) * brightness * opacity) as u8
        });
        if opacity > 0.5 {
            mask[(left + x, top + y)] = Luma([value]);
        }
    }
}

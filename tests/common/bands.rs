//! Pictures of flat horizontal bands, whose right labels are plain to see.

use image::{GrayImage, Luma, Rgb, RgbImage};
use serde_json::Value;

use super::{Sandbox, repository};

pub type Colour = [u8; 3];
pub const SKY: Colour = [140, 180, 250];
pub const SEA: Colour = [10, 40, 130];
pub const SAND: Colour = [240, 215, 130];
pub const GRASS: Colour = [40, 170, 30];
pub const ROCK: Colour = [90, 60, 40];
pub const SNOW: Colour = [250, 250, 250];
/// No dataset has these.
pub const PURPLE: Colour = [170, 30, 220];
pub const RED: Colour = [220, 20, 20];

pub const LANDSCAPE: [(&str, Colour); 6] =
    [("sky", SKY), ("sea", SEA), ("sand", SAND), ("grass", GRASS), ("rock", ROCK), ("snow", SNOW)];
const WIDTH: u32 = 90;
/// The height of each band.
pub const BAND: u32 = 20;

impl Sandbox {
    pub fn bands(&self, name: &str, colours: &[Colour]) {
        let path = self.write(name, "");
        RgbImage::from_fn(WIDTH, BAND * colours.len() as u32, |_, y| Rgb(colours[(y / BAND) as usize]))
            .save(path)
            .unwrap();
    }

    /// A mask folder with a photo for each row of `photos`, which lists its bands as positions in `labels`.
    pub fn band_dataset(&self, folder: &str, labels: &[(&str, Colour)], photos: &[Vec<usize>]) {
        self.write(
            format!("{folder}/labels.txt"),
            labels.iter().fold("void\n".to_owned(), |list, (name, _)| list + name + "\n"),
        );
        for (index, bands) in photos.iter().enumerate() {
            let name = format!("{folder}/images/{index}.png");
            self.bands(&name, &bands.iter().map(|&band| labels[band].1).collect::<Vec<_>>());
            // A trained photo gets its own labels back, so no other picture may be the very same.
            let mut photo = image::open(self.path(&name)).unwrap().into_rgb8();
            photo[(folder.len() as u32, 0)][2] ^= 1;
            photo.save(self.path(&name)).unwrap();
            let mask = GrayImage::from_fn(WIDTH, BAND * bands.len() as u32, |_, y| {
                Luma([bands[(y / BAND) as usize] as u8 + 1])
            });
            mask.save(self.write(format!("{folder}/masks/{index}.png"), "")).unwrap();
        }
    }

    /// Writes `data`, in which each label of [`LANDSCAPE`] lies at every height, and trains on it with the shipped ontology.
    pub fn train_bands(&self, options: &[&str]) {
        let photos: Vec<Vec<usize>> = (0..6)
            .flat_map(|first| [1, 2].map(|step| (0..3).map(|band| (first + step * band) % 6).collect()))
            .collect();
        self.band_dataset("data", &LANDSCAPE, &photos);
        let ontology = repository("tbox/landscape.ofn");
        self.run(&[&["train", "data", "--classic", "--from-scratch", "--ontology", &ontology], options].concat());
    }

    /// Adds axioms to the end of the knowledge base's domain ontology.
    pub fn add_axioms(&self, axioms: &str) {
        let text = std::fs::read_to_string(self.path("home/kb/domain.ofn")).unwrap();
        self.write("home/kb/domain.ofn", format!("{}\n{axioms}\n)\n", text.trim_end().strip_suffix(')').unwrap()));
    }

    /// The line of `annotate --json` for a new picture.
    pub fn annotate_bands(&self, colours: &[Colour]) -> Value {
        self.bands("picture.png", colours);
        self.json(&["annotate", "picture.png", "--json"]).remove(0)
    }
}

/// The concepts of an annotation's regions of a tenth of the photo or more, from the top down.
pub fn top_down(annotation: &Value) -> Vec<&str> {
    let mut regions: Vec<&Value> = annotation["regions"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|region| region["cover"].as_f64() > Some(0.1))
        .collect();
    regions.sort_by_key(|region| region["bbox"][1].as_u64());
    regions.into_iter().map(|region| region["concept"].as_str().unwrap()).collect()
}

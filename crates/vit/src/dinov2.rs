//! DINOv2-small (Oquab et al., 2023): what each patch of a photo looks like.

use std::io;
use std::path::Path;

use image::RgbImage;
use ontopic_common::resize::FilterType;
use serde::{Deserialize, Serialize};

use crate::converted::Span;
use crate::description::{Description, Model, Names, Published};
use crate::error::Error;
use crate::hub::{Hub, Progress};
use crate::input::{Encoding, Patching, Positions, grid};
use crate::machine::Instructions;
use crate::merging::{Merge, Tokens};
use crate::pooling;
use crate::space::Space;
use crate::tensors::Norm;
use crate::transformer::Step;
use crate::weights::{Converter, Ends, Stored, Weights};

/// The length of a feature vector.
pub const WIDTH: usize = Space::DINOV2.width;

const MODEL: Model = Model {
    name: "DINOv2-small",
    repository: Space::DINOV2.model,
    revision: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    files: &[Published {
        name: "model.safetensors",
        size: 88_249_960,
        sha256: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
        crc32: 368_746_400,
    }],
    remedy: "pass --model FILE with a copy of facebook/dinov2-small's model.safetensors, or --classic to work without it",
};

/// With ImageNet's statistics, which the network was trained with.
const PATCHING: Patching = Patching {
    side: 14,
    filter: FilterType::CatmullRom,
    mean: [0.485, 0.456, 0.406],
    deviation: [0.229, 0.224, 0.225],
};

/// After each number of layers, the share of the patches that go on as tokens.
const MERGING: [(usize, f32); 2] = [(3, 0.68), (6, 0.47)];

#[derive(Serialize, Deserialize)]
struct DinoEnds {
    embedding: Stored,
    /// The class token, with its position.
    class: Vec<f32>,
    positions: Span,
    norm: Norm,
}

impl Ends for DinoEnds {
    const DESCRIPTION: &'static Description = &Description {
        model: &MODEL,
        name: "dinov2-small",
        width: WIDTH,
        heads: 6,
        hidden: 4 * WIDTH,
        layers: 12,
        prefix: "encoder.layer",
        names: Names {
            norms: ["norm1", "norm2"],
            projections: ["attention.attention.query", "attention.attention.key", "attention.attention.value"],
            mix: "attention.output.dense",
            scales: Some(["layer_scale1.lambda1", "layer_scale2.lambda1"]),
        },
    };

    fn convert(converter: &mut Converter) -> io::Result<Self> {
        let embedding = converter.tensors.linear("embeddings.patch_embeddings.projection")?;
        let positions = converter.tensors.floats("embeddings.position_embeddings")?;
        let token = converter.tensors.floats("embeddings.cls_token")?;
        Ok(Self {
            class: (0..WIDTH).map(|c| token[c] + positions[c] - embedding.biases[c]).collect(),
            embedding: converter.matrix(embedding, None, &[]),
            positions: converter.arrays.push(&positions[WIDTH..]),
            norm: converter.tensors.norm("layernorm")?,
        })
    }
}

/// DINOv2-small, ready to be shared by any number of threads.
pub struct Network {
    weights: Weights,
    ends: DinoEnds,
    positions: Positions,
}

impl Network {
    /// Loads `model`, or else the copy in the Hugging Face cache, which is downloaded on first use.
    pub fn load(model: Option<&Path>, progress: Progress) -> Result<Self, Error> {
        match model {
            Some(path) => Self::open(path, Instructions::fastest()),
            None => Self::from_hub(&Hub::from_environment(), progress),
        }
    }

    /// Loads the copy in `hub`'s cache, and downloads it first if it is missing or damaged.
    pub fn from_hub(hub: &Hub, progress: Progress) -> Result<Self, Error> {
        hub.fetch(&MODEL, progress, || Weights::cached(hub, Instructions::fastest())).map(Self::new)
    }

    /// Loads a copy of the published `model.safetensors`, to run on the given instructions.
    pub fn open(path: &Path, instructions: Instructions) -> Result<Self, Error> {
        Weights::convert(path, instructions, None).map(Self::new)
    }

    /// Where the published file is in `hub`'s cache, once it has been downloaded.
    pub fn path(hub: &Hub) -> std::path::PathBuf {
        hub.path(&MODEL, &MODEL.files[0])
    }

    fn new((weights, ends): (Weights, DinoEnds)) -> Self {
        Self { weights, ends, positions: Positions::default() }
    }

    /// The space of its features.
    pub fn space(&self) -> Space {
        Space::DINOV2
    }

    /// Encodes `photo`, resized to about `patches` patches of its own aspect, on the calling thread.
    pub fn encode(&self, photo: &RgbImage, patches: usize) -> Encoding {
        self.encode_grid(photo, grid(photo.width() as usize, photo.height() as usize, patches), &[])
    }

    /// Like [`encode`](Self::encode), but neighbours that have become alike share a token in the later layers. Large,
    /// plain regions then take little time, and it goes into more patches for the rest.
    pub fn encode_merged(&self, photo: &RgbImage, patches: usize) -> Encoding {
        let (rows, columns) = grid(photo.width() as usize, photo.height() as usize, patches);
        let merges = MERGING.map(|(after, share)| Merge { after, tokens: (share * patches as f32) as usize });
        self.encode_grid(photo, (rows, columns), &merges)
    }

    fn encode_grid(&self, photo: &RgbImage, (rows, columns): (usize, usize), merges: &[Merge]) -> Encoding {
        let Self { weights, ends, positions } = self;
        let pixels = PATCHING.cut(photo, rows, columns);
        let first = [&positions.on(weights.arrays.get(ends.positions), WIDTH, rows, columns), &ends.class[..]].concat();
        let embed = Step::EmbedRounded { matrix: &ends.embedding, pixels: &pixels, columns: 588 };
        let tokens = Tokens::new(first, WIDTH, rows * columns, columns).transformed(weights, embed, merges, &ends.norm);
        Encoding { rows, columns, patches: tokens.spread(), class: tokens.rows[tokens.rows.len() - WIDTH..].to_vec() }
    }

    /// The patch of `encoding` that each pixel of `picture` believes, row by row. `picture` is the encoded photo, with
    /// [`CELL`](crate::CELL) pixels along each side of a patch.
    pub fn believed_patches(&self, picture: &RgbImage, encoding: &Encoding) -> Vec<u32> {
        pooling::believed_patches(self.weights.instructions, picture, encoding)
    }
}

//! The vectors of a photo and of its regions.

use std::io;

use image::RgbImage;
use ontopic_common::resize::FilterType;
use serde::{Deserialize, Serialize};

use super::model::{HEADS, MODEL, WIDTH, tower};
use crate::converted::Span;
use crate::description::Description;
use crate::error::Error;
use crate::hub::{Hub, Progress};
use crate::input::{Encoding, Patching};
use crate::machine::Instructions;
use crate::merging::{Merge, Tokens};
use crate::tensors::{Linear, Norm};
use crate::transformer::{Step, forward};
use crate::vector::{add_scaled, dot, normalise, softmax};
use crate::weights::{Converter, Ends, Perceptron, Stored, Weights};

/// The patches along each side.
const GRID: usize = 14;
/// The channels of one head.
const HEAD: usize = WIDTH / HEADS;
/// After each number of layers, how many tokens go on. Of the plans of this cost, it kept a photo's vector nearest to the
/// exact one.
const MERGING: [Merge; 2] = [Merge { after: 5, tokens: 112 }, Merge { after: 9, tokens: 80 }];
const PATCHING: Patching = Patching { side: 16, filter: FilterType::Bilinear, mean: [0.5; 3], deviation: [0.5; 3] };

#[derive(Serialize, Deserialize)]
struct ImageEnds {
    embedding: Span,
    /// With the embedding's bias.
    positions: Span,
    norm: Norm,
    /// The model's head attends with one fixed query. Folded into the keys' matrix, that leaves a vector for each
    /// attention head, whose product with a patch is its score.
    probes: Vec<f32>,
    values: Stored,
    mix: Stored,
    perceptron: Perceptron,
}

impl Ends for ImageEnds {
    const DESCRIPTION: &'static Description = &tower("siglip2-image", "vision_model.encoder.layers");

    fn convert(converter: &mut Converter) -> io::Result<Self> {
        let name = |part: &str| format!("vision_model.{part}");
        let tensors = &converter.tensors;
        let embedding = tensors.linear(&name("embeddings.patch_embedding"))?;
        let mut positions = tensors.floats(&name("embeddings.position_embedding.weight"))?;
        for position in positions.chunks_mut(WIDTH) {
            add_scaled(position, 1.0, &embedding.biases);
        }
        let mut weights = tensors.floats(&name("head.attention.in_proj_weight"))?;
        let mut biases = tensors.floats(&name("head.attention.in_proj_bias"))?;
        let values = Linear { weights: weights.split_off(2 * WIDTH * WIDTH), biases: biases.split_off(2 * WIDTH) };
        let (probe, (queries, keys)) = (tensors.floats(&name("head.probe"))?, weights.split_at(WIDTH * WIDTH));
        let mut probes = vec![0.0; HEADS * WIDTH];
        // The keys' bias adds the same to every score, which softmax ignores.
        for (channel, (query, key)) in queries.chunks(WIDTH).zip(keys.chunks(WIDTH)).enumerate() {
            let query = (dot(query, &probe) + biases[channel]) / (HEAD as f32).sqrt();
            add_scaled(&mut probes[channel / HEAD * WIDTH..][..WIDTH], query, key);
        }
        let (norm, mix) = (tensors.norm(&name("post_layernorm"))?, tensors.linear(&name("head.attention.out_proj"))?);
        Ok(Self {
            embedding: converter.arrays.push(&embedding.weights),
            positions: converter.arrays.push(&positions),
            norm,
            probes,
            values: converter.matrix(values, None, &[]),
            mix: converter.matrix(mix, None, &[]),
            perceptron: converter.perceptron(&name("head.layernorm"), &name("head.mlp"), &[])?,
        })
    }
}

/// The image side of SigLIP 2, ready to be shared by any number of threads. Its space is
/// [`Space::SIGLIP2`](crate::Space::SIGLIP2).
pub struct ImageTower {
    weights: Weights,
    ends: ImageEnds,
}

impl ImageTower {
    /// Loads the copy in the Hugging Face cache, which is downloaded on first use.
    pub fn load(progress: Progress) -> Result<Self, Error> {
        Self::from_hub(&Hub::from_environment(), Instructions::fastest(), progress)
    }

    /// Like [`load`](Self::load), from `hub` and for the given instructions.
    pub fn from_hub(hub: &Hub, instructions: Instructions, progress: Progress) -> Result<Self, Error> {
        let (weights, ends) = hub.fetch(&MODEL, progress, || Weights::cached(hub, instructions))?;
        Ok(Self { weights, ends })
    }

    /// Encodes `photo`, squeezed into 14 x 14 patches, on the calling thread. Patches that are alike share a token in
    /// the later layers, which saves a third of the time.
    pub fn patches(&self, photo: &RgbImage) -> Encoding {
        self.encode(photo, &MERGING)
    }

    /// Like [`patches`](Self::patches), as the published model does it.
    pub fn exact_patches(&self, photo: &RgbImage) -> Encoding {
        self.encode(photo, &[])
    }

    fn encode(&self, photo: &RgbImage, merges: &[Merge]) -> Encoding {
        let Self { weights, ends } = self;
        let pixels = &PATCHING.cut(photo, GRID, GRID);
        let embed = Step::Embed { matrix: weights.arrays.get(ends.embedding), pixels };
        let tokens = Tokens::new(weights.arrays.get(ends.positions).to_vec(), WIDTH, GRID * GRID, GRID);
        let tokens = tokens.transformed(weights, embed, merges, &ends.norm);
        Encoding { rows: GRID, columns: GRID, patches: tokens.spread(), class: Vec::new() }
    }

    /// The unit vector of the photo whose [`patches`](Self::patches) these are.
    pub fn pool(&self, encoding: &Encoding) -> Vec<f32> {
        // The map to values is affine, so it can wait until each attention head has taken its mean of the patches.
        let mut means = vec![0.0; HEADS * WIDTH];
        for (mean, probe) in means.chunks_mut(WIDTH).zip(self.ends.probes.chunks(WIDTH)) {
            let mut shares: Vec<f32> = encoding.patches.chunks(WIDTH).map(|patch| dot(patch, probe)).collect();
            softmax(&mut shares);
            for (patch, share) in encoding.patches.chunks(WIDTH).zip(shares) {
                add_scaled(mean, share, patch);
            }
        }
        let values = self.values(&means);
        let attended: Vec<f32> = (0..WIDTH).map(|channel| values[channel / HEAD * WIDTH + channel]).collect();
        self.finish(&attended).remove(0)
    }

    /// A unit vector for each row of `means`. A row is a mean of patches, weighted by a region's share of each.
    ///
    /// # Panics
    /// Unless the rows are as wide as the patches.
    pub fn pool_regions(&self, means: &[f32]) -> Vec<Vec<f32>> {
        assert!(means.len().is_multiple_of(WIDTH), "the means are from another space");
        self.finish(&self.values(means))
    }

    fn values(&self, means: &[f32]) -> Vec<f32> {
        forward(&self.weights, means, &[Step::Map(&self.ends.values), Step::Read(None)])
    }

    fn finish(&self, attended: &[f32]) -> Vec<Vec<f32>> {
        let steps = [Step::Map(&self.ends.mix), Step::Perceptron(&self.ends.perceptron), Step::Read(None)];
        let mut vectors: Vec<_> = forward(&self.weights, attended, &steps).chunks(WIDTH).map(Vec::from).collect();
        for vector in &mut vectors {
            normalise(vector);
        }
        vectors
    }
}

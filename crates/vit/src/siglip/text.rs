//! The vector of a phrase.

use std::io;

use memmap2::{Mmap, MmapOptions};
use serde::{Deserialize, Serialize};

use super::model::{MODEL, VOCABULARY, WEIGHTS, WIDTH, tower};
use super::tokenizer::Tokenizer;
use crate::converted::{Span, map};
use crate::description::Description;
use crate::error::Error;
use crate::hub::{Hub, Progress};
use crate::machine::Instructions;
use crate::tensors::Norm;
use crate::transformer::{Step, forward};
use crate::vector::{add_scaled, normalise};
use crate::weights::{Converter, Ends, Stored, Weights};

/// The model was trained on phrases that are ended, and padded to this many tokens. It attends to the padding too.
const LENGTH: usize = 64;
const END: u32 = 1;
const PAD: u32 = 0;

#[derive(Serialize, Deserialize)]
struct TextEnds {
    tokenizer: Tokenizer,
    /// The place and the length of the token table in the published file. A phrase needs a few rows of its 786 MB.
    table: (u64, usize),
    positions: Span,
    norm: Norm,
    head: Stored,
}

impl Ends for TextEnds {
    const DESCRIPTION: &'static Description = &tower("siglip2-text", "text_model.encoder.layers");

    fn convert(converter: &mut Converter) -> io::Result<Self> {
        let vocabulary = converter.folder.join(VOCABULARY.name);
        VOCABULARY.check(&vocabulary)?;
        let tokenizer = Tokenizer::convert(&std::fs::read(vocabulary)?, &mut converter.arrays)?;
        Ok(Self {
            tokenizer,
            table: converter.tensors.place("text_model.embeddings.token_embedding.weight")?,
            positions: converter
                .arrays
                .push(&converter.tensors.floats("text_model.embeddings.position_embedding.weight")?),
            norm: converter.tensors.norm("text_model.final_layer_norm")?,
            head: converter.matrix(converter.tensors.linear("text_model.head")?, None, &[]),
        })
    }
}

/// The text side of SigLIP 2, ready to be shared by any number of threads. Its space is
/// [`Space::SIGLIP2`](crate::Space::SIGLIP2).
pub struct TextTower {
    weights: Weights,
    ends: TextEnds,
    table: Mmap,
}

impl TextTower {
    /// Loads the copy in the Hugging Face cache, which is downloaded on first use.
    pub fn load(progress: Progress) -> Result<Self, Error> {
        Self::from_hub(&Hub::from_environment(), Instructions::fastest(), progress)
    }

    /// Like [`load`](Self::load), from `hub` and for the given instructions.
    pub fn from_hub(hub: &Hub, instructions: Instructions, progress: Progress) -> Result<Self, Error> {
        hub.fetch(&MODEL, progress, || {
            let (weights, ends) = Weights::cached::<TextEnds>(hub, instructions)?;
            let (path, (place, length)) = (hub.path(&MODEL, &WEIGHTS), ends.table);
            let table = WEIGHTS.open(&path).and_then(|file| map(&file, MmapOptions::new().offset(place).len(length)));
            Ok(Self { weights, ends, table: table.map_err(|cause| MODEL.unreadable(&WEIGHTS, &path, cause))? })
        })
    }

    /// The tokens that the model reads of `phrase`: the first 63, in lower case. None is a special token.
    pub fn tokens(&self, phrase: &str) -> Vec<u32> {
        self.ends.tokenizer.encode(&self.weights.arrays, &phrase.to_lowercase(), LENGTH - 1)
    }

    /// The unit vector of `phrase`, in any of the model's languages, on the calling thread.
    pub fn embed(&self, phrase: &str) -> Vec<f32> {
        let Self { weights, ends, table } = self;
        let table: &[f32] = bytemuck::cast_slice(table);
        let tokens = self.tokens(phrase).into_iter().chain([END]).chain(std::iter::repeat(PAD));
        let mut rows = weights.arrays.get::<f32>(ends.positions).to_vec();
        for (row, token) in rows.chunks_mut(WIDTH).zip(tokens) {
            add_scaled(row, 1.0, &table[token as usize * WIDTH..][..WIDTH]);
        }
        let (last, layers) = weights.layers.split_last().expect("the model has layers");
        let rows =
            forward(weights, &rows, &[Step::Layers(layers), Step::LastToken(last), Step::Read(Some(&ends.norm))]);
        let mut vector = forward(weights, &rows[(LENGTH - 1) * WIDTH..], &[Step::Map(&ends.head), Step::Read(None)]);
        normalise(&mut vector);
        vector
    }
}

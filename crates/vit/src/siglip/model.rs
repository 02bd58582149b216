//! What the two towers share.

use crate::description::{Description, Model, Names, Published};
use crate::space::Space;

pub const WIDTH: usize = Space::SIGLIP2.width;
pub const HEADS: usize = 12;

pub const WEIGHTS: Published = Published {
    name: "model.safetensors",
    size: 1_500_800_904,
    sha256: "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
    crc32: 1_963_519_038,
};

pub const VOCABULARY: Published = Published {
    name: "tokenizer.json",
    size: 34_363_039,
    sha256: "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322",
    crc32: 735_164_781,
};

/// Either tower downloads both files, so that what was indexed online can be searched offline.
pub const MODEL: Model = Model {
    name: "SigLIP 2",
    repository: Space::SIGLIP2.model,
    revision: "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    files: &[WEIGHTS, VOCABULARY],
    remedy: "or do without search in any words: index with --no-words, and search for known concepts",
};

pub const fn tower(name: &'static str, prefix: &'static str) -> Description {
    let names = Names {
        norms: ["layer_norm1", "layer_norm2"],
        projections: ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
        mix: "self_attn.out_proj",
        scales: None,
    };
    Description { model: &MODEL, name, width: WIDTH, heads: HEADS, hidden: 4 * WIDTH, layers: 12, prefix, names }
}

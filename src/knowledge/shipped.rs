//! The landscape knowledge base that is built into the binary. `training/` makes its layers.

use super::learn::Layer;
use crate::files;
use crate::vit::Space;

/// The domain ontology.
pub const DOMAIN: &str = include_str!("../../tbox/landscape.ofn");

/// The stored form of the layer for a space, or of the one without appearance.
pub fn bytes(space: Option<Space>) -> &'static [u8] {
    match space {
        Some(_) => include_bytes!("../../tbox/appearance.layer"),
        None => include_bytes!("../../tbox/classic.layer"),
    }
}

pub fn layer(space: Option<Space>) -> Layer {
    files::unpack(bytes(space)).expect("the shipped layers have the current format")
}

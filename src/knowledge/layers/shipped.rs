//! The landscape knowledge base that is built into the binary. `training/` makes its layers.

use std::sync::OnceLock;

use crate::files;
use crate::knowledge::learn::{Layer, Learned, Weighing};
use crate::vit::Space;

/// The domain ontology.
pub const DOMAIN: &str = include_str!("../../../tbox/landscape.ofn");

/// The stored form of the layer for a space, or of the one without appearance.
fn bytes(space: Option<Space>) -> &'static [u8] {
    match space {
        Some(_) => include_bytes!("../../../tbox/appearance.layer"),
        None => include_bytes!("../../../tbox/classic.layer"),
    }
}

/// The layer for a space. It is unpacked once.
pub fn layer(space: Option<Space>) -> &'static Layer {
    static LAYERS: [OnceLock<Layer>; 2] = [const { OnceLock::new() }; 2];
    let unpack = || files::unpack(bytes(space)).expect("the shipped layers have the current format");
    LAYERS[usize::from(space.is_some())].get_or_init(unpack)
}

/// A layer with only the shipped concepts. They lead the stored form, and every command needs them at its start.
pub fn concepts() -> Layer {
    let start = |space| -> (Weighing, Vec<Learned>) { files::unpack_start(bytes(space), 1 << 14).expect("they fit") };
    let (weighing, mut concepts) = start(Some(Space::DINOV2));
    // Without appearance, a superclass may stand in for concepts that colour and texture cannot tell apart.
    for learned in start(None).1 {
        if concepts.iter().all(|known| known.term.iri != learned.term.iri) {
            concepts.push(learned);
        }
    }
    Layer { weighing, concepts, ..Layer::empty(None) }
}

/// Identifies the layer for a space. Its stored form ends in a checksum of all of it.
pub fn stamp(space: Option<Space>) -> &'static [u8] {
    &bytes(space)[bytes(space).len().saturating_sub(32)..]
}

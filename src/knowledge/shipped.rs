//! The landscape knowledge base that is built into the binary. `training/` makes its layers.

use super::learn::Layer;
use crate::files;

/// The domain ontology.
pub const DOMAIN: &str = include_str!("../../tbox/landscape.ofn");

/// The stored form of the layer with appearance, or of the classic one.
pub fn bytes(classic: bool) -> &'static [u8] {
    if classic { include_bytes!("../../tbox/classic.layer") } else { include_bytes!("../../tbox/appearance.layer") }
}

pub fn layer(classic: bool) -> Layer {
    files::unpack(bytes(classic)).expect("the shipped layers have the current format")
}

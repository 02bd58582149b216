//! darktable keeps a turn as a step of a photo's history, and not as `tiff:Orientation`.

use image::metadata::Orientation;
use roxmltree::Node;

use super::DARKTABLE;

/// EXIF's code for each of darktable's, whose bits flip y, flip x, and swap the two.
const EXIF_CODES: [u8; 8] = [1, 4, 2, 3, 5, 6, 8, 7];

/// The turn of the last `flip` step in force. `None` if that follows the file.
pub fn orientation(root: Node) -> Option<Orientation> {
    let attribute = |node: Node, name: &str| node.attribute((DARKTABLE.namespace, name)).map(String::from);
    let history = root.descendants().find(|node| node.has_tag_name((DARKTABLE.namespace, "history")))?;
    // The steps past the end were undone.
    let end = root.children().find_map(|description| attribute(description, "history_end")?.parse().ok());
    let steps = history.descendants().filter_map(|step| Some((step, attribute(step, "operation")?)));
    let (flip, _) = steps.take(end.unwrap_or(usize::MAX)).filter(|(_, operation)| operation == "flip").last()?;
    if attribute(flip, "enabled")? == "0" {
        return Some(Orientation::NoTransforms);
    }
    // A little-endian number in hexadecimal digits, which is -1 for "as the file says".
    let code = u32::from_str_radix(&attribute(flip, "params")?, 16).ok()?.swap_bytes();
    Orientation::from_exif(*EXIF_CODES.get(code as usize)?)
}

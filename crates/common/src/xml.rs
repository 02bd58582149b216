//! What every reader of XML trees needs first.

use quick_xml::events::Event;

/// The deepest nesting of elements that is read.
const NESTING_LIMIT: usize = 100;

/// The tree parser recurses, so depth is checked before it.
pub fn is_too_deep(text: &str) -> bool {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut depth = 0_usize;
    while depth <= NESTING_LIMIT {
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
    true
}

//! Reads the files that speak of a photo: XMP sidecars, and the JSON files of Google Takeout.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::xmp::Values;
use crate::{Error, Fault};

/// How much is read of such a file.
const MAX_BYTES: u64 = 256 << 20;

pub fn xmp(path: &Path) -> Result<Values, Error> {
    Values::parse(&content(path)?).map_err(|cause| Fault::BrokenSidecar(cause).at(path))
}

pub fn json(path: &Path) -> Result<serde_json::Value, Error> {
    let bytes = content(path)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    serde_json::from_str(&text).map_err(|cause| Fault::BrokenSidecar(cause.to_string()).at(path))
}

fn content(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
    match read {
        Err(cause) => Err(Fault::UnreadableSidecar(cause).at(path)),
        Ok(0) => Err(Fault::BrokenSidecar("it is empty".into()).at(path)),
        Ok(_) => Ok(bytes),
    }
}

//! Short hashes.

/// A short hash.
pub fn key(bytes: impl AsRef<[u8]>) -> u64 {
    shortened(blake3::hash(bytes.as_ref()).as_bytes())
}

/// The start of a long hash.
pub fn shortened(hash: &[u8; 32]) -> u64 {
    u64::from_le_bytes(hash.as_chunks().0[0])
}

//! The kinds of texture, and their names.

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Homogeneous,
    Speckled,
    HatchedSpeckled,
    Multiarea,
    RippledMultiarea,
    HatchedMultiarea,
}

/// In the order of [`Kind`], each with its superclasses.
pub(super) fn names() -> Vec<(String, Vec<String>)> {
    let kinds: [&[&str]; 6] = [
        &["Homogeneous"],
        &["Speckled"],
        &["Hatched", "Speckled"],
        &["Multiarea"],
        &["Rippled", "Multiarea"],
        &["Hatched", "Multiarea"],
    ];
    let superclasses = |parts: &[&str]| parts.iter().filter(|_| parts.len() > 1).map(|&part| part.to_owned()).collect();
    kinds.into_iter().map(|parts| (parts.concat(), superclasses(parts))).collect()
}

//! Words in messages: "did you mean", and counts.

/// The candidate whose spelling is nearest to what was typed, and their distance in thousandths of its length. One that
/// differs in more than a third of the letters is not near. The earliest wins a tie.
pub fn nearest<T>(typed: &str, candidates: impl IntoIterator<Item = (String, T)>) -> Option<(T, usize)> {
    let length = typed.chars().count();
    let measure = |(spelling, candidate): (String, T)| {
        // The test of length spares the quadratic one.
        let distance = (length <= 2 * spelling.len()).then(|| strsim::damerau_levenshtein(&spelling, typed))?;
        (3 * distance <= length + 1).then_some((candidate, 1000 * distance / length.max(1)))
    };
    candidates.into_iter().filter_map(measure).min_by_key(|near| near.1)
}

/// "1 photo", or "2 photos".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

//! Which phrases of a list name what a photo is of, surely enough to be its keywords.

/// The margin from which the best subject is written: a grade of 0.6.
const LEAST_BEST_MARGIN: f32 = 0.4;
/// The same for any other: a grade of 0.7.
const LEAST_MARGIN: f32 = 0.85;
/// A subject may fall so far behind the best one. Further behind are its near twins: the fortress beside a castle.
const NEAR_BEST: f32 = 2.0;
/// From this margin, a subject is there whatever else fits better.
const CERTAIN_MARGIN: f32 = 3.0;
/// The most subjects of one photo.
const MOST_SUBJECTS: usize = 4;

/// The shipped list, as people write its keywords. Their vectors are built in.
pub fn shipped_subjects() -> impl Iterator<Item = &'static str> {
    include_str!("../../tbox/subjects.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The positions of the sure ones among a photo's margins for some phrases, the best first.
pub fn sure_subjects(margins: &[f32]) -> Vec<usize> {
    let best = margins.iter().copied().fold(f32::MIN, f32::max);
    let least = (best - NEAR_BEST).clamp(LEAST_MARGIN, CERTAIN_MARGIN);
    let least = if best >= LEAST_BEST_MARGIN { least.min(best) } else { least };
    let mut sure: Vec<usize> = (0..margins.len()).filter(|&position| margins[position] >= least).collect();
    sure.sort_by(|&a, &b| margins[b].total_cmp(&margins[a]));
    sure.truncate(MOST_SUBJECTS);
    sure
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::{Phrase, shipped};

    #[test]
    fn each_shipped_subject_has_a_vector() {
        let lacks_one = |keyword: &&str| shipped(&Phrase::new(keyword).text).is_none();
        assert_eq!(Vec::from_iter(shipped_subjects().filter(lacks_one)), [""; 0]);
    }
}

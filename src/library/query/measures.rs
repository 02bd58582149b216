//! The dates, shares, ratings and shapes in a query, as ranges.

use std::ops::Range;

use super::english::NUMBERS;

/// The words that a date follows.
pub const DATE_WORDS: [&str; 8] = ["after", "before", "since", "from", "until", "in", "during", "on"];
/// The signs that a share follows.
pub const COMPARISONS: [&str; 6] = [">", ">=", "≥", "<", "<=", "≤"];

/// The days, as numbers `YYYYMMDD`, that a word and a year, month or day stand for. `None` if there is no such date.
pub fn days(word: &str, date: &str) -> Option<Range<u32>> {
    let number = |part: &str| part.parse().ok().filter(|_| part.bytes().all(|byte| byte.is_ascii_digit()));
    let parts: Vec<u32> = date.split(['-', '/', ':']).map(number).collect::<Option<_>>()?;
    let (first, length) = match parts[..] {
        [year @ 1000..=9999] => (year * 10_000, 10_000),
        [year @ 1000..=9999, month @ 1..=12] => (year * 10_000 + month * 100, 100),
        [year @ 1000..=9999, month @ 1..=12, day @ 1..=31] if day <= month_length(year, month) => {
            (year * 10_000 + month * 100 + day, 1)
        }
        _ => return None,
    };
    Some(around(word, first..first + length))
}

/// The days that a word makes of a period.
pub fn around(word: &str, period: Range<u32>) -> Range<u32> {
    match word.to_ascii_lowercase().as_str() {
        "after" => period.end..u32::MAX,
        "since" | "from" => period.start..u32::MAX,
        "before" => 0..period.start,
        "until" => 0..period.end,
        _ => period,
    }
}

/// A small number, in digits or as a word.
pub fn count(word: &str) -> Option<u32> {
    let named = || NUMBERS.iter().position(|name| name.eq_ignore_ascii_case(word)).map(|at| at as u32 + 1);
    word.parse().ok().or_else(named).filter(|count| *count < 100)
}

fn month_length(year: u32, month: u32) -> u32 {
    match month {
        2 => 28 + u32::from(year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400))),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// The shares that a sign and a percentage stand for. `None` unless that is a number from 0 to 100.
pub fn shares(sign: &str, percent: &str) -> Option<Range<f32>> {
    let percent: f64 = percent.replace(',', ".").parse().ok().filter(|percent| (0.0..=100.0).contains(percent))?;
    let share = (percent / 100.0) as f32;
    Some(match sign {
        ">" => share.next_up()..f32::INFINITY,
        ">=" | "≥" => share..f32::INFINITY,
        "<" => 0.0..share,
        _ => 0.0..share.next_up(),
    })
}

/// The ratings, each plus 1, that a sign and a number of stars stand for. A rejected photo has -1.
pub fn ratings(sign: &str, stars: i8) -> Option<Range<u32>> {
    let stored = u32::try_from(stars.checked_add(1)?).ok().filter(|stored| *stored <= 6)?;
    Some(match sign {
        ">" => stored + 1..7,
        ">=" | "≥" => stored..7,
        "<" => 0..stored,
        "<=" | "≤" => 0..stored + 1,
        _ => stored..stored + 1,
    })
}

/// The widths over heights, in thousandths, of an orientation.
pub fn aspects(orientation: &str) -> Option<Range<u32>> {
    Some(match orientation {
        "portrait" => 0..980,
        "square" => 980..1021,
        "landscape" => 1021..u32::MAX,
        "panorama" => 2000..u32::MAX,
        _ => return None,
    })
}

//! Dates as metadata and file names have them, to `YYYY-MM-DDTHH:MM:SS`. Time zones are dropped: a photo is dated by
//! the clock of its place.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime};

pub fn written(time: NaiveDateTime) -> Option<String> {
    // A camera whose clock was never set writes zeros.
    (1..=9999).contains(&time.year()).then(|| format!("{}T{}", time.date(), time.time()))
}

/// Takes a number of so many digits, which may follow one of `separators`.
fn number(rest: &mut &str, separators: &str, digits: usize) -> Option<u32> {
    let text = rest.strip_prefix(|letter| separators.contains(letter)).unwrap_or(rest);
    let (number, after) =
        text.split_at_checked(digits).filter(|(number, _)| number.bytes().all(|b| b.is_ascii_digit()))?;
    *rest = after;
    number.parse().ok()
}

/// From XMP, EXIF or IPTC. What a date leaves out, such as the day, is the first.
pub fn parse(text: &str) -> Option<String> {
    let rest = &mut text.trim();
    let year = number(rest, "", 4)?;
    let [month, day] = ["-:/."; 2].map(|separators| number(rest, separators, 2).unwrap_or(1).max(1));
    let [hour, minute, second] = ["T ", ":", ":"].map(|separators| number(rest, separators, 2).unwrap_or(0));
    let time = NaiveTime::from_hms_opt(hour, minute, second).unwrap_or_default();
    written(NaiveDate::from_ymd_opt(year as i32, month, day)?.and_time(time))
}

/// From the JSON file of Google Takeout, which knows only UTC.
pub fn of_takeout(file: &serde_json::Value) -> Option<String> {
    let seconds = &file["photoTakenTime"]["timestamp"];
    of_seconds(seconds.as_i64().or_else(|| seconds.as_str()?.parse().ok())?)
}

/// From seconds since 1970, of which 0 means that the date is unknown.
pub fn of_seconds(seconds: i64) -> Option<String> {
    written(DateTime::from_timestamp(seconds, 0).filter(|_| seconds != 0)?.naive_utc())
}

/// The first whole date in a file's name, year first, with the time that follows it.
pub fn in_name(name: &str) -> Option<String> {
    let starts = name.match_indices(['1', '2']).map(|(at, _)| name.split_at(at));
    starts.filter(|(before, _)| !before.ends_with(|letter: char| letter.is_ascii_digit())).find_map(|(before, text)| {
        let rest = &mut &*text;
        let year = number(rest, "", 4).filter(|year| (1900..2100).contains(year))?;
        let date = NaiveDate::from_ymd_opt(year as i32, number(rest, "-_. ", 2)?, number(rest, "-_. ", 2)?)?;
        let after = *rest;
        let written_date = &text.as_bytes()[..text.len() - rest.len()];
        let is_compact = written_date.len() == 8;
        if !is_compact && (written_date.len() != 10 || written_date[4] != written_date[7]) {
            return None;
        }
        let time = time_in_name(after);
        // Digits that run on are a serial number, and eight among letters are part of a hash.
        let runs_on = after.starts_with(|letter: char| letter.is_ascii_digit());
        let in_word = before.ends_with(|letter: char| letter.is_ascii_alphabetic())
            || after.starts_with(|letter: char| letter.is_ascii_alphabetic());
        if time.is_none() && (runs_on || is_compact && in_word) {
            return None;
        }
        written(date.and_time(time.unwrap_or_default()))
    })
}

/// `_101500`, `-10-15-00` or ` at 9.15.00 PM`, and perhaps milliseconds.
fn time_in_name(text: &str) -> Option<NaiveTime> {
    let spoken = text.strip_prefix(" at ");
    let rest = &mut spoken.unwrap_or(text);
    let hour = number(rest, "-_. T", 2).or_else(|| spoken.and_then(|_| number(rest, "", 1)))?;
    let minute = number(rest, "-_.:h", 2)?;
    let second = number(rest, "-_.:m", 2)?;
    let hour = match rest.trim_start().get(..2).filter(|_| spoken.is_some()) {
        Some("AM") => hour % 12,
        Some("PM") => hour % 12 + 12,
        _ => hour,
    };
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    NaiveTime::from_hms_opt(hour, minute, second).filter(|_| digits == 0 || digits == 3)
}

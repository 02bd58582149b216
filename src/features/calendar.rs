//! When a photo was taken, as facts that axioms can use.

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
/// The meteorological seasons of the north, from the one that starts in December.
const SEASONS: [&str; 4] = ["Winter", "Spring", "Summer", "Autumn"];
/// Between the tropics, the year has no such seasons.
const TROPIC: f64 = 23.44;

fn class_name(time: &str) -> String {
    format!("TakenIn{time}")
}

/// The local names of all their classes.
pub fn all_times() -> impl Iterator<Item = String> {
    MONTHS.into_iter().chain(SEASONS).map(class_name)
}

/// Those that hold of a photo, given its date as `YYYY-MM-DD...`, and its latitude in degrees north.
pub fn times_of(taken: Option<&str>, latitude: Option<f64>) -> Vec<String> {
    let month = taken.and_then(|date| date.get(5..7)?.parse::<usize>().ok());
    let Some(month @ 1..=12) = month else { return Vec::new() };
    let season = latitude.filter(|latitude| latitude.abs() > TROPIC).map(|latitude| {
        let northern_month = if latitude < 0.0 { month + 6 } else { month };
        SEASONS[northern_month % 12 / 3]
    });
    [MONTHS[month - 1]].into_iter().chain(season).map(class_name).collect()
}

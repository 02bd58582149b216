//! The names of the Color Naming System (Berk, Brownston and Kaufman, 1982), and their superclasses.

pub(super) const ACHROMATIC: [&str; 7] =
    ["Black", "VeryDarkGray", "DarkGray", "Gray", "LightGray", "VeryLightGray", "White"];
pub(super) const LIGHTNESSES: [&str; 5] = ["VeryDark", "Dark", "Medium", "Light", "VeryLight"];
pub(super) const SATURATIONS: [&str; 4] = ["Grayish", "Moderate", "Strong", "Vivid"];
/// The generic hues around the circle, each with its "-ish" form and its angle in HSB.
pub(super) const CIRCLE: [(&str, &str, f32); 7] = [
    ("Red", "Reddish", 0.0),
    ("Orange", "Orangish", 30.0),
    ("Yellow", "Yellowish", 56.0),
    ("Green", "Greenish", 112.0),
    ("Blue", "Bluish", 222.0),
    ("Purple", "Purplish", 284.0),
    ("Red", "Reddish", 360.0),
];
const BROWN: (&str, &str, f32) = ("Brown", "Brownish", 30.0);

/// The 31 hues, each with the generic hues that it counts as: 24 around the circle, then the 7 from red to yellow by
/// way of brown.
fn hues() -> Vec<(String, Vec<&'static str>)> {
    let arc = |(from, fromish, _): (&'static str, &str, f32), (to, toish, _): (&'static str, &str, f32)| {
        [
            (from.to_owned(), vec![from]),
            (format!("{toish}{from}"), vec![from]),
            (format!("{from}{to}"), vec![from, to]),
            (format!("{fromish}{to}"), vec![to]),
        ]
    };
    let circle = CIRCLE.windows(2).flat_map(|pair| arc(pair[0], pair[1]));
    circle.chain(arc(CIRCLE[0], BROWN).into_iter().skip(1)).chain(arc(BROWN, CIRCLE[2])).collect()
}

/// The 627 names, each with its superclasses.
pub(super) fn names() -> Vec<(String, Vec<String>)> {
    let mut names = Vec::new();
    for (level, name) in ACHROMATIC.into_iter().enumerate() {
        let lightness = LIGHTNESSES[level.clamp(1, 5) - 1];
        names.push((name.to_owned(), vec!["Achromatic".to_owned(), lightness.to_owned()]));
    }
    for (hue, generic) in hues() {
        for lightness in LIGHTNESSES {
            for saturation in SATURATIONS {
                let mut superclasses = vec![lightness.to_owned(), saturation.to_owned()];
                superclasses.extend((!generic.contains(&hue.as_str())).then(|| hue.clone()));
                for generic in &generic {
                    superclasses.extend(["", lightness, saturation].map(|modifier| format!("{modifier}{generic}")));
                }
                names.push((format!("{lightness}{saturation}{hue}"), superclasses));
            }
        }
    }
    names
}

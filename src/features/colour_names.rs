//! The names of the Color Naming System (Berk, Brownston and Kaufman, 1982), and their superclasses.

pub(super) const ACHROMATIC: [&str; 7] =
    ["Black", "VeryDarkGray", "DarkGray", "Gray", "LightGray", "VeryLightGray", "White"];
pub(super) const LIGHTNESSES: [&str; 5] = ["VeryDark", "Dark", "Medium", "Light", "VeryLight"];
pub(super) const SATURATIONS: [&str; 4] = ["Grayish", "Moderate", "Strong", "Vivid"];
/// A hue with a name of its own.
#[derive(Clone, Copy)]
pub(super) struct GenericHue {
    name: &'static str,
    /// Its "-ish" form.
    modifier: &'static str,
    /// Its angle in HSB, in degrees.
    pub angle: f32,
}

/// The generic hues around the circle.
pub(super) const CIRCLE: [GenericHue; 7] = [
    GenericHue { name: "Red", modifier: "Reddish", angle: 0.0 },
    GenericHue { name: "Orange", modifier: "Orangish", angle: 30.0 },
    GenericHue { name: "Yellow", modifier: "Yellowish", angle: 56.0 },
    GenericHue { name: "Green", modifier: "Greenish", angle: 112.0 },
    GenericHue { name: "Blue", modifier: "Bluish", angle: 222.0 },
    GenericHue { name: "Purple", modifier: "Purplish", angle: 284.0 },
    GenericHue { name: "Red", modifier: "Reddish", angle: 360.0 },
];
const BROWN: GenericHue = GenericHue { name: "Brown", modifier: "Brownish", angle: 30.0 };

/// The 31 hues, each with the generic hues that it counts as: 24 around the circle, then the 7 from red to yellow by
/// way of brown.
fn hues() -> Vec<(String, Vec<&'static str>)> {
    let arc = |from: GenericHue, to: GenericHue| {
        [
            (from.name.to_owned(), vec![from.name]),
            ([to.modifier, from.name].concat(), vec![from.name]),
            ([from.name, to.name].concat(), vec![from.name, to.name]),
            ([from.modifier, to.name].concat(), vec![to.name]),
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

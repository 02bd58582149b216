//! The names of countries and territories.

use std::sync::LazyLock;

/// A line has ISO 3166's codes of two and three letters, the name, and its other forms.
const TABLE: &str = include_str!("../../data/countries.tsv");
/// A line has the code of two letters, and the names that Unicode's CLDR has in the other languages of queries.
const TRANSLATIONS: &str = include_str!("../../data/country-names.tsv");

static COUNTRIES: LazyLock<Vec<Country>> = LazyLock::new(|| TABLE.lines().filter_map(Country::parse).collect());

pub struct Country {
    /// Two letters, or `GB-SCT` and the like for a country within another.
    pub code: &'static str,
    long_code: &'static str,
    names: Vec<&'static str>,
    /// The names as they are compared.
    keys: Vec<String>,
}

/// The English name of a country or territory, from a form such as `USA` or `Norwegen` in any letter case.
pub fn country_name(name: &str) -> Option<&'static str> {
    Country::named(name).map(|country| country.names[0])
}

impl Country {
    fn parse(line: &'static str) -> Option<Self> {
        let mut fields = line.split('\t');
        let code = fields.next()?;
        let long_code = fields.next()?;
        let names: Vec<&str> = fields.collect();
        Some(Self { code, long_code, keys: names.iter().copied().map(key).collect(), names })
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        let key = key(name);
        let translated = || {
            let has_it = |line: &&str| {
                line.split('\t').skip(1).any(|translation| translation.to_lowercase() == name.to_lowercase())
            };
            Self::with_code(TRANSLATIONS.lines().find(has_it)?.split('\t').next()?)
        };
        COUNTRIES.iter().find(|country| country.keys.contains(&key)).or_else(translated)
    }

    /// By a code of either length.
    pub fn with_code(code: &str) -> Option<&'static Self> {
        let is_it = |known: &str| !known.is_empty() && known.eq_ignore_ascii_case(code);
        COUNTRIES.iter().find(|country| is_it(country.code) || is_it(country.long_code))
    }

    /// Its name and the other forms, then those of the country that it is within.
    pub fn names(&self) -> Vec<&'static str> {
        let outer = self.code.split_once('-').and_then(|(outer, _)| Self::with_code(outer));
        [self.names.clone(), outer.map(Self::names).unwrap_or_default()].concat()
    }
}

/// So that `the U.K.` is `UK`, and `Guinea Bissau` is `Guinea-Bissau`.
fn key(name: &str) -> String {
    let plain = name.to_lowercase().replace('.', "").replace('-', " ").replace('&', " and ");
    let words = plain.split_whitespace().skip_while(|word| *word == "the");
    words.collect::<Vec<_>>().join(" ")
}

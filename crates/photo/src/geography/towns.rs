//! GeoNames' towns, which are unpacked when first needed. `data/make_towns.py` writes the file and describes it.

use std::f64::consts::PI;
use std::io::read_to_string;
use std::sync::LazyLock;

use country_boundaries::LatLon;
use flate2::read::GzDecoder;
use rustc_hash::FxHashMap;

static PACKED: &[u8] = include_bytes!("../../data/towns.tsv.gz");
const STEPS_PER_DEGREE: f64 = 1000.0;
const PEOPLE_PER_STEP: u32 = 1000;
const EARTH_RADIUS_KM: f64 = 6371.0;
/// A usual density of cities. It gives Munich a radius of 10 km, and London one of 24.
const PEOPLE_PER_SQUARE_KM: f64 = 5000.0;

static TEXT: LazyLock<String> = LazyLock::new(|| read_to_string(GzDecoder::new(PACKED)).expect("it is shipped"));
static BY_COUNTRY: LazyLock<FxHashMap<&str, Vec<Town>>> = LazyLock::new(|| parse(&TEXT).expect("it is shipped"));

pub struct Town {
    pub name: &'static str,
    /// Empty if it has none.
    pub region: &'static str,
    pub position: LatLon,
    pub people: u32,
}

impl Town {
    /// How far it reaches from its centre, by a guess from its population.
    pub fn radius_km(&self) -> f64 {
        (f64::from(self.people) / PEOPLE_PER_SQUARE_KM / PI).sqrt()
    }
}

/// A country's towns around a position, each with its distance, the nearest first.
pub fn within(km: f64, position: LatLon, country: &str) -> Vec<(f64, &'static Town)> {
    let towns = BY_COUNTRY.get(country).into_iter().flatten();
    // Latitude alone rules out most, without trigonometry.
    let degrees = (km / EARTH_RADIUS_KM).to_degrees();
    let band = towns.filter(|town| (town.position.latitude() - position.latitude()).abs() <= degrees);
    let measured = band.map(|town| (distance_km(position, town.position), town));
    let mut found: Vec<_> = measured.filter(|(distance, _)| *distance <= km).collect();
    found.sort_by(|one, other| one.0.total_cmp(&other.0));
    found
}

/// The haversine formula.
fn distance_km(from: LatLon, to: LatLon) -> f64 {
    let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
    let narrowing = from.latitude().to_radians().cos() * to.latitude().to_radians().cos();
    let sum = haversine(to.latitude() - from.latitude()) + narrowing * haversine(to.longitude() - from.longitude());
    2.0 * EARTH_RADIUS_KM * sum.sqrt().asin()
}

fn parse(text: &'static str) -> Option<FxHashMap<&'static str, Vec<Town>>> {
    let degrees = |steps: &str| Some(f64::from(steps.parse::<i32>().ok()?) / STEPS_PER_DEGREE);
    let mut towns: FxHashMap<_, Vec<_>> = FxHashMap::default();
    let mut heading = None;
    for line in text.lines() {
        let mut fields = line.split('\t');
        match std::array::from_fn(|_| fields.next()) {
            [Some(country), Some(region), None, None] => heading = Some((country, region)),
            [Some(name), Some(latitude), Some(longitude), Some(people)] => {
                let (country, region) = heading?;
                let position = LatLon::new(degrees(latitude)?, degrees(longitude)?).ok()?;
                let people = people.parse::<u32>().ok()? * PEOPLE_PER_STEP;
                towns.entry(country).or_default().push(Town { name, region, position, people });
            }
            _ => return None,
        }
    }
    Some(towns)
}

//! The names of a position on Earth, found offline.
//!
//! Borders give the country, so a position near one does not get that of a town across it.

pub mod countries;
mod towns;

use std::sync::LazyLock;

use country_boundaries::{BOUNDARIES_ODBL_60X30, CountryBoundaries, LatLon};

use countries::Country;
use towns::Town;

/// A town further away than this does not name a position.
const TOWN_KM: f64 = 20.0;
/// Nor does the region of a town further away than this, unless the region's borders are known.
const REGION_KM: f64 = 50.0;
/// No part of a state is further than this from one of its towns.
const STATE_KM: f64 = 2000.0;
/// The countries in which the borders divide the land as the towns' regions do.
const WITH_STATES: [&str; 7] = ["AU", "CA", "CN", "ES", "GB", "IN", "US"];
/// These have codes of their own, but unlike Greenland or Bermuda they are plainly part of another country.
const INTEGRAL_PARTS: [&str; 7] = ["AX", "GF", "GP", "MQ", "RE", "SJ", "YT"];
/// The borders leave out Antarctica, whose treaty holds south of this.
const ANTARCTIC_LATITUDE: f64 = -60.0;
const ANTARCTICA: &str = "AQ";

/// The coarsest grid is the quickest to load, and its borders are the same.
static BORDERS: LazyLock<CountryBoundaries> =
    LazyLock::new(|| CountryBoundaries::from_reader(BOUNDARIES_ODBL_60X30).expect("the crate reads its own data"));

/// The town, the city around it, the region and the country, as far as a position has them. Names may repeat.
pub fn names_at(latitude: f64, longitude: f64) -> Vec<&'static str> {
    let Ok(position) = LatLon::new(latitude, longitude) else { return Vec::new() };
    // ISO 3166 codes, from the smallest area to the largest.
    let areas = if latitude < ANTARCTIC_LATITUDE { vec![ANTARCTICA] } else { BORDERS.ids(position) };
    let mut countries = areas.iter().filter(|code| !code.contains('-')).filter_map(|code| Country::with_code(code));
    let Some(country) = countries.next() else { return Vec::new() };
    let has_states = WITH_STATES.contains(&country.code);
    let state = areas.iter().copied().find(|code| has_states && code.contains('-'));

    let mut names = local_names(position, country.code, state);
    names.extend(country.names());
    if INTEGRAL_PARTS.contains(&country.code) {
        names.extend(countries.flat_map(Country::names));
    }
    names
}

fn local_names(position: LatLon, country: &str, state: Option<&str>) -> Vec<&'static str> {
    let is_in_state = |town: &Town| state.is_none_or(|state| BORDERS.is_in(town.position, state));
    let nearby = towns::within(REGION_KM, position, country);
    let Some(&(distance, nearest)) = nearby.iter().find(|(_, town)| is_in_state(town)) else {
        let distant = if state.is_some() { towns::within(STATE_KM, position, country) } else { Vec::new() };
        return Vec::from_iter(distant.iter().find(|(_, town)| is_in_state(town)).map(|(_, town)| town.region));
    };
    // In a large city, the nearest town is one of its districts.
    let around = nearby.iter().filter(|(distance, town)| town.region == nearest.region && *distance < town.radius_km());
    let city = around.map(|(_, town)| town).max_by_key(|town| town.people);

    let mut names = Vec::new();
    names.extend((distance <= TOWN_KM).then_some(nearest.name));
    names.extend(city.map(|city| city.name));
    names.push(nearest.region);
    names
}

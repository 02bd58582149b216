//! Reads a rectangle as people type it: `X,Y,W,H`.

use std::str::FromStr;

use crate::{Error, Roi};

impl FromStr for Roi {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // Drawing tools give fractions of a pixel.
        let number = |part: &str| part.trim().parse::<f64>().ok().filter(|number| (0.0..1e9).contains(number));
        let numbers =
            text.split(',').map(number).collect::<Option<Vec<_>>>().and_then(|all| <[f64; 4]>::try_from(all).ok());
        if numbers.is_some_and(|numbers| numbers.iter().all(|&number| number <= 1.0)) {
            return Err(Error::Fractions(text.into()));
        }
        match numbers.map(|numbers| numbers.map(|number| number.round() as u32)) {
            Some([x, y, width, height]) if width > 0 && height > 0 => Ok(Self { x, y, width, height }),
            _ => Err(Error::NotARectangle(text.into())),
        }
    }
}

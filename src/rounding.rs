//! Rounding, for numbers that are printed or stored.

use nalgebra::RealField;

/// To so many decimal places.
pub fn rounded<T: RealField + Copy>(value: T, decimals: i32) -> T {
    let scale: T = nalgebra::convert(10f64.powi(decimals));
    (value * scale).round() / scale
}

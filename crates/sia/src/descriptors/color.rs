//! Colour arithmetic that the descriptors share, and the fuzzy palette of CEDD and FCTH.

/// The number of colours in the fuzzy palette: white, grey, black, and three shades of seven hues.
pub const PALETTE: usize = 24;

/// Hue from 0 to 6. Grey is 0, and pure red is 6, as in MPEG-7's reference software.
pub fn hue_sextants(color: [u8; 3]) -> f64 {
    let [red, green, blue] = color.map(i32::from);
    let max = red.max(green).max(blue);
    let range = (max - red.min(green).min(blue)).max(1);
    let (start, along) = match max {
        _ if max == red => (if green <= blue && green < red { 6.0 } else { 0.0 }, green - blue),
        _ if max == green => (2.0, blue - red),
        _ => (4.0, red - green),
    };
    start + f64::from(along) / f64::from(range)
}

/// The Y of YIQ and of YCbCr, from 0 to 255.
pub fn luma([red, green, blue]: [f32; 3]) -> f32 {
    0.299 * red + 0.587 * green + 0.114 * blue
}

/// Membership in two fuzzy sets, low and high, that cross between `from` and `to`.
pub fn low_and_high(value: f32, from: f32, to: f32) -> [f32; 2] {
    let high = ((value - from) / (to - from)).clamp(0.0, 1.0);
    [1.0 - high, high]
}

/// Where red gives way to orange, and on through yellow, green, cyan, blue and magenta to red, in degrees.
const HUE_BORDERS: [(f32, f32); 7] =
    [(5.0, 10.0), (35.0, 50.0), (70.0, 85.0), (150.0, 165.0), (195.0, 205.0), (265.0, 280.0), (315.0, 330.0)];

/// A colour's membership in the palette, by the two fuzzy systems of Chatzichristofis and Boutalis (2008).
/// Every rule that fires adds its weakest premise to its colour.
pub fn fuzzy_palette(color: [f32; 3]) -> [f32; PALETTE] {
    let color = color.map(|channel| channel as u8);
    let [red, green, blue] = color.map(f32::from);
    let value = red.max(green).max(blue);
    let saturation = (255.0 * (value - red.min(green).min(blue)) / value.max(1.0)).floor();
    let hue = (hue_sextants(color) * 60.0).floor() as f32;

    let [grey, colored] = low_and_high(saturation, 10.0, 75.0);
    let [black, lit] = low_and_high(value, 10.0, 75.0);
    let [dim, bright] = low_and_high(value, 180.0, 220.0);
    let middle = lit.min(dim);

    let [pale, vivid] = low_and_high(saturation, 68.0, 188.0);
    let [dark, light] = low_and_high(value, 68.0, 188.0);
    let shades = [pale.min(light), vivid.min(light), pale.min(dark) + vivid.min(dark)];

    let mut palette = [0.0; PALETTE];
    let mut entered: f32 = 1.0;
    for area in 0..=HUE_BORDERS.len() {
        let [within, beyond] = HUE_BORDERS.get(area).map_or([1.0, 0.0], |&(from, to)| low_and_high(hue, from, to));
        let fires = |saturation: f32, value: f32| entered.min(within).min(saturation).min(value);
        palette[0] += fires(grey, bright);
        palette[1] += fires(grey, middle);
        palette[2] += fires(grey, black) + fires(colored, black);
        for (shade, membership) in shades.iter().enumerate() {
            palette[3 + area % 7 * 3 + shade] += (fires(colored, middle) + fires(colored, bright)) * membership;
        }
        entered = beyond;
    }
    palette
}

//! Smooth text and rounded boxes on a picture.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, Glyph, ScaleFont, point};
use image::RgbImage;

pub(super) const GROUND: Colour = [24, 26, 31];
pub(super) const INK: Colour = [245, 246, 248];

static FONTS: LazyLock<[FontRef; 2]> = LazyLock::new(|| {
    [dejavu::sans::regular(), dejavu::sans::bold()].map(|font| FontRef::try_from_slice(font).expect("it is a font"))
});

pub type Colour = [u8; 3];

/// A rectangle in pixels.
#[derive(Clone, Copy)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    /// Whether it comes within `gap` of another.
    pub fn nears(&self, other: &Self, gap: f32) -> bool {
        self.x < other.x + other.width + gap
            && other.x < self.x + self.width + gap
            && self.y < other.y + other.height + gap
            && other.y < self.y + self.height + gap
    }
}

/// A line of text, laid out from the origin.
pub struct Text {
    font: &'static FontRef<'static>,
    glyphs: Vec<Glyph>,
    pub width: f32,
}

impl Text {
    /// What is wider than `room` ends in an ellipsis.
    pub fn new(text: &str, size: f32, bold: bool, room: f32) -> Self {
        let font = &FONTS[usize::from(bold)];
        let scaled = font.as_scaled(size);
        let mut glyphs = Vec::<Glyph>::new();
        let mut width = 0.0;
        // Capitals are centred on the origin.
        let place = |id: ab_glyph::GlyphId, x: f32| id.with_scale_and_position(size, point(x, (0.315 * size).round()));
        for id in text.chars().map(|letter| font.glyph_id(if letter.is_control() { ' ' } else { letter })) {
            width += glyphs.last().map_or(0.0, |last| scaled.kern(last.id, id));
            glyphs.push(place(id, width));
            width += scaled.h_advance(id);
        }
        if width > room {
            let ellipsis = font.glyph_id('…');
            glyphs.retain(|glyph| glyph.position.x + scaled.h_advance(ellipsis) <= room);
            let x = glyphs.pop().map_or(0.0, |last| last.position.x);
            glyphs.push(place(ellipsis, x));
            width = x + scaled.h_advance(ellipsis);
        }
        Self { font, glyphs, width }
    }

    /// Draws it from `x`, centred on `middle`.
    pub fn draw(&self, canvas: &mut RgbImage, x: f32, middle: f32, colour: Colour) {
        for outline in self.glyphs.iter().filter_map(|glyph| self.font.outline_glyph(glyph.clone())) {
            let corner = outline.px_bounds().min;
            let (left, top) = ((corner.x + x.round()) as i64, (corner.y + middle.round()) as i64);
            outline.draw(|x, y, share| blend(canvas, left + i64::from(x), top + i64::from(y), colour, share));
        }
    }
}

/// `share` of the way from one colour to another.
pub fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    let share = (256.0 * share.clamp(0.0, 1.0)) as u16;
    [0, 1, 2].map(|c| ((u16::from(from[c]) * (256 - share) + u16::from(to[c]) * share) >> 8) as u8)
}

fn blend(canvas: &mut RgbImage, x: i64, y: i64, colour: Colour, share: f32) {
    if let Some(pixel) = canvas.get_pixel_mut_checked(x as u32, y as u32) {
        pixel.0 = mix(pixel.0, colour, share);
    }
}

/// Fills a rectangle with rounded corners.
pub fn fill(canvas: &mut RgbImage, rect: Rect, radius: f32, colour: Colour, opacity: f32) {
    let beyond = |at: i64, start: f32, length: f32| {
        ((at as f32 + 0.5 - start - length / 2.0).abs() - length / 2.0 + radius).max(0.0)
    };
    for y in rect.y.floor() as i64..(rect.y + rect.height).ceil() as i64 {
        for x in rect.x.floor() as i64..(rect.x + rect.width).ceil() as i64 {
            let (across, down) = (beyond(x, rect.x, rect.width), beyond(y, rect.y, rect.height));
            let inside = radius + 0.5 - (across * across + down * down).sqrt();
            blend(canvas, x, y, colour, opacity * inside.clamp(0.0, 1.0));
        }
    }
}

/// A disc of a concept's colour, with a rim so that a dark one shows on a dark ground.
pub fn swatch(canvas: &mut RgbImage, x: f32, middle: f32, diameter: f32, colour: Colour) {
    for (inset, colour, opacity) in [(0.0, [255; 3], 0.75), (1.0, colour, 1.0)] {
        let side = diameter - 2.0 * inset;
        fill(
            canvas,
            Rect { x: x + inset, y: middle - side / 2.0, width: side, height: side },
            side / 2.0,
            colour,
            opacity,
        );
    }
}

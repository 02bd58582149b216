//! The panel below the photo: its scenes, a bar of its cover, and a key to the colours.

use image::RgbImage;

use super::Subject;
use super::canvas::{self, Colour, INK, Rect, Text};

const FAINT_INK: Colour = [160, 166, 176];

struct Entry {
    colour: Colour,
    share: f32,
    name: Text,
    percent: Text,
    x: f32,
    row: usize,
}

/// Lengths are in ems, the height of its text.
pub struct Legend {
    em: f32,
    scenes: Text,
    file: Text,
    entries: Vec<Entry>,
}

impl Legend {
    pub fn new(subject: &Subject, width: f32, em: f32) -> Self {
        let room = width - 2.0 * em;
        let scenes = subject.scenes();
        let scenes = if scenes.is_empty() { "No scene".to_owned() } else { scenes.join("  ·  ") };
        let scenes = Text::new(&scenes, 1.15 * em, true, 0.8 * room);
        let file = subject.annotation.path.file_name().unwrap_or_default().to_string_lossy();
        let file = Text::new(&file, 0.9 * em, false, room - scenes.width - 2.0 * em);
        let mut entries = Vec::new();
        let mut x = 0.0;
        let mut row = 0;
        for (concept, share) in subject.legend() {
            let concept = subject.domain.concept(concept);
            let name = Text::new(&concept.name, em, false, room / 2.0);
            let percent = Text::new(&format!("{:.1} %", 100.0 * share), em, false, room);
            let length = 1.5 * em + name.width + percent.width;
            if x + length > room {
                x = 0.0;
                row += 1;
            }
            entries.push(Entry { colour: concept.colour, share, name, percent, x, row });
            x += length + 1.3 * em;
        }
        Self { em, scenes, file, entries }
    }

    fn middle(&self, row: usize) -> f32 {
        (4.3 + 1.5 * row as f32) * self.em
    }

    pub fn height(&self) -> u32 {
        (self.middle(self.entries.last().map_or(0, |entry| entry.row)) + 1.3 * self.em) as u32
    }

    pub fn draw(&self, canvas: &mut RgbImage, top: f32) {
        let em = self.em;
        let width = canvas.width() as f32;
        self.scenes.draw(canvas, em, top + 1.35 * em, INK);
        self.file.draw(canvas, width - em - self.file.width, top + 1.35 * em, FAINT_INK);
        let mut start = em;
        for entry in &self.entries {
            let length = entry.share * (width - 2.0 * em);
            let bar = Rect { x: start, y: (top + 2.5 * em).round(), width: (length - 2.0).max(1.0), height: 0.5 * em };
            canvas::fill(canvas, bar, bar.width.min(4.0) / 2.0, entry.colour, 1.0);
            start += length;
            let x = em + entry.x;
            let middle = top + self.middle(entry.row);
            canvas::swatch(canvas, x, middle.round(), 0.8 * em, entry.colour);
            entry.name.draw(canvas, x + 1.1 * em, middle, INK);
            entry.percent.draw(canvas, x + 1.5 * em + entry.name.width, middle, FAINT_INK);
        }
    }
}

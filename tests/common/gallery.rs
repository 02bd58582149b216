//! A small gallery of painted balls, which the classic descriptors tell apart.

use image::{Rgb, RgbImage};

use super::Sandbox;

pub const CLASSES: [(&str, [u8; 3]); 3] =
    [("cherry", [190, 30, 40]), ("lime", [60, 190, 50]), ("blue_berry", [40, 50, 180])];

/// Speckles of about one colour.
pub fn speckled(width: u32, height: u32, color: [u8; 3], seed: u64) -> RgbImage {
    let mut random = fastrand::Rng::with_seed(seed);
    let swing = random.i8(15..30);
    RgbImage::from_fn(width, height, |_, _| {
        Rgb(color.map(|channel| channel.saturating_add_signed(random.i8(-swing..swing))))
    })
}

/// Whether a pixel is on the ball of [`ball`].
pub fn is_on_ball(x: u32, y: u32) -> bool {
    (f64::from(x) - 150.0).hypot(f64::from(y) - 100.0) < 60.0
}

/// A ball inside the rectangle 75,25,150,150.
pub fn ball(color: [u8; 3], background: [u8; 3]) -> RgbImage {
    let [ball, background] = [color, background].map(|color| speckled(320, 240, color, 77));
    RgbImage::from_fn(320, 240, |x, y| if is_on_ball(x, y) { ball[(x, y)] } else { background[(x, y)] })
}

pub fn save(sandbox: &Sandbox, name: &str, image: &RgbImage) {
    image.save(sandbox.write(name, "")).unwrap();
}

/// `count` photos for each class, under `folder`.
pub fn paint(sandbox: &Sandbox, folder: &str, count: u64, seed: u64) {
    for (class, color) in CLASSES {
        for number in 0..count {
            save(sandbox, &format!("{folder}/{class}/{number}.png"), &speckled(96, 96, color, seed + number));
        }
    }
}

/// Four references a class under `fruit`, and a cherry that is not among them.
pub fn fruit() -> Sandbox {
    let sandbox = Sandbox::new();
    paint(&sandbox, "fruit", 4, 0);
    save(&sandbox, "query.png", &speckled(96, 96, CLASSES[0].1, 50));
    sandbox
}

/// The command that builds `g.db` from `folder`.
pub fn build<'a>(folder: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&["gallery", "build", folder, "--gallery", "g.db", "--classic"], more].concat()
}

pub fn rank(sandbox: &Sandbox, photo: &str, more: &[&str]) -> serde_json::Value {
    sandbox.json(&[&["rank", photo, "--gallery", "g.db", "--json"], more].concat()).remove(0)
}

/// Has a defined class, associations, and text that needs escaping.
pub const ONTOLOGY: &str = r#"Prefix(:=<http://example.org/fruit#>)
Ontology(<http://example.org/fruit>
  SubClassOf(:Fruit :Food) SubClassOf(:Cherry :Fruit) SubClassOf(:Lime :Fruit) SubClassOf(:C3 :Fruit)
  EquivalentClasses(:Drupe ObjectIntersectionOf(:Fruit ObjectSomeValuesFrom(:P1 :Stone)))
  SubClassOf(:Cherry ObjectSomeValuesFrom(:P1 :Stone))
  SubClassOf(:Fruit ObjectSomeValuesFrom(:usedFor :Jam))
  TransitiveObjectProperty(:P1)
  AnnotationAssertion(rdfs:label :P1 "has part")
  AnnotationAssertion(rdfs:label :C3 "Blaubeere"@de)
  AnnotationAssertion(rdfs:label :C3 "blue berry"@en)
  AnnotationAssertion(rdfs:comment :Cherry "red & <round>, \"süß\" \\ sour")
)"#;

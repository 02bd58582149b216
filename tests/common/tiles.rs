//! A world of flat-coloured tiles, with a knowledge base that labels it without fault and needs no model.
//!
//! A picture is written as rows of letters: `"sss/www/ddd"` is sky above sea above sand.

use std::io::Cursor;
use std::sync::LazyLock;

use image::{GrayImage, ImageEncoder, RgbImage};

use super::Sandbox;

/// Each label's letter, name and colour.
pub const LABELS: [(char, &str, [u8; 3]); 8] = [
    ('s', "Sky", [150, 200, 250]),
    ('o', "Sky", [250, 150, 40]),
    ('w', "Sea", [10, 30, 130]),
    ('r', "River", [130, 40, 150]),
    ('d', "Sand", [240, 230, 130]),
    ('f', "Forest", [20, 110, 30]),
    ('n', "Snow", [250, 250, 250]),
    ('b', "Boat", [220, 20, 20]),
];
const WIDTH: u32 = 120;
const HEIGHT: u32 = 60;

/// The domain ontology, with further axioms.
pub fn domain(axioms: &str) -> String {
    let base = |name| format!("Declaration(Class(:{name})) AnnotationAssertion(core:kind :{name} \"base\")\n");
    let concepts: String = LABELS[1..].iter().map(|label| base(label.1)).collect();
    format!(
        r#"Prefix(:=<https://tiles.example/#>)
Prefix(core:=<https://ontopic.example/core#>)
Prefix(skos:=<http://www.w3.org/2004/02/skos/core#>)
Ontology(<https://tiles.example/>
{concepts}SubClassOf(:Sea :Water)
SubClassOf(:River :Water)
AnnotationAssertion(skos:altLabel :Sea "ocean")
AnnotationAssertion(core:leastCover :River "0.1")
SubClassOf(:Beach :Sand)
AnnotationAssertion(core:kind :Beach "logical")
SubClassOf(ObjectIntersectionOf(:Sand ObjectSomeValuesFrom(core:touches :Sea)) :Beach)
EquivalentClasses(:BeachScene ObjectIntersectionOf(core:Photo
    ObjectSomeValuesFrom(core:hasRegion :Sky) ObjectSomeValuesFrom(core:hasRegion :Beach)))
{axioms})
"#
    )
}

fn label_at(layout: &str) -> impl Fn(u32, u32) -> usize {
    let rows: Vec<Vec<char>> = layout.split('/').map(|row| row.chars().collect()).collect();
    move |x, y| {
        let row = &rows[y as usize * rows.len() / HEIGHT as usize];
        LABELS.iter().position(|label| label.0 == row[x as usize * row.len() / WIDTH as usize]).unwrap()
    }
}

/// A layout as a PNG file, which says that it was taken on a day written `YYYY:MM:DD`.
pub fn dated_picture(layout: &str, day: Option<&str>) -> Vec<u8> {
    let label = label_at(layout);
    let mut bytes = Vec::new();
    let pixels = RgbImage::from_fn(WIDTH, HEIGHT, |x, y| LABELS[label(x, y)].2.into());
    let mut encoder = image::codecs::png::PngEncoder::new(&mut bytes);
    if let Some(day) = day {
        let value = exif::Value::Ascii(vec![format!("{day} 12:00:00").into_bytes()]);
        let field = exif::Field { tag: exif::Tag::DateTimeOriginal, ifd_num: exif::In::PRIMARY, value };
        let mut writer = exif::experimental::Writer::new();
        let mut block = Cursor::new(Vec::new());
        writer.push_field(&field);
        writer.write(&mut block, true).unwrap();
        encoder.set_exif_metadata(block.into_inner()).unwrap();
    }
    encoder.write_image(&pixels, WIDTH, HEIGHT, image::ExtendedColorType::Rgb8).unwrap();
    bytes
}

/// A layout as a PNG file.
pub fn picture(layout: &str) -> Vec<u8> {
    dated_picture(layout, None)
}

/// A layout of two to four rows, each of one to four tiles.
pub fn random_layout(random: &mut fastrand::Rng) -> String {
    let rows = random.usize(2..=4);
    let mut row = || (0..random.usize(1..=4)).map(|_| LABELS[random.usize(..LABELS.len())].0).collect::<String>();
    (0..rows).map(|_| row()).collect::<Vec<_>>().join("/")
}

static TRAINED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    let mut random = fastrand::Rng::with_seed(1);
    let names: Vec<&str> = LABELS[1..].iter().map(|label| label.1).collect();
    sandbox.write("set/labels.txt", format!("void\n{}\n", names.join("\n")));
    for number in 0..40 {
        let layout = random_layout(&mut random);
        let label = label_at(&layout);
        sandbox.write(format!("set/images/{number}.png"), picture(&layout));
        let mask = GrayImage::from_fn(WIDTH, HEIGHT, |x, y| [label(x, y).max(1) as u8].into());
        mask.save(sandbox.write(format!("set/masks/{number}.png"), "")).unwrap();
    }
    sandbox.write("tiles.ofn", domain(""));
    sandbox.run(&["train", "set", "--classic", "--from-scratch", "--ontology", "tiles.ofn"]);
    std::fs::read(sandbox.path("home/kb/knowledge.db")).unwrap()
});

/// A sandbox with the knowledge base, and `photos/NAME.png` for each name and layout.
pub fn world(photos: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("home/kb/knowledge.db", &*TRAINED);
    sandbox.write("home/kb/domain.ofn", domain(""));
    for (name, layout) in photos {
        sandbox.write(format!("photos/{name}.png"), picture(layout));
    }
    sandbox
}

/// Adds `count` different photos at random, each taken in one of the months of 2024.
pub fn scatter(sandbox: &Sandbox, folder: &str, count: usize, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    for number in 0..count {
        let day = format!("2024:{:02}:{:02}", 1 + number % 12, 1 + number / 12 % 28);
        sandbox.write(format!("{folder}/{number}.png"), dated_picture(&random_layout(&mut random), Some(&day)));
    }
}

/// The names, without folder and extension, of what a search finds, best first. The exit status must agree.
pub fn ranked(sandbox: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let output = sandbox.command(&["search"]).args(arguments).output().unwrap();
    let status = i32::from(output.stdout.is_empty());
    assert_eq!(output.status.code(), Some(status), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    let stem = |line: &str| std::path::Path::new(line).file_stem().unwrap().to_string_lossy().into_owned();
    String::from_utf8_lossy(&output.stdout).lines().map(stem).collect()
}

/// The names of what a query finds, sorted, with spaces between them.
pub fn found(sandbox: &Sandbox, query: &str) -> String {
    let mut names = ranked(sandbox, &[query]);
    names.sort();
    names.join(" ")
}

impl Sandbox {
    /// Tells the library that an indexed folder was a file system of its own, which a test may not mount.
    pub fn as_if_mounted(&self, folder: &str) {
        let folder = self.path(folder).canonicalize().unwrap();
        let sql = "UPDATE files SET depth = ? WHERE instr(CAST(path AS TEXT), ?) = 1";
        let parameters = (folder.components().count() as u32, folder.join("").to_str().unwrap().to_owned());
        rusqlite::Connection::open(self.path("home/library.db")).unwrap().execute(sql, parameters).unwrap();
    }
}

/// An XMP sidecar with a rating and a keyword.
pub fn sidecar(stars: i8, keyword: &str) -> String {
    format!(
        r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
xmp:Rating="{stars}"><dc:subject><rdf:Bag><rdf:li>{keyword}</rdf:li></rdf:Bag></dc:subject></rdf:Description>
</rdf:RDF></x:xmpmeta>"#
    )
}

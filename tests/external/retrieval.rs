//! How well the shipped knowledge base finds SIFT Flow's test photos, against their true masks.

use std::collections::BTreeSet;

use crate::common::{Sandbox, shared, tiles};

/// The share of a photo from which a label is truly in it.
const LEAST_COVER: f64 = 0.02;

/// Each query, the groups of labels that a photo must all have, and the least F1. Only ten photos are beach scenes, so
/// each moves that figure by about 0.05. Another processor's rounding may move one photo.
const QUERIES: [(&str, &[&[&str]], f64); 3] = [
    ("beach scene", &[&["sky"], &["sand"], &["sea"]], 0.70),
    ("mountain > 2%", &[&["mountain"]], 0.86),
    ("water > 2%", &[&["sea", "river"]], 0.88),
];

#[test]
fn the_shipped_knowledge_base_finds_beaches_mountains_and_water() {
    let sandbox = Sandbox::new();
    let folder = shared("data/siftflow/test");
    sandbox.run(&["index", &format!("{folder}/images")]);
    let labels = std::fs::read_to_string(format!("{folder}/labels.txt")).unwrap();
    let labels: Vec<&str> = labels.lines().collect();
    let masks: Vec<(String, Vec<u8>)> = (std::fs::read_dir(format!("{folder}/masks")).unwrap().flatten())
        .map(|entry| {
            let mut reader =
                png::Decoder::new(std::io::Cursor::new(std::fs::read(entry.path()).unwrap())).read_info().unwrap();
            let mut values = vec![0; reader.output_buffer_size().unwrap()];
            assert_eq!(reader.next_frame(&mut values).unwrap().bit_depth, png::BitDepth::Eight);
            (entry.path().file_stem().unwrap().to_string_lossy().into_owned(), values)
        })
        .collect();
    let scores = QUERIES.map(|(query, groups, least)| {
        let has = |mask: &[u8], group: &[&str]| {
            let wanted: Vec<bool> = labels.iter().map(|label| group.contains(label)).collect();
            mask.iter().filter(|&&value| wanted[usize::from(value)]).count() as f64 >= LEAST_COVER * mask.len() as f64
        };
        let truth: BTreeSet<&String> = masks
            .iter()
            .filter(|(_, mask)| groups.iter().all(|group| has(mask, group)))
            .map(|(name, _)| name)
            .collect();
        let found = tiles::ranked(&sandbox, &[query]);
        let right = found.iter().filter(|name| truth.contains(name)).count();
        let f1 = 2.0 * right as f64 / (found.len() + truth.len()) as f64;
        println!("{query}: F1 {f1:.3}, with {right} right of {} found and {} true", found.len(), truth.len());
        (query, f1, least)
    });
    assert!(scores.iter().all(|(_, f1, least)| f1 >= least), "{scores:?}");

    let bytes = sandbox.path("home/library.db").metadata().unwrap().len() / masks.len() as u64;
    println!("{bytes} bytes a photo");
    assert!(bytes <= 50_000);
}

#[test]
fn a_library_that_follows_lessons_equals_one_that_is_indexed_after_them() {
    let sandbox = Sandbox::new();
    let photos = shared("data/dogs/references/pug");
    let large = shared("data/photos");
    let field = shared("data/photos/field.jpg");
    let pug = ontopic::photo::find(&[photos.clone().into()]).photos.remove(0).path.display().to_string();
    let index = |library: &str| sandbox.run(&["index", &photos, &large, "--no-words", "--library", library]);
    index("following.db");
    let changes: [&[&str]; 5] = [
        &["teach", "Pug", &pug, "--at", "100,80", "--parent", "Animal"],
        &["teach", "Heather", &field, "--at", "600,700"],
        &["teach", "Sky", &field, "--at", "300,20", "--not"],
        &["move", "Pug", "Person"],
        &["forget", "Heather"],
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let fresh = format!("{number}.db");
        sandbox.run(change);
        index(&fresh);
        let search = |library| sandbox.run(&["search", "region or person or pug", "--json", "--library", library]);
        assert_eq!(search("following.db"), search(&fresh), "{change:?}");
    }
}

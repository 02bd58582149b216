//! The page in real browsers. The steps are in `tests/browser/`, and need `npm ci`, Chromium and Firefox.

use std::process::Command;

use crate::common::{repository, shared};

fn run(browser: &str, stories: &[&str]) {
    let mut node = Command::new("node");
    // The page's steps have a time limit, which a first download must not count against.
    ontopic_vit::Network::load(None, &|_, _| {}).unwrap();
    ontopic_vit::ImageTower::load(&|_, _| {}).unwrap();
    ontopic_vit::TextTower::load(&|_, _| {}).unwrap();
    node.env("MODEL", ontopic_vit::Network::path(&ontopic_vit::Hub::from_environment())).env("BROWSER", browser);
    node.args(["--test", "--test-reporter=spec", "--test-concurrency=1"]);
    node.args(stories.iter().map(|name| repository(&format!("tests/browser/{name}.test.js"))));
    let output = node.env("ONTOPIC", env!("CARGO_BIN_EXE_ontopic")).env("DATA", shared("data")).output();
    let output = output.expect("the browser test needs Node.js");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}

#[test]
fn the_page_works_in_chromium() {
    run("chromium", &["page", "work", "hands", "finding", "random"]);
}

#[test]
fn its_main_paths_work_in_firefox() {
    run("firefox-esr", &["anywhere"]);
}

//! The page in a real browser. The steps are in `tests/browser/`, and need `npm ci` and Chromium.

use std::process::Command;

use crate::common::{repository, shared};

#[test]
fn the_page_works_in_chromium() {
    let mut node = Command::new("node");
    node.args(["--test", "--test-reporter=spec", &repository("tests/browser/page.test.js")]);
    let output = node.env("ONTOPIC", env!("CARGO_BIN_EXE_ontopic")).env("DATA", shared("data")).output();
    let output = output.expect("the browser test needs Node.js");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}

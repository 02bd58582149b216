//! The small domain of `examples/drinks`, whose labels are known and quick to get.

use super::{Sandbox, repository};

/// A sandbox whose default knowledge base knows drinks, with the three pictures in `in/`.
pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let ontology = repository("examples/drinks/drinks.ofn");
    sandbox.run(&[
        "train",
        &repository("examples/drinks/train"),
        "--classic",
        "--from-scratch",
        "--ontology",
        &ontology,
    ]);
    for name in ["flat", "fresh", "white-coaster"] {
        sandbox.write(format!("in/{name}.png"), picture(name));
    }
    sandbox
}

/// The content of one of the pictures.
pub fn picture(name: &str) -> Vec<u8> {
    std::fs::read(repository(&format!("examples/drinks/pictures/{name}.png"))).unwrap()
}

/// Replaces text in the sandbox's domain ontology.
pub fn edit(sandbox: &Sandbox, from: &str, to: &str) {
    let text = std::fs::read_to_string(sandbox.path("home/kb/domain.ofn")).unwrap();
    assert!(text.contains(from));
    sandbox.write("home/kb/domain.ofn", text.replace(from, to));
}

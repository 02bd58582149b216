//! Runs the real binary in a scratch folder.
#![allow(dead_code, reason = "each test set uses its own part of these helpers")]

pub mod drinks;
pub mod exif;
pub mod gallery;
pub mod mock_hub;
pub mod owl;
pub mod server;
pub mod sidecar;
pub mod tiles;

pub mod bands;

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use tempfile::TempDir;

/// A scratch folder that is the working directory and `ONTOPIC_HOME` of every command run in it.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ontopic"));
        command.current_dir(self.0.path()).env("ONTOPIC_HOME", self.path("home")).args(arguments);
        command
    }

    /// Standard output of a command that must succeed.
    pub fn run(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.command(arguments).assert().success().get_output().stdout.clone()).unwrap()
    }

    /// Each line of standard output, as JSON.
    pub fn json(&self, arguments: &[&str]) -> Vec<serde_json::Value> {
        self.run(arguments).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Standard error of a command that must exit with status 2.
    pub fn fail(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.command(arguments).assert().code(2).get_output().stderr.clone()).unwrap()
    }
}

/// A file of this repository.
pub fn repository(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// A file under `../shared`, which must exist.
pub fn shared(path: &str) -> String {
    let path = repository(&format!("../shared/{path}"));
    assert!(Path::new(&path).exists(), "{path} is missing; the external tests need it");
    path
}

/// Settings for a property test that tries the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// An EXIF block that holds only an orientation.
pub fn exif_orientation(code: u8) -> Vec<u8> {
    [&b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..], &[code], &[0; 7]].concat()
}

/// The IRI of a word of the shared vocabulary.
pub fn core(name: &str) -> String {
    format!("https://ontopic.example/core#{name}")
}

/// The bytes of an 8-bit PNG's pixels, which for a palette are its indices.
pub fn png_indices(path: &Path) -> Vec<u8> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    pixels
}

//! The model cache is shared with Python, and programs take turns on file systems without `flock`.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use ontopic_vit::{Hub, Network};

use crate::common::Sandbox;
use crate::common::bands::{PURPLE, SKY};
use crate::common::mock_hub::{MockHub, reply};

const REPOSITORY: &str = "cache/models--facebook--dinov2-small";
const BLOB: &str = "blobs/ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1";
const OTHER_REVISION: &str = "snapshots/0123456789012345678901234567890123456789/model.safetensors";

fn model() -> Vec<u8> {
    fs::read(Network::path(&Hub::from_environment())).expect("the external tests need DINOv2 in the cache")
}

fn mirror() -> MockHub {
    let bytes = model();
    MockHub::new(move |stream| reply(stream, "200 OK", bytes.len(), &bytes))
}

/// A library that makes every `flock` fail with an error code.
fn without_flock(sandbox: &Sandbox, code: &str) -> PathBuf {
    sandbox.write("flock.c", format!("#include <errno.h>\nint flock(int f, int o) {{ errno = {code}; return -1; }}"));
    Command::new("cc")
        .current_dir(sandbox.path(""))
        .args(["-shared", "-fPIC", "flock.c", "-o", "flock.so"])
        .assert()
        .success();
    sandbox.path("flock.so")
}

#[test]
fn pruning_keeps_the_model_whether_it_was_downloaded_or_found() {
    let sandbox = Sandbox::new();
    let mock = mirror();
    let hub = mock.hub(&sandbox.path("cache"), &[("HF_ASSETS_CACHE", sandbox.path("assets").to_str().unwrap())]);
    for _ in 0..2 {
        Network::from_hub(&hub, &|_, _| {}).unwrap();
        let mut prune = Command::new("hf");
        prune.args(["cache", "prune", "--yes"]).env("HF_HUB_CACHE", sandbox.path("cache"));
        prune.env("HF_HOME", sandbox.path("hf")).env("HF_HUB_OFFLINE", "1").env("HF_ENDPOINT", &mock.endpoint);
        prune.assert().success();
        assert!(Network::path(&hub).exists());
        fs::remove_dir_all(sandbox.path(REPOSITORY).join("refs")).unwrap();
    }
    assert_eq!(mock.requests().len(), 1);
}

#[test]
fn a_copy_under_another_revision_is_used_offline_and_stays() {
    for place in [BLOB, OTHER_REVISION] {
        let sandbox = Sandbox::new();
        let mock = MockHub::new(|_| {});
        let hub = mock.hub(&sandbox.path("cache"), &[("HF_HUB_OFFLINE", "1")]);
        let mut bytes = model();
        bytes[1 << 20] ^= 1;
        let copy = sandbox.write(format!("{REPOSITORY}/{place}"), bytes);
        assert!(Network::from_hub(&hub, &|_, _| {}).is_err(), "other weights are not taken");
        fs::write(&copy, model()).unwrap();
        Network::from_hub(&hub, &|_, _| panic!("nothing is downloaded")).unwrap();
        assert!(copy.exists() && mock.requests().is_empty());
    }
}

#[test]
fn without_flock_commands_share_one_download_and_take_turns_at_the_knowledge_base() {
    for code in ["ENOLCK", "ENOSYS", "EOPNOTSUPP"] {
        let sandbox = Sandbox::new();
        let mock = mirror();
        let library = without_flock(&sandbox, code);
        sandbox.bands("moor.png", &[SKY, PURPLE]);
        // What a killed command leaves. No process has so high an id.
        let host = fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
        let marker = sandbox.write("home/kb/.lock.soft", format!("{}\n{host}", i32::MAX));
        let run = |arguments: &[&str]| {
            let mut command = sandbox.command(arguments);
            command.env("LD_PRELOAD", &library).env("HF_ENDPOINT", &mock.endpoint).env("NO_PROXY", "*");
            command.env("HF_HOME", sandbox.path("hf")).env_remove("HF_HUB_CACHE").env_remove("HF_HUB_OFFLINE");
            command.assert().success();
        };
        std::thread::scope(|scope| {
            for concept in ["Heather", "Ling", "Erica"] {
                scope.spawn(|| run(&["annotate", "moor.png"]));
                scope.spawn(move || run(&["teach", concept, "moor.png", "--at", "40,30"]));
            }
        });
        assert_eq!((mock.requests().len(), sandbox.run(&["examples"]).lines().count()), (1, 3), "{code}");
        assert!(!marker.exists());
    }
}

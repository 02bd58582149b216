//! Label lists and colour maps.
#![no_main]

#[path = "../../crates/dataset/src/label.rs"]
mod label;
#[path = "../../crates/dataset/src/label_list/mod.rs"]
mod label_list;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(entries) = label_list::parse(&String::from_utf8_lossy(bytes)) {
        let indices: std::collections::HashSet<_> = entries.iter().map(|entry| entry.index).collect();
        assert_eq!(indices.len(), entries.len());
        let mut labels = label::Labels::default();
        for entry in &entries {
            assert_eq!(labels.value(&entry.name) == Some(0), label::is_void(&entry.name));
        }
    }
});

//! The query language, with the shipped knowledge base. It needs `--features whole`.
#![no_main]

use std::sync::LazyLock;

use ontopic::library::{Edition, Query};
use ontopic::{KnowledgeBase, Setup};

static SHIPPED: LazyLock<Edition> =
    LazyLock::new(|| Edition::load(&KnowledgeBase::at("no such folder"), &Setup::classic()).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| match Query::parse(text, &SHIPPED) {
    Ok(query) => drop((query.to_string(), query.class_expression())),
    Err(error) => assert!(text.get(error.span.clone()).is_some() && error.to_string().ends_with('^')),
});

//! What people have said of the domain: the shared vocabulary, their ontologies, and the concepts that those define.

pub(super) mod documents;
pub(super) mod domain;
mod domain_file;
pub(super) mod edits;
pub(super) mod phrases;
pub(super) mod rules;
pub(super) mod scenes;
pub(super) mod upgrade;
pub mod vocabulary;
pub(super) mod warnings;

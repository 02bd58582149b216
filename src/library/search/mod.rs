//! What a search gives: ranked photos, the reasons for a match, facets, stacks and exports.

pub(super) mod browse;
pub(super) mod explain;
pub(super) mod export;
pub(super) mod facets;
pub(super) mod keywords;
pub(super) mod matches;
pub(super) mod options;
pub(super) mod run;
pub(super) mod saved;
pub(super) mod stacks;

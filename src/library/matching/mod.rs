//! Which photos and regions of a block satisfy a query, and how well.

pub(super) mod entailment;
pub(super) mod like;
pub(super) mod model_check;
pub(super) mod phrases;
pub(super) mod plan;
pub(super) mod subjects;

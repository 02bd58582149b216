//! Which photos and regions of a block satisfy a query, and how well.

pub(super) mod asked;
pub(super) mod like;
pub(super) mod openness;
pub(super) mod phrases;
pub(super) mod plan;

//! From an analysis to an annotation: degrees, constraints, merged regions, logical concepts and scenes.
//!
//! Who does what: measurement and the appearance scorer supply facts, and the reasoner derives types from them.
//! Choosing a winner and withdrawing one are not deductions, so they happen here, between calls to the reasoner.

mod analysed;
mod annotation;
mod annotator;
mod classes;
mod constraints;
mod corrections;
mod cover;
mod decide;
mod drawing;
mod error;
mod explain;
mod keywords;
mod merge;
mod mosaic;
mod plot;
mod proof;
mod report;
mod resolve;
mod segments;
mod select;
mod sure;
#[cfg(test)]
mod tests;
mod tiles;

pub use analysed::Analysed;
pub(crate) use annotation::GUIDE_SIDE;
pub use annotation::{Annotation, Greenness, Region, Segment, Share, Withdrawal};
pub use annotator::Annotator;
pub(crate) use annotator::PlotLabeller;
pub use error::Error;
pub use explain::{Derived, Explanation, Piece, Standing, Withdrawn};
pub(crate) use keywords::{Ground, KeywordEvidence};
pub use report::{RegionReport, Report};
pub use resolve::Reasoned;
pub(crate) use tiles::LEAST_TILE_SIDE;

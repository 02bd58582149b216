//! Labels the regions of landscape photos with a description-logic reasoner.

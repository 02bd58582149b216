//! How the user changes what is known: by a lesson, a dataset, a new name, or by taking an example back.

pub(super) mod forget;
pub(super) mod names;
pub mod selection;
pub(super) mod teach;
pub(super) mod train;
pub(super) mod trained;

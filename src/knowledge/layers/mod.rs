//! Which learned layer is in force: the shipped one, a stored one, or one that has to be made again.

pub(super) mod derive;
pub(super) mod freeze;
pub(super) mod shipped;
pub(super) mod stamps;

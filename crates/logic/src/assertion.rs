//! Individuals, and the facts that can be asserted of them.

use crate::{ClassId, RoleId};

/// An individual of one [`ABox`](crate::ABox) and of its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IndividualId(pub(crate) u32);

impl IndividualId {
    /// Counts from 0, in the order that the ABox handed its individuals out.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A fact that was asserted in an [`ABox`](crate::ABox).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Assertion {
    /// `i Type C`
    Type(IndividualId, ClassId),
    /// `i Type r some C`
    Some(IndividualId, RoleId, ClassId),
    /// `i r j`
    Link(IndividualId, RoleId, IndividualId),
}

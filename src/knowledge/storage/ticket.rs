//! How an answer in the inbox is known while it waits, and while it is learned.

/// An answer's number. Later answers have higher ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(pub(super) i64);

/// The answer that a [`KnowledgeBase`](crate::KnowledgeBase) handle's next lesson is.
#[derive(Debug)]
pub(crate) struct Answering {
    pub(super) ticket: Ticket,
    pub(super) photo: Vec<u8>,
}

//! Learning the answers that wait in a knowledge base, each with the library and the setup that it was given under.

use crate::knowledge::{Answer, KnowledgeBase, Result, Setup, Ticket};
use crate::library::{self, Library};

impl KnowledgeBase {
    /// Learns the answers that `ontopic serve` has accepted but not learned, as when it was killed. Each command and
    /// each Python object begins with this. An answer that was refused, or that has to go on waiting, is logged as a
    /// warning.
    pub fn catch_up(&self, setup: &Setup) {
        let inbox = self.inbox();
        if let Err(error) = inbox.waiting().and_then(|tickets| self.learn_answers(&tickets, setup)) {
            log::warn!("answers from the page are kept, but cannot be learned yet: {error}");
        }
        for refusal in inbox.refusals().unwrap_or_default() {
            log::warn!("{}", refusal.message);
            // A note that stays is only told again.
            _ = inbox.dismiss(refusal.ticket);
        }
    }

    /// Learns these answers in their order, each as a step that can be undone. An error leaves the rest waiting.
    pub(crate) fn learn_answers(&self, tickets: &[Ticket], setup: &Setup) -> Result<()> {
        for &ticket in tickets {
            self.inbox().learn(ticket, |base, answer| teach(base, answer, setup))?;
        }
        Ok(())
    }
}

fn teach(base: &KnowledgeBase, answer: &Answer, setup: &Setup) -> Result<()> {
    let mut setup = setup.clone();
    setup.classic = answer.classic;
    setup.no_words = answer.no_words;
    setup.model = setup.model.take().or_else(|| answer.model.clone().map(Into::into));
    let lesson = answer.lesson();
    match Library::open(&answer.library).and_then(|library| base.teach_with(Some(&library), &lesson, &setup)) {
        Ok(_) => Ok(()),
        Err(library::Error::Knowledge(error)) => Err(error),
        Err(error) => {
            log::warn!("learning without the library: {error}");
            base.teach(&lesson, &setup).map(drop)
        }
    }
}

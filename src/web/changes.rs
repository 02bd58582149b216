//! Changes to the knowledge base, which are made in the order of their requests.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use super::activity::lock;
use super::failure::{Failure, Result};
use super::state::App;
use crate::knowledge::{self, Ticket};

impl App {
    /// Like [`App::quick`], for work that changes the knowledge base. Later requests see the change.
    pub async fn edit<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let change = move |app: &Self| {
            let _turn = lock(&app.turn);
            work(app).inspect(|_| app.reload())
        };
        self.enqueue(|_| Ok(()), change).await?.await.map_err(Failure::internal)?
    }

    /// The same, for work whose result is a JSON object. That gets `undoable`: whether the history has a new step.
    pub async fn edit_as_step<T: Serialize>(
        self: Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<Value> {
        self.edit(move |app| {
            let before = app.base.last_change()?;
            let mut result = json!(work(app)?);
            result["undoable"] = (app.base.last_change()? != before).into();
            Ok(result)
        })
        .await
    }

    /// Returns as soon as `accept` has put an answer into the inbox. It is learned in its turn.
    pub async fn answer(self: Arc<Self>, accept: impl FnOnce(&Self) -> Result<()> + Send + 'static) -> Result<()> {
        self.enqueue(accept, |_| Ok(())).await.map(drop)
    }

    /// Waits for the changes that were asked for.
    pub async fn finish_edits(&self) {
        while self.activity.report().queued > 0 {
            log::warn!("learning the last answers first. Press Ctrl-C again to leave them to the next command");
            tokio::task::yield_now().await;
            drop(self.queue.lock().await);
        }
    }

    /// Learns answers from the inbox. The status tells why one has to wait, or was refused.
    pub fn learn_answers(&self, tickets: &[Ticket]) -> knowledge::Result<()> {
        let _turn = lock(&self.turn);
        let learned = self.base.learn_answers(tickets, &self.setup);
        self.reload();
        self.activity.report().answer_problem = learned.as_ref().err().map(ToString::to_string);
        for refusal in self.base.inbox().refusals()? {
            log::warn!("{}", refusal.message);
        }
        learned
    }

    /// Runs `begin` at once, and `change` after the earlier changes and the answers that wait by then. The change is
    /// made even if the page is closed meanwhile.
    async fn enqueue<T: Send + 'static>(
        self: Arc<Self>,
        begin: impl FnOnce(&Self) -> Result<()> + Send + 'static,
        change: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<JoinHandle<Result<T>>> {
        let _intake = self.intake.lock().await;
        let list = |app: &Self| {
            app.dismiss_refusals();
            begin(app)?;
            Ok(app.base.inbox().waiting()?)
        };
        let earlier = self.clone().quick(list).await?;
        self.activity.report().queued += 1;
        let app = self.clone();
        Ok(tokio::spawn(async move {
            let _place = app.queue.lock().await;
            let work = move |app: &Self| {
                if !earlier.is_empty() {
                    app.learn_answers(&earlier)?;
                }
                change(app)
            };
            let result = app.clone().quick(work).await;
            app.activity.report().queued -= 1;
            result
        }))
    }

    /// A refusal shows until the user has seen it and, after a pause, goes on.
    fn dismiss_refusals(&self) {
        let mut report = self.activity.report();
        let shown = if report.queued == 0 { std::mem::take(&mut report.shown_refusals) } else { Vec::new() };
        drop(report);
        for ticket in shown {
            // A note that stays is only shown again.
            _ = self.base.inbox().dismiss(ticket);
        }
    }
}

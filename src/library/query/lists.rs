//! How a row of terms falls into lists, as people mean them. The rest is logic: `and` binds tighter than `or`.

use super::clause::{Clause, joined};

/// What stands between a term and the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// Nothing, or a word that only begins another condition.
    But,
    And,
    Comma,
    With,
    Or,
}

/// How far the word that denies a term reaches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Denial {
    None,
    /// "No snow or trees", but "no snow, and trees".
    No,
    /// "Without snow and trees" too.
    Without,
}

pub struct Item {
    pub link: Link,
    pub denial: Denial,
    /// Whether it names a thing with no word such as "just" or "not" before it, so that a list can go on with it.
    pub is_bare: bool,
    pub clause: Clause,
}

/// How many of `rest` belong to the list that `head` begins.
fn reach(head: &Item, rest: &[Item]) -> usize {
    let run = |from: usize, links: &[Link]| {
        let goes_on = |item: &&Item| item.is_bare && item.denial == Denial::None && links.contains(&item.link);
        from + rest[from..].iter().take_while(goes_on).count()
    };
    let (listed, is_denied) = (run(0, &[Link::Comma]), head.denial != Denial::None);
    let mut end = if listed > 0 || is_denied || head.link == Link::With { run(listed, &[Link::Or]) } else { 0 };
    // In "sea with boats or lake with trees", the lake begins an alternative of its own.
    let repeats = |next: &Item| match is_denied {
        true => next.denial != Denial::None && matches!(next.link, Link::But | Link::With),
        false => head.link == Link::With && next.link == Link::With,
    };
    end -= usize::from(end > listed && rest.get(end).is_some_and(repeats));
    match head.denial {
        _ if end > listed => end,
        Denial::Without => run(listed, &[Link::And]),
        _ => 0,
    }
}

pub fn group(items: Vec<Item>) -> Clause {
    let (mut alternatives, mut items) = (Vec::<Vec<Clause>>::new(), items.into_iter());
    while let Some(head) = items.next() {
        let length = reach(&head, items.as_slice());
        let members = [head.clause].into_iter().chain(items.by_ref().take(length).map(|item| item.clause));
        let list = joined(members.collect(), Clause::Or);
        let list = if head.denial == Denial::None { list } else { Clause::Not(Box::new(list)) };
        match alternatives.last_mut().filter(|_| head.link != Link::Or) {
            Some(terms) => terms.push(list),
            None => alternatives.push(vec![list]),
        }
    }
    joined(alternatives.into_iter().map(|terms| joined(terms, Clause::And)).collect(), Clause::Or)
}

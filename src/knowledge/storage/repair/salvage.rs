//! Reading what is left of a damaged `knowledge.db`, and telling whether that is all.

use std::path::Path;

use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row, params_from_iter};

use crate::knowledge::storage::store::Store;
use crate::sqlite::Sql;

/// A damaged table is taken to end after so many rows that cannot be found.
const LONGEST_GAP: i64 = 20_000;
/// How many columns an example of format 1 has.
const FIRST_EXAMPLE_WIDTH: usize = 5;

/// The old file.
pub struct Salvage {
    connection: Connection,
    /// 0 if its header does not tell.
    pub format: usize,
}

fn values(row: &Row) -> Sql<Vec<Value>> {
    (0..row.as_ref().column_count()).map(|column| row.get(column)).collect()
}

impl Salvage {
    /// `None` if not even its list of tables can be read.
    pub fn open(path: &Path) -> Option<Self> {
        // A path that starts with `./` is never taken for a URI.
        let path = Path::new(".").join(path);
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).ok()?;
        // With this, SQLite reads a file that is shorter than its header says.
        connection.execute_batch("PRAGMA writable_schema = ON").ok()?;
        connection.query_row("SELECT name FROM sqlite_schema", [], |_| Ok(())).ok()?;
        let format = connection.query_row("PRAGMA user_version", [], |row| row.get::<_, u16>(0)).unwrap_or(0).into();
        Some(Self { connection, format })
    }

    pub fn has(&self, table: &str) -> bool {
        self.connection.prepare(&format!("SELECT * FROM {table}")).is_ok()
    }

    /// Copies the rows that can be read, and tells whether those were all.
    pub fn copy(&self, table: &str, store: &Store) -> bool {
        let put = |mut values: Vec<Value>| {
            if table == "examples" && values.len() == FIRST_EXAMPLE_WIDTH {
                values.extend([Value::Text(String::new()), Value::Blob(Vec::new()), Value::Null]);
            }
            let insert = format!("INSERT OR IGNORE INTO {table} VALUES ({})", vec!["?"; values.len()].join(", "));
            store.run(&insert, params_from_iter(values)).is_ok_and(|added| added == 1)
        };
        let mut is_whole = true;
        let mut found: i64 = 0;
        let mut scan = || -> Sql<()> {
            let mut statement = self.connection.prepare(&format!("SELECT rowid, * FROM {table} ORDER BY rowid"))?;
            for row in statement.query_map([], |row| Ok((row.get(0)?, values(row)?.split_off(1))))? {
                let (number, values) = row?;
                is_whole &= put(values);
                found = number;
            }
            Ok(())
        };
        if scan().is_ok() {
            return is_whole;
        }
        // A scan ends at the first damage. Each later row is looked up by its number, so that a page costs only its own.
        let Ok(mut lookup) = self.connection.prepare(&format!("SELECT * FROM {table} WHERE rowid = ?")) else {
            return false;
        };
        let last = self.number(&format!("SELECT max(rowid) FROM {table}")).unwrap_or(i64::MAX);
        let mut number = found;
        while number < last.min(found.saturating_add(LONGEST_GAP)) {
            number += 1;
            if let Ok(Some(values)) = lookup.query_row([number], values).optional() {
                put(values);
                found = number;
            }
        }
        false
    }

    /// Each example's number and photo, from the index, which lies on other pages than the examples themselves.
    pub fn indexed_examples(&self) -> Option<Vec<(i64, Option<[u8; 32]>)>> {
        let sql = "SELECT id, photo FROM examples INDEXED BY examples_by_photo ORDER BY photo";
        let mut statement = self.connection.prepare(sql).ok()?;
        statement.query_map([], |row| row.try_into()).and_then(Iterator::collect).ok()
    }

    /// The highest number that an example has ever had.
    pub fn last_example(&self) -> Option<i64> {
        self.number("SELECT max(seq) FROM sqlite_sequence WHERE name = 'examples'")
    }

    fn number(&self, sql: &str) -> Option<i64> {
        self.connection.query_row(sql, [], |row| row.get(0)).ok()
    }
}

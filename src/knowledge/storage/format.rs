//! The formats of `knowledge.db`. Analyses and layers are derived; all else is the user's.

use crate::sqlite::Schema;

pub static KNOWLEDGE_BASE: Schema = Schema {
    noun: "knowledge base",
    remedy: "Run `ontopic repair`, which rescues what is intact, or restore it from a backup",
    application: 0,
    tuning: "PRAGMA secure_delete = ON",
    migrations: &[FORMAT_1, FORMAT_2, FORMAT_3],
};

const FORMAT_1: &str = "
    CREATE TABLE settings (json TEXT NOT NULL);
    CREATE TABLE photos (id BLOB PRIMARY KEY, name TEXT NOT NULL, width INTEGER NOT NULL, height INTEGER NOT NULL,
        jpeg BLOB NOT NULL);
    CREATE TABLE examples (id INTEGER PRIMARY KEY AUTOINCREMENT, photo BLOB NOT NULL REFERENCES photos,
        role TEXT NOT NULL, terms TEXT NOT NULL, mask BLOB NOT NULL);
    CREATE INDEX examples_by_photo ON examples (photo);
    CREATE TABLE analyses (example INTEGER NOT NULL REFERENCES examples ON DELETE CASCADE, classic INTEGER NOT NULL,
        version INTEGER NOT NULL, bytes BLOB NOT NULL, UNIQUE (example, classic));
    CREATE TABLE layers (slot TEXT PRIMARY KEY, key BLOB NOT NULL, bytes BLOB NOT NULL);
";

/// - A former photo is known by the hash of its whole file, as in format 1. `aliases` has a photo's other ids, and
///   `places` hashes of the paths that it had.
/// - `versions` has the examples that a change touched, as undoing or redoing it would leave them. One without a role
///   would be absent.
/// - There are no foreign keys, for the history refers to photos too. Each commit removes what nothing refers to.
const FORMAT_2: &str = "
    ALTER TABLE examples RENAME TO examples_1;
    ALTER TABLE analyses RENAME TO analyses_1;
    CREATE TABLE examples (id INTEGER PRIMARY KEY AUTOINCREMENT, photo BLOB, role TEXT NOT NULL, terms TEXT NOT NULL,
        mask BLOB NOT NULL, text TEXT NOT NULL, context BLOB NOT NULL, checksum INTEGER);
    INSERT INTO sqlite_sequence SELECT 'examples', max(seq) FROM sqlite_sequence WHERE name = 'examples_1' GROUP BY name;
    INSERT INTO examples SELECT *, '', x'', NULL FROM examples_1;
    CREATE TABLE analyses (example INTEGER NOT NULL, space TEXT NOT NULL, version INTEGER NOT NULL,
        bytes BLOB NOT NULL, UNIQUE (example, space));
    INSERT INTO analyses
        SELECT example, iif(classic, 'classic', 'facebook/dinov2-small whole 384'), version, bytes FROM analyses_1;
    DROP TABLE analyses_1;
    DROP TABLE examples_1;
    CREATE INDEX examples_by_photo ON examples (photo);
    DELETE FROM layers;

    CREATE TABLE former_photos (photo BLOB PRIMARY KEY, width INTEGER, height INTEGER, length INTEGER);
    INSERT INTO former_photos SELECT id, width, height, length(jpeg) FROM photos;
    CREATE INDEX former_photos_by_length ON former_photos (length);
    CREATE TABLE large_photos (photo BLOB PRIMARY KEY, jpeg BLOB NOT NULL);
    CREATE TABLE aliases (alias BLOB PRIMARY KEY, photo BLOB NOT NULL);
    CREATE TABLE places (photo BLOB NOT NULL, place BLOB NOT NULL, UNIQUE (photo, place));

    CREATE TABLE changes (id INTEGER PRIMARY KEY, what TEXT NOT NULL, undone INTEGER NOT NULL, settings TEXT NOT NULL);
    CREATE TABLE versions (change INTEGER NOT NULL, id INTEGER NOT NULL, photo BLOB, role TEXT, terms TEXT, mask BLOB,
        text TEXT, context BLOB, checksum INTEGER, UNIQUE (change, id));
";

/// - An example's `mask` may now be in runs, and its `context` has a version. Earlier ones are still read.
/// - `last_answer` has the number of the answer that was last learned from the inbox.
/// - `promised_files` has the ontologies that a change has created, until they are written.
const FORMAT_3: &str = "
    DELETE FROM layers;
    CREATE TABLE last_answer (ticket INTEGER NOT NULL);
    CREATE TABLE promised_files (name TEXT PRIMARY KEY, bytes BLOB NOT NULL);
";

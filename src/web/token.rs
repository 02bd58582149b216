//! The secret that tells the user from other accounts on the computer, which can reach loopback too.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use crate::files;

/// Hexadecimal digits, so 128 bits.
const LENGTH: usize = 32;

/// What each request to the API must show.
#[derive(Clone)]
pub struct Token(Arc<str>);

impl Token {
    pub fn random() -> io::Result<Self> {
        let mut bytes = [0; LENGTH / 2];
        getrandom::fill(&mut bytes).map_err(io::Error::other)?;
        Ok(Self(format!("{:0LENGTH$x}", u128::from_le_bytes(bytes)).into()))
    }

    /// The one in a file that only the user can read. A new one replaces a file that is damaged or open to others.
    pub fn kept_in(path: &Path) -> io::Result<Self> {
        if let Some(token) = Self::read(path) {
            return Ok(token);
        }
        let token = Self::random()?;
        let folder = path.with_file_name("");
        files::create_private_folder(&folder)?;
        // A temporary file is private from its first moment.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{token}")?;
        match file.persist_noclobber(path) {
            Ok(_) => Ok(token),
            // Two servers that start at once agree on the first one's.
            Err(late) => Self::read(path).map_or_else(|| Ok(late.file.persist(path).map(|_| token)?), Ok),
        }
    }

    fn read(path: &Path) -> Option<Self> {
        let mut file = std::fs::File::open(path).ok()?;
        let mut text = String::new();
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::mode(&file.metadata().ok()?) & 0o077 != 0 {
            return None;
        }
        file.read_to_string(&mut text).ok()?;
        let text = text.trim();
        (text.len() >= LENGTH && text.bytes().all(|byte| byte.is_ascii_alphanumeric())).then(|| Self(text.into()))
    }

    /// Takes the same time for any guess, as BLAKE3's hashes compare in constant time.
    pub fn is(&self, guess: &str) -> bool {
        blake3::hash(guess.as_bytes()) == blake3::hash(self.0.as_bytes())
    }
}

impl std::fmt::Display for Token {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

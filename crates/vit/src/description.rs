//! What sets one model apart from another: its published files, its sizes and its tensors' names.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use crate::error::Error;

pub const ENDPOINT: &str = "https://huggingface.co";

/// One revision of a repository on the hub.
pub struct Model {
    pub name: &'static str,
    pub repository: &'static str,
    pub revision: &'static str,
    /// The weights come first.
    pub files: &'static [Published],
    /// What a user who cannot get the model can do.
    pub remedy: &'static str,
}

pub struct Published {
    pub name: &'static str,
    pub size: u64,
    /// Vouches for a download.
    pub sha256: &'static str,
    /// Finds a damaged or retrained copy, in a fraction of the time.
    pub crc32: u32,
}

/// A stack of pre-norm transformer layers. Their activation is GELU, whose exact and tanh forms are the same in bytes.
pub struct Description {
    pub model: &'static Model,
    /// Tells this stack from the model's others.
    pub name: &'static str,
    pub width: usize,
    pub heads: usize,
    /// The channels inside a layer's perceptron.
    pub hidden: usize,
    pub layers: usize,
    /// What comes before a layer's number, in its tensors' names.
    pub prefix: &'static str,
    pub names: Names,
}

/// What comes after a layer's number.
pub struct Names {
    /// Before attention, and before the perceptron.
    pub norms: [&'static str; 2],
    /// To queries, keys and values.
    pub projections: [&'static str; 3],
    /// From the heads' results.
    pub mix: &'static str,
    /// After attention, and after the perceptron, if the model has layer scales.
    pub scales: Option<[&'static str; 2]>,
}

impl Model {
    pub fn url(&self, endpoint: &str, file: &Published) -> String {
        format!("{}/{}/resolve/{}/{}", endpoint.trim_end_matches('/'), self.repository, self.revision, file.name)
    }

    /// Lets `read` read `path`, if that is an intact copy of `file`.
    pub fn read<T>(&self, file: &Published, path: &Path, read: impl FnOnce(File) -> io::Result<T>) -> Result<T, Error> {
        file.check(path).and_then(|()| read(File::open(path)?)).map_err(|source| self.unreadable(file, path, source))
    }

    pub fn unreadable(&self, file: &Published, path: &Path, source: io::Error) -> Error {
        let path = path.into();
        match source.kind() {
            io::ErrorKind::InvalidData => {
                Error::WrongFile { path, model: self.name, cause: source.to_string(), url: self.url(ENDPOINT, file) }
            }
            _ => Error::Read { path, source, remedy: self.remedy },
        }
    }
}

impl Published {
    /// Opens `path`, if it has this file's size.
    pub fn open(&self, path: &Path) -> io::Result<File> {
        let file = File::open(path)?;
        match file.metadata()? {
            found if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            found if found.len() == self.size => Ok(file),
            found => Err(invalid(format!("it has {} bytes instead of {}", found.len(), self.size))),
        }
    }

    pub fn check(&self, path: &Path) -> io::Result<()> {
        let mut checksum = crc32fast::Hasher::new();
        scan(self.open(path)?, |bytes| checksum.update(bytes))?;
        if checksum.finalize() == self.crc32 { Ok(()) } else { Err(invalid("it differs from the published file")) }
    }
}

/// Shows `file` to `visit`, a piece at a time.
pub fn scan(file: File, mut visit: impl FnMut(&[u8])) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(1 << 17, file);
    while !reader.fill_buf()?.is_empty() {
        visit(reader.buffer());
        reader.consume(reader.buffer().len());
    }
    Ok(())
}

pub fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}

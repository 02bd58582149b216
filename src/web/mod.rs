//! The server of `ontopic serve`: a page that is part of the binary, and the JSON API that `docs/api.md` describes.
//!
//! Invariants: it listens on loopback only, the API answers only to the token, only the adding of a folder names a
//! path, and handlers only translate between HTTP and the library.

mod activity;
mod assets;
mod background;
mod changes;
mod examples;
mod export;
mod failure;
mod folders;
mod gallery;
mod guard;
mod photos;
mod search;
mod state;
mod token;
mod wire;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::routing::{delete, get, post};
use axum::serve::ListenerExt;
use axum::{Extension, Router, middleware};

use crate::knowledge::{KnowledgeBase, Setup};
use crate::library::Library;
use crate::sia::Gallery;
use state::App;
pub use token::Token;

/// The most bytes of JSON that a request may have. The most intricate mask fits.
pub const JSON_LIMIT: usize = 1 << 20;
/// The most bytes of a photo that is sent to the gallery.
pub const PHOTO_LIMIT: usize = 128 << 20;

/// Why the server cannot run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error(transparent)]
    Knowledge(#[from] crate::annotate::Error),
    #[error("cannot listen on port {port}: {source}. Choose another with --port; 0 picks a free one")]
    Listen { port: u16, source: io::Error },
}

/// What is served.
pub struct Content {
    /// The knowledge base, which lessons change.
    pub base: KnowledgeBase,
    /// How photos are labelled.
    pub setup: Setup,
    /// The library.
    pub library: Library,
    /// Folders to index in the background.
    pub folders: Vec<PathBuf>,
    /// A gallery to rank photos against.
    pub gallery: Option<Gallery>,
}

/// A server that has its port, and does not answer yet.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    app: Arc<App>,
    folders: Vec<PathBuf>,
}

impl Server {
    /// Loads the knowledge base and takes a port of the loopback interface. Port 0 means any free one.
    pub fn bind(content: Content, port: u16) -> Result<Self, Error> {
        let listen = || {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?, listener))
        };
        let (address, listener) = listen().map_err(|source| Error::Listen { port, source })?;
        let Content { base, setup, library, folders, gallery } = content;
        Ok(Self { listener, address, app: Arc::new(App::new(base, setup, library, gallery)?), folders })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Answers until Ctrl-C, and then makes the changes that still wait. `on_problem` is told what
    /// indexing skips, or fails at.
    pub fn run(self, token: Token, on_problem: fn(&dyn std::error::Error)) -> Result<(), Error> {
        self.app.activity.report().folders = self.folders;
        background::start(&self.app, on_problem);
        let serve = async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
            tokio::select! {
                served = axum::serve(listener, routes(self.app.clone(), token)) => served?,
                signalled = stop_signal() => signalled?,
            }
            // A second signal does not wait for them: the answers among them are on disk.
            tokio::select! {
                () = self.app.finish_edits() => Ok(()),
                signalled = stop_signal() => signalled,
            }
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let served = runtime.and_then(|runtime| (runtime.block_on(serve), runtime.shutdown_background()).0);
        served.map_err(|source| Error::Listen { port: self.address.port(), source })
    }
}

/// Ctrl-C, or the system's request to end.
async fn stop_signal() -> std::io::Result<()> {
    #[cfg(unix)]
    let mut end = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut end = tokio::signal::windows::ctrl_close()?;
    tokio::select! {
        _ = end.recv() => Ok(()),
        interrupted = tokio::signal::ctrl_c() => interrupted,
    }
}

fn routes(app: Arc<App>, token: Token) -> Router {
    Router::new()
        .route("/api/status", get(background::status))
        .route("/api/search", get(search::search))
        .route("/api/words", get(search::words))
        .route("/api/overview", get(search::overview))
        .route("/api/chips", get(search::chips))
        .route("/api/facets", get(search::facets))
        .route("/api/uncertain", get(search::uncertain))
        .route("/api/saved", post(search::save))
        .route("/api/saved/scene", delete(search::remove_scene))
        .route("/api/saved/search", delete(search::remove_search))
        .route("/api/photos/{id}", get(photos::details))
        .route("/api/photos/{id}/image", get(photos::image))
        .route("/api/photos/{id}/explanation", get(photos::explanation))
        .route("/api/photos/{id}/pieces", get(photos::pieces))
        .route("/api/photos/{id}/selection", post(photos::selection))
        .route("/api/photos/{id}/matte", get(photos::matte))
        .route("/api/photos/{id}/matches", get(search::matches))
        .route("/api/export", get(export::download).post(export::write_sidecars))
        .route("/api/folders", get(folders::list).post(folders::scan).delete(folders::remove))
        .route("/api/concepts", get(examples::concepts).post(examples::describe))
        .route("/api/edits", post(examples::edit))
        .route("/api/examples", get(examples::list).post(examples::teach))
        .route("/api/examples/{id}", delete(examples::remove))
        .route("/api/examples/{id}/image", get(examples::image))
        .route("/api/history/{direction}", post(examples::step))
        .route("/api/gallery", get(gallery::summary))
        .route("/api/gallery/references/{id}", get(gallery::reference))
        .route("/api/gallery/preview", post(gallery::preview).layer(DefaultBodyLimit::max(PHOTO_LIMIT)))
        .route("/api/gallery/rank", post(gallery::rank).layer(DefaultBodyLimit::max(PHOTO_LIMIT)))
        .fallback(get(assets::file))
        .layer(DefaultBodyLimit::max(JSON_LIMIT))
        .layer(Extension(app))
        .layer(middleware::map_response(failure::as_json))
        .layer(middleware::from_fn_with_state(token, guard::guard))
}

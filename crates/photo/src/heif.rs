//! HEIC and AVIF through libheif, which is loaded at run time so that building needs no system library.
#![allow(unsafe_code, reason = "calls a C library")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::marker::PhantomData;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use libloading::Library;
use moxcms::ColorProfile;

use super::Fault;
use super::container::boxes;
use super::container::items::Items;
use super::hdr::Signal;
use super::limits::{check_size, take_turn, zeroed};
use super::raster::{Raster, fit};

const LIBRARY_NAMES: &[&str] = if cfg!(windows) {
    &["heif.dll", "libheif.dll"]
} else if cfg!(target_os = "macos") {
    &["libheif.1.dylib", "/opt/homebrew/lib/libheif.1.dylib", "/opt/local/lib/libheif.1.dylib"]
} else {
    &["libheif.so.1"]
};

// From libheif's heif.h.
const COLORSPACE_RGB: c_int = 1;
const CHROMA_RGB: c_int = 10;
const CHROMA_RGBA: c_int = 11;
const CHANNEL_INTERLEAVED: c_int = 10;

type Pointer = *mut c_void;

/// `heif_error`.
#[repr(C)]
struct Status {
    code: c_int,
    subcode: c_int,
    message: *const c_char,
}

impl Status {
    fn check(self) -> Result<(), Fault> {
        // SAFETY: libheif always sets a message, which lives as long as the context that the caller holds.
        let message = || unsafe { CStr::from_ptr(self.message) }.to_string_lossy().into_owned();
        match (self.code, self.subcode) {
            (0, _) => Ok(()),
            (_, 100) => Err(Fault::Truncated),
            // An unsupported codec, or a plugin that does not load.
            (_, 3000) | (11, _) => Err(Fault::MissingLibheif),
            (3 | 4, _) => Err(Fault::Unsupported(message())),
            _ => Err(Fault::damaged(message())),
        }
    }
}

/// The start of `heif_color_profile_nclx`.
#[repr(C)]
struct Nclx {
    version: u8,
    primaries: c_int,
    transfer: c_int,
}

/// libheif's functions, without their `heif_` and `heif_image_handle_` prefixes.
struct Api {
    context_alloc: unsafe extern "C" fn() -> Pointer,
    context_free: unsafe extern "C" fn(Pointer),
    read_from_memory: unsafe extern "C" fn(Pointer, *const u8, usize, *const c_void) -> Status,
    primary_handle: unsafe extern "C" fn(Pointer, *mut Pointer) -> Status,
    thumbnail_ids: unsafe extern "C" fn(Pointer, *mut u32, c_int) -> c_int,
    thumbnail: unsafe extern "C" fn(Pointer, u32, *mut Pointer) -> Status,
    release: unsafe extern "C" fn(Pointer),
    width: unsafe extern "C" fn(Pointer) -> c_int,
    height: unsafe extern "C" fn(Pointer) -> c_int,
    has_alpha: unsafe extern "C" fn(Pointer) -> c_int,
    profile_size: unsafe extern "C" fn(Pointer) -> usize,
    profile: unsafe extern "C" fn(Pointer, *mut u8) -> Status,
    nclx: unsafe extern "C" fn(Pointer, *mut *mut Nclx) -> Status,
    nclx_free: unsafe extern "C" fn(*mut Nclx),
    decode_image: unsafe extern "C" fn(Pointer, *mut Pointer, c_int, c_int, *const c_void) -> Status,
    image_width: unsafe extern "C" fn(Pointer, c_int) -> c_int,
    image_height: unsafe extern "C" fn(Pointer, c_int) -> c_int,
    image_plane: unsafe extern "C" fn(Pointer, c_int, *mut c_int) -> *const u8,
    image_release: unsafe extern "C" fn(Pointer),
    _library: Library,
}

impl Api {
    fn load() -> Option<Self> {
        // SAFETY: the signatures are those of heif.h in ABI 1, and `_library` keeps the functions mapped.
        unsafe {
            let library = LIBRARY_NAMES.iter().find_map(|name| Library::new(*name).ok())?;
            // From version 1.13 on, this loads the decoder plugins.
            if let Ok(init) = library.get::<unsafe extern "C" fn(*const c_void) -> Status>("heif_init") {
                init(null());
            }
            Some(Self {
                context_alloc: *library.get("heif_context_alloc").ok()?,
                context_free: *library.get("heif_context_free").ok()?,
                read_from_memory: *library.get("heif_context_read_from_memory_without_copy").ok()?,
                primary_handle: *library.get("heif_context_get_primary_image_handle").ok()?,
                thumbnail_ids: *library.get("heif_image_handle_get_list_of_thumbnail_IDs").ok()?,
                thumbnail: *library.get("heif_image_handle_get_thumbnail").ok()?,
                release: *library.get("heif_image_handle_release").ok()?,
                width: *library.get("heif_image_handle_get_width").ok()?,
                height: *library.get("heif_image_handle_get_height").ok()?,
                has_alpha: *library.get("heif_image_handle_has_alpha_channel").ok()?,
                profile_size: *library.get("heif_image_handle_get_raw_color_profile_size").ok()?,
                profile: *library.get("heif_image_handle_get_raw_color_profile").ok()?,
                nclx: *library.get("heif_image_handle_get_nclx_color_profile").ok()?,
                nclx_free: *library.get("heif_nclx_color_profile_free").ok()?,
                decode_image: *library.get("heif_decode_image").ok()?,
                image_width: *library.get("heif_image_get_width").ok()?,
                image_height: *library.get("heif_image_get_height").ok()?,
                image_plane: *library.get("heif_image_get_plane_readonly").ok()?,
                image_release: *library.get("heif_image_release").ok()?,
                _library: library,
            })
        }
    }
}

/// An object of libheif's, with the function that frees it.
struct Owned(Pointer, unsafe extern "C" fn(Pointer));

impl Drop for Owned {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: the pointer came from libheif, and has no other owner.
            unsafe { self.1(self.0) }
        }
    }
}

/// A file's primary image. libheif reads from the borrowed bytes for as long as it lives.
struct Primary<'a> {
    api: &'static Api,
    handle: Owned,
    _context: Owned,
    _bytes: PhantomData<&'a [u8]>,
}

impl<'a> Primary<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, Fault> {
        static API: OnceLock<Option<Api>> = OnceLock::new();
        let api = API.get_or_init(Api::load).as_ref().ok_or(Fault::MissingLibheif)?;
        let mut handle = Owned(null_mut(), api.release);
        // SAFETY: `bytes` outlives the context, and the handle is used only after a call that succeeded.
        unsafe {
            let context = Owned((api.context_alloc)(), api.context_free);
            (api.read_from_memory)(context.0, bytes.as_ptr(), bytes.len(), null()).check()?;
            (api.primary_handle)(context.0, &raw mut handle.0).check()?;
            Ok(Self { api, handle, _context: context, _bytes: PhantomData })
        }
    }

    /// The H.273 codes of its primaries and its transfer function.
    fn color_codes(&self) -> Option<(u8, u8)> {
        let mut nclx = null_mut();
        // SAFETY: the handle is alive, and `nclx` is read only if it was set.
        unsafe {
            (self.api.nclx)(self.handle.0, &raw mut nclx).check().ok()?;
            let codes = nclx.as_ref().map(|nclx| (nclx.primaries as u8, nclx.transfer as u8))?;
            (self.api.nclx_free)(nclx);
            Some(codes)
        }
    }

    /// The ICC profile, or one for the wide primaries that the file names by their code.
    fn profile(&self) -> Option<Vec<u8>> {
        let (api, handle) = (self.api, self.handle.0);
        // SAFETY: the buffer has the size that libheif asked for.
        unsafe {
            let mut profile = vec![0; (api.profile_size)(handle)];
            if !profile.is_empty() {
                return (api.profile)(handle, profile.as_mut_ptr()).check().ok().map(|()| profile);
            }
        }
        match self.color_codes()?.0 {
            9 => ColorProfile::new_bt2020().encode().ok(),
            12 => ColorProfile::new_display_p3().encode().ok(),
            _ => None,
        }
    }

    fn size_of(&self, image: &Owned) -> (u32, u32) {
        // SAFETY: the handle is alive.
        unsafe { ((self.api.width)(image.0) as u32, (self.api.height)(image.0) as u32) }
    }

    /// The picture from its thumbnail, if that has all the pixels that `side` asks for. Phones store one of 320 pixels
    /// or more, and the whole picture takes ten times as long as all the rest of labelling it.
    fn reduced_from_thumbnail(&self, side: u32) -> Option<Raster> {
        let mut id = 0;
        let mut thumbnail = Owned(null_mut(), self.api.release);
        // SAFETY: the handle is alive, and there is room for the one id that is asked for.
        unsafe {
            let is_opaque = (self.api.has_alpha)(self.handle.0) == 0;
            if !is_opaque || (self.api.thumbnail_ids)(self.handle.0, &raw mut id, 1) != 1 {
                return None;
            }
            (self.api.thumbnail)(self.handle.0, id, &raw mut thumbnail.0).check().ok()?;
        }
        let full_size = self.size_of(&self.handle);
        check_size(full_size.0, full_size.1).ok()?;
        let (width, height) = self.size_of(&thumbnail);
        // One of another shape is a crop, or was not turned with its picture.
        if fit(width, height, side) != fit(full_size.0, full_size.1, side) {
            return None;
        }
        Some(Raster { full_size, ..self.pixels(&thumbnail, side).ok()? })
    }

    fn pixels(&self, of: &Owned, side: u32) -> Result<Raster, Fault> {
        let api = self.api;
        let handle = of.0;
        let (width, height) = self.size_of(of);
        // SAFETY: the handle is alive. The plane has `height` rows, `stride` apart, while `image` lives.
        unsafe {
            check_size(width, height)?;
            let _turn = take_turn(u64::from(width) * u64::from(height) * 6);
            let (chroma, channels) = if (api.has_alpha)(handle) == 0 { (CHROMA_RGB, 3) } else { (CHROMA_RGBA, 4) };
            let mut image = Owned(null_mut(), api.image_release);
            (api.decode_image)(handle, &raw mut image.0, COLORSPACE_RGB, chroma, null()).check()?;

            let width = (api.image_width)(image.0, CHANNEL_INTERLEAVED) as u32;
            let height = (api.image_height)(image.0, CHANNEL_INTERLEAVED) as u32;
            check_size(width, height)?;
            let (mut stride, row_length) = (0, width as usize * channels);
            let plane = (api.image_plane)(image.0, CHANNEL_INTERLEAVED, &raw mut stride);
            let stride = usize::try_from(stride).ok().filter(|&stride| !plane.is_null() && stride >= row_length);
            let stride = stride.ok_or_else(|| Fault::damaged("it has no pixels"))?;
            let mut samples = zeroed(row_length as u64 * u64::from(height))?;
            for (y, row) in samples.chunks_exact_mut(row_length).enumerate() {
                row.copy_from_slice(std::slice::from_raw_parts(plane.add(y * stride), row_length));
            }
            drop(image);
            Raster::reduce(samples, channels, (width, height), side)
        }
    }
}

pub(super) fn decode(bytes: &[u8], side: u32) -> Result<Raster, Fault> {
    let plain;
    let primary = match Primary::open(bytes) {
        Err(Fault::Damaged(_) | Fault::Truncated) if let Some(kind) = other_kind(bytes) => {
            return Err(Fault::Unsupported(kind.into()));
        }
        // Before 1.18, libheif takes what a gain map refers to for damage.
        Err(fault @ Fault::Damaged(_)) => {
            plain = Items::read(bytes).and_then(|items| items.without_extras(bytes)).ok_or(fault)?;
            Primary::open(&plain).map_err(|_| Fault::Unsupported("it may need libheif 1.18 or later".into()))?
        }
        opened => opened?,
    };
    let hdr = primary.color_codes().and_then(|(primaries, transfer)| Signal::of_codes(primaries, transfer));
    // A thumbnail need not share an HDR picture's signal.
    let thumbnail = hdr.is_none().then(|| primary.reduced_from_thumbnail(side)).flatten();
    let raster = match thumbnail {
        Some(raster) => raster,
        None => primary.pixels(&primary.handle, side)?,
    };
    Ok(Raster { profile: primary.profile(), hdr, ..raster })
}

/// What a whole file holds in place of the usual items, whose absence libheif takes for damage.
fn other_kind(bytes: &[u8]) -> Option<&'static str> {
    let has = |kind| boxes::find(bytes, kind).is_some();
    if !boxes::is_whole(bytes) || Items::read(bytes).is_some() {
        None
    } else if has(b"mini") {
        Some("HEIF with the compact header, which needs a later libheif")
    } else {
        has(b"moov").then_some("a HEIF sequence without a still picture")
    }
}

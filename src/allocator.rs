//! glibc's allocator, set up for photos. A fault for each page of a fresh buffer costs more than filling it.
#![allow(unsafe_code, reason = "the allocator has no safe interface")]

use std::alloc::{GlobalAlloc, Layout, System};

/// From this size on, a buffer is mapped by itself, and goes back to the kernel when it is freed.
const LARGE_BYTES: usize = 8 << 20;
/// So much free memory is kept for the next photo.
const KEPT_BYTES: usize = 32 << 20;

/// By default glibc gives each photo's buffers back to the kernel, and the next photo faults them in again.
pub fn keep_freed_memory() {
    // SAFETY: these only set limits of the allocator, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BYTES as libc::c_int);
        libc::mallopt(libc::M_TRIM_THRESHOLD, KEPT_BYTES as libc::c_int);
    }
}

/// Asks for huge pages in large buffers, such as a photo at full size.
struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

fn advised(buffer: *mut u8, size: usize) -> *mut u8 {
    if size >= LARGE_BYTES && !buffer.is_null() {
        // The advice starts at a page's start. If it left part of the mapping out, growing the buffer would copy it.
        // SAFETY: the range has only pages that the buffer touches, and the advice changes none of their bytes.
        unsafe {
            let before = buffer.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(buffer.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE);
        }
    }
    buffer
}

// SAFETY: each call goes to the system's allocator as it came.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, buffer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe { System.realloc(buffer, layout, size) }
    }

    unsafe fn dealloc(&self, buffer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(buffer, layout) }
    }
}

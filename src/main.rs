//! The `ontopic` command.

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    keep_freed_memory();
    ontopic::cli::run(std::env::args_os()).into()
}

/// By default glibc gives each photo's buffers back to the kernel, and the next photo faults them in again. That was a
/// seventh of the time of `--classic`.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "the allocator's settings have no safe interface")]
fn keep_freed_memory() {
    // SAFETY: these only set limits of the allocator, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 8 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 32 << 20);
    }
}

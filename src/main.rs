//! The `ontopic` command.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator;

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    allocator::keep_freed_memory();
    ontopic::cli::run(std::env::args_os()).into()
}

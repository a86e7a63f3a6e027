//! Compiles a Git repo that describes a fleet of Kubernetes clusters into flat manifests.

/// Runs the command that the process's arguments name.
pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}

fn main() -> std::process::ExitCode {
    fleetloom::main()
}

fn main() -> std::process::ExitCode {
    xchat::main()
}

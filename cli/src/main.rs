fn main() -> std::process::ExitCode {
    vatforge_cli::run(std::env::args_os()).into()
}

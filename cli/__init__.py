"""The `unstuffy` command line, which runs the engine on files."""

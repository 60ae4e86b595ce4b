"""Options and optional regression models of the infection risk."""

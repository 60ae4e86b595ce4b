"""Room simulators for the demo, tests and benchmarks. They are not part of the integration."""

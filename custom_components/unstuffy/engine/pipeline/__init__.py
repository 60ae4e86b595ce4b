"""The room pipeline: stages, state, streaming and serialization."""

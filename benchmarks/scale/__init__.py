"""A real Home Assistant with many rooms: `scripts/isolated .venv/bin/python -m benchmarks.scale`."""

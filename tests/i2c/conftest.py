import pytest

from custom_components.unstuffy.hardware.i2c.drivers.chip import AmbientConditions
from tests.i2c.emulated_bus import Clock, EmulatedBus


@pytest.fixture
def bus(tmp_path, monkeypatch):
    bus = EmulatedBus(tmp_path, monkeypatch, Clock())
    yield bus
    assert bus.violations == []


@pytest.fixture
def run_chip(bus):
    """Poll a chip at its interval for `seconds`, and return its samples."""

    def run_chip(chip, seconds, **ambient):
        samples = []
        for _ in range(round(seconds / chip.poll_seconds)):
            due = bus.clock.time() + chip.poll_seconds
            if sample := chip.poll(AmbientConditions(**ambient)):
                samples.append(sample)
            bus.clock.sleep(due - bus.clock.time())
        return samples

    return run_chip

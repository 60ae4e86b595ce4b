"""Emulates a bus with all four chips inside a real Home Assistant, in real time."""

import sys
import time
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from homeassistant.core import SupportsResponse


def _patch(*target_and_value):
    (patch if len(target_and_value) == 2 else patch.object)(*target_and_value).start()


def setup(hass, config):
    sys.path.append(config["emulated_i2c"]["repository"])
    from tests.i2c import emulated_chips as chips
    from tests.i2c.emulated_bus import EmulatedBus

    bus = EmulatedBus(Path(hass.config.config_dir), SimpleNamespace(setattr=_patch), time)
    *_, sgp30 = map(
        bus.plug, (chips.EmulatedScd30, chips.EmulatedScd4x, chips.EmulatedSps30, chips.EmulatedSgp30)
    )

    def inspect(call):
        return {
            "violations": bus.violations,
            "collisions": bus.collisions,
            "on_event_loop": hass.loop_thread_id in {thread.ident for thread in bus.threads},
            "sgp30_intervals": [later - earlier for earlier, later in pairwise(sgp30.measured_at)],
        }

    hass.services.register("emulated_i2c", "inspect", inspect, supports_response=SupportsResponse.ONLY)
    return True

"""Models of devices with the quirks of real ones, as functions from a setting and an action to a setting."""

from dataclasses import dataclass
from functools import cache

from homeassistant.components.cover import CoverEntityFeature
from homeassistant.components.fan import FanEntityFeature
from homeassistant.core import State

from custom_components.unstuffy.actuators.drivers import read_report

SPEED_FEATURES = FanEntityFeature.SET_SPEED | FanEntityFeature.PRESET_MODE
POWER_FEATURES = FanEntityFeature.TURN_ON | FanEntityFeature.TURN_OFF


@dataclass(frozen=True)
class FanModel:
    """A setting is `(is_on, percentage, preset)`."""

    settings: tuple
    speed_count: int = 3
    can_stop: bool = True
    # Power, percentage and preset are independent.
    is_independent: bool = False
    minimum: int = 0
    step: int = 1
    entity_id = "fan.unit"

    def execute(self, setting, action, data):
        is_on, percentage, preset = setting
        if self.is_independent:
            is_on = {"turn_on": True, "turn_off": False}.get(action, is_on)
            return is_on, data.get("percentage", percentage), data.get("preset_mode", preset)
        if "preset_mode" in data:
            return True, None, data["preset_mode"]
        percentage = data.get("percentage", 100 if action == "turn_on" else 0)
        percentage = max(-(-percentage // self.step) * self.step, self.minimum)
        return percentage > 0, percentage, None

    def get_state(self, setting):
        features = SPEED_FEATURES | (POWER_FEATURES if self.can_stop else 0)
        attributes = {"percentage": setting[1], "preset_mode": setting[2], "preset_modes": ["auto"]}
        attributes |= {"percentage_step": 100 / self.speed_count, "supported_features": features}
        return "on" if setting[0] else "off", attributes

    def is_same(self, first, second):
        return first == second or not (first[0] or second[0])


@dataclass(frozen=True)
class SelectModel:
    settings: tuple = ("Home", "Away", "High", "Fireplace")
    entity_id = "select.unit"

    def execute(self, setting, action, data):
        return data["option"]

    def get_state(self, setting):
        return setting, {"options": list(self.settings)}

    def is_same(self, first, second):
        return first == second


@dataclass(frozen=True)
class WindowModel:
    """A setting is a position."""

    settings: tuple = (0, 7, 50, 100)
    entity_id = "cover.skylight"

    def execute(self, setting, action, data):
        return data.get("position", 100 if action == "open_cover" else 0)

    def get_state(self, setting):
        features = CoverEntityFeature.OPEN | CoverEntityFeature.CLOSE | CoverEntityFeature.SET_POSITION
        return "open" if setting else "closed", {"current_position": setting, "supported_features": features}

    def is_same(self, first, second):
        return first == second or max(first, second) <= 7


THREE_SPEEDS = ((True, 33, None), (True, 66, None), (True, 100, None), (True, None, "auto"))
MODELS = (
    WindowModel(),
    FanModel(((False, 0, None), *THREE_SPEEDS)),
    FanModel(THREE_SPEEDS, can_stop=False),
    FanModel(((False, 40, "auto"), (True, 40, "auto"), (True, 90, "auto")), 100, is_independent=True),
    FanModel(((True, 25, None), (True, 50, None), (True, 100, None)), 100, minimum=25, step=25),
    SelectModel(),
)


@cache
def get_state_and_report(model, setting, state_override=None):
    """Return the entity's state for `setting`, and its report. `state_override` replaces the state."""
    state, attributes = model.get_state(setting)
    state = State(model.entity_id, state_override or state, attributes)
    return state, read_report(state, None)

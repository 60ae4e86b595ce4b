"""The options step for a room's infection risk presets."""

import probatio
from homeassistant.const import UnitOfTime
from homeassistant.core import HomeAssistant

from ..coordinator import RoomCoordinator
from ..engine.risk.assumptions import Activity, Mask, Pathogen, Presets
from ..options import Options, OptionsStep, create_number_selector, create_select_selector


def _build_schema(hass: HomeAssistant) -> probatio.Schema:
    return probatio.Schema(
        {
            probatio.Optional("activity"): create_select_selector("activity", map(str, Activity)),
            probatio.Required("pathogen", default=Pathogen.TYPICAL.value): create_select_selector(
                "pathogen", map(str, Pathogen)
            ),
            probatio.Required("mask", default=Mask.NONE.value): create_select_selector(
                "mask", map(str, Mask)
            ),
            probatio.Optional("hours"): create_number_selector(0.1, 24, UnitOfTime.HOURS),
            probatio.Optional("quanta"): create_number_selector(0.01, 10_000, "1/h"),
        }
    )


RISK_STEP = OptionsStep("risk", _build_schema)


def get_presets(room: RoomCoordinator, overrides: Options | None = None) -> Presets:
    """Return the room's saved presets. `overrides` holds the fields of an action call, which replace them."""
    saved_options, overrides = dict(room.get_options(RISK_STEP.name)), overrides or {}
    if overrides.keys() & {"activity", "pathogen"}:
        # A saved emission rate would take precedence over these overrides.
        saved_options.pop("quanta", None)
    options = {**saved_options, **overrides}
    return Presets(
        activity=Activity(options["activity"]) if "activity" in options else None,
        pathogen=Pathogen(options.get("pathogen", Pathogen.TYPICAL)),
        mask=Mask(options.get("mask", Mask.NONE)),
        hours=float(options["hours"]) if "hours" in options else None,
        quanta_per_hour=float(options["quanta"]) if "quanta" in options else None,
    )


async def async_apply_presets(room: RoomCoordinator) -> None:
    """Pass the saved presets to the room's engine."""
    presets = get_presets(room)
    await room.async_run(lambda engine: engine.risk_tracker.set_presets(presets))

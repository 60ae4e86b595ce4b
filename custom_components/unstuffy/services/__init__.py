"""Actions. Each module registers those of one subject."""

from homeassistant.core import HomeAssistant, callback

from . import (
    advice,
    answer,
    calibration,
    chip_calibration,
    control,
    cross_calibration,
    export_history,
    forecast,
    guided_test,
    import_history,
    meter,
    report,
    risk,
    virtual_models,
)


@callback
def async_setup_services(hass: HomeAssistant) -> None:
    """Register all actions."""
    advice.async_register_actions(hass)
    answer.async_register_actions(hass)
    calibration.async_register_actions(hass)
    chip_calibration.async_register_actions(hass)
    control.async_register_actions(hass)
    cross_calibration.async_register_actions(hass)
    export_history.async_register_actions(hass)
    forecast.async_register_actions(hass)
    guided_test.async_register_actions(hass)
    import_history.async_register_actions(hass)
    meter.async_register_actions(hass)
    report.async_register_actions(hass)
    risk.async_register_actions(hass)
    virtual_models.async_register_actions(hass)

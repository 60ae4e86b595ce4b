from homeassistant.components.fan import FanEntity, FanEntityFeature

from . import FileDevice


def setup_platform(hass, config, add_entities, discovery_info=None):
    add_entities([FileFan(hass, "ventilator")])


class FileFan(FileDevice, FanEntity):
    _attr_speed_count = 3
    _attr_supported_features = (
        FanEntityFeature.SET_SPEED | FanEntityFeature.TURN_ON | FanEntityFeature.TURN_OFF
    )

    @property
    def percentage(self):
        return self.level

    def set_percentage(self, percentage):
        self.set_level(percentage)

    def turn_on(self, percentage=None, preset_mode=None, **kwargs):
        self.set_level(percentage or 100)

    def turn_off(self, **kwargs):
        self.set_level(0)

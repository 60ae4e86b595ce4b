from homeassistant.components.cover import CoverEntity, CoverEntityFeature

from . import FileDevice


def setup_platform(hass, config, add_entities, discovery_info=None):
    add_entities([FileWindow(hass, "skylight")])


class FileWindow(FileDevice, CoverEntity):
    _attr_supported_features = CoverEntityFeature.OPEN | CoverEntityFeature.CLOSE

    @property
    def is_closed(self):
        return not self.level

    def open_cover(self, **kwargs):
        self.set_level(100)

    def close_cover(self, **kwargs):
        self.set_level(0)

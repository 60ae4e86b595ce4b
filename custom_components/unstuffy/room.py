"""A running room: its coordinator, together with the components that depend on it."""

from collections.abc import Awaitable, Callable
from typing import override

from homeassistant.config_entries import ConfigSubentry
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.util.signal_type import SignalType

from .actuators.room_control import RoomControl, async_start_control
from .advice.commands import async_track_preferences
from .building import Building
from .calibration.corrections import async_rescale_history
from .calibration.session import CalibrationSession, async_start_calibration
from .const import DOMAIN
from .coordinator import RoomCoordinator
from .engine.planning.rate_limiter import NotificationRateLimiter
from .engine.risk.regression import RegressionModel
from .monitors.area_changes import AreaChangeMonitor
from .monitors.dead_nodes import async_drop_dead_nodes
from .monitors.degraded_equipment import async_monitor_equipment
from .monitors.occupancy_calendar import async_track_calendar
from .monitors.sensor_faults import async_monitor_faults
from .monitors.source_listener import SourceListener
from .risk.options import async_apply_presets
from .risk.regression_models import async_load_regression_models
from .virtual_sensors import async_prepare_virtual_sensors

# Sent when any room has started, updated or stopped, for listeners that outlive single rooms.
SIGNAL_ROOM_UPDATED: SignalType[RoomRuntime] = SignalType(f"{DOMAIN}_room_updated")


class RoomRuntime(RoomCoordinator):
    """A room subentry from its start to its stop. Any change of the subentry creates a new one."""

    source_listener: SourceListener
    area_monitor: AreaChangeMonitor
    calibration: CalibrationSession
    control: RoomControl
    rate_limiter: NotificationRateLimiter
    regression_models: dict[str, RegressionModel]

    def __init__(
        self,
        building: Building,
        subentry: ConfigSubentry,
        async_restart: Callable[[], Awaitable[None]],
        get_rate_limiter: Callable[[RoomCoordinator], NotificationRateLimiter],
    ) -> None:
        super().__init__(building, subentry)
        self.async_restart = async_restart
        self._get_rate_limiter = get_rate_limiter
        # True from when all components and entities exist until the room stops.
        self.is_running = False

    async def async_start(self) -> None:
        """Load the archive, start the components, add the entities, and catch up from the recorder."""
        async with self.building.start_lock:
            await self.async_load()
            async_track_preferences(self)
            self.source_listener = SourceListener(self)
            self.area_monitor = AreaChangeMonitor(self, self.source_listener)
            self.area_monitor.async_start()
            self.source_listener.async_start()
            async_drop_dead_nodes(self, self.source_listener)
            async_track_calendar(self)
            async_monitor_equipment(self)
            async_monitor_faults(self)
            await async_apply_presets(self)
            await async_prepare_virtual_sensors(self)
            await async_rescale_history(self)
            self.regression_models = await async_load_regression_models(self)
            self.rate_limiter = self._get_rate_limiter(self)
            self.calibration = await async_start_calibration(self)
            self.control = await async_start_control(self, self.calibration)
            await self.building.discovery.async_add(self, self.id)
            self.is_running = True
            self.async_update_listeners()
        await self.async_catch_up(self.source_listener.get_usable_sources())

    async def async_stop(self) -> None:
        """Stop the components and save, also after an incomplete start."""
        self.is_running = False
        await self.async_shutdown()
        async_dispatcher_send(self.hass, SIGNAL_ROOM_UPDATED, self)

    @callback
    @override
    def async_update_listeners(self) -> None:
        if self.is_running:
            super().async_update_listeners()
            async_dispatcher_send(self.hass, SIGNAL_ROOM_UPDATED, self)


@callback
def async_get_rooms(hass: HomeAssistant) -> list[RoomRuntime]:
    """Return the running rooms of all buildings."""
    entries = hass.config_entries.async_loaded_entries(DOMAIN)
    return [room for entry in entries for room in entry.runtime_data.rooms.values()]

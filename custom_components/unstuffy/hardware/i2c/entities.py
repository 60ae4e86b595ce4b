"""The entities of a chip's device."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, override

from homeassistant.components.button import ButtonEntity, ButtonEntityDescription
from homeassistant.components.sensor import (
    SensorDeviceClass,
    SensorEntity,
    SensorEntityDescription,
    SensorStateClass,
)
from homeassistant.components.switch import SwitchEntity, SwitchEntityDescription
from homeassistant.const import PERCENTAGE, EntityCategory, UnitOfTemperature
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.entity import Entity, EntityDescription

from ...engine.core.quantities import MICROGRAMS_PER_M3, PPM, Quantity
from ...permissions import async_require_admin
from .drivers.co2_chip import Co2Chip
from .drivers.sps30 import COUNTS, PARTICLE_SIZE, DeviceStatus, Sps30
from .poller import ChipPoller


def _describe_sensor(
    key: str, device_class: SensorDeviceClass | None, unit: str, digits: int, *, enabled: bool = True
) -> SensorEntityDescription:
    return SensorEntityDescription(
        key=key,
        translation_key=None if device_class else f"chip_{key}",
        device_class=device_class,
        state_class=SensorStateClass.MEASUREMENT,
        native_unit_of_measurement=unit,
        suggested_display_precision=digits,
        entity_registry_enabled_default=enabled,
    )


CO2_SENSORS = (
    replace(_describe_sensor(Quantity.CO2, SensorDeviceClass.CO2, PPM, 0), translation_key="chip_co2"),
    _describe_sensor(Quantity.TEMPERATURE, SensorDeviceClass.TEMPERATURE, UnitOfTemperature.CELSIUS, 1),
    _describe_sensor(Quantity.HUMIDITY, SensorDeviceClass.HUMIDITY, PERCENTAGE, 1),
)
PARTICLE_SENSORS = (
    _describe_sensor(Quantity.PM1, SensorDeviceClass.PM1, MICROGRAMS_PER_M3, 1),
    _describe_sensor(Quantity.PM25, SensorDeviceClass.PM25, MICROGRAMS_PER_M3, 1),
    _describe_sensor("pm4", SensorDeviceClass.PM4, MICROGRAMS_PER_M3, 1, enabled=False),
    _describe_sensor(Quantity.PM10, SensorDeviceClass.PM10, MICROGRAMS_PER_M3, 1),
    *(_describe_sensor(key, None, "1/cm³", 0, enabled=False) for key in COUNTS),
    _describe_sensor(PARTICLE_SIZE, None, "μm", 2, enabled=False),
)
VOC_SENSOR = replace(
    _describe_sensor(Quantity.VOC, SensorDeviceClass.VOLATILE_ORGANIC_COMPOUNDS_PARTS, "ppb", 0),
    translation_key="chip_voc",
)
STATUS = SensorEntityDescription(
    key="status",
    translation_key="chip_status",
    device_class=SensorDeviceClass.ENUM,
    options=[status.value for status in DeviceStatus],
    entity_category=EntityCategory.DIAGNOSTIC,
)
SELF_CALIBRATION = SwitchEntityDescription(
    key="self_calibration", translation_key="chip_self_calibration", entity_category=EntityCategory.CONFIG
)
CLEAN_FAN = ButtonEntityDescription(
    key="clean_fan", translation_key="chip_clean_fan", entity_category=EntityCategory.CONFIG
)


class ChipEntity(Entity):
    """An entity of a chip's device."""

    _attr_has_entity_name = True
    _attr_should_poll = False

    def __init__(self, poller: ChipPoller, description: EntityDescription) -> None:
        self.poller = poller
        self.entity_description = description
        self.device_entry = poller.device
        self._attr_unique_id = poller.get_unique_id(description.key)

    @property
    @override
    def available(self) -> bool:
        return self.poller.is_available

    @override
    async def async_added_to_hass(self) -> None:
        self.async_on_remove(
            async_dispatcher_connect(self.hass, self.poller.signal, self.async_write_ha_state)
        )


class ChipSensor(ChipEntity, SensorEntity):
    """The one-minute mean of a measurement."""

    entity_description: SensorEntityDescription

    @property
    @override
    def native_value(self) -> float | None:
        value = self.poller.values.get(self.entity_description.key)
        digits = self.entity_description.suggested_display_precision or None
        return None if value is None else round(value, digits)


class StatusSensor(ChipEntity, SensorEntity):
    """The state of an SPS30's fan and laser."""

    def __init__(self, poller: ChipPoller, chip: Sps30) -> None:
        super().__init__(poller, STATUS)
        self._chip = chip

    @property
    @override
    def native_value(self) -> str | None:
        return self._chip.status


class CleanFanButton(ChipEntity, ButtonEntity):
    """Cleans an SPS30's fan."""

    def __init__(self, poller: ChipPoller, chip: Sps30) -> None:
        super().__init__(poller, CLEAN_FAN)
        self._chip = chip

    @override
    async def async_press(self) -> None:
        await self.poller.async_run(self._chip.clean_fan)


class SelfCalibrationSwitch(ChipEntity, SwitchEntity):
    """A CO₂ chip's automatic baseline calibration. Only administrators may switch it."""

    def __init__(self, poller: ChipPoller, chip: Co2Chip) -> None:
        super().__init__(poller, SELF_CALIBRATION)
        self._chip = chip

    @property
    @override
    def is_on(self) -> bool | None:
        return self._chip.self_calibration

    @override
    async def async_turn_on(self, **kwargs: Any) -> None:
        await self._async_set_enabled(True)

    @override
    async def async_turn_off(self, **kwargs: Any) -> None:
        await self._async_set_enabled(False)

    async def _async_set_enabled(self, enabled: bool) -> None:
        await async_require_admin(self.hass, self._context)
        await self.poller.async_run(partial(self._chip.set_self_calibration, enabled))


def create_chip_sensors(poller: ChipPoller) -> Iterator[Entity]:
    """Create the sensors of a chip."""
    match poller.chip:
        case Co2Chip():
            yield from (ChipSensor(poller, description) for description in CO2_SENSORS)
        case Sps30() as chip:
            yield from (ChipSensor(poller, description) for description in PARTICLE_SENSORS)
            yield StatusSensor(poller, chip)
        case _:
            yield ChipSensor(poller, VOC_SENSOR)


def create_chip_switches(poller: ChipPoller) -> Iterator[Entity]:
    """Create the self-calibration switch of a CO₂ chip."""
    if isinstance(poller.chip, Co2Chip):
        yield SelfCalibrationSwitch(poller, poller.chip)


def create_chip_buttons(poller: ChipPoller) -> Iterator[Entity]:
    """Create the fan cleaning button of an SPS30."""
    if isinstance(poller.chip, Sps30):
        yield CleanFanButton(poller, poller.chip)

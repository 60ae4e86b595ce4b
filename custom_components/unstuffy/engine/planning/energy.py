"""The energy use and cost of ventilation."""

from ..core.types import FloatArray
from .context import AdviceContext
from .preferences import Heating, Preferences

# Physical constant: the volumetric heat capacity of air, in kWh/(m³ K).
AIR_HEAT_CAPACITY = 0.34e-3
# The rest are assumptions. Above this outdoor temperature, solar and internal gains replace heating.
HEATING_THRESHOLD_CELSIUS = 15.0
BOILER_EFFICIENCY = 0.9
# The coefficient of performance of a heat pump or an air conditioner.
HEAT_PUMP_COP = 3.0
FUEL_PRICE_FRACTION = 1 / 3
# The fraction of a fan's full power that does not depend on its speed.
IDLE_POWER_FRACTION = 0.1


def calculate_power_fraction(speed: FloatArray) -> FloatArray:
    """Return the fraction of full power at `speed` (0 to 1), by the cubic fan law plus idle power."""
    return (speed > 0) * IDLE_POWER_FRACTION + (1 - IDLE_POWER_FRACTION) * speed**3


def is_heating_season(context: AdviceContext) -> bool:
    """Return whether outdoor air causes a heating demand."""
    return not context.is_summer and context.outdoor_temperature < min(
        HEATING_THRESHOLD_CELSIUS, context.temperature
    )


def calculate_conditioning_energy(context: AdviceContext) -> tuple[float, float]:
    """Return the input kWh that bring 1 m³ of outdoor air to room temperature, and the price of 1 kWh."""
    preferences = context.preferences
    heat = AIR_HEAT_CAPACITY * (context.temperature - context.outdoor_temperature)
    if heat < 0:
        return -heat / HEAT_PUMP_COP * preferences.air_conditioned, preferences.electricity_price
    input_kwh, price = calculate_heating_energy(preferences)
    return heat * input_kwh * is_heating_season(context), price


def calculate_heating_energy(preferences: Preferences) -> tuple[float, float]:
    """Return the input kWh for 1 kWh of heat, and the price of 1 kWh of input."""
    price = preferences.electricity_price
    if preferences.heating is Heating.FUEL:
        fuel_price = FUEL_PRICE_FRACTION * price if preferences.fuel_price is None else preferences.fuel_price
        return 1 / BOILER_EFFICIENCY, fuel_price
    input_kwh = {Heating.HEAT_PUMP: 1 / HEAT_PUMP_COP, Heating.ELECTRIC: 1.0, Heating.NONE: 0.0}
    return input_kwh[preferences.heating], price

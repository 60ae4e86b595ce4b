"""The Wells-Riley model for one infectious person among N occupants of a well-mixed room of volume V.

    L = air changes + CADR / V + deposition + decay
    dn/dt = q (1 - outward mask efficiency) / V - L n
    dose = B (1 - inward mask efficiency) ∫ n dt
    R-Event = (N - 1) (1 - exp(-dose))

n is the concentration in quanta/m³, q the emission rate in quanta/h and B the breathing rate in m³/h. Doses
are in quanta. A `clean_air_rate` is air changes plus CADR / V, in 1/h.
"""

import math

import numpy as np

from ..core.types import FloatArray
from ..physics.mass_balance import PPM_PER_FRACTION, Rate, integrate_concentration, step_concentration
from .assumptions import Assumptions

# Literature value: CO₂ in exhaled breath above that of the inhaled air (Rudnick and Milton 2003).
EXHALED_CO2_PPM = 38_000.0

# Numerical limits. The first two prevent a division by zero. Below the third, a Taylor series replaces a
# closed form that suffers from cancellation.
MIN_EXCESS_PPM = 1.0
_MIN_LOSS_RATE = 1e-3  # 1/h
_MAX_SERIES_EXPONENT = 1e-4


def compute_dose(assumptions: Assumptions, volume_m3: float, clean_air_rate: float) -> float:
    """Return the dose over `assumptions.hours` from n = 0, at a constant `clean_air_rate` in 1/h."""
    hours = assumptions.hours
    exponent = (clean_air_rate + assumptions.natural_loss_rate) * hours
    if exponent > _MAX_SERIES_EXPONENT:
        buildup_factor = (exponent + math.expm1(-exponent)) / exponent**2
    else:
        buildup_factor = 0.5 - exponent / 6
    return (
        assumptions.net_breathing_m3h * assumptions.net_emission_rate / volume_m3 * hours**2 * buildup_factor
    )


def compute_infection_probability(dose: float) -> float:
    """Return the probability that `dose` quanta infect one susceptible person."""
    return -math.expm1(-dose)


def compute_r_event(people: float, dose: float) -> float:
    """Return the expected number of new infections. `people` includes the infectious person."""
    return max(people - 1, 0) * compute_infection_probability(dose)


def compute_step_doses(
    assumptions: Assumptions,
    volume_m3: float,
    clean_air_rates: FloatArray,
    people: Rate,
    step_hours: float,
    initial_quanta_m3: float,
) -> FloatArray:
    """Return the dose of each time step.

    `clean_air_rates` is in 1/h, with the time steps on its last axis. `people` broadcasts against it; nothing
    is emitted in a step in which it is 0.
    """
    loss = np.maximum(clean_air_rates + assumptions.natural_loss_rate, _MIN_LOSS_RATE)
    gain = np.greater(people, 0) * (assumptions.net_emission_rate / volume_m3)
    concentrations = integrate_concentration(initial_quanta_m3, loss, gain, step_hours)
    # The mass balance gives the integral: ∫ n dt = (gain × step_hours - Δn) / loss.
    removed = gain * step_hours - np.diff(concentrations, prepend=initial_quanta_m3)
    doses: FloatArray = assumptions.net_breathing_m3h * removed / loss
    return doses


def accumulate_r_event(people: Rate, doses: FloatArray) -> FloatArray:
    """Return the cumulative R-Event after each step on the last axis of `doses`. `people` may vary."""
    doses = doses * np.greater(people, 1)
    susceptible_fraction = np.exp(doses - doses.cumsum(-1))
    infections: FloatArray = np.maximum(np.subtract(people, 1), 0) * susceptible_fraction * -np.expm1(-doses)
    return infections.cumsum(-1)


def step_quanta_ratio(
    ratio: float,
    assumptions: Assumptions,
    volume_m3: float,
    *,
    excess_ppm: float,
    generation_m3h: float,
    purifier_rate: float,
    hours: float,
) -> tuple[float, float]:
    """Advance the ratio r = n / x by one time step, and return the new ratio and the step's dose.

    x is the excess CO₂ as a volume fraction. Ventilation dilutes n and x equally, so its rate cancels:

        dr/dt = (q - r G) / (V x) - (deposition + decay + CADR / V) r

    `ratio` is r in quanta/m³, `excess_ppm` the step's mean CO₂ above the outdoor baseline, `generation_m3h`
    the occupants' CO₂ generation rate G, and `purifier_rate` CADR / V in 1/h. q is 0 if G is 0.
    """
    excess = max(excess_ppm, MIN_EXCESS_PPM) / PPM_PER_FRACTION
    loss = generation_m3h / (volume_m3 * excess) + assumptions.natural_loss_rate + purifier_rate
    gain = assumptions.net_emission_rate / (volume_m3 * excess) if generation_m3h else 0.0
    new_ratio = step_concentration(ratio, loss, gain, hours)
    ratio_integral = (gain * hours - (new_ratio - ratio)) / loss if loss else ratio * hours
    return new_ratio, assumptions.net_breathing_m3h * excess * ratio_integral

"""Converts air quality indices to PM2.5."""

import numpy as np

# Standards: the breakpoints of each index, and the PM2.5 in μg/m³ at each of them.
_BREAKPOINTS: dict[str, tuple[tuple[float, ...], tuple[float, ...]]] = {
    # US EPA, as revised in 2024.
    "us_aqi": ((0, 50, 100, 150, 200, 300, 500), (0, 9.0, 35.4, 55.4, 125.4, 225.4, 325.4)),
    # The European Common Air Quality Index, hourly. The segment above 100 is extrapolated.
    "caqi": ((0, 25, 50, 75, 100, 500), (0, 15, 30, 55, 110, 990)),
    # HJ 633-2012.
    "china_aqi": ((0, 50, 100, 150, 200, 300, 400, 500), (0, 35, 75, 115, 150, 250, 350, 500)),
    # India's National Air Quality Index.
    "india_aqi": ((0, 50, 100, 200, 300, 400, 500), (0, 30, 60, 90, 120, 250, 380)),
}
AQI_SCALES = tuple(_BREAKPOINTS)


def convert_aqi_to_pm25(scale: str, index: float) -> float:
    """Return the PM2.5 in μg/m³ that gives `index` on `scale`, or NaN for a negative index.

    This is an upper bound, because an index reports the worst of several pollutants.
    """
    return float(np.interp(index, *_BREAKPOINTS[scale], left=np.nan))

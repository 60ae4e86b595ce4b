"""Classifies frames as workdays or days off."""

import numpy as np
from numpy.typing import NDArray

from ..core.quantities import Quantity
from .frame import Frame
from .history import WEEKDAY, History

SATURDAY = 5


def is_workday(frame: Frame) -> bool:
    """Return the workday sensor's value or, without one, whether it is Monday to Friday."""
    return frame.means.get(Quantity.WORKDAY, frame.time.weekday() < SATURDAY) > 0.5


def get_workday_flags(history: History) -> NDArray[np.bool_]:
    """Return `is_workday` for each row of `history`."""
    reported = history.get_values(Quantity.WORKDAY)
    return np.where(np.isnan(reported), history.get_values(WEEKDAY) < SATURDAY, reported > 0.5)

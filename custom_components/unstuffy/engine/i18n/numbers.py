"""Numbers as messages, so that they are rendered with the reader's decimal symbol."""

from decimal import Decimal

import numpy as np

from .messages import Message, MessageKey

_NUMBER = MessageKey("common.number")


def format_number(value: float, format_spec: str) -> Message:
    """Format `value` by a Python format specification, such as ".1f"."""
    return _NUMBER(value=value, spec=format_spec)


def format_significant(value: float, digit_count: int = 3) -> Message:
    """Round `value` to `digit_count` significant digits, without an exponent."""
    digits = np.format_float_positional(round(value, 4), digit_count, fractional=False, trim="-")
    return _NUMBER(value=Decimal(digits), spec="f")

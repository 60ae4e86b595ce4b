"""Recovers the errors of the Companion app's push service.

A phone's notify action catches each of these errors and only logs it. The phone's notify entity raises them,
but accepts no tag, buttons or priority. So the action is used, and a log filter takes the exception.
"""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import override

from homeassistant.exceptions import HomeAssistantError

type ErrorHandler = Callable[[HomeAssistantError], None]

_error_handler: ContextVar[ErrorHandler | None] = ContextVar("push_error_handler", default=None)


class PushErrorFilter(logging.Filter):
    """Passes the exceptions that `mobile_app` logs to the sender. The log's output is unchanged."""

    def __init__(self) -> None:
        super().__init__()
        self._logger = logging.getLogger("homeassistant.components.mobile_app.notify")
        self._capture_count = 0
        # The logger's own and effective levels, while a level above WARNING is temporarily lowered.
        self._saved_levels: tuple[int, int] | None = None

    @override
    def filter(self, record: logging.LogRecord) -> bool:
        error, handler = sys.exception(), _error_handler.get()
        if handler and record.levelno >= logging.WARNING and isinstance(error, HomeAssistantError):
            handler(error)
        return self._saved_levels is None or record.levelno >= self._saved_levels[1]

    @contextmanager
    def capture_errors(self, handler: ErrorHandler) -> Iterator[None]:
        """Pass errors to `handler` that are logged in this block, or in tasks and timers that it creates."""
        self._logger.addFilter(self)
        if (effective_level := self._logger.getEffectiveLevel()) > logging.WARNING:
            # A filter sees only the records of enabled levels. The logger's own `setLevel` ignores the call
            # if the user has configured its level.
            self._saved_levels = self._logger.level, effective_level
            logging.Logger.setLevel(self._logger, logging.WARNING)
        self._capture_count += 1
        try:
            with _error_handler.set(handler):
                yield
        finally:
            self._capture_count -= 1
            if self._saved_levels and not self._capture_count:
                logging.Logger.setLevel(self._logger, self._saved_levels[0])
                self._saved_levels = None


# Loggers belong to the process, so all buildings share one filter.
PUSH_ERROR_FILTER = PushErrorFilter()

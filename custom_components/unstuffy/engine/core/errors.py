"""The base class of errors that are shown to users."""

from ..i18n.messages import Message


class UnstuffyError(ValueError):
    """Invalid input. `message` names the cause and can be translated; `str()` gives it in English."""

    def __init__(self, message: Message) -> None:
        super().__init__(message.translate())
        self.message = message

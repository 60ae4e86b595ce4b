from tests.home_assistant.conftest import home, with_recorder  # noqa: F401

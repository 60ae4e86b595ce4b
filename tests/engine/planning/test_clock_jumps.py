from datetime import timedelta

import pytest

from tests.engine.planning.harness import WINTER, AdvisorHarness
from unstuffy.planning.advice import Action

BACKWARD = [timedelta(days=-1), timedelta(days=-1096)]
FORWARD = [timedelta(days=1), timedelta(days=1096)]


def jump_clock(harness, offset):
    harness.time += offset
    harness.restart()


@pytest.mark.parametrize("offset", BACKWARD)
def test_timer_restarts_after_backward_jump(offset):
    harness = AdvisorHarness({"co2": 600})
    harness.step()
    harness.advisor.report_window_opened(10)
    harness.update()
    jump_clock(harness, offset)
    assert harness.step().minutes == 10
    assert harness.step(2).action is Action.CLOSE_WINDOW
    assert harness.step(3).action is Action.NONE


@pytest.mark.parametrize("offset", FORWARD)
def test_timer_causes_reminder_after_forward_jump(offset):
    harness = AdvisorHarness({"co2": 600})
    harness.step()
    harness.advisor.report_window_opened(10)
    harness.update()
    jump_clock(harness, offset)
    assert harness.step().action is Action.CLOSE_WINDOW
    assert harness.step(3).action is Action.NONE


@pytest.mark.parametrize("offset", BACKWARD + FORWARD)
def test_frost_reminder_becomes_urgent(offset):
    harness = AdvisorHarness({"co2": 1500, "window": 1, "outdoor_temperature": -10})
    assert harness.step(4).action is Action.CLOSE_WINDOW
    jump_clock(harness, offset)
    assert harness.step(5).is_urgent


@pytest.mark.parametrize("offset", BACKWARD + FORWARD)
def test_debouncing_ends(offset):
    harness = AdvisorHarness({"co2": 1010})
    assert harness.step().action is Action.OPEN_WINDOW
    harness.time += offset
    assert harness.step(5, co2=870).action is Action.NONE


@pytest.mark.parametrize("offset", BACKWARD + FORWARD)
def test_pause_after_interrupted_airing_ends(offset):
    harness = AdvisorHarness({"co2": 1500, "window": 1, "outdoor_temperature": -10})
    harness.step(4)
    assert harness.update(window=0).action is Action.KEEP_CLOSED
    jump_clock(harness, offset)
    assert harness.step(5).action is Action.OPEN_WINDOW


@pytest.mark.parametrize("offset", BACKWARD + FORWARD)
def test_suspected_smoke_expires(offset):
    harness = AdvisorHarness({"co2": 1500, "window": 1, "pm25": 5})
    harness.step()
    harness.step(pm25=45)
    assert harness.step(window=0, pm25=20).action is Action.KEEP_CLOSED
    jump_clock(harness, offset)
    assert harness.step(15).action is Action.OPEN_WINDOW


@pytest.mark.parametrize("offset", BACKWARD + FORWARD)
def test_opening_with_unavailable_contact_expires(offset):
    harness = AdvisorHarness({"co2": 1500, "window": 1, **WINTER})
    harness.step()
    assert harness.step(window=None).action is Action.KEEP_OPEN
    jump_clock(harness, offset)
    assert harness.step(12).action is Action.OPEN_WINDOW


@pytest.mark.parametrize("offset", BACKWARD + FORWARD)
def test_generation_rate_is_not_derived_across_jump(offset):
    harness = AdvisorHarness({"co2": 800})
    harness.step(3)
    assert harness.context.is_model_reliable
    jump_clock(harness, offset)
    harness.step(co2=900)
    assert not harness.context.is_model_reliable
    harness.step()
    assert harness.context.is_model_reliable

import re
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.analysis.calibration.curves import compute_decay, create_hours, fit_columns
from unstuffy.analysis.calibration.fit import DERIVED_NAMES, PARAMETER_NAMES, SCENARIO_TITLES
from unstuffy.analysis.retrofit.comparison import RetrofitParameters, compare_retrofits
from unstuffy.analysis.retrofit.snapshot import HistorySnapshot
from unstuffy.core.room_config import RoomConfig
from unstuffy.core.types import Estimate
from unstuffy.i18n.catalog import read_templates
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.reports.calibration import ReportEntry, render_calibration_report
from unstuffy.reports.charts import BOTTOM, LEFT, RIGHT, TOP, LineChart, Series
from unstuffy.reports.retrofit import render_retrofit_report

MARKUP = '<script>"&{{ 6 * 7 }}'
ESCAPED_MARKUP = "&lt;script&gt;&#34;&amp;{{ 6 * 7 }}"


@pytest.fixture(scope="module")
def calibration():
    hours = create_hours(120)
    return fit_columns(hours, co2=compute_decay(hours, 0.5))


def build_path(values, is_scatter=False):
    series = Series("", np.arange(len(values), dtype=float), np.array(values, float), is_scatter)
    return LineChart([series], "", "").build_path(series)


def parse_points(path):
    return np.array(re.findall(r"[ML]([-\d.]+) ([-\d.]+)", path), float).reshape(-1, 2)


def test_room_name_is_escaped_once_and_not_evaluated(calibration):
    config = RoomConfig.from_defaults()
    columns = {"co2": np.full(300, 1200.0)}
    snapshot = HistorySnapshot(config, AirChangeRates.from_defaults(config), 430, 300, columns)
    for html in (
        render_calibration_report(MARKUP, [ReportEntry(calibration)]),
        render_retrofit_report(MARKUP, compare_retrofits(snapshot, RetrofitParameters())),
    ):
        assert "<script" not in html
        assert f"{ESCAPED_MARKUP}</title>" in html
        assert f"{ESCAPED_MARKUP}</h1>" in html


@pytest.mark.parametrize(
    ("rate", "english", "german"),
    [
        (0.1, "less than one person", "weniger als eine Person"),
        (0.45, "one person", "eine Person"),
        (1.1, "about 3 people", "etwa 3 Personen"),
    ],
)
def test_capacity_uses_plural_forms(calibration, rate, english, german):
    entries = [
        ReportEntry(replace(calibration, co2=replace(calibration.co2, rate=Estimate(rate, rate, rate))))
    ]
    assert f"enough for {english}." in render_calibration_report("", entries)
    assert f"das für {german}." in render_calibration_report("", entries, "de")


def test_start_time_is_shown_in_its_own_zone(calibration):
    entry = ReportEntry(calibration, datetime(2024, 12, 30, 18, 5, tzinfo=ZoneInfo("Asia/Seoul")))
    assert "<h2>Everything closed, 2024-12-30 18:05</h2>" in render_calibration_report("", [entry])


@pytest.mark.parametrize("language", ["en", "de"])
def test_every_enum_member_has_a_name(language):
    messages = (*DERIVED_NAMES.values(), *PARAMETER_NAMES.values(), *SCENARIO_TITLES.values())
    assert {message.key.name for message in messages} <= read_templates(language).keys()


def test_gap_interrupts_line():
    assert build_path([1, 2, np.nan, 3, 4]).count("M") == 2


def test_decimation_preserves_peak():
    values = np.zeros(100_000)
    values[54_321] = 6
    path = build_path(values)
    assert len(path) < 35_000
    assert parse_points(path)[:, 1].min() == TOP


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.floats(-1e6, 1e6, width=32) | st.just(np.nan), max_size=20))
def test_all_finite_points_are_within_axes(values):
    points = parse_points(build_path(values, is_scatter=True))
    assert len(points) == np.isfinite(values).sum()
    assert ((points >= (LEFT, TOP)) & (points <= (RIGHT, BOTTOM))).all()

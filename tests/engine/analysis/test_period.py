from dataclasses import astuple, replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from unstuffy.analysis.period import (
    FaultDuration,
    Period,
    PeriodStatistics,
    calculate_hours_above,
    compute_room_statistics,
)
from unstuffy.analysis.serializers import serialize_period_statistics
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig, Ventilator
from unstuffy.physics.positions import ActuatorPositions
from unstuffy.pipeline.aggregates import RETAINED_DAY_COUNT, AggregatesState, DailyAggregates
from unstuffy.pipeline.migrations import migrate_ledger
from unstuffy.pipeline.room import Room
from unstuffy.planning.preferences import Heating, Preferences
from unstuffy.reports.period import render_period_report
from unstuffy.timeseries.frame import Frame

BERLIN = ZoneInfo("Europe/Berlin")
MONDAY = datetime(2024, 3, 4, tzinfo=UTC)
WEEK = Period(date(2024, 3, 10), UTC)
PRICES = Preferences(electricity_price=0.4, heating=Heating.HEAT_PUMP)
CONFIG = replace(
    RoomConfig.from_defaults(measured_quantities=frozenset({Quantity.CO2, Quantity.FAN}), volume_m3=100),
    ventilator=Ventilator(flow_m3h=150, power_w=40, heat_recovery=0.8),
)


def append_hours(room, start, hours, *, air_changes=None, occupants=None, fault=None, **means):
    """Append `hours` of constant readings and estimates to the history and the aggregates."""
    initial_state = Room(CONFIG).step(Frame(start, {}))
    estimate = replace(
        initial_state.estimate,
        air_changes=air_changes,
        occupants=occupants,
        positions=ActuatorPositions.from_values(means),
    )
    faults = replace(initial_state.faults, kinds={Quantity.CO2: fault} if fault else {})
    for step in range(1, round(hours * 12) + 1):
        frame = Frame(datetime.fromtimestamp(start.timestamp() + 300 * step, start.tzinfo), means)
        room.history.append(frame)
        room.aggregates.add_step(
            replace(initial_state, frame=frame, estimate=estimate, faults=faults), PRICES
        )
    return room


def test_exposure_counts_only_measured_time_in_period():
    room = append_hours(Room(CONFIG), MONDAY - timedelta(hours=1), 3, co2=1400, pm25=5)
    append_hours(room, MONDAY + timedelta(hours=46), 2, co2=1000, pm25=20)
    statistics = compute_room_statistics(room, "Study", WEEK)
    assert (
        statistics.co2.hours_above_limit,
        statistics.co2.measured_hours,
        statistics.pm25.hours_above_limit,
    ) == (2, 4, 2)
    assert statistics.co2.daily_hours_above_limit == [2, 0, None, None, None, None, None]
    assert (statistics.co2.mean, statistics.co2.maximum) == (1200, 1400)


def test_last_day_of_dst_has_25_hours():
    room = append_hours(Room(CONFIG), datetime(2024, 10, 26, 22, tzinfo=BERLIN), 30, co2=1400)
    day = Period(date(2024, 10, 27), BERLIN, 1)
    assert calculate_hours_above(room.history, "co2", 1000, day) == 25
    assert room.aggregates.sum_days(day.days).measured_hours == pytest.approx(25)


def test_ventilation_is_averaged_over_all_and_over_occupied_hours():
    room = append_hours(Room(CONFIG), MONDAY, 3, co2=500, air_changes=0.4, occupants=0)
    append_hours(room, MONDAY + timedelta(hours=3), 1, co2=900, air_changes=2.0, occupants=3)
    rates = compute_room_statistics(room, "Study", WEEK).ventilation
    assert (rates.mean_rate, rates.occupied_rate, rates.occupied_hours) == pytest.approx((0.8, 2.0, 1))
    assert rates.learned_rates == {}


@pytest.mark.parametrize(
    ("fan", "outdoor", "cold_m3h"),
    [(0, 0, 200), (1, 0, 50 + 0.2 * 150), (0, 18, 0)],
    ids=["window", "fan", "mild"],
)
def test_energy_statistics(fan, outdoor, cold_m3h):
    readings = {"co2": 500, "temperature": 20, "outdoor_temperature": outdoor, "fan": fan, "power": 300}
    energy = compute_room_statistics(
        append_hours(Room(CONFIG), MONDAY, 10, air_changes=2.0, **readings), "Study", WEEK
    ).energy
    # Air weighs 1.2 kg/m³ and takes 1.005 kJ/(kg K).
    assert energy.heat_loss_kwh == pytest.approx(cold_m3h * 10 * 1.2 * 1.005 * 20 / 3600, rel=0.02)
    assert (energy.fan_kwh, energy.metered_kwh, energy.purifier_kwh) == pytest.approx((0.4 * fan, 3, None))
    assert energy.cost == pytest.approx(0.4 * (energy.heat_loss_kwh / 3 + energy.fan_kwh))


def test_unmeasured_values_are_null():
    statistics = compute_room_statistics(append_hours(Room(CONFIG), MONDAY, 1), "Study", WEEK)
    [room] = serialize_period_statistics(PeriodStatistics(WEEK, [statistics]))["rooms"]
    assert room["co2"] is room["air_changes"]["mean"] is room["air_changes"]["occupied_hours"] is None
    assert set(room["energy"].values()) == {None}


def test_faults_survive_restart_and_import():
    room = append_hours(Room(CONFIG), MONDAY, 1.5, fault="stuck")
    stored, room.aggregates = room.aggregates.export_state().to_dict(), DailyAggregates(CONFIG)
    room.aggregates.restore_state(AggregatesState.decode(stored))
    room.aggregates.fill_from(append_hours(Room(CONFIG), MONDAY, 5, co2=500).aggregates)
    assert compute_room_statistics(room, "Study", WEEK).faults == [
        FaultDuration("co2", "stuck", pytest.approx(1.5))
    ]


def test_aggregates_retain_bounded_number_of_days():
    room = Room(CONFIG)
    for day in range(RETAINED_DAY_COUNT + 3):
        append_hours(room, MONDAY + timedelta(days=day), 0.1, co2=500)
    assert len(room.aggregates.export_state().daily_totals) == RETAINED_DAY_COUNT
    assert room.aggregates.sum_days([MONDAY.date()]).hours == 0


def test_version_1_aggregates_are_migrated():
    sums = {"hours": 10, "electricity_price": 4, "measured_hours": 8, "air_hours": 8, "air_changes": 12}
    occupancy = {"counted_hours": 8, "occupied_hours": 2, "occupied_air_changes": 5}
    heat = {"heat_kwh_m3": 0.05, "heat_cost_m3": 0.01}
    faults = {"fault:co2:stuck": 1.5, "fault:co2:silent": 0.5}
    room = Room(CONFIG)
    data = migrate_ledger({"2024-03-04": sums | occupancy | heat | faults, "2024-03-05": sums})
    room.aggregates.restore_state(AggregatesState.decode(data))
    week = compute_room_statistics(room, "Study", WEEK)
    assert astuple(week.ventilation) == (1.5, 2.5, 2, {})
    assert (week.energy.heat_loss_kwh, week.energy.cost) == pytest.approx((5, 1))
    assert week.faults == [FaultDuration("co2", "silent", 0.5), FaultDuration("co2", "stuck", 1.5)]
    tuesday = compute_room_statistics(room, "Study", Period(date(2024, 3, 5), UTC, 1))
    assert tuesday.energy.heat_loss_kwh is tuesday.ventilation.occupied_hours is None


@pytest.mark.parametrize(
    ("language", "heading", "day", "hours"),
    [("en", "Hours above the limit", "Mon 4", "2.5"), ("de", "Stunden über", "Mo 4.", "2,5")],
)
def test_report_ranks_rooms_and_escapes_names(language, heading, day, hours):
    rooms = {
        "Attic": append_hours(Room(CONFIG), MONDAY, 1, fault="stuck"),
        "Hall": append_hours(Room(CONFIG), MONDAY, 1, co2=600),
        "<b>Year 5</b>": append_hours(Room(CONFIG), MONDAY, 2.5, co2=1500),
    }
    html = render_period_report(
        PeriodStatistics(WEEK, [compute_room_statistics(room, name, WEEK) for name, room in rooms.items()]),
        language,
    )
    assert heading in html
    assert f">{day}</th>" in html
    assert "<b>" not in html
    assert (
        html.index(f"<td>&lt;b&gt;Year 5&lt;/b&gt;</td><td>{hours}</td>")
        < html.index("Hall")
        < html.index("Attic")
    )

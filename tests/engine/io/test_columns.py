"""Recognition of headers and units, and parsing of numbers."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from unstuffy.core.errors import UnstuffyError
from unstuffy.core.quantities import Quantity

NOON = "2024-03-14 12:00"


def get_first_row(recording):
    return {quantity: column[0] for quantity, column in recording.columns.items()}


def format_notes(recording):
    return "\n".join(note.translate() for note in recording.notes)


def add_timestamps(cells, separator=","):
    return [f"2024-03-14 12:{minute:02}{separator}{cell}" for minute, cell in enumerate(cells)]


def test_all_quantities_are_read_by_name(read_csv):
    recording = read_csv(f"time,{','.join(Quantity)}", NOON + ",1" * len(Quantity))
    assert get_first_row(recording) == dict.fromkeys(Quantity, 1)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            [
                "Time(MM/DD/YYYY h:mm:ss A),Carbon dioxide(ppm),Temperature(°F),"
                "Relative humidity(%),Atmospheric pressure(mmHg)",
                '03/04/2024 1:05:00 PM,"812","68.0","41","760"',
            ],
            {"co2": 812, "temperature": 20, "humidity": 41, "pressure": 1013.25},
        ),
        (
            [
                "recorded;RADON Bq/m3;TEMP °C;HUMIDITY %;CO2 ppm;VOC ppb;PM2_5 μg/m3;PM1 μg/m3\r",
                "2024-03-14T12:00:33;31;19.20;40.50;812.00;70.00;4.00;3.00\r",
            ],
            {"temperature": 19.2, "humidity": 40.5, "co2": 812, "voc": 70, "pm25": 4, "pm1": 3},
        ),
        (
            ["timestamp(Europe/Paris),score,temp(°F),humid,co2,light,noise", f"{NOON},88,50,41,812,9,44"],
            {"temperature": 10, "humidity": 41, "co2": 812, "illuminance": 9, "noise": 44},
        ),
        (
            ["time,mPM1.0,mPM2.5,mPM10,nPM2.5,temp_C,temp_F,rh", f"{NOON},1,2,3,40,20,68,41"],
            {"pm1": 1, "pm25": 2, "pm10": 3, "temperature": 20, "humidity": 41},
        ),
    ],
    ids=["aranet4", "airthings", "awair", "sps30"],
)
def test_meter_export_formats(read_csv, lines, expected):
    assert get_first_row(read_csv(*lines)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("header", "cell", "quantity", "value"),
    [
        ("CO₂ [PPM]", "812", "co2", 812),
        ("CO2（ppm）", "８１２", "co2", 812),
        ("co2_ppm", "812", "co2", 812),
        ("CO2 in %", "0.08", "co2", 800),
        ("Bedroom CO2", "812", "co2", 812),
        ("PM2.5 (\N{MICRO SIGN}g/m³)", "7", "pm25", 7),
        ("pm25_ugm3", "7", "pm25", 7),
        ("PM2.5 (mg/m3)", "0.007", "pm25", 7),
        ("Outside temperature (K)", "273.15", "outdoor_temperature", 0),
        ("Außen Temperatur", "\N{MINUS SIGN}3", "outdoor_temperature", -3),
        ("fan (%)", "40", "fan", 0.4),
        ("fan", "40 %", "fan", 0.4),
        ("window", "Open", "window", 1),
        ("motion", "FALSE", "motion", 0),
        ("temperature", "68 °F", "temperature", 20),
        ("temp", "68", "temperature", 20),
        ("temperature", "79", "temperature", 79),
        ("Pressure", "29.92", "pressure", 1013.2),
        ("Air pressure", "101320", "pressure", 1013.2),
    ],
)
def test_header_and_unit_are_recognized(read_csv, header, cell, quantity, value):
    assert get_first_row(read_csv(f"time,{header}", f"{NOON},{cell}")) == pytest.approx(
        {quantity: value}, abs=0.01
    )


def test_units_are_read_from_unit_row(read_csv):
    assert get_first_row(read_csv("time,temperature,co2", ",[°F],-", f"{NOON},41,500"))[
        "temperature"
    ] == pytest.approx(5)


@pytest.mark.parametrize(
    "header",
    [
        *("eCO2", "eCO₂ (ppm)", "e-CO2", "CO2eq", "CO2 equivalent", "CO2 (estimated)", "SGP30 CO2", "co2_60"),
        *("virtual_co2", "PM2.5 AQI", "PM2.5 (US AQI)", "aqi_pm25", "CO", "CPU temperature", "outdoor_voc"),
    ],
)
def test_derived_values_are_not_read_as_measurements(read_csv, header):
    recording = read_csv(f"time,{header},Hall humidity", f"{NOON},500,40")
    assert get_first_row(recording) == {"humidity": 40}
    assert format_notes(recording) == f"Ignored: {header}"


@pytest.mark.parametrize(
    ("header", "kind"),
    [("voc", "ppb"), ("VOC index", "index"), ("TVOC (mg/m³)", "mass"), ("voc (ppm)", "ppb")],
)
def test_voc_kind_follows_unit(read_csv, header, kind):
    assert read_csv(f"time,{header}", f"{NOON},1").voc_kind == kind


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("temperature", ["20,5", "21"], [20.5, 21]),
        ("temperature", ["20,125"], [20.125]),
        ("co2", ["980", "1.020"], [980, 1020]),
        ("co2", ["980", "1,020"], [980, 1020]),
        ("co2", ["1 020", "1'030", "1.040,5", "1,05E+03"], [1020, 1030, 1040.5, 1050]),
        ("power", ["1,020.5", "1,030", "1,000,000"], [1020.5, 1030, 1e6]),
        ("voc", ["1,020", "3,5"], [1.02, 3.5]),
        ("co2", ["500", "n/a", "", "#DIV/0!", "inf", "1.2.3", "1", "2"], [500, *[np.nan] * 5, 1, 2]),
    ],
)
def test_number_formats(read_csv, header, cells, values):
    recording = read_csv(f"time;{header}", *add_timestamps(cells, ";"))
    np.testing.assert_allclose(recording.columns[header], values)


def test_ambiguous_number_uses_decimal_mark_of_other_columns(read_csv):
    assert get_first_row(read_csv("time;voc;temperature", f"{NOON};1.020;20,5"))["voc"] == 1020
    assert get_first_row(read_csv("time,voc", f"{NOON},1.020"))["voc"] == 1.02
    with pytest.raises(UnstuffyError, match=r"Line 3: '1,020' in \"voc\" may have decimals or thousands"):
        read_csv("time,voc", *add_timestamps(["980", '"1,020"']))


def test_suspicious_cells_add_notes(read_csv):
    assert "not numbers: 1, first '6o0' in line 3" in format_notes(
        read_csv("time,co2", *add_timestamps(["500", "6o0", "700"]))
    )
    assert "Is its unit right?" in format_notes(read_csv("time,co2", *add_timestamps(["0.04", "0.06"])))
    assert "is read in °F" in format_notes(read_csv("time,temp", *add_timestamps(["70"])))


@pytest.mark.parametrize("cells", [[0] * 59 + [7], [0, 1, 1, 1, 255, 255]])
def test_outliers_do_not_change_scale_of_fraction(read_csv, cells):
    assert read_csv("time,fan", *add_timestamps(cells)).columns["fan"].tolist() == cells


@pytest.mark.parametrize("cells", [[0, 3, 0], [0, 1, 1, 1, 2, 3], [0, 100, 1200]])
def test_fraction_with_unknown_scale_is_rejected(read_csv, cells):
    with pytest.raises(UnstuffyError, match="fan is from 0 to 1"):
        read_csv("time,fan", *add_timestamps(cells))


def test_column_assignments_override_headers(read_csv):
    columns = {"when": "time", "T1": "temperature (°F)", "co2": "ignore", "Probe 2": "co2"}
    recording = read_csv("when,T1,co2,Probe 2", f"{NOON},41,400,900", columns=columns)
    assert get_first_row(recording) == pytest.approx({"temperature": 5, "co2": 900})


@pytest.mark.parametrize(
    ("lines", "columns", "message"),
    [
        (["time,co2 (mol)", f"{NOON},1"], {}, '"mol" is not a unit of co2'),
        (["time,co2", f"{NOON},good"], {}, "does not hold numbers: line 2 has 'good'"),
        (["time,radon", f"{NOON},1"], {}, "Found no reading .* radon"),
        (["time,co2,co2", f"{NOON},500,900"], {}, "co2, co2 all hold co2"),
        (["time,Hall CO2,Gym CO2", f"{NOON},500,900"], {}, "Hall CO2, Gym CO2 all hold co2"),
        (["time,co2", f"{NOON},"], {}, "has no readings"),
        (["time,co2", f"{NOON},1"], {"T1": "co2"}, 'has no "T1". It has: co2'),
        (["time,T1", f"{NOON},1"], {"T1": "heat"}, '"heat" is not a kind of reading'),
    ],
)
def test_invalid_columns_raise_translated_error(read_csv, lines, columns, message):
    with pytest.raises(UnstuffyError, match=message) as error:
        read_csv(*lines, columns=columns)
    assert error.value.message.translate("de") != str(error.value)


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    values=st.lists(st.floats(400, 9000), min_size=1, max_size=6),
    decimals=st.integers(0, 4),
    marks=st.sampled_from([(",", "."), (".", ","), (" ", ","), ("", ","), ("", "."), ("'", ".")]),
)
def test_co2_is_independent_of_number_locale(read_csv, values, decimals, marks):
    symbols = str.maketrans(dict(zip(",.", marks, strict=True)))
    cells = [f"{value:,.{decimals}f}".translate(symbols) for value in values]
    recording = read_csv("time;co2", *add_timestamps(cells, ";"))
    np.testing.assert_allclose(recording.columns["co2"], [round(value, decimals) for value in values])


@pytest.mark.parametrize(
    ("header", "cell", "quantity", "value"),
    [
        ("Kohlendioxid", "812", "co2", 812),
        ("LAUTSTÄRKE (dB)", "40", "noise", 40),
        ("Draußen Luftfeuchte", "80", "outdoor_humidity", 80),
        ("Tür", "Offen", "door", 1),
        ("Fenster", "geschlossen", "window", 0),
    ],
)
def test_german_keywords_are_recognized(read_csv, header, cell, quantity, value):
    recording = read_csv(
        f"Zeitstempel;{header}", f"14. Mrz 2024 um 12:00 Uhr;{cell}", "14. Okt 2024 12:00;#NV"
    )
    assert get_first_row(recording) == {quantity: value}
    assert not recording.notes

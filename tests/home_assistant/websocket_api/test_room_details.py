"""The payload of `unstuffy/subscribe_room`."""

import pytest

from tests.home_assistant.helpers import START


async def add_room_with_values(home, **values):
    for quantity, value in values.items():
        home.set_state(f"sensor.{quantity}", value)
    return await home.add_room(sources={quantity: [f"sensor.{quantity}"] for quantity in values})


@pytest.mark.parametrize(
    ("values", "quantity", "level"),
    [
        ({"co2": 600, "humidity": 20}, "co2", "good"),
        ({"co2": 950}, "co2", "fair"),
        ({"co2": 1001, "pm25": 20}, "co2", "poor"),
        ({"co2": 1200, "pm25": 80}, "pm25", "bad"),
        ({"co2": 600, "voc": 700}, "voc", "poor"),
        ({"co2": 600, "humidity": 80}, "humidity", "poor"),
        ({"humidity": 63}, "humidity", "fair"),
        ({"humidity": 25}, "humidity", "fair"),
    ],
)
async def test_verdict_is_the_worst_reading(home, fetch_details, values, quantity, level):
    await add_room_with_values(home, **values)
    verdict = (await fetch_details())["verdict"]
    assert (verdict["quantity"], verdict["level"], verdict["value"]) == (quantity, level, values[quantity])


async def test_unavailable_sensor_has_no_level_and_a_history_gap(home, fetch_details):
    await add_room_with_values(home, co2=700)
    await home.feed_readings({"sensor.co2": [710, "unavailable", "unavailable", "unavailable"]})
    room = await fetch_details(hours=1)
    assert room["verdict"] is None
    assert (room["readings"][0]["value"], room["readings"][0]["level"]) == (None, None)
    assert room["past"]["end"] == START.timestamp() + 20 * 60
    co2 = room["past"]["values"]["co2"]
    assert (len(co2), co2[0], co2[-5], co2[-1]) == (13, None, 700, None)


async def test_good_humidity_gives_no_verdict_while_co2_is_missing(home, fetch_details):
    await add_room_with_values(home, co2=1750, humidity=45)
    await home.feed_readings({"sensor.co2": ["unavailable"] * 3})
    room = await fetch_details()
    assert (room["verdict"], room["missing"]) == (None, "co2")


async def test_estimated_reading_is_flagged(home, fetch_details):
    home.set_state("sensor.people", 2)
    await home.add_room(sources={"occupants": ["sensor.people"]})
    await home.feed_readings({"sensor.people": [2, 3, 3]})
    room = await fetch_details()
    [co2] = [reading for reading in room["readings"] if reading["quantity"] == "co2"]
    assert co2["estimated"]
    assert room["estimates"]
    assert co2["value"] > 430


async def test_advice_texts_and_options_use_the_requested_language(home, fetch_details):
    await add_room_with_values(home, co2=1500)
    room = await fetch_details(language="de")
    assert room["advice"]["cause"] == "Die Luft ist verbraucht"
    assert room["advice"]["step"] == f"Fenster für {room['minutes']} Minuten öffnen"
    best, *alternatives = room["options"]
    [wait_option] = [option for option in alternatives if option["means"] == "wait"]
    assert min(best["curves"]["co2"]) < 1000 < min(wait_option["curves"]["co2"])
    assert (best["announce"], best["by_hand"], best["switched"]) == ("window_opened", ["window"], [])
    assert (wait_option["announce"], wait_option["by_hand"]) == (None, [])


async def test_forecast_is_omitted_after_a_window_opens(home, subscribe_room, fetch_details):
    home.set_state("sensor.co2", 1500)
    home.set_state("binary_sensor.window", "off")
    await home.add_room(sources={"co2": ["sensor.co2"], "window": ["binary_sensor.window"]})
    card = await subscribe_room()
    room = await card.receive_room()
    assert len(room["forecast"]["median"]) == 24
    assert room["options"][0]["announce"] is None
    home.set_state("binary_sensor.window", "on")
    room = await card.receive_room()
    assert (room["forecast"], room["running"]) == (None, ["window"])
    await home.feed_readings({"sensor.co2": [1300, 1100]})
    room = await fetch_details()
    assert room["forecast"]
    assert room["past"]["values"]["window"][-1] == 1


async def test_snooze_end_is_reported(home, fetch_details):
    await add_room_with_values(home, co2=1500)
    await home.call_action("snooze", minutes=30)
    assert (await fetch_details())["snoozed_until"] == START.timestamp() + 1800


async def test_new_room_has_prior_rates_and_applicable_tests(home, fetch_details):
    await add_room_with_values(home, co2=1500)
    room = await fetch_details(language="de")
    assert [(rate["key"], rate["evidence"]) for rate in room["rates"]] == [("closed", 0), ("window", 0)]
    assert [test["scenario"] for test in room["tests"]] == ["closed", "door", "window", "cross"]
    assert (room["record"], room["test"]) == (None, None)
    await home.call_action("start_test", scenario="window")
    await home.feed_readings({"sensor.co2": [1200, 950]})
    test = (await fetch_details(language="de"))["test"]
    assert test["title"] == "Fenster offen"
    assert test["curves"]["co2"]["measured"][-1][1] == 950


async def test_smoke_is_reported_as_hazard_and_rules_out_window_options(home, fetch_details):
    home.set_state("sensor.outside_pm25", 200)
    await home.add_building(sources={"outdoor_pm25": "sensor.outside_pm25"})
    await add_room_with_values(home, co2=1200)
    room = await fetch_details()
    assert room["hazard"] == "smoke"
    assert {option["ruled_out"] for option in room["options"] if option["window"]} == {"smoke"}

"""A virtual CO₂ sensor is trained on an imported history, and replaces the meter after its removal."""

from datetime import timedelta

import numpy as np

from demo.building import wait_for_room
from demo.client import wait_until

ESTIMATE = "sensor.study_estimated_co2"


def test_virtual_co2_replaces_removed_meter(home):
    home.set_state("sensor.study_co2", 1000, unit_of_measurement="ppm", device_class="carbon_dioxide")
    home.set_state("sensor.study_light", 300, unit_of_measurement="lx", device_class="illuminance")
    building = home.add_entry("unstuffy", {"name": "Home"})
    sources = {"co2": ["sensor.study_co2"], "more": {"illuminance": ["sensor.study_light"]}}
    advice = wait_for_room(home, home.add_subentry(building, "room", {"name": "Study"}, sources))["advice"]
    home.wait_for_state(advice)

    rng = np.random.default_rng(0)
    light_states = np.repeat(np.append(rng.random(70) < 0.4, True), 24)
    co2, rows = 430.0, ["time,co2,illuminance"]
    start = home.now() - timedelta(minutes=5 * len(light_states))
    for step, on in enumerate(light_states):
        co2 += 0.12 * (430 + 650 * on - co2)
        rows.append(
            f"{(start + timedelta(minutes=5 * step)).isoformat()},{co2 + rng.normal(0, 8):.0f},{300 * on}"
        )
    (home.config_directory / "unstuffy").mkdir(exist_ok=True)
    (home.config_directory / "unstuffy" / "week.csv").write_text("\n".join(rows), encoding="utf-8")
    home.call_action_with_response("unstuffy.import_history", entity_id=advice, file="week.csv")
    home.wait_for_state(advice)

    [response] = home.call_action_with_response("unstuffy.meter_moved", entity_id=advice)["rooms"]
    assert response["removed"] == ["sensor.study_co2"]
    home.wait_for_state(advice)
    # A new room closes its first frame early, so its second may end up to ten minutes later.
    home.skip_time(minutes=10)
    wait_until(lambda: home.get_attributes(ESTIMATE).get("standing_in"), "the estimate to replace the meter")
    assert home.get_attributes(ESTIMATE)["status"] == "verified"
    assert 850 <= int(home.get_state(ESTIMATE)) <= 1150

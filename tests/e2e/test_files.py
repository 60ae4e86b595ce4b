"""Import of a CSV file, followed by a report and an export."""

from datetime import timedelta

from demo.building import wait_for_room


def test_import_report_and_export(home):
    home.set_state("sensor.study_co2", 500, unit_of_measurement="ppm", device_class="carbon_dioxide")
    building = home.add_entry("unstuffy", {"name": "Home"})
    room = home.add_subentry(building, "room", {"name": "Study"}, {"co2": ["sensor.study_co2"]})
    advice = wait_for_room(home, room)["advice"]
    home.wait_for_state(advice)
    directory = home.config_directory / "unstuffy"
    directory.mkdir(exist_ok=True)
    start = home.now().replace(minute=0, second=0) - timedelta(days=1)
    rows = (f"{start + timedelta(minutes=5 * row):%d.%m.%Y %H:%M};{1300 - 5 * row}" for row in range(96))
    (directory / "meter.csv").write_text("\n".join(["Zeit;CO₂ (ppm)", *rows]), encoding="utf-8")

    [response] = home.call_action_with_response(
        "unstuffy.import_history", entity_id=advice, file="meter.csv", time_zone="utc"
    )["rooms"]
    assert response["hours_added"] == 8
    home.wait_for_state(advice)

    [report] = home.call_action_with_response("unstuffy.weekly_report", file="week.html")["rooms"]
    assert report["co2"]["hours_above"] == 5
    assert "<td>Study</td><td>5.0</td>" in (directory / "week.html").read_text(encoding="utf-8")
    home.call_action_with_response("unstuffy.export_history", entity_id=advice, file="study.csv")
    assert (directory / "study.csv").read_text().splitlines()[1].endswith(",1300")

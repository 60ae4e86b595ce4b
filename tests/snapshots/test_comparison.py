"""The snapshot comparison accepts numerical noise and nothing else."""

import pytest

from tests.snapshots.comparison import UPDATE_VARIABLE, Comparison, assert_snapshots, read_visible_text


@pytest.mark.parametrize(
    ("expected", "actual", "path"),
    [
        ({"a": [1.0, 2.0]}, {"a": [1.0, 2.0001]}, "/a[1]"),
        ({"a": 1926000000.0}, {"a": 1926000001.0}, "/a"),
        ({"a": 1.0}, {"a": float("nan")}, "/a"),
        ({"a": True}, {"a": 1}, "/a"),
        ({"a": None}, {}, "/a"),
        ({}, {"a": None}, "/a"),
        ({"a": [1]}, {"a": [1, 2]}, "/a"),
        ({"a": "0,5 m"}, {"a": "0.5 m"}, "/a"),
    ],
)
def test_difference_is_reported_with_its_path(expected, actual, path):
    assert [each for each, _ in Comparison(expected, actual).differences] == [path]


def test_numerical_noise_is_accepted():
    expected = ["812 ppm"] * 500
    assert not Comparison([0.3], [0.3000001]).differences
    assert not Comparison(expected, ["813 ppm", *expected[1:]]).differences
    assert Comparison(expected, ["814 ppm", *expected[1:]]).differences
    assert Comparison(expected, ["813 ppm", "813 ppm", *expected[2:]]).differences


def test_snapshot_is_written_only_on_request(tmp_path, monkeypatch):
    monkeypatch.setenv(UPDATE_VARIABLE, "1")
    assert_snapshots({"room": {"co2": 800}}, tmp_path)
    monkeypatch.delenv(UPDATE_VARIABLE)
    with pytest.raises(AssertionError, match=r"(?s)/co2: expected 800, got 900.*hall.*no file"):
        assert_snapshots({"room": {"co2": 900}, "hall": {}}, tmp_path)
    assert_snapshots({"room": {"co2": 800}}, tmp_path)


def test_visible_text_ignores_markup(tmp_path):
    path = tmp_path / "page.html"
    path.write_text("<style>p {}</style><div>\n  <p>A\n <b>&lt;B</b></p><p>C</p></div>")
    assert read_visible_text(path) == ["A <B", "C"]

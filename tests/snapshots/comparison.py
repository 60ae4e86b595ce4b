"""Read, write and compare snapshots. See README.md in this directory."""

import csv
import gzip
import json
import os
import re
from decimal import Decimal
from html.parser import HTMLParser
from pathlib import Path

EXPECTED_DIRECTORY = Path(__file__).parent / "expected"
UPDATE_VARIABLE = "UPDATE_SNAPSHOTS"

# The networks compute in float32, so results differ slightly between CPUs and ONNX executors.
RELATIVE_TOLERANCE = 1e-5
ABSOLUTE_TOLERANCE = 1e-6
# Keeps the relative tolerance from accepting a shifted Unix timestamp.
MAX_TOLERANCE = 0.01
# Such a difference can also flip a rounded digit. One flip is accepted per this many numbers.
NUMBERS_PER_ROUNDING_FLIP = 500
MAX_PATHS_PER_GROUP = 3
MAX_GROUP_COUNT = 40

NUMBER_PATTERN = re.compile(r"(\d+(?:[.,]\d+)?)")


class Comparison:
    """The differences between two JSON values, each as `(path, description)`."""

    def __init__(self, expected, actual, absolute_tolerance=ABSOLUTE_TOLERANCE):
        self._absolute_tolerance = absolute_tolerance
        self._mismatches = []
        self._rounding_flips = []
        self._number_count = 0
        self._compare_values("", expected, actual)

    @property
    def differences(self):
        if len(self._rounding_flips) <= self._number_count // NUMBERS_PER_ROUNDING_FLIP:
            return self._mismatches
        return self._mismatches + self._rounding_flips

    def _compare_values(self, path, expected, actual):
        if isinstance(expected, dict) and isinstance(actual, dict):
            self._compare_dicts(path, expected, actual)
        elif isinstance(expected, list) and isinstance(actual, list):
            if len(expected) != len(actual):
                self._mismatches.append((path, f"expected {len(expected)} items, got {len(actual)}"))
            for index, items in enumerate(zip(expected, actual, strict=False)):
                self._compare_values(f"{path}[{index}]", *items)
        elif isinstance(expected, str) and isinstance(actual, str):
            self._compare_strings(path, expected, actual)
        elif {type(expected), type(actual)} <= {int, float}:
            self._compare_numbers(path, expected, actual)
        elif type(expected) is not type(actual) or expected != actual:
            self._mismatches.append((path, describe_mismatch(expected, actual)))

    def _compare_dicts(self, path, expected, actual):
        for key in expected | actual:
            if key not in actual:
                self._mismatches.append((f"{path}/{key}", f"missing, expected {expected[key]!r:.200}"))
            elif key not in expected:
                self._mismatches.append((f"{path}/{key}", f"unexpected, got {actual[key]!r:.200}"))
            else:
                self._compare_values(f"{path}/{key}", expected[key], actual[key])

    def _compare_numbers(self, path, expected, actual):
        self._number_count += 1
        tolerance = min(RELATIVE_TOLERANCE * abs(expected) + self._absolute_tolerance, MAX_TOLERANCE)
        if not abs(expected - actual) <= tolerance:
            is_flip = is_rounding_flip(repr(expected), repr(actual))
            target = self._rounding_flips if is_flip else self._mismatches
            target.append((path, describe_mismatch(expected, actual)))

    def _compare_strings(self, path, expected, actual):
        expected_parts, actual_parts = NUMBER_PATTERN.split(expected), NUMBER_PATTERN.split(actual)
        self._number_count += len(expected_parts) // 2
        if expected == actual:
            return
        is_flip = expected_parts[::2] == actual_parts[::2] and all(
            first == second or is_rounding_flip(first, second)
            for first, second in zip(expected_parts[1::2], actual_parts[1::2], strict=True)
        )
        target = self._rounding_flips if is_flip else self._mismatches
        target.append((path, describe_mismatch(expected, actual)))


def is_rounding_flip(expected_text, actual_text):
    """Return whether two numbers differ by one unit in the last digit. Integers below 100 must be equal."""
    expected, actual = (Decimal(text.replace(",", ".")) for text in (expected_text, actual_text))
    if not (expected.is_finite() and actual.is_finite()):
        return False
    exponent = min(expected.as_tuple().exponent, actual.as_tuple().exponent)
    return abs(expected - actual) == Decimal(10) ** exponent and (exponent < 0 or abs(expected) >= 100)


def describe_mismatch(expected, actual):
    return f"expected {expected!r:.400}, got {actual!r:.400}"


def format_differences(differences):
    """List the differences, grouped by their path without list indexes."""
    groups = {}
    for path, description in differences:
        groups.setdefault(re.sub(r"\[\d+\]", "[]", path), []).append(f"  {path}: {description}")
    lines = []
    for pattern, entries in list(groups.items())[:MAX_GROUP_COUNT]:
        lines += entries[:MAX_PATHS_PER_GROUP]
        if len(entries) > MAX_PATHS_PER_GROUP:
            lines.append(f"  {pattern}: {len(entries) - MAX_PATHS_PER_GROUP} more")
    if len(groups) > MAX_GROUP_COUNT:
        lines.append(f"  and {len(groups) - MAX_GROUP_COUNT} more paths")
    return "\n".join(lines)


def read_json(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(value, indent=1, ensure_ascii=False, sort_keys=True) + "\n"
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


def assert_snapshots(values, directory=EXPECTED_DIRECTORY, absolute_tolerance=ABSOLUTE_TOLERANCE):
    """Compare each `{name: value}` with `<directory>/<name>.json.gz`, and report all differences at once."""
    __tracebackhide__ = True
    failures = []
    for name, value in values.items():
        path, actual = directory / f"{name}.json.gz", json.loads(json.dumps(value))
        if path.exists():
            differences = Comparison(read_json(path), actual, absolute_tolerance).differences
        else:
            differences = [("/", "no file")]
        if differences and os.environ.get(UPDATE_VARIABLE) == "1":
            write_json(path, actual)
        elif differences:
            failures.append(f"{path.name}: {len(differences)} differences\n{format_differences(differences)}")
    if failures:
        hint = f"If the change is intended, run the test again with {UPDATE_VARIABLE}=1."
        raise AssertionError("\n".join([f"Snapshots in {directory} differ.", *failures, hint]))


class TextExtractor(HTMLParser):
    """Collects a page's visible text, with a line break at each element that is not inline."""

    HIDDEN_TAGS = ("style", "script")
    INLINE_TAGS = ("a", "b", "em", "i", "small", "span", "strong", "sub", "sup", "tspan")

    def __init__(self):
        super().__init__()
        self.text = ""
        self._is_hidden = False

    def handle_starttag(self, tag, attrs):
        self._is_hidden = tag in self.HIDDEN_TAGS
        self.text += "" if tag in self.INLINE_TAGS else "\n"

    def handle_endtag(self, tag):
        self._is_hidden = False
        self.text += "" if tag in self.INLINE_TAGS else "\n"

    def handle_data(self, data):
        self.text += "" if self._is_hidden else data.replace("\n", " ")


def read_visible_text(path):
    """Return the non-empty lines of an HTML file's text, with whitespace collapsed as in a browser."""
    extractor = TextExtractor()
    extractor.feed(Path(path).read_text("utf-8"))
    lines = (re.sub(r"[ \t]+", " ", line).strip(" ") for line in extractor.text.split("\n"))
    return [line for line in lines if line]


def read_columns(path):
    """Return a CSV file's header and its cells by column, so that a difference names the column."""
    header, *rows = csv.reader(Path(path).read_text("utf-8").splitlines())
    return {"header": header, "columns": dict(zip(header, zip(*rows, strict=True), strict=True))}

"""The main rules of hassfest and HACS, whose own validators run only on GitHub."""

import ast
import json
import re
import tomllib
from importlib.metadata import requires
from pathlib import Path
from string import Formatter

import homeassistant
import pytest
import voluptuous as vol
import yaml
from homeassistant.const import Platform
from homeassistant.const import __version__ as tested_release
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import selector
from packaging.requirements import Requirement
from PIL import Image

ROOT = Path(__file__).parent.parent
INTEGRATION = ROOT / "custom_components/unstuffy"
CORE = Path(homeassistant.__file__).parent
LANGUAGES = sorted(path.stem for path in (INTEGRATION / "translations").glob("*.json"))
KINDS = ("services", "triggers", "conditions")
# Integrations that hassfest lets anybody import without naming them in the manifest.
ALWAYS_IMPORTABLE = {
    "homeassistant",
    *Platform,
    "automation",
    "frontend",
    "persistent_notification",
    "person",
    "script",
    "zone",
}
# Home Assistant OS runs on musl, for which these have no wheels.
NOT_ON_MUSL = {"onnx", "onnxruntime", "scikit-learn", "jax", "torch"}


def read_data_file(name):
    text = (INTEGRATION / name).read_text(encoding="utf-8")
    return json.loads(text) if name.endswith(".json") else yaml.safe_load(text)


def flatten_tree(tree, path=()):
    if not isinstance(tree, dict):
        return {path: tree}
    return {
        key_path: leaf
        for key, value in tree.items()
        for key_path, leaf in flatten_tree(value, (*path, key)).items()
    }


def get_placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def read_lock(name):
    lines = (ROOT / "requirements" / name).read_text().splitlines()
    return dict(line.split()[0].split("==") for line in lines if not line.startswith("#"))


def read_descriptions(kind):
    return read_data_file(f"{kind}.yaml") if (INTEGRATION / f"{kind}.yaml").exists() else {}


def get_fields_and_sections(description):
    entries = (description or {}).get("fields", {})
    sections = {name: entry["fields"] for name, entry in entries.items() if "fields" in entry}
    fields = {name: entry for name, entry in entries.items() if name not in sections}
    return fields | {name: field for inner in sections.values() for name, field in inner.items()}, sections


def test_manifest_is_complete_and_in_order():
    manifest = read_data_file("manifest.json")
    required = {"codeowners", "documentation", "iot_class", "issue_tracker", "version"}
    first, second, *rest = manifest
    assert (first, second) == ("domain", "name")
    assert rest == sorted(rest)
    assert required <= set(rest)
    assert manifest["domain"] == INTEGRATION.name
    assert manifest["documentation"].startswith("https://")
    assert manifest["version"] == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


def test_requirements_install_under_home_assistants_constraints():
    core = {Requirement(line).name for line in requires("homeassistant")}
    for requirement in map(Requirement, read_data_file("manifest.json")["requirements"]):
        assert requirement.name not in NOT_ON_MUSL | core
        # An exact pin would clash with Home Assistant's own at its next release.
        assert {bound.operator for bound in requirement.specifier} == {">="}
        for lock in ("test.txt", "home-assistant.txt"):
            assert read_lock(lock)[requirement.name] in requirement.specifier


def test_imported_integrations_are_declared():
    manifest = read_data_file("manifest.json")
    declared = {*manifest["dependencies"], *manifest["after_dependencies"]}
    assert len(declared) == len(manifest["dependencies"] + manifest["after_dependencies"])
    assert all((CORE / "components" / domain).is_dir() for domain in declared)
    platforms = {path.stem for path in INTEGRATION.iterdir()}
    for path in INTEGRATION.rglob("*.py"):
        names = [
            f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".")
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
        ]
        imported = {name.split(".")[2] for name in names if name.startswith("homeassistant.components.")}
        assert imported <= declared | platforms | ALWAYS_IMPORTABLE, path


def test_hacs_finds_one_integration_for_the_oldest_tested_release():
    assert json.loads((ROOT / "hacs.json").read_text()) == {
        "name": "Unstuffy",
        "homeassistant": tested_release,
    }
    assert list((ROOT / "custom_components").glob("*/manifest.json")) == [INTEGRATION / "manifest.json"]
    assert (ROOT / "LICENSE").read_text().startswith("MIT License")


@pytest.mark.parametrize(("name", "pixels"), [("icon.png", 256), ("icon@2x.png", 512)])
def test_icons_have_the_brand_sizes(name, pixels):
    with Image.open(INTEGRATION / "brand" / name) as icon:
        assert (icon.format, icon.size) == ("PNG", (pixels, pixels))


def test_shipped_models_are_small():
    assert 0 < sum(path.stat().st_size for path in INTEGRATION.rglob("*.onnx")) < 5_000_000


def test_the_real_home_assistant_lacks_what_its_operating_system_lacks():
    assert NOT_ON_MUSL.isdisjoint(read_lock("home-assistant.txt"))


def test_the_lock_is_up_to_date():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = "".join((ROOT / "requirements" / name).read_text() for name in ("test.in", "hardware.in"))
    lines = re.findall(r"^\w.*", listed, re.MULTILINE)
    for requirement in map(
        Requirement, lines + project["dependencies"] + project["optional-dependencies"]["train"]
    ):
        version = read_lock("test.txt").get(requirement.name.lower())
        assert version, f"Run scripts/lock for {requirement}"
        assert version in requirement.specifier


def test_locks_name_no_registry_and_no_path():
    for lock in (ROOT / "requirements").glob("*.txt"):
        assert "/" not in lock.read_text().replace("scripts/lock", ""), lock


KEY = vol.Match(r"^[a-z0-9]+([_-][a-z0-9]+)*$")
TEXTS = {str: str}
PLAIN = vol.Match(r"^[^{}]*$")
FORM = {"description": str, "data": TEXTS, "data_description": TEXTS}
STEP = FORM | {
    "title": str,
    "submit": str,
    "menu_options": TEXTS,
    "menu_option_descriptions": TEXTS,
    "sections": {str: FORM | {"name": str}},
}
FLOW = {vol.Required("step"): {str: STEP}, "flow_title": str} | dict.fromkeys(
    ("abort", "create_entry", "error", "progress"), TEXTS
)
SUBENTRY = {
    vol.Required("entry_type"): str,
    vol.Required("initiate_flow"): {vol.Required("user"): str, str: str},
}
ISSUE = vol.Any(
    {vol.Required("title"): str, vol.Required("description"): str},
    {vol.Required("title"): str, vol.Required("fix_flow"): FLOW},
)
ENTITY = {
    "name": str,
    "state": {KEY: PLAIN},
    "state_attributes": {KEY: {"name": PLAIN, "state": {KEY: PLAIN}}},
    "unit_of_measurement": PLAIN,
}
FIELDS = {KEY: {vol.Required("name"): str, "description": str, "example": str}}
ACTION = {vol.Required("name"): str, vol.Required("description"): str, "fields": FIELDS}
TRANSLATION = vol.Schema(
    {
        "title": str,
        "config": FLOW | {"initiate_flow": {"user": str}},
        "config_subentries": {cv.slug: FLOW | SUBENTRY},
        "options": FLOW,
        "issues": {str: ISSUE},
        "device": {KEY: {"name": str}},
        "entity": {vol.In(list(Platform)): {KEY: ENTITY}},
        "exceptions": {cv.slug: {"message": str}},
        "selector": {cv.slug: {"options": {KEY: str}, "unit_of_measurement": {KEY: str}, "fields": dict}},
        "services": {KEY: ACTION | {"sections": FIELDS}},
        "triggers": {KEY: ACTION},
        "conditions": {KEY: ACTION},
        "common": {cv.slug: str},
    }
)


@pytest.mark.parametrize("language", LANGUAGES)
def test_translations_have_hassfests_shape(language):
    texts = flatten_tree(TRANSLATION(read_data_file(f"translations/{language}.json")))
    for key_path, text in texts.items():
        assert text == text.strip() != "", key_path
        assert not re.search(r"<.*>|\w://|www\.|'\{\w+\}'|\[%", text), key_path
        assert all(name.isidentifier() for name in get_placeholders(text)), key_path
        if key_path[-2:-1] == ("data_description",):
            assert (*key_path[:-2], "data", key_path[-1]) in texts


@pytest.mark.parametrize("language", [language for language in LANGUAGES if language != "en"])
def test_translations_have_the_english_keys_and_placeholders(language):
    english, other = (
        {
            key_path: get_placeholders(text)
            for key_path, text in flatten_tree(read_data_file(f"translations/{name}.json")).items()
        }
        for name in ("en", language)
    )
    assert other == english


@pytest.mark.parametrize("kind", KINDS)
def test_actions_have_texts_and_icons(kind):
    strings, icons = (
        read_data_file("translations/en.json").get(kind, {}),
        read_data_file("icons.json").get(kind, {}),
    )
    assert read_descriptions(kind).keys() == strings.keys() == icons.keys()
    for name, description in read_descriptions(kind).items():
        fields, sections = get_fields_and_sections(description)
        assert fields.keys() == strings[name].get("fields", {}).keys(), name
        assert sections.keys() == strings[name].get("sections", {}).keys(), name
        assert kind.removesuffix("s") in icons[name], name


def test_selectors_are_valid_and_translated():
    translated = read_data_file("translations/en.json")["selector"]
    for name, description in (item for kind in KINDS for item in read_descriptions(kind).items()):
        if target := (description or {}).get("target"):
            selector.TargetSelector.CONFIG_SCHEMA(target)
        for field in get_fields_and_sections(description)[0].values():
            selector.validate_selector(field["selector"])
            choice = field["selector"].get("select", {})
            if key := choice.get("translation_key"):
                assert set(choice["options"]) <= translated[key]["options"].keys(), name


def test_icons_are_material_design_icons_of_known_entities():
    icons, strings = read_data_file("icons.json"), read_data_file("translations/en.json")
    assert all(re.fullmatch(r"mdi:[a-z0-9-]+", icon) for icon in flatten_tree(icons).values())
    for platform, entities in icons["entity"].items():
        assert entities.keys() <= strings["entity"][platform].keys()

"""The manual lists every action, trigger and condition, and has no broken links."""

import re
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parent.parent
PAGES = sorted(path for pattern in ("*.md", "docs/**/*.md", "models/*.md") for path in ROOT.glob(pattern))


def get_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in get_anchors(target), anchor


@pytest.mark.parametrize(
    ("kind", "page"),
    [
        ("services", "reference/actions"),
        ("triggers", "reference/triggers"),
        ("conditions", "reference/triggers"),
    ],
)
def test_actions_triggers_and_conditions_are_documented(kind, page):
    names = yaml.safe_load((ROOT / f"custom_components/unstuffy/{kind}.yaml").read_text())
    listed = re.findall(r"`(?:unstuffy\.)?(\w+)`", (ROOT / f"docs/{page}.md").read_text())
    assert set(names) <= set(listed)


def test_readme_links_every_page():
    linked = re.findall(r"\(docs/([\w/-]+\.md)", (ROOT / "README.md").read_text())
    assert set(linked) == {str(page.relative_to(ROOT / "docs")) for page in ROOT.glob("docs/**/*.md")}

"""Repair issues. A list issue has one line for each subject (room, device, target) with the same problem."""

import re

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir

from .const import DOMAIN

MAX_LISTED_ITEMS = 20
# The list issue of rooms whose history is ahead of the clock. It is the only one with a fix flow.
CLOCK_BEHIND = "clock_behind"


def escape_markdown(text: str) -> str:
    """Escape `text` and collapse its whitespace, so that Markdown shows it literally."""
    return re.sub(r"[\\`*_\[\]<>&#|~!]", r"\\\g<0>", " ".join(text.split()))


@callback
def async_update_issue(hass: HomeAssistant, key: str, subject: str, line: str | None) -> None:
    """Set the line of `subject` in the list issue `key`, or remove it if `line` is None.

    The translation has the placeholders `{items}` and `{count}`. Its `data` holds the lines by subject.
    """
    issue_id = f"{key}_rooms" if key == CLOCK_BEHIND else key
    issue = ir.async_get(hass).async_get_issue(DOMAIN, issue_id)
    lines = (issue and issue.data) or {}
    if lines.get(subject) == line:
        return
    lines = {name: text for name, text in {**lines, subject: line}.items() if text is not None}
    if not lines:
        ir.async_delete_issue(hass, DOMAIN, issue_id)
        return
    items = [f"- {escape_markdown(text)}" for text in sorted(map(str, lines.values()))[:MAX_LISTED_ITEMS]]
    ir.async_create_issue(
        hass,
        DOMAIN,
        issue_id,
        is_fixable=key == CLOCK_BEHIND,
        severity=ir.IssueSeverity.WARNING,
        translation_key=key,
        translation_placeholders={
            "items": "\n".join([*items, "- …"] if len(lines) > MAX_LISTED_ITEMS else items),
            "count": str(len(lines)),
        },
        data=lines,
    )


@callback
def async_remove_from_issues(hass: HomeAssistant, subject: str) -> None:
    """Remove the lines of `subject` from all list issues."""
    for issue in list(ir.async_get(hass).issues.values()):
        if issue.domain == DOMAIN and issue.translation_key and subject in (issue.data or ()):
            async_update_issue(hass, issue.translation_key, subject, None)


@callback
def async_create_fixable_issue(
    hass: HomeAssistant, key: str, subject: str, data: dict[str, str], **placeholders: str
) -> None:
    """Create the issue `<key>_<subject>`. Its fix flow, listed in `repairs.py`, receives `data`."""
    ir.async_create_issue(
        hass,
        DOMAIN,
        f"{key}_{subject}",
        is_fixable=True,
        severity=ir.IssueSeverity.WARNING,
        translation_key=key,
        translation_placeholders={name: escape_markdown(text) for name, text in placeholders.items()},
        data={**data},
    )


@callback
def async_delete_fixable_issue(hass: HomeAssistant, key: str, subject: str) -> None:
    """Delete an issue that `async_create_fixable_issue` created."""
    ir.async_delete_issue(hass, DOMAIN, f"{key}_{subject}")

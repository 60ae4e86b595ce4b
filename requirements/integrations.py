"""Prints the packages that Home Assistant needs in order to boot with Unstuffy and install nothing itself.

The argument is the directory of the `homeassistant` package.
"""

import ast
import json
import sys
from pathlib import Path

USED = {"conversation", "history", "lovelace", "mobile_app", "recorder", "zwave_js"}
MANIFEST = Path(__file__).parent.parent / "custom_components/unstuffy/manifest.json"


def find_default_integrations(package: Path) -> set[str]:
    """Return the integrations of every installation, read from the source so that nothing is imported."""
    lists = [
        node
        for node in ast.parse((package / "bootstrap.py").read_text()).body
        if ast.unparse(node).startswith(("CORE_INTEGRATIONS =", "DEFAULT_INTEGRATIONS ="))
    ]
    platforms = ast.parse((package / "generated/entity_platforms.py").read_text())
    constants = {
        node.value
        for tree in (*lists, platforms)
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant)
    }
    return {directory.name for directory in (package / "components").iterdir() if directory.name in constants}


def collect_requirements(package: Path) -> set[str]:
    """Return the requirements of Unstuffy, of those integrations, and of all that they depend on."""
    found = set(json.loads(MANIFEST.read_text())["requirements"])
    seen: set[str] = set()
    pending = USED | find_default_integrations(package)
    while pending:
        seen.add(domain := pending.pop())
        manifest = json.loads((package / "components" / domain / "manifest.json").read_text())
        found.update(manifest.get("requirements", []))
        pending |= {*manifest.get("dependencies", []), *manifest.get("after_dependencies", [])} - seen
    return found


if __name__ == "__main__":
    print(*sorted(collect_requirements(Path(sys.argv[1]))), sep="\n")

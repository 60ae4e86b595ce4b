"""Registration of the cards' bundle as a dashboard resource."""

import hashlib

from homeassistant.components.frontend import DATA_EXTRA_MODULE_URL
from homeassistant.components.lovelace.const import LOVELACE_DATA
from homeassistant.setup import async_setup_component

from custom_components.unstuffy.lovelace_resource import BUNDLE_PATH

URL = f"/unstuffy/unstuffy-cards.js?v={hashlib.sha256(BUNDLE_PATH.read_bytes()).hexdigest()[:12]}"
OTHER_URL = "/local/other-card.js"


async def test_resource_replaces_old_versions_and_is_removed_with_last_building(
    home, hass_storage, hass_client_no_auth
):
    urls = (OTHER_URL, "/unstuffy/unstuffy-cards.js?v=old", "/unstuffy/unstuffy-cards.js")
    items = [{"id": str(index), "type": "module", "url": url} for index, url in enumerate(urls)]
    hass_storage["lovelace_resources"] = {"version": 1, "data": {"items": items}}
    assert await async_setup_component(home.hass, "lovelace", {})

    def get_resource_urls():
        return [item["url"] for item in home.hass.data[LOVELACE_DATA].resources.async_items()]

    await home.add_building()
    first_entry = home.entry
    await home.add_building()
    assert get_resource_urls() == [OTHER_URL, URL]
    assert await (await (await hass_client_no_auth()).get(URL)).read() == BUNDLE_PATH.read_bytes()
    await home.hass.config_entries.async_remove(first_entry.entry_id)
    assert get_resource_urls() == [OTHER_URL, URL]
    await home.hass.config_entries.async_remove(home.entry.entry_id)
    assert get_resource_urls() == [OTHER_URL]
    await home.add_building()
    assert get_resource_urls() == [OTHER_URL, URL]


async def test_yaml_mode_registers_an_extra_module(home):
    assert await async_setup_component(home.hass, "lovelace", {"lovelace": {"resource_mode": "yaml"}})
    # The `frontend` integration, which creates this set, is not installed in the test environment.
    modules = home.hass.data[DATA_EXTRA_MODULE_URL] = set()
    await home.add_building()
    assert modules == {URL}
    await home.hass.config_entries.async_remove(home.entry.entry_id)
    assert modules == set()

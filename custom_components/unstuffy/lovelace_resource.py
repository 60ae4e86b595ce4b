"""Serves the cards' JavaScript bundle, and registers it as a dashboard resource."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from homeassistant.components import frontend
from homeassistant.components.http.server import StaticPathConfig
from homeassistant.components.lovelace.const import LOVELACE_DATA
from homeassistant.components.lovelace.resources import ResourceStorageCollection
from homeassistant.core import HomeAssistant
from homeassistant.helpers.singleton import singleton

from .const import DOMAIN

BUNDLE_PATH = Path(__file__).parent / "www/unstuffy-cards.js"
URL_PATH = f"/{DOMAIN}/{BUNDLE_PATH.name}"


@dataclass
class _BundleResource:
    """The bundle's URL, which all buildings share."""

    url: str
    is_registered: bool = False


async def async_register_resource(hass: HomeAssistant) -> None:
    """Register the bundle once, replacing any other version of it."""
    if LOVELACE_DATA not in hass.data:
        return
    bundle = await _async_serve_bundle(hass)
    if bundle.is_registered:
        return
    bundle.is_registered = True
    resources = hass.data[LOVELACE_DATA].resources
    if isinstance(resources, ResourceStorageCollection):
        items = await _async_get_bundle_items(resources)
        if [item["url"] for item in items] != [bundle.url]:
            for item in items:
                await resources.async_delete_item(item["id"])
            await resources.async_create_item({"res_type": "module", "url": bundle.url})
    elif frontend.DATA_EXTRA_MODULE_URL in hass.data:
        # Resources in YAML mode are read-only.
        frontend.add_extra_js_url(hass, bundle.url)


async def async_unregister_resource(hass: HomeAssistant) -> None:
    """Remove all versions of the bundle from the dashboard resources."""
    if LOVELACE_DATA not in hass.data:
        return
    bundle = await _async_serve_bundle(hass)
    was_registered, bundle.is_registered = bundle.is_registered, False
    resources = hass.data[LOVELACE_DATA].resources
    if isinstance(resources, ResourceStorageCollection):
        for item in await _async_get_bundle_items(resources):
            await resources.async_delete_item(item["id"])
    elif was_registered and frontend.DATA_EXTRA_MODULE_URL in hass.data:
        frontend.remove_extra_js_url(hass, bundle.url)


@singleton(f"{DOMAIN}_bundle")
async def _async_serve_bundle(hass: HomeAssistant) -> _BundleResource:
    await hass.http.async_register_static_paths([StaticPathConfig(URL_PATH, str(BUNDLE_PATH))])
    # The content hash in the URL invalidates browser caches after an update.
    digest = hashlib.sha256(await hass.async_add_executor_job(BUNDLE_PATH.read_bytes)).hexdigest()
    return _BundleResource(f"{URL_PATH}?v={digest[:12]}")


async def _async_get_bundle_items(resources: ResourceStorageCollection) -> list[dict[str, str]]:
    # `async_items` is empty until the collection is loaded, which `async_get_info` does.
    await resources.async_get_info()
    return [item for item in resources.async_items() if item["url"].partition("?")[0] == URL_PATH]

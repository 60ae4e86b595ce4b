import pytest

from tests.i2c.emulated_bus import Clock, EmulatedBus


class BusHarness(EmulatedBus):
    """An emulated bus, with helpers for its subentry flow."""

    def __init__(self, home, directory, monkeypatch):
        super().__init__(directory, monkeypatch, Clock(lambda: home.freezer.time_to_freeze.timestamp()))
        self.home = home

    async def run_flow(self, *answers, source="user"):
        flows, context = self.home.hass.config_entries.subentries, {"source": source}
        if source == "reconfigure":
            context["subentry_id"] = self.home.entry.get_subentries_of_type("i2c_bus")[0].subentry_id
        result = await flows.async_init((self.home.entry.entry_id, "i2c_bus"), context=context)
        for answer in answers:
            result = await flows.async_configure(result["flow_id"], answer)
        await self.home.wait_until_idle()
        return result

    async def add(self, *models, **options):
        result = await self.run_flow({"bus": self.path}, {"chips": list(models), **options})
        assert result["type"] == "create_entry"

    async def run(self, seconds, step=5):
        for _ in range(seconds // step):
            await self.home.advance_time(0, step)


@pytest.fixture
async def bus(home, tmp_path, monkeypatch):
    bus = BusHarness(home, tmp_path, monkeypatch)
    await home.add_building()
    yield bus
    await home.hass.config_entries.async_unload(home.entry.entry_id)
    assert bus.violations == []

"""The steps of the config, subentry and repair flows."""

"""Z-Wave nodes as sources, through Home Assistant's Z-Wave integration."""

"""Source entities: their configuration, and the conversion of their states to readings."""

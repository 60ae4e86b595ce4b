"""The Unstuffy engine: all calculations, without Home Assistant and without a clock."""

"""Virtual sensors: estimates of pollutants from the other sensors of a room."""

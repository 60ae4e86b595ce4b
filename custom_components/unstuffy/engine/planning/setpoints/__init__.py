"""The levels that a room needs from its ventilator, purifier and windows, and when to change them."""

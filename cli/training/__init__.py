"""Training of neural networks. It requires the `train` extra."""

"""Generates diverse simulated rooms for training, a whole recording at a time.

All numbers are assumed distributions, chosen for variety and not fitted to data. The order of the random
draws determines each seed's room, so changing it changes the training data and the benchmarks.
"""

"""Gradient descent for jax models, with weight averaging and early stopping."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import jax
import optax

from .lstm import Weights


@dataclass(frozen=True)
class OptimizerConfig:
    """The settings of AdamW with a linear warm-up and a cosine decay of the learning rate."""

    step_count: int
    learning_rate: float = 3e-3
    weight_decay: float = 0.01
    validation_count: int = 20
    # Training stops after this many consecutive validations without improvement.
    max_stalled_validations: int = 5


def fit_weights(
    weights: Weights,
    compute_loss: Callable[[Weights, Any, Any], Any],
    batches: Iterable[Any],
    config: OptimizerConfig,
    compute_validation_error: Callable[[Weights], float] | None = None,
) -> Weights:
    """Minimize `compute_loss(weights, batch, random_key)`.

    Returns the averaged weights with the lowest validation error, or the last ones without validation.
    """
    learning_rate = optax.warmup_cosine_decay_schedule(
        0.0, config.learning_rate, config.step_count // 20, config.step_count, config.learning_rate / 20
    )
    optimizer = optax.chain(
        optax.clip_by_global_norm(1.0), optax.adamw(learning_rate, weight_decay=config.weight_decay)
    )
    validation_interval = max(config.step_count // config.validation_count, 1)

    @jax.jit
    def update_weights(weights: Weights, average: Weights, state: Any, batch: Any, step: int) -> Any:
        gradient = jax.grad(compute_loss)(weights, batch, jax.random.key(step))
        updates, state = optimizer.update(gradient, state, weights)
        weights = optax.apply_updates(weights, updates)
        # A moving average of the weights generalizes better than the latest ones.
        averaging_rate = jax.numpy.maximum(1 / validation_interval, 1 / step)
        return weights, optax.incremental_update(weights, average, averaging_rate), state

    average, state = weights, optimizer.init(weights)
    best_weights, min_error, stalled_count = weights, math.inf, 0
    for step, batch in zip(range(1, config.step_count + 1), batches, strict=False):
        weights, average, state = update_weights(weights, average, state, batch, step)
        if compute_validation_error and not step % validation_interval:
            if (error := compute_validation_error(average)) < min_error:
                best_weights, min_error, stalled_count = average, error, 0
            elif (stalled_count := stalled_count + 1) == config.max_stalled_validations:
                break
    return best_weights if min_error < math.inf else average

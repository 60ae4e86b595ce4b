"""Tracks a window opening, whether a contact reports it, the user reports it, or it is inferred from CO₂."""

import math
from dataclasses import dataclass, replace
from typing import Self

from ..core.quantities import Quantity
from ..timeseries.frame import STEP_SECONDS
from .advice import Action, Advice, AirQualityIssue
from .context import MIN_OPEN_POSITION, AdviceContext
from .issues import AIRING_PM25
from .moisture import calculate_indoor_vapour
from .night import get_night_hours
from .state import WindowOpeningState
from .targets import MIN_PM25_RATIO

# All constants are tuning parameters. An airing's effect is assessed after this duration.
ASSESSMENT_MINUTES = 15
# The fractions by which an effective airing has then reduced the excess CO₂ or the vapour.
MIN_CO2_REDUCTION = 0.1
MIN_VAPOUR_REDUCTION = 0.02
# PM2.5 has risen significantly if it rose by 50% and by this many μg/m³.
PM25_RISE = 10.0
# Indoor PM2.5 lags behind outdoor PM2.5, so this fraction of the smoke threshold indicates smoke.
INDOOR_SMOKE_FRACTION = 0.65
# Particles from an indoor source such as cooking may keep rising for this long after the opening.
INDOOR_EMISSION_MINUTES = 20
# Without a contact, the closing is not observed, so the reminder to close ends after this duration.
REMINDER_SECONDS = 900.0
# The maximum duration of a reported opening without a timer, as for night cooling.
MAX_UNTIMED_MINUTES = 16 * 60
# Such an opening has ended if CO₂ exceeds both the limit and its minimum plus this.
REBOUND_PPM = 150.0
MAX_SHORT_AIRING_MINUTES = 60
# An opening continues for this long after its contact became unavailable, as during a restart.
CONTACT_TIMEOUT_SECONDS = 1800.0
# After this duration, weather or a shower may have changed the vapour, so the initial value is void.
DRYING_MINUTES = 60


@dataclass
class WindowOpening:
    """One continuous period with an open window."""

    opened_at: float
    # In ppm, μg/m³ and g/m³.
    initial_co2: float | None
    initial_pm25: float | None
    initial_vapour: float | None
    # When an opening that the user reported expires. None for other openings.
    expires_at: float | None = None
    # The opening was inferred from a fast fall of CO₂ after the advice to air.
    is_inferred: bool = False
    # When the advice to close was first given.
    reminded_at: float | None = None
    # An issue was active during the opening, so its end causes a reminder.
    was_needed: bool = False
    # Indoor PM2.5 was far above outdoor PM2.5 at the start.
    is_for_particles: bool = False
    # The position of a reported opening that has no timer, because the advice had no duration.
    untimed_position: float | None = None
    min_co2: float | None = None
    # CO₂ contradicts the user's report. The window then counts as closed, unless a hazard is active.
    is_contradicted: bool = False
    # The window was opened before the night, on advice with a duration.
    is_short: bool = False
    # When the contact became unavailable.
    unavailable_since: float | None = None

    @classmethod
    def from_state(cls, state: WindowOpeningState) -> Self:
        """Create an instance from the result of `export_state`."""
        return cls(
            state.opened_at,
            state.initial_co2,
            state.initial_pm25,
            state.initial_vapour,
            state.expires_at,
            state.is_inferred,
            state.reminded_at,
            state.was_needed,
            state.is_for_particles,
            state.untimed_position,
            state.min_co2,
            state.is_contradicted,
            state.is_short,
            state.unavailable_since,
        )

    def export_state(self) -> WindowOpeningState:
        """Return the state to store."""
        return WindowOpeningState(
            self.opened_at,
            self.initial_co2,
            self.initial_pm25,
            self.initial_vapour,
            self.expires_at,
            self.is_inferred,
            self.reminded_at,
            self.was_needed,
            self.is_for_particles,
            self.untimed_position,
            self.min_co2,
            self.is_contradicted,
            self.is_short,
            self.unavailable_since,
        )

    @classmethod
    def from_context(
        cls, context: AdviceContext, expires_at: float | None = None, is_inferred: bool = False
    ) -> WindowOpening:
        """Create an opening that starts at the time of `context`."""
        return cls(
            context.time.timestamp(),
            context.co2,
            context.pm25,
            calculate_indoor_vapour(context),
            expires_at,
            is_inferred,
            was_needed=is_inferred,
            is_for_particles=context.is_outdoor_air_cleaner(MIN_PM25_RATIO)
            and (context.pm25 or 0.0) > AIRING_PM25,
        )

    def get_elapsed_minutes(self, context: AdviceContext) -> float:
        """Return the minutes since the window was opened."""
        return (context.time.timestamp() - self.opened_at) / 60

    @property
    def is_timed(self) -> bool:
        """Whether the user's report started a timer."""
        return self.expires_at is not None and self.untimed_position is None

    def is_short_airing(self, context: AdviceContext) -> bool:
        """Return whether this is a short airing that has not turned into an opening for the night."""
        ignored = context.time.timestamp() >= (self.reminded_at or math.inf) + REMINDER_SECONDS
        return self.is_short and not ignored and self.get_elapsed_minutes(context) < MAX_SHORT_AIRING_MINUTES

    def update(self, context: AdviceContext) -> None:
        """Update the minimum of the measured CO₂."""
        if context.co2 is not None and not context.is_co2_extrapolated:
            self.min_co2 = min(context.co2, self.min_co2 or math.inf)

    def clamp_timestamps(self, timestamp: float) -> None:
        """Adjust the timestamps if the clock has jumped to `timestamp`, in either direction."""
        # A frame that is closed early ends up to one step after the clock.
        latest = timestamp + STEP_SECONDS
        if self.opened_at > latest:
            # The elapsed time is unknown, so a timer restarts with its full duration.
            self.expires_at = self.expires_at and self.expires_at - self.opened_at + timestamp
            self.opened_at = timestamp
        if self.expires_at and self.is_timed and self.reminded_at is None:
            # A timer that expired during the jump must still cause its reminder.
            self.expires_at = max(self.expires_at, timestamp - STEP_SECONDS)
        self.reminded_at = self.reminded_at and min(self.reminded_at, latest)
        self.unavailable_since = self.unavailable_since and min(self.unavailable_since, latest)

    def has_expired(self, context: AdviceContext, previous: Advice) -> bool:
        """Return whether an opening with neither contact nor timer can be assumed to have ended."""
        timeout_minutes = 2 * ASSESSMENT_MINUTES if previous.is_ineffective else MAX_UNTIMED_MINUTES
        if self.get_elapsed_minutes(context) >= timeout_minutes:
            return True
        risen = (self.min_co2 or math.inf) + REBOUND_PPM
        return context.co2 is not None and context.co2 > max(risen, context.spec.co2_limit_ppm)

    def is_admitting_smoke(self, context: AdviceContext) -> bool:
        """Return whether PM2.5 has risen, and no clean outdoor reading shows that its source is indoors."""
        if context.pm25 is None or self.initial_pm25 is None:
            return False
        if self.is_for_particles and self.get_elapsed_minutes(context) < INDOOR_EMISSION_MINUTES:
            return False
        outdoors = context.values.get(Quantity.OUTDOOR_PM25)
        smoke_threshold = context.preferences.smoke_threshold * (
            INDOOR_SMOKE_FRACTION if outdoors is None else 1
        )
        risen = context.pm25 > max(1.5 * self.initial_pm25, self.initial_pm25 + PM25_RISE, smoke_threshold)
        return risen and (outdoors is None or outdoors > context.pm25 / 2)

    def is_ineffective(self, context: AdviceContext) -> bool:
        """Return whether the primary issue has hardly improved after `ASSESSMENT_MINUTES`."""
        minutes = self.get_elapsed_minutes(context)
        if minutes < ASSESSMENT_MINUTES or not context.issues:
            return False
        issue, co2, vapour = context.issues[0], context.co2, calculate_indoor_vapour(context)
        if issue is AirQualityIssue.STUFFY and co2 is not None and self.initial_co2 is not None:
            target = self.initial_co2 - MIN_CO2_REDUCTION * (self.initial_co2 - context.estimate.baseline_ppm)
            return co2 > max(target, context.spec.co2_limit_ppm)
        if issue is AirQualityIssue.DAMP and vapour and self.initial_vapour:
            return minutes <= DRYING_MINUTES and vapour > (1 - MIN_VAPOUR_REDUCTION) * self.initial_vapour
        return False


def update_opening(
    opening: WindowOpening | None, context: AdviceContext, previous: Advice, is_co2_falling: bool
) -> WindowOpening | None:
    """Return the current opening: `opening`, a new one, or None if the windows count as closed."""
    by_contact = opening is not None and opening.expires_at is None and not opening.is_inferred
    timestamp = context.time.timestamp()
    if opening and by_contact:
        opening.unavailable_since = (
            None if Quantity.WINDOW in context.values else opening.unavailable_since or timestamp
        )
        if opening.unavailable_since and timestamp - opening.unavailable_since < CONTACT_TIMEOUT_SECONDS:
            return opening
    if context.is_window_open:
        is_short = bool(previous.minutes) and context.time not in get_night_hours(context)
        return opening if by_contact else replace(WindowOpening.from_context(context), is_short=is_short)
    is_estimated_open = context.co2 is not None and context.estimate.positions.window > MIN_OPEN_POSITION
    if opening and opening.expires_at is not None:
        if opening.is_contradicted and is_estimated_open and is_co2_falling:
            opening.is_contradicted, opening.min_co2 = False, None
        elif not opening.is_timed and opening.has_expired(context, previous):
            opening.is_contradicted = True
        has_ended = timestamp >= min(opening.expires_at, opening.reminded_at or math.inf) + REMINDER_SECONDS
        return None if has_ended else opening
    if Quantity.WINDOW in context.values:
        return None
    # A window that cools the room stays open after CO₂ has stopped falling.
    if (
        opening
        and opening.is_inferred
        and previous.issue is AirQualityIssue.HOT
        and opening.reminded_at is None
    ):
        return None if opening.has_expired(context, previous) else opening
    if not is_estimated_open:
        return None
    if opening is None or by_contact:
        was_advised = previous.action in (Action.OPEN_WINDOW, Action.AIR_BRIEFLY)
        return (
            WindowOpening.from_context(context, is_inferred=True) if was_advised and is_co2_falling else None
        )
    if opening.reminded_at is None:
        return opening if is_co2_falling else None
    return opening if timestamp < opening.reminded_at + REMINDER_SECONDS else None

"""The messages that explain advice. They contain no readings, so they change only with the decision."""

from ..core.quantities import Quantity
from ..i18n.messages import Message, MessageKey
from .advice import AirQualityIssue, Hazard, Plan, VentilationMethod

ISSUES = {
    AirQualityIssue.STUFFY: MessageKey("advice.issue_stuffy"),
    AirQualityIssue.STUFFY_SOON: MessageKey("advice.issue_stuffy_soon"),
    AirQualityIssue.PARTICLES: MessageKey("advice.issue_particles"),
    AirQualityIssue.DAMP: MessageKey("advice.issue_damp"),
    AirQualityIssue.HOT: MessageKey("advice.issue_hot"),
}
MOULD_RISK = MessageKey("advice.mould_risk")
HAZARDS = {
    Hazard.SMOKE: MessageKey("advice.hazard_smoke"),
    Hazard.STORM: MessageKey("advice.hazard_storm"),
    Hazard.RAIN: MessageKey("advice.hazard_rain"),
    Hazard.COLD: MessageKey("advice.hazard_cold"),
}
SMOKE_SUSPECTED = MessageKey("advice.smoke_suspected")
FROST = MessageKey("advice.frost")
AIRING_COMPLETE = MessageKey("advice.airing_complete")
AIRING_PROBABLY_COMPLETE = MessageKey("advice.airing_probably_complete")
TIMER_EXPIRED = MessageKey("advice.timer_expired")
MAX_DURATION_REACHED = MessageKey("advice.max_duration_reached")
OUTDOOR_AIR_TOO_HUMID = MessageKey("advice.outdoor_air_too_humid")
OUTDOOR_AIR_TOO_DRY = MessageKey("advice.outdoor_air_too_dry")
OUTDOOR_AIR_TOO_HOT = MessageKey("advice.outdoor_air_too_hot")
AIRING_INEFFECTIVE = MessageKey("advice.airing_ineffective")
STATUS_GOOD = MessageKey("advice.status_good")
STATUS_DRY = MessageKey("advice.status_dry")
STATUS_HUMID = MessageKey("advice.status_humid")
STATUS_ELEVATED_PM25 = MessageKey("advice.status_elevated_pm25")
STATUS_HIGH_VOC = MessageKey("advice.status_high_voc")
RECENTLY_AIRED = MessageKey("advice.recently_aired")
CO2_UNKNOWN = MessageKey("advice.co2_unknown")
STATUS_NO_READINGS = MessageKey("advice.status_no_readings")
STATUS_CO2_UNKNOWN = MessageKey("advice.status_co2_unknown")
STATUS_PM25_UNKNOWN = MessageKey("advice.status_pm25_unknown")
HAZARD_WITH_CRITICAL_CO2 = MessageKey("advice.hazard_with_critical_co2")
HAZARD_OUTWEIGHS_CO2 = MessageKey("advice.hazard_outweighs_co2")
HAZARD_WITH_HIGH_CO2 = MessageKey("advice.hazard_with_high_co2")
HAZARD_WITH_HIGH_HUMIDITY = MessageKey("advice.hazard_with_high_humidity")

CLOSE_WINDOW = MessageKey("advice.close_window")
CLOSE_WINDOW_AND_STOP_FAN = MessageKey("advice.close_window_and_stop_fan")
UNLESS_INDOOR_SOURCE = MessageKey("advice.unless_indoor_source")
WAIT_HOURS = MessageKey("advice.wait_hours")
WAIT_MINUTES = MessageKey("advice.wait_minutes")
OPEN_IF_OUTDOOR_AIR_CLEAN = MessageKey("advice.open_if_outdoor_air_clean")
KEEP_CLOSED = MessageKey("advice.keep_closed")
KEEP_CLOSED_AND_OPEN_DOOR = MessageKey("advice.keep_closed_and_open_door")
RUN_PURIFIER_AND_OPEN_DOOR = MessageKey("advice.run_purifier_and_open_door")
KEEP_OPEN = MessageKey("advice.keep_open")
KEEP_OPEN_FOR = MessageKey("advice.keep_open_for")
MAY_STAY_OPEN = MessageKey("advice.may_stay_open")
OPEN_WIDER = MessageKey("advice.open_wider")
STOP_FAN = MessageKey("advice.stop_fan")
STOP_INTAKE = MessageKey("advice.stop_intake")
KEEP_FAN_RUNNING = MessageKey("advice.keep_fan_running")
NO_EFFECTIVE_PLAN = MessageKey("advice.no_effective_plan")
LEAST_HARMFUL_PLAN = MessageKey("advice.least_harmful_plan")
LIMIT_FOR_DRY_AIR = MessageKey("advice.limit_for_dry_air")

AUTOMATIC = {
    VentilationMethod.FAN: MessageKey("advice.automatic_fan")(),
    VentilationMethod.PURIFIER: MessageKey("advice.automatic_purifier")(),
}

_PLANS = {
    VentilationMethod.WAIT: MessageKey("advice.plan_wait"),
    VentilationMethod.REST: MessageKey("advice.plan_rest"),
    VentilationMethod.WINDOW: MessageKey("advice.plan_window"),
    VentilationMethod.TILT: MessageKey("advice.plan_tilt"),
    VentilationMethod.CROSS: MessageKey("advice.plan_cross"),
    VentilationMethod.DOOR: MessageKey("advice.plan_door"),
    VentilationMethod.FAN: MessageKey("advice.plan_fan"),
    VentilationMethod.PURIFIER: MessageKey("advice.plan_purifier"),
}
_PLAN_WINDOW_UNTIMED = MessageKey("advice.plan_window_untimed")
_PLAN_WITH_PURIFIER = MessageKey("advice.plan_with_purifier")
_REASON_CAUSE_ONLY = MessageKey("advice.reason_cause_only")
_REASON = MessageKey("advice.reason")
_REASON_WITH_UNCHECKED = MessageKey("advice.reason_with_unchecked")
_UNCHECKED = {
    Quantity.OUTDOOR_PM25: MessageKey("advice.unchecked_outdoor_pm25"),
    Quantity.OUTDOOR_HUMIDITY: MessageKey("advice.unchecked_outdoor_humidity"),
    Quantity.OUTDOOR_TEMPERATURE: MessageKey("advice.unchecked_outdoor_temperature"),
    Quantity.RAIN: MessageKey("advice.unchecked_rain"),
    Quantity.WINDOW: MessageKey("advice.unchecked_window"),
}


def describe_plan(plan: Plan) -> Message:
    """Return the instruction for `plan`."""
    positions = plan.positions
    key = (
        _PLAN_WINDOW_UNTIMED
        if plan.method is VentilationMethod.WINDOW and not plan.minutes
        else _PLANS[plan.method]
    )
    step = key(minutes=plan.minutes, fan=100 * positions.fan, purifier=100 * positions.purifier)
    combined = positions.purifier and plan.method not in (
        VentilationMethod.WAIT,
        VentilationMethod.REST,
        VentilationMethod.PURIFIER,
    )
    return _PLAN_WITH_PURIFIER(step=step) if combined else step


def build_reason(cause: Message, step: Message | None = None, unchecked: tuple[str, ...] = ()) -> Message:
    """Join `cause` and the instruction `step` into a sentence that names the first of `unchecked`."""
    if step is None:
        return _REASON_CAUSE_ONLY(cause=cause)
    if unchecked:
        return _REASON_WITH_UNCHECKED(cause=cause, step=step, gap=_UNCHECKED[Quantity(unchecked[0])]())
    return _REASON(cause=cause, step=step)

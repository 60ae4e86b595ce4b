"""Delivers message updates to one target, with retries and within the push service's daily limit."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from functools import partial

from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_call_later
from homeassistant.util import dt as dt_util

from ..const import LOGGER
from .builder import Notification, Topic
from .delivery_state import DeliveryState, MessageUpdate
from .payloads import CLEAR_NOTIFICATION, build_phone_payload, build_text_payload, is_audible
from .targets import Payload, Target

# The delays after consecutive failures. The last one repeats. The dispatcher's batching adds ten seconds.
RETRY_DELAYS_SECONDS = (20, 50, 110, 290)
# A push that timed out may have arrived. After this many, retries are silent until the service responds.
MAX_AUDIBLE_TIMEOUTS = 2
# The Companion app's push service accepts 500 pushes for a phone on each UTC day, not counting withdrawals
# and errors (its documentation, "Privacy, rate limiting and security"). The rest is left for warnings and for
# the user's other automations.
MAX_DAILY_PUSHES = 200


class TargetSender:
    """Updates the messages of the target `name`. `request_dispatch` is called when a retry is due."""

    def __init__(
        self,
        hass: HomeAssistant,
        name: str,
        tag_prefix: str,
        state: DeliveryState,
        request_dispatch: Callable[[], None],
    ) -> None:
        self.state = state
        # The number of consecutive failed attempts.
        self.failure_count = 0
        self._hass = hass
        self._name = name
        self._tag_prefix = tag_prefix
        self._request_dispatch = request_dispatch
        self._timeout_count = 0
        self._cancel_retry_timer: CALLBACK_TYPE | None = None

    async def async_deliver(
        self,
        target: Target | None,
        notifications: Mapping[Topic, Sequence[Notification]],
        unsettled_room_ids: Collection[str],
    ) -> None:
        """Send each message that differs from `notifications`. `target` is None while it is unavailable."""
        timestamp = dt_util.utcnow().timestamp()
        self.state = self.state.prune(timestamp)
        for topic in Topic:
            # A warning does not wait for the retry of another message.
            if self._cancel_retry_timer and (topic is not Topic.URGENT or topic in self.state.failed_topics):
                return
            current = notifications.get(topic, ())
            update = self.state.compute_update(self._name, topic, current, unsettled_room_ids)
            if update and await self._async_send_update(target, update):
                self.state = self.state.apply_update(update, timestamp)

    @callback
    def async_cancel_retry(self) -> None:
        """End the wait for the next retry."""
        if self._cancel_retry_timer:
            self._cancel_retry_timer()
            self._cancel_retry_timer = None

    async def _async_send_update(self, target: Target | None, update: MessageUpdate) -> bool:
        """Return whether `update` needs no further attempt."""
        if target is None:
            return not update.added
        try:
            if target.is_phone:
                return await self._async_update_phone(target, update)
            if payload := build_text_payload(update, self._hass.config.language):
                await target.async_send(self._hass, payload, self._record_failure)
                self.failure_count = 0
        except Exception as error:
            if target.is_phone:
                self._schedule_retry(update, error)
                return False
            # Not retried, since it may be a group in which some members received the message.
            self._record_failure(error)
        return True

    async def _async_update_phone(self, target: Target, update: MessageUpdate) -> bool:
        language = self._hass.config.language
        build_payload = partial(build_phone_payload, update, language, self._tag_prefix, self._name)
        if (payload := build_payload()) is None:
            return True
        is_exempt = payload["message"] == CLEAR_NOTIFICATION or (
            update.topic is Topic.URGENT and update.added
        )
        if self.state.push_count >= MAX_DAILY_PUSHES and not is_exempt:
            return False
        if self._timeout_count >= MAX_AUDIBLE_TIMEOUTS and is_audible(update):
            await self._async_push(target, update, build_payload(is_muted=True) or payload)
        await self._async_push(target, update, payload)
        self.failure_count = self._timeout_count = 0
        self.async_cancel_retry()
        return True

    async def _async_push(self, target: Target, update: MessageUpdate, payload: Payload) -> None:
        await target.async_send(self._hass, payload, partial(self._schedule_retry, update))
        if payload["message"] != CLEAR_NOTIFICATION:
            self.state = self.state.count_push(dt_util.utcnow().timestamp())

    def _record_failure(self, error: Exception) -> None:
        if not self.failure_count:
            LOGGER.warning("A notification to %s failed: %r", self._name, error)
        self.failure_count += 1

    def _schedule_retry(self, update: MessageUpdate, error: Exception) -> None:
        self._record_failure(error)
        self._timeout_count += isinstance(error.__cause__, TimeoutError) or isinstance(error, TimeoutError)
        self.state = self.state.mark_failed(update)
        self.async_cancel_retry()
        delay = RETRY_DELAYS_SECONDS[min(self.failure_count, len(RETRY_DELAYS_SECONDS)) - 1]
        job = HassJob(self._handle_retry_timer, cancel_on_shutdown=True)
        self._cancel_retry_timer = async_call_later(self._hass, delay, job)

    @callback
    def _handle_retry_timer(self, now: datetime) -> None:
        self._cancel_retry_timer = None
        self._request_dispatch()

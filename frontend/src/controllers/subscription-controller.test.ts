import type { ReactiveControllerHost } from "lit";
import { beforeEach, expect, test, vi } from "vitest";
import type { Connection } from "../ha/types";
import { RETRY_DELAY_MS, SubscriptionController } from "./subscription-controller";

const MESSAGE = { type: "unstuffy/subscribe_rooms" };

function createSubscription() {
  const unsubscribe = vi.fn();
  const subscribeMessage = vi.fn().mockResolvedValue(unsubscribe);
  const connection = Object.assign(new EventTarget(), { subscribeMessage }) as EventTarget & Connection;
  const host = { addController: vi.fn(), requestUpdate: vi.fn() } as unknown as ReactiveControllerHost;
  const controller = new SubscriptionController<object>(host);
  controller.hostConnected();
  controller.subscribe(connection, MESSAGE);
  const sendEvent = (event: object) => subscribeMessage.mock.lastCall?.[0](event);
  return { controller, connection, subscribeMessage, unsubscribe, sendEvent };
}

beforeEach(() => {
  vi.useFakeTimers();
});

test("events update the changed fields and remove null rooms", () => {
  const { controller, sendEvent } = createSubscription();
  sendEvent({ a: { name: "A", action: "none" }, b: { name: "B" } });
  sendEvent({ a: { action: null }, b: null });
  expect(controller.rooms).toEqual(new Map([["a", { name: "A", action: null }]]));
});

test("an unchanged message does not resubscribe, and a disconnected host unsubscribes", async () => {
  const { controller, connection, subscribeMessage, unsubscribe } = createSubscription();
  controller.subscribe(connection, { ...MESSAGE });
  controller.hostDisconnected();
  await vi.runAllTimersAsync();
  expect(subscribeMessage).toHaveBeenCalledOnce();
  expect(unsubscribe).toHaveBeenCalledOnce();
});

test("after a reconnect, the subscription is retried until the integration has loaded", async () => {
  const { controller, connection, subscribeMessage, unsubscribe, sendEvent } = createSubscription();
  sendEvent({ removed: { name: "Removed" } });
  connection.dispatchEvent(new Event("disconnected"));
  expect(controller.isOffline).toBe(true);
  subscribeMessage.mockRejectedValueOnce({ code: "unknown_command" });
  connection.dispatchEvent(new Event("ready"));
  await vi.advanceTimersByTimeAsync(RETRY_DELAY_MS);
  sendEvent({ a: { name: "A" } });
  expect(subscribeMessage).toHaveBeenCalledTimes(3);
  expect(unsubscribe).not.toHaveBeenCalled();
  expect(controller.isOffline).toBe(false);
  expect(controller.rooms).toEqual(new Map([["a", { name: "A" }]]));
});

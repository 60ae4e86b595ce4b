import { beforeEach, expect, test, vi } from "vitest";
import type { HomeAssistant } from "../ha/types";
import { ActionController, SUCCESS_TIMEOUT_MS } from "./action-controller";

function createController() {
  const callWS = vi.fn().mockResolvedValue({ response: { rooms: ["applied"] } });
  const loadBackendTranslation = async () => (key: string) => `translated ${key}`;
  const hass = { callWS, loadBackendTranslation, locale: { language: "en" } } as unknown as HomeAssistant;
  const controller = new ActionController({ requestUpdate: vi.fn(), target: { hass, deviceId: "office" } });
  return { controller, callWS };
}

beforeEach(() => {
  vi.useFakeTimers();
});

test("a second call is ignored while the first is pending, and the success message expires", async () => {
  const { controller, callWS } = createController();
  const request = { action: "apply_ventilation", describeResponse: (message: string) => ({ message }) };
  await Promise.all([controller.callAction(request), controller.callAction(request)]);
  expect(callWS).toHaveBeenCalledExactlyOnceWith(
    expect.objectContaining({ service_data: { device_id: "office" }, return_response: true }),
  );
  expect(controller.result).toEqual({ message: "applied" });
  vi.advanceTimersByTime(SUCCESS_TIMEOUT_MS);
  expect(controller.result).toBeUndefined();
});

test.each([
  [
    { translation_domain: "unstuffy", translation_key: "a" },
    "translated component.unstuffy.exceptions.a.message",
  ],
  [{ message: "Unauthorized" }, "Unauthorized"],
  [{}, "Unstuffy is not answering"],
])("the error %o is shown without a timeout", async (error, message) => {
  const { controller, callWS } = createController();
  callWS.mockRejectedValue(error);
  await controller.callAction({ action: "snooze" });
  vi.runAllTimers();
  expect(controller.result).toEqual({ message, isError: true });
});

import { mdiAlertCircleOutline, mdiCheck } from "@mdi/js";
import { html, nothing, type ReactiveControllerHost } from "lit";
import { DOMAIN } from "../const";
import type { HomeAssistant, WebSocketError } from "../ha/types";
import { createLocalize } from "../localize/localize";
import { renderIcon } from "../shared/icons";

export interface ActionTarget {
  hass: HomeAssistant;
  deviceId: string;
}

export interface ActionResult {
  message: string;
  isError?: boolean;
}

export interface ActionRequest<Response = unknown> {
  /** The action's name, without the domain. */
  action: string;
  data?: object;
  /** If set, the action's response is requested, and the target room's entry is passed to this function. */
  describeResponse?: (response: Response) => ActionResult;
}

type ActionHost = Pick<ReactiveControllerHost, "requestUpdate"> & { target: ActionTarget };

/** How long a success message is shown. An error message stays until the next call. */
export const SUCCESS_TIMEOUT_MS = 10_000;

/** Calls the integration's actions on the host's room, one at a time, and holds the last result. */
export class ActionController {
  result?: ActionResult;
  private isPending = false;
  private resultTimer?: number;

  constructor(private readonly host: ActionHost) {}

  renderButton<Response>(
    label: string,
    request: ActionRequest<Response>,
    variant: "" | "primary" | "text-only" = "",
  ) {
    const handleClick = () => this.callAction(request);
    return html`<button class="button ${variant}" aria-disabled=${this.isPending} @click=${handleClick}>
      ${label}
    </button>`;
  }

  renderResult() {
    if (!this.result) return nothing;
    const { message, isError } = this.result;
    return html`<p class="note ${isError ? "error" : ""}" role="alert">
      ${renderIcon(isError ? mdiAlertCircleOutline : mdiCheck)}${message}
    </p>`;
  }

  async callAction<Response>({ action, data, describeResponse }: ActionRequest<Response>): Promise<void> {
    if (this.isPending) return;
    const { hass, deviceId } = this.host.target;
    this.setState(true);
    try {
      const { response } = await hass.callWS<{ response?: { rooms: [Response] } }>({
        type: "call_service",
        domain: DOMAIN,
        service: action,
        service_data: { ...data, device_id: deviceId },
        return_response: Boolean(describeResponse),
      });
      this.setState(false, response && describeResponse?.(response.rooms[0]));
    } catch (error) {
      this.setState(false, { message: await translateError(hass, error as WebSocketError), isError: true });
    }
  }

  private setState(isPending: boolean, result?: ActionResult): void {
    this.isPending = isPending;
    this.result = result;
    clearTimeout(this.resultTimer);
    if (result && !result.isError) {
      this.resultTimer = setTimeout(() => this.setState(false), SUCCESS_TIMEOUT_MS);
    }
    this.host.requestUpdate();
  }
}

/** Return the error's message in the user's language. An error without a message is a lost connection. */
async function translateError(hass: HomeAssistant, error: WebSocketError): Promise<string> {
  const { translation_domain: domain, translation_key: key, translation_placeholders: values } = error;
  const localizeBackend = domain ? await hass.loadBackendTranslation("exceptions", domain) : undefined;
  return (
    localizeBackend?.(`component.${domain}.exceptions.${key}.message`, values) ||
    error.message ||
    createLocalize(hass.locale.language)("empty_state.offline.title")
  );
}

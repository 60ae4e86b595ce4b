import type { ReactiveController, ReactiveControllerHost } from "lit";
import type { Connection } from "../ha/types";
import type { InactiveRoom } from "../protocol";

export const RETRY_DELAY_MS = 5000;

/** Keeps the rooms of a websocket subscription up to date, across reconnects and server restarts. */
export class SubscriptionController<Room> implements ReactiveController {
  /** Rooms by device ID. Undefined until the first event. */
  rooms?: Map<string, Room | InactiveRoom>;
  /** The connection is lost or the subscription failed, so `rooms` may be stale. */
  isOffline = false;
  private connection?: Connection;
  private serializedMessage = "";
  private isHostConnected = false;
  private unsubscribe?: () => void;

  constructor(private readonly host: ReactiveControllerHost) {
    host.addController(this);
  }

  /** Subscribe with `message`. Does nothing if `connection` and `message` are unchanged. */
  subscribe(connection: Connection, message: object): void {
    const serializedMessage = JSON.stringify(message);
    if (connection === this.connection && serializedMessage === this.serializedMessage) return;
    this.connection = connection;
    this.serializedMessage = serializedMessage;
    this.rooms = undefined;
    this.resetSubscription();
  }

  hostConnected(): void {
    this.isHostConnected = true;
    this.resetSubscription();
  }

  hostDisconnected(): void {
    this.isHostConnected = false;
    this.resetSubscription();
  }

  /** End the current subscription, and start a new one if the host is in the DOM. */
  private resetSubscription(): void {
    this.unsubscribe?.();
    this.unsubscribe =
      this.connection && this.isHostConnected ? this.startSubscription(this.connection) : undefined;
  }

  /** Subscribe on `connection`, and return the function that ends the subscription. */
  private startSubscription(connection: Connection): () => void {
    const rooms = new Map<string, Room | InactiveRoom>();
    let isActive = true;
    let isSocketClosed = false;
    let retryTimer: number | undefined;
    const resubscribe = () => this.resetSubscription();
    const handleDisconnect = () => {
      isSocketClosed = true;
      this.setState(this.rooms, true);
    };
    // An event has the changed fields of each room, or null for a removed room.
    const handleEvent = (changes: Record<string, Partial<Room> | null>) => {
      for (const [deviceId, fields] of Object.entries(changes)) {
        if (fields) rooms.set(deviceId, { ...rooms.get(deviceId), ...fields } as Room);
        else rooms.delete(deviceId);
      }
      if (isActive) this.setState(new Map(rooms), false);
    };
    // The library's `resubscribe` does not retry, so it fails if the integration loads after the reconnect.
    const subscription = connection
      .subscribeMessage(handleEvent, JSON.parse(this.serializedMessage), { resubscribe: false })
      .catch(() => {
        if (!isActive) return;
        this.setState(this.rooms, true);
        retryTimer = setTimeout(resubscribe, RETRY_DELAY_MS);
      });
    connection.addEventListener("disconnected", handleDisconnect);
    connection.addEventListener("ready", resubscribe);
    return () => {
      isActive = false;
      clearTimeout(retryTimer);
      // Deferred, because the connection may be iterating over its listeners.
      queueMicrotask(() => {
        connection.removeEventListener("disconnected", handleDisconnect);
        connection.removeEventListener("ready", resubscribe);
      });
      // Message IDs restart on a new socket, where the old ID may belong to another subscription.
      if (!isSocketClosed) subscription.then((unsubscribe) => unsubscribe?.()).catch(() => undefined);
    };
  }

  private setState(rooms: Map<string, Room | InactiveRoom> | undefined, isOffline: boolean): void {
    this.rooms = rooms;
    this.isOffline = isOffline;
    this.host.requestUpdate();
  }
}

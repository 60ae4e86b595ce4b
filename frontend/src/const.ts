export const DOMAIN = "unstuffy";
/** The `model` of a room's device in the device registry. */
export const ROOM_DEVICE_MODEL = "Room";
/** Duration of one engine step, which is the spacing of all history and forecast arrays. */
export const STEP_SECONDS = 300;

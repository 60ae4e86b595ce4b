import { css } from "lit";

export const sharedStyles = css`
  :host {
    display: block;
    color: var(--primary-text-color);
    font-size: var(--ha-font-size-m, 14px);
    line-height: 1.4;
    text-wrap: pretty;
    --muted-color: var(--secondary-text-color);
    --surface-color: color-mix(in srgb, var(--primary-text-color) 5%, transparent);
    --card-color: var(--ha-card-background, var(--card-background-color));
    --corner-radius: min(var(--ha-card-border-radius, 12px), 12px);
    --small-font-size: var(--ha-font-size-s, 12px);
    --level-color: var(--state-inactive-color, #9e9e9e);
    /* Mixed with the text color for sufficient contrast in light and dark themes. */
    --link-color: color-mix(in srgb, var(--primary-color) 72%, var(--primary-text-color));
  }
  * {
    box-sizing: border-box;
  }
  .good {
    --level-color: var(--green-color, #4caf50);
  }
  .fair,
  .dry {
    --level-color: var(--amber-color, #ffc107);
  }
  .poor {
    --level-color: var(--deep-orange-color, #ff6f22);
  }
  .bad {
    --level-color: var(--red-color, #f44336);
  }
  .unknown {
    --level-color: var(--state-inactive-color, #9e9e9e);
  }
  h2,
  h3,
  p,
  ul {
    margin: 0;
    padding: 0;
    font: inherit;
    list-style: none;
  }
  b,
  h2,
  h3 {
    font-weight: var(--ha-font-weight-medium, 500);
  }
  small,
  .muted {
    color: var(--muted-color);
    font-size: var(--small-font-size);
  }
  .icon {
    flex: none;
    width: var(--icon-size, 20px);
    height: var(--icon-size, 20px);
    fill: currentColor;
  }
  .badge {
    display: grid;
    flex: none;
    place-items: center;
    width: 36px;
    height: 36px;
    border-radius: 50%;
    color: color-mix(in srgb, var(--level-color) 88%, var(--primary-text-color));
    background: color-mix(in srgb, var(--level-color) 20%, transparent);
  }
  .line-clamp {
    display: -webkit-box;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    overflow: hidden;
    overflow-wrap: anywhere;
  }
  .visually-hidden {
    position: absolute;
    width: 1px;
    height: 1px;
    overflow: hidden;
    clip-path: inset(50%);
    white-space: nowrap;
  }
  button {
    padding: 0;
    border: 0;
    color: inherit;
    background: none;
    font: inherit;
    text-align: start;
    cursor: pointer;
    -webkit-tap-highlight-color: transparent;
  }
  :focus-visible {
    outline: 2px solid var(--primary-color);
    outline-offset: 1px;
  }
  .buttons {
    display: flex;
    flex-wrap: wrap;
    gap: 8px;
  }
  .button {
    --icon-size: 18px;
    display: inline-flex;
    align-items: center;
    justify-content: center;
    gap: 6px;
    min-height: 36px;
    padding: 0 14px;
    border-radius: 18px;
    color: var(--link-color);
    background: color-mix(in srgb, var(--primary-color) 12%, transparent);
    font-weight: var(--ha-font-weight-medium, 500);
  }
  .button.primary {
    color: var(--text-primary-color, white);
    background: color-mix(in srgb, var(--primary-color) 82%, black);
  }
  .button.text-only {
    background: none;
  }
  .button:hover {
    box-shadow: inset 0 0 0 20px var(--surface-color);
  }
  .button[aria-disabled="true"] {
    opacity: 0.5;
    cursor: progress;
  }
  .note {
    --icon-size: 16px;
    display: flex;
    gap: 8px;
    color: var(--muted-color);
    font-size: var(--small-font-size);
    overflow-wrap: anywhere;
  }
  .note.error {
    color: var(--primary-text-color);
  }
  .note.error .icon {
    color: var(--deep-orange-color, #ff6f22);
  }
  .empty-state {
    --icon-size: 28px;
    display: grid;
    justify-items: center;
    gap: 4px;
    padding: 24px 16px;
    border-radius: var(--corner-radius);
    background: var(--surface-color);
    text-align: center;
  }
  .empty-state span {
    max-width: 36ch;
    font-size: var(--small-font-size);
  }
  .empty-state span,
  .empty-state .icon {
    color: var(--muted-color);
  }
  @media (forced-colors: active) {
    button {
      border: 1px solid;
    }
  }
`;

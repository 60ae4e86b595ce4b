import { css } from "lit";

export const buildingCardStyles = css`
  :host {
    height: 100%;
  }
  ha-card {
    display: flex;
    flex-direction: column;
    gap: 8px;
    height: 100%;
    padding: 14px;
    overflow: hidden auto;
  }
  ha-card > * {
    flex: none;
  }
  h2 {
    font-size: var(--ha-font-size-l, 16px);
  }

  .level-bar {
    display: flex;
    gap: 2px;
    height: 6px;
  }
  .level-bar i {
    min-width: 6px;
    border-radius: 3px;
    background: var(--level-color);
  }
  .summary {
    --icon-size: 14px;
    display: flex;
    flex-wrap: wrap;
    gap: 2px 10px;
  }
  .count {
    display: flex;
    align-items: center;
    gap: 3px;
  }
  .count .icon {
    color: var(--level-color);
  }
  .caption {
    margin-inline-start: auto;
  }
  input {
    height: 38px;
    padding: 0 14px;
    border: 0;
    border-radius: 19px;
    color: inherit;
    background: var(--surface-color);
    font: inherit;
  }
  input::placeholder {
    color: var(--muted-color);
  }
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(320px, 100%), 1fr));
    gap: 6px;
  }
  li:not(.expanded) {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
  }
  li.expanded {
    grid-column: 1 / -1;
  }
  .row {
    display: flex;
    align-items: center;
    gap: 10px;
    width: 100%;
    min-height: 60px;
    padding: 6px 10px;
    background: color-mix(in srgb, var(--primary-text-color) 3.5%, transparent);
    border-radius: var(--corner-radius);
  }
  .row:hover {
    background: color-mix(in srgb, var(--primary-text-color) 8%, transparent);
  }
  .labels {
    display: grid;
    flex: 1;
    min-width: 0;
    line-height: 1.3;
  }
  .action {
    color: var(--link-color);
    font-weight: 500;
  }
  .action.urgent {
    color: color-mix(in srgb, var(--error-color) 80%, var(--primary-text-color));
  }
  .week {
    display: grid;
    justify-items: end;
    gap: 2px;
    line-height: 1.2;
  }

  .days {
    display: flex;
    align-items: end;
    height: 18px;
    gap: 2px;
  }
  .days i {
    width: 4px;
    border-radius: 2px;
    background: var(--divider-color);
  }
  .days .unmeasured {
    opacity: 0.35;
  }
  .days .above-limit {
    min-height: 4px;
    background: var(--deep-orange-color, #ff6f22);
  }
  unstuffy-room-card {
    height: auto;
    margin-top: 6px;
  }
`;

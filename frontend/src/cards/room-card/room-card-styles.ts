import { css } from "lit";

export const roomCardStyles = css`
  :host {
    height: 100%;
  }
  ha-card {
    display: flex;
    flex-direction: column;
    gap: 12px;
    height: 100%;
    padding: 12px 14px 14px;
    overflow: hidden auto;
  }
  .header {
    display: flex;
    align-items: center;
    gap: 10px;
  }
  .header .badge {
    --icon-size: 24px;
    width: 42px;
    height: 42px;
  }
  .titles {
    flex: 1;
    min-width: 0;
    line-height: 1.3;
  }
  h2 {
    font-size: var(--ha-font-size-l, 16px);
  }
  .titles p {
    color: var(--muted-color);
  }
  .primary-reading {
    display: grid;
    text-align: end;
    line-height: 1.15;
    white-space: nowrap;
  }
  .primary-reading span {
    font-size: 26px;
  }
  .view-toggle {
    display: grid;
    flex: none;
    place-items: center;
    width: 36px;
    height: 36px;
    margin-inline: -2px -6px;
    border-radius: 50%;
    color: var(--muted-color);
  }
  .view-toggle:hover {
    background: var(--surface-color);
  }
  .view-toggle[aria-pressed="true"] {
    color: var(--link-color);
    background: color-mix(in srgb, var(--primary-color) 14%, transparent);
  }
`;

import { css } from "lit";

export const learnedViewStyles = css`
  :host,
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 12px;
  }
  section {
    gap: 6px;
    padding-top: 12px;
    border-top: 1px solid var(--divider-color);
  }
  .tests {
    gap: 8px;
  }
  .metric {
    --series-color: var(--primary-color);
    display: grid;
    grid-template-columns: 9em 1fr 5.2em;
    align-items: center;
    gap: 8px;
    padding: 3px 0;
    line-height: 1.25;
  }
  .metric small {
    display: block;
  }
  .value {
    text-align: end;
    white-space: nowrap;
  }
  .assumed {
    --series-color: var(--muted-color);
  }
  .track {
    position: relative;
    height: 8px;
    border-radius: 4px;
    background: var(--surface-color);
  }
  .bar {
    position: absolute;
    inset-block: 0;
    border-radius: 4px;
    background: var(--series-color);
    opacity: 0.4;
  }
  .solid .bar {
    opacity: 1;
  }
  .marker {
    position: absolute;
    inset-block: -4px;
    width: 3px;
    margin-left: -1.5px;
    border-radius: 2px;
    background: var(--series-color);
  }
  .pill {
    --icon-size: 16px;
    display: flex;
    align-items: center;
    gap: 4px;
    min-height: 32px;
    padding: 0 12px;
    border: 1px solid var(--divider-color);
    border-radius: 16px;
    font-size: 13px;
  }
  .pill[aria-pressed="true"] {
    border-color: var(--primary-color);
    box-shadow: 0 0 0 1px var(--primary-color);
  }
  .progress {
    display: flex;
    gap: 8px;
    padding: 10px 12px;
    border-radius: var(--corner-radius);
    background: color-mix(in srgb, var(--level-color) 14%, transparent);
  }
  .progress.ready {
    --level-color: var(--green-color, #4caf50);
  }
  .progress.disturbed {
    --level-color: var(--deep-orange-color, #ff6f22);
  }
`;

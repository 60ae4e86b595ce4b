import { css } from "lit";

export const chartStyles = css`
  :host {
    --below-limit-color: var(--primary-color);
    --above-limit-color: var(--deep-orange-color, #ff6f22);
    --plan-color: var(--green-color, #4caf50);
  }
  .plot {
    position: relative;
    border-radius: 4px;
    direction: ltr;
    touch-action: pan-y;
    user-select: none;
  }
  .plot > svg {
    display: block;
    width: 100%;
    overflow: visible;
  }
  text {
    fill: var(--muted-color);
    font-size: 11px;
    stroke: var(--card-color);
    stroke-width: 3px;
    stroke-opacity: 0.7;
    stroke-linejoin: round;
    paint-order: stroke;
  }
  .strong {
    font-weight: 500;
  }
  .end {
    text-anchor: end;
  }
  .middle {
    text-anchor: middle;
  }
  .grid {
    stroke: var(--divider-color);
    opacity: 0.6;
  }
  .now,
  .cursor {
    stroke: var(--muted-color);
    opacity: 0.4;
  }
  .limit {
    stroke: var(--above-limit-color);
    opacity: 0.65;
  }
  .above-limit {
    stop-color: var(--above-limit-color);
  }
  .below-limit {
    stop-color: var(--below-limit-color);
  }
  .area {
    fill: url(#area-fill);
  }
  .band {
    fill: var(--below-limit-color);
    opacity: 0.19;
  }
  .measured {
    --series-color: url(#line-stroke);
  }
  .legend .measured,
  .forecast {
    --series-color: var(--below-limit-color);
  }
  .baseline {
    --series-color: var(--muted-color);
  }
  .plan {
    --series-color: var(--plan-color);
  }
  .line {
    fill: none;
    stroke: var(--series-color);
    stroke-width: 2.25;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  .line.forecast {
    stroke-width: 2;
    stroke-dasharray: 5 5;
  }
  .line.baseline {
    stroke-dasharray: 0.1 4.5;
  }
  .line.plan {
    stroke-width: 2.75;
  }
  .dot,
  .marker {
    fill: var(--series-color);
    stroke: var(--card-color);
    stroke-width: 2;
  }
  .hollow {
    fill: var(--card-color);
    stroke: var(--series-color);
  }
  .marker {
    --series-color: var(--purple-color, #926bc7);
    stroke-width: 1.5;
  }
  .interval {
    fill: var(--link-color);
  }
  .interval.planned {
    fill: var(--plan-color);
  }
  .interval rect {
    fill-opacity: 0.2;
  }
  .planned rect {
    fill-opacity: 0.1;
    stroke: var(--plan-color);
    stroke-dasharray: 2 2;
  }
  .legend {
    --icon-size: 14px;
    display: flex;
    flex-wrap: wrap;
    gap: 2px 12px;
    margin-top: 4px;
    color: var(--muted-color);
    font-size: var(--small-font-size);
  }
  .legend li {
    display: flex;
    align-items: center;
    gap: 5px;
  }
  .legend .icon {
    color: var(--link-color);
  }
  .tooltip {
    position: absolute;
    top: 0;
    display: grid;
    max-width: 70%;
    padding: 6px 10px;
    border: 1px solid var(--divider-color);
    border-radius: 8px;
    background: var(--card-background-color);
    box-shadow: 0 2px 8px rgb(0 0 0 / 12%);
    font-size: var(--small-font-size);
    pointer-events: none;
  }
`;

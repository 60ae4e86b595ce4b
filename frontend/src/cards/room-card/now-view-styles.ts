import { css } from "lit";

export const nowViewStyles = css`
  :host {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 12px;
    container-type: inline-size;
  }
  .labels {
    display: grid;
    flex: 1;
    min-width: 0;
  }
  .advice {
    --advice-color: var(--primary-color);
    position: relative;
    display: grid;
    gap: 4px;
    padding: 10px 10px 10px 12px;
    border-radius: var(--corner-radius);
    background: var(--surface-color);
  }
  .advice.urgent {
    --advice-color: var(--red-color, #f44336);
  }
  .advice.actionable {
    background: color-mix(in srgb, var(--advice-color) 13%, transparent);
  }
  .advice-title,
  .advice-details {
    display: flex;
    align-items: center;
    gap: 8px;
  }
  .advice-title b,
  .advice-details small {
    flex: 1;
  }
  .advice-title b {
    font-size: 15px;
    text-wrap: balance;
  }
  /* Extends the click target to the whole banner. Its action buttons are stacked above. */
  button.advice-title::after {
    content: "";
    position: absolute;
    inset: 0;
  }
  .advice-details {
    flex-wrap: wrap;
  }
  .advice-details small {
    min-width: 45%;
  }
  .advice-details .button {
    position: relative;
  }
  .advice-title > .icon,
  .chevron {
    display: flex;
    color: var(--muted-color);
  }
  .actionable .advice-title > .icon {
    color: var(--advice-color);
  }
  .advice-title[aria-expanded="true"] .chevron {
    rotate: 180deg;
  }
  .tag {
    padding: 1px 7px;
    border-radius: 9px;
    background: color-mix(in srgb, var(--green-color, #4caf50) 22%, transparent);
    font-size: 11px;
    font-weight: 500;
    white-space: nowrap;
    vertical-align: 1px;
  }
  .chips {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
  }
  .chip {
    --icon-size: 18px;
    display: flex;
    flex: 1 1 40%;
    align-items: center;
    gap: 8px;
    padding: 5px 6px 5px 9px;
    border: 1px solid var(--divider-color);
    border-radius: calc(var(--corner-radius) - 2px);
    line-height: 1.3;
  }
  .chip:hover {
    background: var(--surface-color);
  }
  .chip .icon {
    color: var(--level-color);
  }
  .chip.estimated {
    border: 1px dashed color-mix(in srgb, var(--muted-color) 55%, transparent);
  }
  .chip[aria-pressed="true"] {
    background: color-mix(in srgb, var(--primary-text-color) 8%, transparent);
  }
  @container (max-width: 305px) {
    .chip {
      --icon-size: 14px;
      display: grid;
      grid-template-columns: auto 1fr;
      align-content: start;
      gap: 0 4px;
      padding-inline: 7px 2px;
    }
    .chip .labels {
      display: contents;
    }
    .chip .labels > small {
      grid-area: 1 / 1 / 2 / 3;
    }
  }
  @container (min-width: 600px) {
    .chip {
      flex-basis: 15%;
    }
  }
  .options {
    display: grid;
    gap: 2px;
  }
  .option {
    position: relative;
    display: flex;
    align-items: center;
    gap: 12px;
    padding: 6px 10px;
    border: 2px solid transparent;
    border-radius: var(--corner-radius);
    cursor: pointer;
  }
  .option > .icon {
    color: var(--muted-color);
  }
  .option:hover {
    background: var(--surface-color);
  }
  .option.selected {
    border-color: var(--green-color, #4caf50);
  }
  .option:has(:focus-visible) {
    outline: 2px solid var(--primary-color);
  }
  .cost {
    display: grid;
    text-align: end;
    white-space: nowrap;
  }
  .link {
    color: var(--link-color);
    text-decoration: underline;
  }
  .note.event {
    color: inherit;
  }
  .note.event .icon {
    padding: 2px;
    color: var(--purple-color, #926bc7);
  }
  .note + .note {
    margin-top: -6px;
  }
`;

// Home Assistant may replace `customElements` with a polyfill at startup, which drops earlier definitions.
if (document.querySelector("home-assistant")) await customElements.whenDefined("home-assistant");

export {};

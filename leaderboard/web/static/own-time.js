// <own-time at="ISO"> adds that moment in the reader's zone, which only the browser knows. Its text
// is in a shadow root, where patch.js leaves it alone.

const FORMAT = { year: "numeric", month: "long", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" };

customElements.define("own-time", class extends HTMLElement {
  static observedAttributes = ["at"];

  attributeChangedCallback(_name, _old, at) {
    const root = this.shadowRoot ?? this.attachShadow({ mode: "open" });
    root.textContent = ` (your time: ${new Date(at).toLocaleString("en-GB", FORMAT)})`;
  }
});

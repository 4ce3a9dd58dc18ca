/** Build elements. Strings always become text, never markup. */

/** @typedef {Node | string | null | false | undefined} Child */

/**
 * Create an element with attributes and children.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} [attributes] A function is a listener for the event of that name.
 * @param {...Child} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

/**
 * Replace an element's children. Those that are null, undefined or false are left out.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node));
}

/**
 * Create a button in the style of a tool.
 * @param {string} text
 * @param {(event: MouseEvent) => unknown} click
 * @param {Record<string, any>} [attributes]
 */
export function button(text, click, attributes = {}) {
  return el("button", { type: "button", class: "tool", click, ...attributes }, text);
}

/**
 * Create a menu of buttons, as `menu` in components/widgets/parts.py does.
 * @param {string} title
 * @param {...Child} buttons
 */
export function folded(title, ...buttons) {
  return el("details", { class: "folded" }, el("summary", { class: "tool" }, title), el("div", {}, ...buttons));
}

/**
 * Show a toggle button as pressed or not.
 * @param {HTMLElement} toggle
 * @param {boolean} on
 */
export function press(toggle, on) {
  toggle.setAttribute("aria-pressed", String(on));
}

/**
 * Create a group of buttons of which exactly one is pressed.
 * @template {string} Value
 * @param {string} label
 * @param {[Value, string, string?][]} options Value, text and explanation.
 * @param {Value} chosen
 * @param {(value: Value) => void} change
 */
export function choice(label, options, chosen, change) {
  const group = el("div", { class: "choice", role: "group", "aria-label": label });
  for (const [value, text, title] of options) {
    const option = button(
      text,
      () => {
        for (const other of group.querySelectorAll("button")) press(other, other === option);
        change(value);
      },
      { title },
    );
    press(option, value === chosen);
    group.append(option);
  }
  return group;
}

/**
 * Create a labelled drop-down list.
 * @param {string} label
 * @param {string[][]} options Value and text.
 * @param {string} chosen
 * @param {(value: string) => void} change
 */
export function dropdown(label, options, chosen, change) {
  const select = el("select", {
    class: "form-select form-select-sm",
    "aria-label": label,
    change: () => change(select.value),
  });
  select.append(...options.map(([value, text]) => el("option", { value, selected: value === chosen }, text)));
  return el("label", { class: "inline-field" }, label, select);
}

/**
 * Create one entry of a legend.
 * @param {string} colour
 * @param {string} text
 */
export function swatch(colour, text) {
  return el("span", { class: "key" }, el("i", { style: { background: colour } }), text);
}

/**
 * Open a panel below a control. The browser closes it on Escape or a click elsewhere.
 * @param {HTMLElement} anchor
 * @param {string} label
 * @param {...Child} children
 */
export function popover(anchor, label, ...children) {
  const panel = el("div", { popover: "auto", class: "menu", role: "dialog", "aria-label": label }, ...children);
  panel.addEventListener("toggle", () => panel.matches(":popover-open") || panel.remove());
  document.body.append(panel);
  anchor.focus({ preventScroll: true });
  panel.showPopover();
  const box = anchor.getBoundingClientRect();
  placeWithinWindow(panel, box.left, box.bottom + 4);
  panel.querySelector("input")?.focus({ preventScroll: true });
  if (!panel.contains(document.activeElement)) panel.querySelector("button")?.focus({ preventScroll: true });
  return panel;
}

/**
 * Position a panel at a point, or as near to it as keeps it inside the window.
 * @param {HTMLElement} panel
 * @param {number} x
 * @param {number} y
 */
export function placeWithinWindow(panel, x, y) {
  panel.style.left = `${Math.max(8, Math.min(x, innerWidth - panel.offsetWidth - 24))}px`;
  panel.style.top = `${Math.max(8, Math.min(y, innerHeight - panel.offsetHeight - 8))}px`;
}

/**
 * Set a property of a Dash component.
 * @param {string} target A property of a Dash component, as `id.property`.
 * @param {unknown} value
 */
export function setProperty(target, value) {
  const [id, property] = target.split(".");
  window.dash_clientside.set_props(id, { [property]: value });
}

/**
 * Read a property of a Dash component.
 * @param {string} source As `id.property`.
 */
export function readProperty(source) {
  const [id, property] = source.split(".");
  return window.dash_component_api.getLayout(id)?.props[property];
}

/**
 * Tell the user something, in the corner of the page.
 * @param {unknown} message
 */
export function notify(message) {
  const children = message instanceof Error ? message.message : String(message);
  const header = message instanceof Error ? "That did not work" : "Done";
  window.dash_clientside.set_props("toast", { children, header, is_open: true });
}

/**
 * Have the browser save some content as a file.
 * @param {Blob} content
 * @param {string} name
 */
export function download(content, name) {
  const href = URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Wrap `work` so that it runs once before the next paint, however often it is asked for.
 * @param {() => void} work
 */
export function oncePerFrame(work) {
  let asked = false;
  return () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      work();
    });
  };
}

/**
 * Copy text to the clipboard, and return whether that worked. Browsers withhold it in some settings.
 * @param {string} text
 */
export async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * Act at once or, while the pointer is held down in an element, after its release. A drag measures its place in the
 * element that it began on, so that must not be replaced or moved meanwhile.
 * @param {Element} element
 * @param {AbortSignal} signal
 * @param {() => void} action
 */
export function outsideDrags(element, signal, action) {
  if (!element.matches(":active")) return action();
  const afterTheClick = () => setTimeout(() => signal.aborted || action());
  addEventListener("pointerup", afterTheClick, { once: true, signal });
}

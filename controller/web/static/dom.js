// Builds elements. Text goes in as text nodes only, so nothing that a user typed can become markup.

/** el("button.primary", {onclick, disabled: false}, "Pay"). Children that are null or false are left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replace an element's children. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export function lamp(name, on) {
  return el(on ? "span.lamp" : "span.lamp.off", on ? name : `${name} off`);
}

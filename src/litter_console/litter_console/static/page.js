// What every page uses. Users' text only ever goes in as text nodes, never as markup.

export const ui = Object.fromEntries(
  [...document.querySelectorAll("[id]")].map((one) => [one.id, one]),
);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Leaves an unchanged text alone, so that a screen reader does not repeat it.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// A click handler for which a double click is one click.
export function once(handler) {
  return (event) => {
    if (event.detail <= 1) handler(event);
  };
}

export async function get(route, options = {}) {
  const signal = AbortSignal.timeout(60_000);
  const response = await fetch(route, { signal, ...options }).catch(() => {
    throw new Error("litter does not answer");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export function post(route, values) {
  const headers = { "Content-Type": "application/json" };
  return get(route, { method: "POST", headers, body: JSON.stringify(values) });
}

// What the views share: elements, errors and animation.

export const find = (selector) => document.querySelector(selector);

/** Strings among the children stay text. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function table(headings, rows) {
  const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
  const body = make("tbody", {}, ...rows.map((cells) => row("td", cells)));
  return make("table", {}, make("thead", {}, row("th", headings)), body);
}

export const rounded = (number) => String(Number(Number(number).toPrecision(4)));
export const percent = (share) => `${Math.round(100 * share)}%`;

/** Gives a function that runs a task, after aborting the one that it ran before. */
export function oneAtATime() {
  let running = new AbortController();
  return async (task) => {
    running.abort();
    const { signal } = (running = new AbortController());
    find("#error").hidden = true;
    try {
      await task(signal);
    } catch (error) {
      if (!signal.aborted) Object.assign(find("#error"), { textContent: error.message, hidden: false });
    }
  };
}

export function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/** Calls `draw` with a share that grows to 1. */
export async function animate(seconds, signal, draw) {
  const began = performance.now();
  const isStill = matchMedia("(prefers-reduced-motion)").matches || !seconds;
  for (let share = 0; share < 1; ) {
    await new Promise(requestAnimationFrame);
    signal.throwIfAborted();
    share = isStill ? 1 : Math.min((performance.now() - began) / 1000 / seconds, 1);
    draw(share);
  }
}

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** Where a pointer is on an element, from 0 to 1 each way. */
export function pointerOn(element, event) {
  const box = element.getBoundingClientRect();
  const shares = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  return shares.map((share) => clamp(share, 0, 0.9999));
}

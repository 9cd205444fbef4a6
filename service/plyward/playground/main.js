// Switches between the views, and starts each when it is first shown.

import { showCommand, useToken } from "./api.js";
import { startMinimising } from "./minimise.js";
import { find, onSubmit } from "./page.js";
import { startPaths } from "./paths.js";
import { startPlaying } from "./play.js";

const starters = { play: startPlaying, minimise: startMinimising, paths: startPaths };
const started = new Set();

function show() {
  const view = Object.keys(starters).find((name) => `#${name}` === location.hash) ?? "play";
  for (const section of document.querySelectorAll("section")) section.hidden = section.dataset.view !== view;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  find("#error").hidden = true;
  showCommand();
  if (!started.has(view)) starters[view]();
  started.add(view);
}

onSubmit(find("#sign-in"), () => {
  useToken(find("#sign-in").token.value.trim());
  started.clear();
  show();
});

find("#request button").addEventListener("click", () => {
  getSelection().selectAllChildren(find("#request pre"));
  document.execCommand("copy"); // navigator.clipboard is missing on plain HTTP, except at localhost
});

addEventListener("hashchange", show);
show();

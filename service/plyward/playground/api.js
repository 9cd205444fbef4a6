// Calls to the service, and the same calls as commands to copy.

import { find } from "./page.js";

let token = "";
const commands = {};

export const useToken = (text) => (token = text);

async function send(method, request, signal) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const body = JSON.stringify(request);
  const response = await fetch(`v1/${method}`, { method: "POST", headers, body, signal });
  find("#sign-in").hidden = response.status !== 401;
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response;
}

export const call = async (...request) => (await send(...request)).json();

export async function* stream(...request) {
  const reader = (await send(...request)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const update of lines.map((line) => JSON.parse(line))) {
      if (update.error) throw new Error(update.error.message);
      yield update;
    }
  }
}

/** Notes the requests behind a view. The token itself is never shown. */
export function remember(view, method, ...requests) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const url = quoted(new URL(`v1/${method}`, location).href);
  const header = token ? ' -H "authorization: Bearer $PLYWARD_TOKEN"' : "";
  const lines = requests.map((request) => `curl ${url}${header} -d ${quoted(JSON.stringify(request))}`);
  commands[view] = lines.join("\n");
  showCommand();
}

export function showCommand() {
  find("#request pre").textContent = commands[find("section:not([hidden])").dataset.view] ?? "";
}

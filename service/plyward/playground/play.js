// A game against a level, with hints, undo, and a look inside the search.

import { call, remember, stream } from "./api.js";
import { Board } from "./board.js";
import { find, make, onSubmit, oneAtATime, percent, table } from "./page.js";
import { drawTree } from "./tree.js";

const USUAL_RULES = { go: "size=9", hex: "size=7", mnk: "width=7 height=6 k=4" };
const OUTCOMES = { OUTCOME_WIN: "wins", OUTCOME_DRAW: "draws", OUTCOME_LOSS: "loses" };
const LISTED = 5;

const form = find("#new-game");
const act = oneAtATime();
const board = new Board(play);
let position, seat, view;

export function startPlaying() {
  act(async (signal) => {
    const names = (await call("GetCapabilities", {}, signal)).games.map((game) => game.name);
    form.game.replaceChildren(...names.map((name) => make("option", { selected: name === "connect4" }, name)));
    chooseGame();
  });
}

function chooseGame() {
  form.rules.value = USUAL_RULES[form.game.value] ?? "";
  newGame();
}

function newGame() {
  const words = form.rules.value.match(/[^\s;]+/g) ?? [];
  const rules = Object.fromEntries(words.map((word) => [...word.split("="), "true"]));
  [position, seat] = [{ game: form.game.value, rules, moves: [] }, Number(form.seat.value)];
  act(advance);
}

function play(move) {
  position.moves.push(move);
  act(advance);
}

const isUsersTurn = () => position.moves.length % 2 === seat;

async function advance(signal) {
  await look(signal);
  if (view.game_over || isUsersTurn()) return;
  const answer = await think({ level: form.level.valueAsNumber }, signal);
  position.moves.push(answer.move);
  await look(signal);
}

async function look(signal) {
  const mayAct = (may) => document.querySelectorAll("#hint, #explain button").forEach((button) => (button.disabled = !may));
  mayAct(false);
  if (view) board.draw(view.game, view, [], view.lastMove, seat);
  view = { ...(await call("InspectPosition", { position }, signal)), game: position.game, lastMove: position.moves.at(-1) };
  remember("play", "BestMove", { position, level: form.level.valueAsNumber });
  const legal = isUsersTurn() ? view.legal_moves : [];
  board.draw(view.game, view, legal, view.lastMove, seat);
  mayAct(legal.length > 0);
  find("#turn").textContent = describeTurn();
  find("#pass").hidden = !legal.includes("pass");
  find("#promotion").hidden = view.game !== "chess" || !legal.some((move) => move.length > 4);
  find("#undo").disabled = position.moves.length <= seat;
  find("#tree").replaceChildren();
}

function describeTurn() {
  if (view.game_over && view.outcome === "OUTCOME_DRAW") return "A draw.";
  if (view.game_over) return (view.outcome === "OUTCOME_WIN") === isUsersTurn() ? "You win!" : "Plyward wins.";
  if (!isUsersTurn()) return "Plyward is thinking…";
  return view.lastMove ? `Plyward played ${view.lastMove}. Your move.` : "Your move.";
}

async function think(options, signal) {
  const request = { position, ...options };
  remember("play", "WatchBestMove", request);
  for await (const { progress, answer } of stream("WatchBestMove", request, signal)) {
    showCandidates(progress ?? answer);
    if (answer) return answer;
  }
  throw new Error("The server stopped before it had answered.");
}

function showCandidates({ candidates, stats }) {
  const searched = candidates.filter(({ visits }) => candidates[0].visits === "0" || visits !== "0");
  const rows = searched.slice(0, LISTED).map(({ move, evaluation, line }) => {
    const chance = evaluation.win_probability;
    const outlook = make("span", {}, make("meter", { value: chance }), OUTCOMES[evaluation.outcome] ?? percent(chance));
    return [move, outlook, line.slice(1, 5).join(" ")];
  });
  const whose = isUsersTurn() ? "Your chances" : "Plyward's chances at its last move";
  const note = make("p", { className: "note" }, `${whose}, after ${Number(stats.iterations).toLocaleString("en")} iterations.`);
  find("#candidates").replaceChildren(table(["Move", "Outlook", "Then"], rows), note);
  board.mark(searched);
}

function undo() {
  do position.moves.pop();
  while (!isUsersTurn());
  act(advance);
}

async function explain(signal) {
  const name = find("#explain").algorithm.value;
  const budget = name === "ALPHA_BETA" ? { depth: 4, time: "5s" } : { iterations: 2000 };
  const answer = await think({ algorithm: `GAME_ALGORITHM_${name}`, budget, explain: true }, signal);
  find("#tree").replaceChildren(...drawTree(answer, view.side_to_move));
}

form.game.addEventListener("change", chooseGame);
onSubmit(form, newGame);
onSubmit(find("#explain"), () => act(explain));
find("#hint").addEventListener("click", () => act((signal) => think({ top_k: LISTED, budget: { time: "1.5s" } }, signal)));
find("#undo").addEventListener("click", undo);
find("#pass").addEventListener("click", () => play("pass"));

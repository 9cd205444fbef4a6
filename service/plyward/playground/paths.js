// A map to draw walls on, and A* expanding over it.

import { call, remember } from "./api.js";
import { ARROWS, animate, clamp, find, onSubmit, oneAtATime, pointerOn, rounded } from "./page.js";

const [WIDTH, HEIGHT, SIZE] = [30, 22, 30];

const form = find("#path-options");
const canvas = find("#maze");
const pen = canvas.getContext("2d");
const act = oneAtATime();

const isFirstWall = (x, y) => (x === 13 && y > 3 && y < 18) || ((y === 4 || y === 17) && x > 7 && x < 13) || (x === 20 && y < 14);
const walls = Array.from({ length: HEIGHT }, (_, y) => Array.from({ length: WIDTH }, (_, x) => isFirstWall(x, y)));
const ends = { start: { x: 3, y: 10 }, goal: { x: 26, y: 6 } };
let cursor = { ...ends.start };
let shown = { trace: [], path: [] };
let brush; // while dragging: the name of an end, or whether walls are being added

export const startPaths = () => search(2.5);

function search(seconds) {
  const rows = walls.map((row) => row.map((isWall) => (isWall ? "@" : ".")).join(""));
  const grid = { rows, ...ends, diagonal: form.diagonal.checked, skip_jumps: !form.jumps.checked };
  const request = { grid, weight: form.weight.valueAsNumber, trace: true };
  remember("paths", "FindPath", request);
  act(async (signal) => {
    const { trace, path, found, cost, optimal } = await call("FindPath", request, signal);
    const verdict = found ? `${optimal ? "The shortest path" : "This path"} costs ${rounded(cost)}` : "There is no path";
    find("#path-state").textContent = `${verdict}. A* expanded ${trace.length} cells.`;
    await animate(seconds, signal, (share) => {
      shown = { trace: trace.slice(0, Math.ceil(share * trace.length)), path: share < 1 ? [] : path, total: trace.length };
      draw();
    });
  });
}

function draw() {
  const centre = ({ x, y }) => [(x + 0.5) * SIZE, (y + 0.5) * SIZE];
  const paint = ({ x, y }, colour) => {
    pen.fillStyle = colour;
    pen.fillRect(x * SIZE + 1, y * SIZE + 1, SIZE - 2, SIZE - 2);
  };
  pen.clearRect(0, 0, canvas.width, canvas.height);
  walls.forEach((row, y) => row.forEach((_, x) => paint({ x, y }, "#eeece6")));
  shown.trace.forEach(({ cell }, order) => paint(cell, `hsl(${180 - (135 * order) / shown.total} 60% 76%)`));
  walls.forEach((row, y) => row.forEach((isWall, x) => isWall && paint({ x, y }, "#2b3440")));
  Object.assign(pen, { strokeStyle: "#c81e5b", lineWidth: 6, lineJoin: "round", font: "bold 19px system-ui", textAlign: "center", textBaseline: "middle" });
  pen.beginPath();
  for (const cell of shown.path) pen.lineTo(...centre(cell));
  pen.stroke();
  for (const [name, cell] of Object.entries(ends)) {
    paint(cell, name === "start" ? "#0f766e" : "#c81e5b");
    pen.fillStyle = "#fff";
    pen.fillText(name[0].toUpperCase(), ...centre(cell));
  }
  Object.assign(pen, { strokeStyle: "#ea8a1f", lineWidth: 4 });
  if (canvas.matches(":focus-visible")) pen.strokeRect(cursor.x * SIZE, cursor.y * SIZE, SIZE, SIZE);
}

const endAtCursor = () => Object.keys(ends).find((name) => ends[name].x === cursor.x && ends[name].y === cursor.y);

function apply(tool) {
  const { x, y } = cursor;
  if (endAtCursor() || walls[y][x] === tool) return;
  walls[y][x] = tool === true;
  if (tool in ends) ends[tool] = { x, y };
  draw();
  search(0);
}

function point(event) {
  const [across, down] = pointerOn(canvas, event);
  cursor = { x: Math.floor(across * WIDTH), y: Math.floor(down * HEIGHT) };
}

canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  point(event);
  apply((brush = endAtCursor() ?? !walls[cursor.y][cursor.x]));
});
canvas.addEventListener("pointermove", (event) => {
  if (!canvas.hasPointerCapture(event.pointerId)) return;
  point(event);
  apply(brush);
});
canvas.addEventListener("keydown", (event) => {
  const [across, down] = ARROWS[event.key] ?? [0, 0];
  const tool = { " ": !walls[cursor.y][cursor.x], s: "start", g: "goal" }[event.key.toLowerCase()];
  if (event.ctrlKey || event.metaKey || !(across || down || tool !== undefined)) return;
  event.preventDefault();
  cursor = { x: clamp(cursor.x + across, 0, WIDTH - 1), y: clamp(cursor.y + down, 0, HEIGHT - 1) };
  if (tool === undefined) draw();
  else apply(tool);
});
for (const change of ["focus", "blur"]) canvas.addEventListener(change, draw);
onSubmit(form, startPaths);
form.addEventListener("change", () => search(0));
find("#clear-walls").addEventListener("click", () => {
  for (const row of walls) row.fill(false);
  search(0);
});

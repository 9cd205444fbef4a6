// Hill climbing and annealing race on a formula's curve, or on its contour map.

import { call, remember } from "./api.js";
import { animate, find, make, onSubmit, oneAtATime, pointerOn, rounded, table } from "./page.js";

const POINTS = 180;
const STEPS = 400;
const BANDS = 14;
const RACERS = [
  { name: "Hill climbing", colour: "#c81e5b" },
  { name: "Annealing", colour: "#e07b00" },
];

const form = find("#race");
const canvas = find("#landscape");
const pen = canvas.getContext("2d");
const act = oneAtATime();

export const startMinimising = () => act(race);

async function race(signal) {
  const expression = form.formula.value;
  const [lower, upper] = [form.lower.valueAsNumber, form.upper.valueAsNumber];
  const names = /\by\b/.test(expression) ? ["x", "y"] : ["x"];
  const variables = names.map((name) => ({ name, lower, upper, start: form[name].valueAsNumber }));
  const values = (await call("TabulateFormula", { expression, variables, points: POINTS }, signal)).values.map(Number);
  const sorted = values.filter(Number.isFinite).sort((a, b) => a - b);
  const heat = (sorted[sorted.length >> 1] - sorted[0]) / 2 || 1;
  const common = { formula: { expression, variables }, trace: true };
  const requests = [
    { ...common, hill_climbing: { step: (upper - lower) / 400, max_steps: STEPS } },
    { ...common, annealing: { step: (upper - lower) / 7, max_steps: STEPS, initial_temperature: heat, cooling_rate: 0.985 } },
  ];
  remember("minimise", "Minimize", ...requests);
  const answers = await Promise.all(requests.map((request) => call("Minimize", request, signal)));

  const along = (number) => (number - lower) / (upper - lower);
  const height = (value) => 0.06 + (0.88 * (value - sorted[0])) / (sorted.at(-1) - sorted[0] || 1);
  const place = ({ point, value }) => [
    along(point.x) * canvas.width,
    (1 - (names.length > 1 ? along(point.y) : height(Number(value)))) * canvas.height,
  ];
  const ground = names.length > 1 ? contours(values, sorted) : curve(values.map(height));
  await animate(5, signal, (share) => {
    const trails = answers.map(({ trace }) => trace.filter((row) => row.iteration <= share * STEPS));
    pen.drawImage(ground, 0, 0, canvas.width, canvas.height);
    for (const index of [1, 0]) drawTrail(trails[index].map(place), RACERS[index].colour);
    showStandings(trails, share === 1 && answers);
  });
}

function blank(width, height) {
  const sheet = make("canvas", { width, height });
  return [sheet, sheet.getContext("2d")];
}

/** Each band has an equal share of the ground, so that a steep rim hides no hollow. */
function contours(values, sorted) {
  const levels = Array.from({ length: BANDS - 1 }, (_, band) => sorted[Math.floor(((band + 1) / BANDS) ** 1.5 * sorted.length)]);
  const [sheet, brush] = blank(POINTS, POINTS);
  values.forEach((value, index) => {
    const rise = levels.filter((level) => value >= level).length / BANDS;
    brush.fillStyle = Number.isFinite(value) ? `hsl(${200 - 45 * rise} 45% ${30 + 68 * rise}%)` : "#888";
    brush.fillRect(index % POINTS, POINTS - 1 - Math.floor(index / POINTS), 1, 1);
  });
  return sheet;
}

function curve(heights) {
  const [sheet, brush] = blank(canvas.width, canvas.height);
  Object.assign(brush, { fillStyle: "#eef7f4", strokeStyle: "#0f766e", lineWidth: 4 });
  brush.fillRect(0, 0, sheet.width, sheet.height);
  heights.forEach((height, index) => {
    const join = Number.isFinite(heights[index - 1]) ? "lineTo" : "moveTo";
    brush[join]((index / (POINTS - 1)) * sheet.width, (1 - height) * sheet.height);
  });
  brush.stroke();
  return sheet;
}

function drawTrail(places, colour) {
  Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: 2.5, lineJoin: "round", globalAlpha: 0.7 });
  pen.beginPath();
  for (const place of places) pen.lineTo(...place);
  pen.stroke();
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: 3, globalAlpha: 1 });
  pen.beginPath();
  pen.arc(...places.at(-1), 11, 0, 2 * Math.PI);
  pen.fill();
  pen.stroke();
}

function showStandings(trails, answers) {
  const rows = trails.map((trail, index) => {
    const name = make("span", {}, `● ${RACERS[index].name}`);
    name.style.color = RACERS[index].colour;
    const { iteration, temperature } = trail.at(-1);
    const least = Math.min(...trail.map((row) => Number(row.value)).filter(Number.isFinite));
    return [name, iteration, rounded(least), temperature ? rounded(temperature) : ""];
  });
  find("#standings").replaceChildren(table(["", "Step", "Best", "Temperature"], rows));
  const best = answers && answers[Number(answers[1].value < answers[0].value)];
  const where = best && Object.entries(best.point).sort().map(([name, value]) => `${name} = ${rounded(value)}`);
  const state = best ? `${RACERS[answers.indexOf(best)].name} wins: ${rounded(best.value)} at ${where.join(", ")}` : "Racing…";
  if (find("#race-state").textContent !== state) find("#race-state").textContent = state;
}

onSubmit(form, startMinimising);
canvas.addEventListener("click", (event) => {
  const [across, down] = pointerOn(canvas, event);
  const [lower, upper] = [form.lower.valueAsNumber, form.upper.valueAsNumber];
  [form.x.value, form.y.value] = [across, 1 - down].map((share) => rounded(lower + share * (upper - lower)));
  startMinimising();
});

// The top two plies of a search, as a list that unfolds.

import { make, rounded } from "./page.js";

const SIGNS = { BOUND_EXACT: "=", BOUND_AT_LEAST: "≥", BOUND_AT_MOST: "≤" };
const OUTCOMES = { OUTCOME_WIN: "a win", OUTCOME_DRAW: "a draw", OUTCOME_LOSS: "a loss" };

export function drawTree(answer, player) {
  const isAlphaBeta = answer.algorithm === "GAME_ALGORITHM_ALPHA_BETA";
  const note = isAlphaBeta
    ? `Values are for ${player}, in the order tried. Once a reply refutes a move, the others are cut off.`
    : "Each simulation takes the move with the highest UCB1: its mean, plus a bonus for being little tried.";
  const line = (branch) => [make("b", {}, branch.move), isAlphaBeta ? value(branch) : urgency(branch)];
  const branches = answer.tree.map((branch) => {
    const rules = Object.keys(answer.final_moves).filter((rule) => answer.final_moves[rule] === branch.move);
    const tags = rules.sort().map((rule) => rule.replace("_", "-"));
    if (isAlphaBeta && branch.move === answer.move) tags.push("best");
    if (branch.cut_off) tags.push(`${branch.cut_off} cut off`);
    const summary = make("summary", {}, ...line(branch), ...tags.map((tag) => make("mark", {}, tag)));
    const replies = branch.replies.map((reply) => make("li", {}, ...line(reply)));
    return make("details", {}, summary, make("ul", {}, ...replies));
  });
  return [make("p", { className: "note" }, note), ...branches];
}

function value({ bound, evaluation }) {
  return `${SIGNS[bound]} ${OUTCOMES[evaluation.outcome] ?? rounded(evaluation.score)}`;
}

function urgency({ visits, mean, exploration }) {
  const [sum, ...terms] = [mean + exploration, mean, exploration].map((term) => term.toFixed(2));
  return `${visits} visits, ${terms.join(" + ")} = ${sum}`;
}

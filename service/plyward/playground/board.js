// Draws any game's board from InspectPosition, and turns clicks and keys into moves.

import { ARROWS, clamp, find, make, percent } from "./page.js";

const PIECES = { k: "♚", q: "♛", r: "♜", b: "♝", n: "♞", p: "♟\ufe0e" };
const PIECE_NAMES = { k: "king", q: "queen", r: "rook", b: "bishop", n: "knight", p: "pawn" };
const MOST_MARKED = 7;

export class Board {
  #element = find("#board");
  #focus = [0, 0];
  #cells = [];
  #chosen = ""; // in chess, the square that a move is to begin at
  #shown;

  constructor(onMove) {
    this.onMove = onMove;
    this.#element.addEventListener("keydown", (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      const ends = [this.#cells[0].length - 1, this.#cells.length - 1];
      const [x, y] = this.#focus.map((at, axis) => clamp(at + ARROWS[event.key][axis], 0, ends[axis]));
      this.#cells[y][x].focus();
    });
  }

  /** `legal` is empty while it is not the user's turn. */
  draw(game, view, legal, lastMove, isFlipped) {
    this.#shown = { game, view, legal, lastMove, isFlipped };
    this.#chosen = "";
    this.#render();
  }

  mark(candidates) {
    for (const mark of this.#element.querySelectorAll("output")) mark.remove();
    for (const [rank, { move, evaluation }] of [...candidates.slice(0, MOST_MARKED).entries()].reverse()) {
      const mark = make("output", { className: rank ? "" : "best" }, percent(evaluation.win_probability));
      this.#cellsOf(move).findLast((cell) => this.#isChess || cell.dataset.stone === ".")?.append(mark);
    }
  }

  get #isChess() {
    return this.#shown.game === "chess";
  }

  /** Where a move lands: one cell, or a whole column. */
  #cellsOf(move) {
    const name = this.#isChess ? move.slice(2, 4) : move;
    return this.#cells.flat().filter((cell) => cell.value === name);
  }

  #render() {
    const { game, view, lastMove, isFlipped } = this.#shown;
    const hadFocus = this.#element.contains(document.activeElement);
    this.#cells = view.rows.map((row, y) => [...row].map((stone, x) => this.#cell(stone, x, y)));
    if (isFlipped && this.#isChess) this.#cells.reverse().forEach((row) => row.reverse());
    const rows = this.#cells.map((cells, y) => {
      const row = make("div", {}, ...cells);
      row.style.setProperty("--row", y);
      cells.forEach((cell, x) => cell.addEventListener("focus", () => this.#moveFocus(x, y)));
      return row;
    });
    this.#element.replaceChildren(...rows);
    this.#element.dataset.game = game;
    this.#element.style.setProperty("--columns", view.column_labels.length);
    this.#cellsOf(lastMove ?? "").find((cell) => cell.dataset.stone !== ".")?.classList.add("last");
    const [x, y] = this.#cells[this.#focus[1]]?.[this.#focus[0]] ? this.#focus : [0, 0];
    this.#moveFocus(x, y);
    if (hadFocus) this.#cells[y][x].focus();
  }

  /** The board is one stop for the Tab key. */
  #moveFocus(x, y) {
    this.#focus = [x, y];
    for (const cell of this.#cells.flat()) cell.tabIndex = cell === this.#cells[y][x] ? 0 : -1;
  }

  #cell(stone, x, y) {
    const { view, legal } = this.#shown;
    const name = view.column_labels[x] + (view.row_labels[y] ?? "");
    const piece = this.#isChess && PIECES[stone.toLowerCase()];
    const isWhite = piece && stone < "a";
    const content = piece ? `${isWhite ? "white" : "black"} ${PIECE_NAMES[stone.toLowerCase()]}` : stone;
    const cell = make("button", { value: name, title: name, ariaLabel: `${name}, ${stone === "." ? "empty" : content}` });
    cell.append(piece || (".XO".includes(stone) ? "" : stone));
    cell.dataset.stone = stone;
    const classes = {
      white: isWhite,
      dark: (x + y) % 2,
      open: stone === "." && legal.includes(name),
      dead: view.dead_stones.includes(name),
      chosen: name === this.#chosen,
      target: this.#chosen && legal.some((move) => move.startsWith(this.#chosen + name)),
    };
    for (const [style, applies] of Object.entries(classes)) cell.classList.toggle(style, Boolean(applies));
    cell.addEventListener("click", () => this.#choose(name));
    return cell;
  }

  #choose(name) {
    const { legal } = this.#shown;
    const plain = this.#chosen + name;
    const move = [plain, plain + find("#promotion select").value].find((text) => legal.includes(text));
    if (move) return this.onMove(move);
    if (!this.#isChess) return;
    this.#chosen = legal.some((text) => text.startsWith(name)) ? name : "";
    this.#render();
  }
}

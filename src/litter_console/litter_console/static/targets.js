// The list of targets, and the selected one in detail.

import { element, once, setText, ui } from "./page.js";

const SENSORS = ["camera", "sonar"];
const AIMING_MS = 1500;
const REACTION_MS = 500;

export class TargetList {
  #rows = new Map();
  #aimedAt = -Infinity;
  #shiftedAt = -Infinity;
  #onPick;
  #onDecide;

  constructor(onPick, onDecide) {
    [this.#onPick, this.#onDecide] = [onPick, onDecide];
    ui.list.onpointermove = () => (this.#aimedAt = performance.now());
  }

  // Rows hold still while the pointer moves over them.
  show(cards, view, selected, usable) {
    const ids = cards.map((card) => card.id);
    const aiming = performance.now() - this.#aimedAt < AIMING_MS;
    if (!aiming && ids.join() !== [...this.#rows.keys()].join()) {
      if ([...this.#rows.keys()].some((id, place) => id !== ids[place])) this.#shiftedAt = performance.now();
      this.#rows = new Map(ids.map((id) => [id, this.#rows.get(id) ?? this.#newRow(id)]));
      ui.list.replaceChildren(...[...this.#rows.values()].map((row) => row.item));
    }
    for (const [id, row] of this.#rows) {
      const card = view.cards.get(id);
      row.item.ariaCurrent = id === selected?.id;
      row.confirm.disabled = !usable || !card || card.verdict === "confirmed";
      row.reject.disabled = !usable || !card || card.verdict === "rejected";
      if (card && card !== row.card) fillRow(row, card);
      setText(row.rest, card ? [card.verdict, rangeOf(card, view)].filter(isNews).join(" · ") : "left the list");
    }
  }

  reveal(id) {
    const item = this.#rows.get(id)?.item;
    if (!item) return;
    const [row, list] = [item.getBoundingClientRect(), ui.list.getBoundingClientRect()];
    ui.list.scrollTop += Math.min(row.top - list.top, 0) + Math.max(row.bottom - list.bottom, 0);
  }

  #newRow(id) {
    const row = { name: element("b"), pill: element("span"), rest: element("span", { className: "soft" }) };
    const button = (action, className, sign) => {
      const onclick = once(() => {
        // The pilot aimed at the row that was here a moment ago.
        if (performance.now() - this.#shiftedAt > REACTION_MS) this.#onDecide(row.card, action);
      });
      return (row[action] = element("button", { className, onclick, ariaLabel: `${action} #${id}` }, sign));
    };
    row.crop = element("div");
    const words = element("div", { className: "words" }, row.name, element("span", {}, row.pill, " ", row.rest));
    const buttons = [button("confirm", "good", "✓"), button("reject", "bad", "✕")];
    row.item = element("li", { onclick: () => this.#onPick(id) }, row.crop, words, ...buttons);
    return row;
  }
}

function fillRow(row, card) {
  row.card = card;
  row.item.className = `${card.verdict} ${card.counted ? "" : "uncounted"}`;
  setText(row.name, nameOf(card));
  fillPill(row.pill, card);
  fillCrop(row.crop, card, SENSORS.find((sensor) => sensor in card.pictures), "");
}

const slots = SENSORS.map(() => ui.crops.appendChild(element("div")));
const [name, pill] = [element("span"), element("span")];
ui.name.append(pill, " ", name);

export function showDetail(card, view, absence) {
  for (const [place, sensor] of SENSORS.entries()) {
    fillCrop(slots[place], card, sensor, card ? `No ${sensor} picture` : "");
  }
  setText(name, card ? nameOf(card) : absence);
  pill.hidden = !card;
  if (card) fillPill(pill, card);
  setText(ui.facts, card ? factsOf(card, view).filter(isNews).join(" · ") : "");
}

function factsOf(card, view) {
  const relabelled = card.model_label && card.model_label !== card.label && `the model said ${card.model_label}`;
  return [card.verdict, rangeOf(card, view), `score ${card.score.toFixed(2)}`, relabelled, card.note];
}

// The pill says "rejected" already.
function isNews(fact) {
  return fact && fact !== "rejected";
}

function nameOf({ id, label, kind }) {
  return `#${id} ${label}${kind && kind !== label ? ` (${kind})` : ""}`;
}

function rangeOf({ position_m }, { mode, vehicle }) {
  if (mode === "live" && !position_m) return "range unknown";
  if (!position_m || !vehicle) return "";
  return `${Math.hypot(position_m[0] - vehicle[0], position_m[1] - vehicle[1]).toFixed(1)} m`;
}

function fillPill(node, { verdict, handling }) {
  const word = verdict === "rejected" ? verdict : handling;
  node.className = `pill ${word}`;
  setText(node, word);
}

// A new element each time, so that the last target's picture never stands beside this one's name.
function fillCrop(slot, card, sensor, absence) {
  const src = card && sensor in card.pictures ? `crops/${card.id}/${sensor}?${card.pictures[sensor]}` : "";
  if (slot.dataset.shows === (src || absence)) return;
  slot.dataset.shows = src || absence;
  const picture = { className: "crop", loading: "lazy", alt: `${sensor} picture`, src };
  slot.replaceChildren(src ? element("img", picture) : element("div", { className: "crop" }, absence));
}

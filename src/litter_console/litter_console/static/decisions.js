// Sends decisions in the order in which they were made, without making the pilot wait for each.

import { post } from "./page.js";

export const DONE = { confirm: "confirmed", reject: "rejected", relabel: "relabelled", undo: "taken back" };
// How long the list may take to show a decision that was accepted.
const ECHO_MS = 1000;

const history = [];
const unechoed = new Map();
let sending = Promise.resolve();
let unsent = 0;

window.onbeforeunload = (event) => {
  if (unsent) event.preventDefault();
};

export function lastDecidedId() {
  return history.at(-1)?.id;
}

export function isOpen(card) {
  const own = unechoed.get(card.id);
  return card.counted && (own && own.action !== "undo" ? false : !card.verdict);
}

export function isRepeat(card, action, label) {
  const own = unechoed.get(card.id);
  return own ? own.action === action && own.label === label : card.verdict === DONE[action];
}

// Resolves to the server's warning, if it has one.
export function send({ id, revision }, action, label) {
  // After a decision of this page's own, the card on screen may be behind through no one else.
  const request = { id, action, label, revision: unechoed.has(id) ? null : revision };
  const forget = () => unechoed.get(id) === request && unechoed.delete(id);
  unechoed.set(id, request);
  if (action === "undo") drop(history.findLast((one) => one.id === id));
  else history.push(request);
  unsent += 1;
  const answer = sending.then(async () => (await post("decide", request)).text()).finally(() => (unsent -= 1));
  sending = answer.then(
    () => setTimeout(forget, ECHO_MS),
    () => {
      forget();
      drop(request);
    },
  );
  return answer;
}

function drop(request) {
  if (history.includes(request)) history.splice(history.indexOf(request), 1);
}

"use strict";
const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);

function setUpPlayer(dialog) {
  const video = dialog.querySelector("video");
  const status = dialog.querySelector("[role=status]");
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-video]");
    if (!link) return;
    event.preventDefault();
    const row = link.closest("tr");
    status.textContent = row ? `#${row.cells[0].textContent} ${row.querySelector(".label").textContent}` : "";
    // Nothing is loaded until now, so that the page itself makes no request.
    if (!video.src || video.error) video.src = video.dataset.file;
    video.preload = "auto";
    video.currentTime = Number(link.dataset.video);
    dialog.showModal();
  });
  video.addEventListener("error", () => {
    status.textContent = `Cannot play ${video.dataset.file}. Is it beside this page?`;
  });
  dialog.addEventListener("close", () => video.pause());
}

function setUpTable(rows) {
  const filter = one(".filter input");
  const pageRows = rows.filter((row) => !row.hidden).length;
  let limit = pageRows;
  let linked = null;

  function show() {
    const words = filter.value.toLowerCase().split(/[\s#]+/).filter(Boolean);
    const fits = (row) =>
      words.every((word) => row.id === `target-${word}` || row.dataset.words.toLowerCase().includes(word));
    const matching = rows.filter(fits);
    const shown = new Set(matching.slice(0, limit));
    for (const row of rows) row.hidden = !shown.has(row) && row !== linked;
    one(".filter output").textContent = `${shown.size} of ${matching.length} shown`;
    one("#more").hidden = matching.length <= limit;
  }

  function followLink() {
    linked = rows.find((row) => `#${row.id}` === location.hash) ?? null;
    show();
    linked?.scrollIntoView({ block: "center" });
  }

  filter.addEventListener("input", () => {
    [limit, linked] = [pageRows, null];
    show();
  });
  one("#more").addEventListener("click", () => {
    limit += pageRows;
    show();
  });
  addEventListener("hashchange", followLink);
  one(".filter").hidden = false;
  followLink();
}

function setUpMap(map) {
  const MAX_ZOOM = 256;
  const [PIN_WIDTH_PX, PIN_HEIGHT_PX, DIGIT_PX] = [20, 19, 8];
  const frame = map.parentElement;
  const pins = [...all(".pin.series-hazard"), ...all(".pin:not(.series-hazard)")];
  let zoom = 1;

  // A pin whose number would cover another's shrinks to a dot, until the map is zoomed.
  function declutter() {
    const { clientWidth, clientHeight } = map;
    const digits = Math.max(0, ...pins.map((pin) => pin.textContent.length));
    const width = Math.max(PIN_WIDTH_PX, DIGIT_PX * digits + 6);
    const numbered = [];
    for (const pin of pins) {
      const x = (parseFloat(pin.style.left) * clientWidth) / 100;
      const y = (parseFloat(pin.style.top) * clientHeight) / 100;
      const crowded = numbered.some(([u, v]) => Math.abs(u - x) < width && Math.abs(v - y) < PIN_HEIGHT_PX);
      if (!crowded) numbered.push([x, y]);
      pin.classList.toggle("crowded", crowded);
    }
  }

  for (const button of all("[data-zoom]")) {
    button.addEventListener("click", () => {
      const factor = Math.min(MAX_ZOOM, Math.max(1, zoom * Number(button.dataset.zoom))) / zoom;
      const [x, y] = [frame.clientWidth / 2, frame.clientHeight / 2];
      const centre = [(frame.scrollLeft + x) * factor - x, (frame.scrollTop + y) * factor - y];
      zoom *= factor;
      map.style.setProperty("--zoom", zoom);
      frame.scrollTo(...centre);
      declutter();
    });
  }
  addEventListener("resize", declutter);
  one(".zoom").hidden = false;
  declutter();
}

if (one("#player")) setUpPlayer(one("#player"));
if (one("#targets")) setUpTable(all("#targets tbody tr"));
if (one(".map")) setUpMap(one(".map"));

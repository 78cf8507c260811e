// The viewer's controls: which two results are shown, how, and which part of them.
import { difference, hasAny, hasWhole, isInFolder, isTooLarge, load, openFolder, wholeBox } from "./arrays.js";
import { all, make, one } from "./dom.js";
import { draw, exactText, numberText, paint, scaleOf, valuesAt, zoomForValues } from "./paint.js";

/** @typedef {import("./arrays.js").Loaded} Loaded */

const root = one(document, "#viewer", HTMLElement);
/** @type {import("./arrays.js").Catalogue} */
const catalogue = JSON.parse(one(root, "script", HTMLScriptElement).text);
const [itemMenu, conditionMenu, ...resultMenus] = all(root, "select", HTMLSelectElement);
const canvases = all(root, "canvas", HTMLCanvasElement);
const slider = one(root, "input[name=slice]", HTMLInputElement);

/** Results A and B. @type {Loaded[]} */
let pair = [];
/** What each canvas shows. @type {import("./paint.js").Painted[]} */
let panes = [];
/** @type {import("./paint.js").Scale[]} */
let scales = [];
/** @type {{x: number, y: number} | undefined} */
let marked;
const view = { x: 0, y: 0, zoom: 1 };
let isFitted = true;
let flicked = 0;
let requests = 0;

function mode() {
  return one(root, "input[name=mode]:checked", HTMLInputElement).value;
}

/**
 * @param {string} selector
 * @param {string} text
 */
function write(selector, text) {
  one(root, selector, HTMLElement).textContent = text;
}

/** @param {number} side */
function labelOf(side) {
  return `${"AB"[side]}: ${resultMenus[side].selectedOptions[0]?.text ?? ""}`;
}

/**
 * Fills a menu, and keeps its choice if that is still there.
 * @param {HTMLSelectElement} menu
 * @param {string[]} texts
 */
function offer(menu, texts) {
  const chosen = menu.value;
  menu.replaceChildren(...[...new Set(texts)].map((text) => new Option(text || "none", text, false, text === chosen)));
  if (menu.parentElement) menu.parentElement.hidden = texts.every((text) => text === "");
}

/** Offers what can be had, and loads what is chosen. */
async function choose() {
  const scenes = catalogue.scenes
    .map((scene) => ({ ...scene, results: scene.results.filter((result) => hasAny(catalogue.arrays[result.array])) }))
    .filter((scene) => scene.results.length > 0);
  offer(itemMenu, scenes.map((scene) => scene.item));
  const ofItem = scenes.filter((scene) => scene.item === itemMenu.value);
  offer(conditionMenu, ofItem.map((scene) => scene.condition));
  const results = ofItem[conditionMenu.selectedIndex]?.results ?? [];
  for (const [side, menu] of resultMenus.entries()) {
    // In another scene, a menu stays with its setting, or else with its step.
    const [setting, step] = [(menu.selectedOptions[0]?.text ?? "").split(" (")[0], (menu.selectedOptions[0]?.text ?? "").split(/[,(]/)[0].trim()];
    const chosen =
      results.find((result) => result.label.split(" (")[0] === setting) ??
      results.find((result) => result.label.split(/[,(]/)[0].trim() === step) ??
      results.find((result) => result.place === side + 1) ??
      (side === 0 || resultMenus[0].selectedIndex > 0 ? results[0] : results.at(-1));
    menu.replaceChildren(...results.map((result) => new Option(result.label, String(result.array), false, result === chosen)));
  }
  const request = ++requests;
  root.ariaBusy = "true";
  const loaded = await Promise.all(resultMenus.filter((menu) => menu.value).map((menu) => load(catalogue.arrays[Number(menu.value)])));
  if (request !== requests) return;
  const shapeBefore = String(pair[0]?.entry.shape);
  pair = loaded.every((array) => array !== undefined) ? loaded : [];
  prepare(shapeBefore !== String(pair[0]?.entry.shape));
  root.ariaBusy = "false";
}

/**
 * Sets the scales, the slices and the downloads of a new pair.
 * @param {boolean} isNewShape
 */
function prepare(isNewShape) {
  describeLimits();
  // One scale would leave without contrast a result that has other units.
  const [own, shared] = [pair.map((array) => scaleOf([array])), scaleOf(pair)];
  const spans = own.map(({ low, high }) => high - low);
  scales = pair.some((array) => array.entry.isLabels) || Math.min(...spans) < (shared.high - shared.low) / 6 ? own : [shared, shared];
  const deepest = pair.toSorted((a, b) => a.slices - b.slices).at(-1);
  const [first, count] = [deepest?.slice ?? 0, deepest?.slices ?? 1];
  Object.assign(slider, { min: first, max: first + count - 1 });
  if (slider.parentElement) slider.parentElement.hidden = count === 1;
  if (isNewShape) [slider.valueAsNumber, isFitted, marked] = [first + Math.floor(count / 2), true, undefined];
  for (const [side, link] of all(root, ".links a", HTMLAnchorElement).entries()) {
    const file = pair[side]?.file;
    URL.revokeObjectURL(link.href);
    link.hidden = !file;
    if (file) Object.assign(link, { href: URL.createObjectURL(file), download: `${pair[side].entry.name}.npy`, text: `${pair[side].entry.name}.npy` });
  }
  repaint();
}

function describeLimits() {
  const { arrays, isCut } = catalogue;
  const [offered, whole] = [arrays.filter(hasAny).length, arrays.filter(hasWhole).length];
  const fitting = arrays.filter((entry) => !isTooLarge(entry)).length;
  const sentences = [];
  if (pair.length === 0) sentences.push("These results cannot be read; make the report again.");
  if (!isInFolder) sentences.push(`This page is away from its results folder, and offers what fits in it: ${offered} of ${arrays.length} results.`);
  else if (whole < fitting) sentences.push(`${whole} of ${arrays.length} results can be seen whole. For the rest, open this results folder below; nothing is sent anywhere.`);
  const part = pair.find((array) => !array.file);
  if (part) {
    const { slices, height, width } = wholeBox(part.entry);
    sentences.push(`Shown are the middle ${part.height}×${part.width} of ${height}×${width} pixels${part.slices < slices ? `, in ${part.slices} of ${slices} slices` : ""}.`);
  }
  if (fitting < arrays.length) sentences.push("A result of more than 1 GiB is never shown whole.");
  if (isCut) sentences.push("The study has further results, which are not listed.");
  write(".limits", sentences.join(" "));
  one(root, ".picker", HTMLElement).hidden = whole === fitting;
}

/** @param {import("./paint.js").Scale} scale */
function scaleText({ low, high }) {
  return `from ${numberText(low, 4)} (black) to ${numberText(high, 4)} (white)`;
}

/** Colours the present slice, in the present mode. */
function repaint() {
  const slice = slider.valueAsNumber;
  const isComparable = String(pair[0]?.entry.shape.slice(-2)) === String(pair[1]?.entry.shape.slice(-2));
  let titles = [labelOf(0), labelOf(1)];
  let key = scales[0] === scales[1] ? `Both run ${scales[0] && scaleText(scales[0])}.` : pair.map((array, side) => `${"AB"[side]} ${array.entry.isLabels ? "has a colour for each region" : `runs ${scaleText(scales[side])}`}.`).join(" ");
  if (pair.length === 0) {
    [panes, key] = [[], ""];
  } else if (mode() !== "difference") {
    panes = pair.map((array, side) => paint(array, slice, scales[side]));
  } else if (isComparable) {
    const gap = difference(pair[0], pair[1], slice);
    const { low, high } = scaleOf([gap]);
    const reach = Math.max(-low, high);
    panes = [paint(gap, slice, { low: -reach, high: reach, isSigned: true })];
    titles = [`B − A (${titles.join("; ")})`];
    key = reach > 0 ? `From ${numberText(-reach, 4)} (blue) through 0 (white) to ${numberText(reach, 4)} (red).` : "The two are equal here.";
  } else {
    [panes, titles, key] = [[], ["B − A"], "The two have different shapes, so there is no difference to show."];
  }
  if (mode() === "flick") [panes, titles] = [panes.slice(flicked), titles.slice(flicked)];
  for (const [i, figure] of all(root, "figure", HTMLElement).entries()) {
    figure.hidden = i > 0 && mode() !== "side";
    one(figure, "figcaption", HTMLElement).textContent = titles[i] ?? "";
  }
  one(root, "button[name=flick]", HTMLElement).hidden = mode() !== "flick";
  write(".scale", key);
  write("output[name=slice]", sliceText(slice));
  redraw();
}

/**
 * The index of a slice on each leading axis.
 * @param {number} slice
 */
function sliceText(slice) {
  const entry = pair.toSorted((a, b) => a.slices - b.slices).at(-1)?.entry;
  const sides = entry?.shape.slice(0, entry.isColor ? -3 : -2) ?? [];
  const indices = sides.map((side, axis) => Math.floor(slice / sides.slice(axis + 1).reduce((a, b) => a * b, 1)) % side);
  return `${indices.join(", ")} of ${sides.join("×")}`;
}

function redraw() {
  const box = panes.map(({ array }) => array).toSorted((a, b) => a.width * a.height - b.width * b.height).at(-1);
  if (isFitted && box) {
    const zoom = Math.min(canvases[0].clientWidth / box.width, canvases[0].clientHeight / box.height);
    Object.assign(view, { x: box.left + box.width / 2, y: box.top + box.height / 2, zoom });
  }
  for (const [i, canvas] of canvases.entries()) draw(canvas, panes[i], view, marked);
  write(".readout", marked && pair.length > 0 ? readout(marked) : "Point at a pixel, or zoom in, for its values.");
}

/** @param {{x: number, y: number}} pixel */
function readout({ x, y }) {
  const values = pair.map((array) => valuesAt(array, slider.valueAsNumber, y, x));
  const gaps = values[0].length === values[1].length ? values[1].map((value, i) => numberText(value - values[0][i], 6)) : [];
  const [a, b] = values.map((channels, side) => channels.map((value) => exactText(value, pair[side].entry.dtype)));
  const [textA, textB, textGap] = [a, b, gaps].map((texts) => texts.join(", ") || "none");
  return `Row ${y}, column ${x}: A = ${textA}; B = ${textB}; B − A = ${textGap}`;
}

/**
 * Zooms about a point of the array, which stays where it is.
 * @param {number} factor
 * @param {{x: number, y: number}} about
 */
function zoomBy(factor, about = marked ? { x: marked.x + 0.5, y: marked.y + 0.5 } : { ...view }) {
  const zoom = Math.min(Math.max(view.zoom * factor, 0.01), 3 * zoomForValues);
  Object.assign(view, { x: about.x + ((view.x - about.x) * view.zoom) / zoom, y: about.y + ((view.y - about.y) * view.zoom) / zoom, zoom });
  isFitted = false;
  redraw();
}

function flick() {
  flicked = mode() === "flick" ? 1 - flicked : flicked;
  one(root, "input[value=flick]", HTMLInputElement).checked = true;
  repaint();
}

/**
 * Moves the marked pixel, and the view if the pixel would leave it.
 * @param {number} down
 * @param {number} across
 */
function moveMark(down, across) {
  marked = marked ? { x: marked.x + across, y: marked.y + down } : { x: Math.floor(view.x), y: Math.floor(view.y) };
  const [reachX, reachY] = [canvases[0].clientWidth / 2 / view.zoom - 0.5, canvases[0].clientHeight / 2 / view.zoom - 0.5];
  if (!isFitted && (Math.abs(marked.x + 0.5 - view.x) > reachX || Math.abs(marked.y + 0.5 - view.y) > reachY)) Object.assign(view, { x: marked.x + 0.5, y: marked.y + 0.5 });
  redraw();
}

/** @param {number} step */
function stepSlice(step) {
  slider.valueAsNumber += step;
  repaint();
}

/** @type {Record<string, (() => void) | undefined>} */
const keys = {
  "+": () => zoomBy(2), "=": () => zoomBy(2), "-": () => zoomBy(0.5), " ": flick, PageUp: () => stepSlice(-1), PageDown: () => stepSlice(1),
  ArrowUp: () => moveMark(-1, 0), ArrowDown: () => moveMark(1, 0), ArrowLeft: () => moveMark(0, -1), ArrowRight: () => moveMark(0, 1),
};

for (const canvas of canvases) {
  /** @param {MouseEvent} event */
  const placeOf = ({ offsetX, offsetY }) => ({
    x: view.x + (offsetX - canvas.clientWidth / 2) / view.zoom,
    y: view.y + (offsetY - canvas.clientHeight / 2) / view.zoom,
  });
  /** The point of the array that is being dragged. @type {{x: number, y: number} | undefined} */
  let held;
  /** @param {PointerEvent} event */
  const follow = (event) => {
    const at = placeOf(event);
    if (held && (at.x !== held.x || at.y !== held.y)) {
      Object.assign(view, { x: view.x + held.x - at.x, y: view.y + held.y - at.y });
      isFitted = false;
    } else {
      marked = { x: Math.floor(at.x), y: Math.floor(at.y) };
    }
    redraw();
  };
  canvas.addEventListener("pointerdown", (event) => {
    held = placeOf(event);
    canvas.setPointerCapture(event.pointerId);
    follow(event);
  });
  canvas.addEventListener("pointermove", follow);
  canvas.addEventListener("lostpointercapture", () => {
    held = undefined;
  });
  // The wheel scrolls the page until the reader has clicked into an image.
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !canvases.some((other) => other === document.activeElement)) return;
    event.preventDefault();
    zoomBy(2 ** (-event.deltaY / 200), placeOf(event));
  }, { passive: false });
  canvas.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]?.();
    if (canvas.offsetParent === null) canvases[0].focus();
  });
}

/**
 * @param {string} selector
 * @param {string} type
 * @param {() => void} listener
 */
function on(selector, type, listener) {
  for (const element of root.querySelectorAll(selector)) element.addEventListener(type, listener);
}

on("select", "change", choose);
on("input[name=mode], input[name=slice]", "input", repaint);
on("button[name=flick]", "click", flick);
on("button[name=in]", "click", () => zoomBy(2));
on("button[name=out]", "click", () => zoomBy(0.5));
on("button[name=fit]", "click", () => {
  isFitted = true;
  redraw();
});
on(".picker input", "change", () => {
  openFolder(one(root, ".picker input", HTMLInputElement).files ?? []);
  choose();
});
new ResizeObserver(redraw).observe(canvases[0]);

// A browser saves a file from the disk under its own name, so an array that is at hand is saved from here instead.
document.addEventListener("click", async (event) => {
  const link = event.target;
  if (!(link instanceof HTMLAnchorElement)) return;
  const entry = catalogue.arrays.find(({ path }) => path === link.getAttribute("href"));
  if (!entry || !hasWhole(entry)) return;
  event.preventDefault();
  const file = (await load(entry))?.file;
  if (file) make("a", { href: URL.createObjectURL(file), download: link.download }).click();
  else location.assign(link.href);
});

choose();

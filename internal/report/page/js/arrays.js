// The viewer's arrays, from the page, from scripts beside it or from a folder that the reader opens.
// Package viewer writes the types below.
import { make } from "./dom.js";

/** @typedef {{slice: number, top: number, left: number, slices: number, height: number, width: number}} Box */
/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {string} path
 * @property {string} dtype
 * @property {number[]} shape
 * @property {number} bytes
 * @property {boolean} [isColor]
 * @property {boolean} [isLabels]
 * @property {string} [script]
 * @property {Box & {data: string}} [part]
 */
/** @typedef {{label: string, array: number, place?: number}} Result */
/** @typedef {{item: string, condition: string, results: Result[]}} Scene */
/** @typedef {{scenes: Scene[], arrays: Entry[], isCut: boolean}} Catalogue */
/**
 * The elements of a box of an array. It has a file if the box is the whole.
 * @typedef {Box & {entry: Entry, channels: number, values: ArrayLike<number>, file?: Blob}} Loaded
 */

/** @type {Record<string, {BYTES_PER_ELEMENT: number, new (buffer: ArrayBuffer): ArrayLike<number> | BigInt64Array | BigUint64Array}>} */
const elementTypes = {
  bool: Uint8Array, uint8: Uint8Array, int8: Int8Array, uint16: Uint16Array, int16: Int16Array, uint32: Uint32Array, int32: Int32Array,
  uint64: BigUint64Array, int64: BigInt64Array, float32: Float32Array, float64: Float64Array, complex64: Float32Array, complex128: Float64Array,
};

/** The files of the folder that the reader has opened, by their paths in it. @type {Map<string, File>} */
const opened = new Map();

export const isInFolder = document.documentElement.classList.contains("in-folder");

/** @param {Iterable<File>} files */
export function openFolder(files) {
  for (const file of files) opened.set(file.webkitRelativePath.replace(/^[^/]*\//, ""), file);
}

/**
 * @param {Entry} entry
 * @returns {Box}
 */
export function wholeBox({ shape, isColor }) {
  const [height, width] = shape.slice(-2);
  return { slice: 0, top: 0, left: 0, slices: shape.slice(0, isColor ? -3 : -2).reduce((a, b) => a * b, 1), height, width };
}

/** @param {Entry} entry */
function isWholeInPage(entry) {
  const [part, whole] = [entry.part, wholeBox(entry)];
  return part?.slices === whole.slices && part.height === whole.height && part.width === whole.width;
}

/** @param {Entry} entry */
export function isTooLarge(entry) {
  return entry.bytes > 2 ** 30 + 4096; // a browser holds the file and a copy of its elements
}

/** @param {Entry} entry */
export function hasWhole(entry) {
  const isOpened = opened.get(entry.path)?.size === entry.bytes && !isTooLarge(entry);
  return isWholeInPage(entry) || isOpened || (isInFolder && entry.script !== undefined);
}

/** @param {Entry} entry */
export function hasAny(entry) {
  return entry.part !== undefined || hasWhole(entry);
}

/** @param {string} base64 */
function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

/**
 * @param {string} path
 * @returns {Promise<ArrayBuffer>}
 */
function runScript(path) {
  return new Promise((resolve) => {
    /** @type {HTMLScriptElement & {npy?: string}} */
    const script = make("script", { src: path });
    script.onload = script.onerror = () => {
      script.remove();
      resolve(decode(script.npy ?? ""));
    };
    document.head.append(script);
  });
}

/**
 * Reads the elements that end a buffer. Complex numbers give their magnitudes.
 * @param {Entry} entry
 * @param {Box} box
 * @param {ArrayBuffer} buffer
 * @returns {Loaded}
 */
function unpack(entry, box, buffer) {
  const [Type, isComplex, channels] = [elementTypes[entry.dtype], entry.dtype.startsWith("complex"), entry.isColor ? 3 : 1];
  const count = box.slices * channels * box.height * box.width;
  const stored = new Type(buffer.slice(-count * Type.BYTES_PER_ELEMENT * (isComplex ? 2 : 1)));
  const plain = stored instanceof BigInt64Array || stored instanceof BigUint64Array ? Float64Array.from({ length: count }, (_, i) => Number(stored[i])) : stored;
  const values = isComplex ? Float64Array.from({ length: count }, (_, i) => Math.hypot(plain[2 * i], plain[2 * i + 1])) : plain;
  return { ...box, entry, channels, values, file: buffer.byteLength === entry.bytes ? new Blob([buffer]) : undefined };
}

/**
 * Gives as much of an array as can be had, or nothing if its file has gone.
 * @param {Entry} entry
 * @returns {Promise<Loaded | undefined>}
 */
export async function load(entry) {
  if (!isWholeInPage(entry) && hasWhole(entry)) {
    const buffer = await (opened.get(entry.path)?.arrayBuffer().catch(() => undefined) ?? runScript(entry.script ?? ""));
    if (buffer?.byteLength === entry.bytes) return unpack(entry, wholeBox(entry), buffer);
  }
  return entry.part && unpack(entry, entry.part, decode(entry.part.data));
}

/**
 * An element, or undefined outside the box.
 * @param {Loaded} a
 * @param {number} slice
 * @param {number} channel
 * @param {number} y
 * @param {number} x
 */
export function valueAt(a, slice, channel, y, x) {
  // A single image stands for every slice of the other result.
  const [z, row, column] = [a.slices === 1 && a.slice === 0 ? 0 : slice - a.slice, y - a.top, x - a.left];
  if (z < 0 || z >= a.slices || row < 0 || row >= a.height || column < 0 || column >= a.width) return undefined;
  return a.values[((z * a.channels + Math.min(channel, a.channels - 1)) * a.height + row) * a.width + column];
}

/**
 * B less A where both have elements; of colours, the difference that is largest.
 * @param {Loaded} a
 * @param {Loaded} b
 * @param {number} slice
 * @returns {Loaded}
 */
export function difference(a, b, slice) {
  const box = a.height * a.width < b.height * b.width ? a : b;
  const values = new Float64Array(box.height * box.width);
  for (let i = 0; i < values.length; i++) {
    const [y, x] = [box.top + Math.floor(i / box.width), box.left + (i % box.width)];
    for (let channel = 0; channel < Math.max(a.channels, b.channels); channel++) {
      const gap = (valueAt(b, slice, channel, y, x) ?? Number.NaN) - (valueAt(a, slice, channel, y, x) ?? Number.NaN);
      if (Number.isNaN(gap) || Math.abs(gap) > Math.abs(values[i])) values[i] = gap;
    }
  }
  return { ...box, slice, slices: 1, channels: 1, values, entry: { ...b.entry, dtype: "float32", isLabels: false }, file: undefined };
}

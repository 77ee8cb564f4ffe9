// One search, which narrows every table of entries.

/** @import { Sheet } from "./sheet.js" */
import { element } from "../page/dom.js";

/** Letters that are typed as others, though Unicode does not see them as accented. */
const PLAIN_LETTERS = new Map(
  Object.entries({ ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" }),
);

export const searchBox = element("input", {
  type: "search",
  placeholder: "Find an entry",
  "aria-label": "Find an entry",
});

/** Punctuation, and the letters and accents that stand in for an apostrophe. */
const UNTYPED = /[\p{P}`ʻʼ]/gu;

/** @param {string} text */
function plainWords(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
  const plain = [...bare].map((letter) => PLAIN_LETTERS.get(letter) ?? letter).join("");
  return plain.split(/[\s,_]+/).map((word) => word.replace(UNTYPED, ""));
}

/**
 * Keeps the rows whose name holds every word of the search, in any order.
 * @template {{ name: string }} Row
 * @param {Sheet<Row>} sheet
 */
export function applySearch(sheet) {
  const wanted = plainWords(searchBox.value);
  sheet.narrow(({ name }) => {
    const joined = plainWords(name).join("");
    return wanted.every((word) => joined.includes(word));
  }, `No name here fits “${searchBox.value.trim()}”.`);
}

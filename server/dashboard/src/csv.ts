// Saves rows as a file for a spreadsheet.
import { unparse } from "papaparse";

export type Cell = string | number | undefined;

/** Text that a spreadsheet would run, or that would lose its first character there. */
const FORMULA = /^[\s=+\-@＝＋－＠']/;
/** An id that a spreadsheet would take for a number and alter: it keeps 15 digits, and no first 0. */
const ALTERED_NUMBER = /^(0\d+|\d{16,}|\d+e\d+)$/i;
/** Where a spreadsheet that splits at semicolons, tabs or line ends could begin another cell. */
const BREAK = /\p{Cc}|;($|[\s"=+\-@＝＋－＠'])/u;
/** Without it, Excel reads UTF-8 as the local code page. */
const BYTE_ORDER_MARK = "\uFEFF";

/** Writes text as the command line's exports do, so that one rule decodes both. */
function asText(text: string): string {
  if (BREAK.test(text)) return `'json:${JSON.stringify(text).replaceAll(";", "\\u003b")}`;
  return FORMULA.test(text) || ALTERED_NUMBER.test(text) ? `'${text}` : text;
}

export function saveCsv(name: string, rows: Cell[][]) {
  const cells = rows.map((row) =>
    row.map((cell) => (typeof cell === "string" ? asText(cell) : cell)),
  );
  saveCsvText(name, `${unparse(cells)}\r\n`);
}

export function saveCsvText(name: string, text: string) {
  const parts = text.startsWith(BYTE_ORDER_MARK) ? [text] : [BYTE_ORDER_MARK, text];
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  link.download = `${name}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}

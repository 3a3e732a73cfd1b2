// Saves rows as a file for a spreadsheet.
import { unparse } from "papaparse";

export type Cell = string | number | undefined;

/** Text that a spreadsheet would run. It is written after an apostrophe. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;
/** Without it, Excel reads UTF-8 as the local code page. */
const BYTE_ORDER_MARK = "\uFEFF";

export const saveCsv = (name: string, rows: Cell[][]) =>
  saveCsvText(name, `${unparse(rows, { escapeFormulae: FORMULA })}\r\n`);

export function saveCsvText(name: string, text: string) {
  const parts = text.startsWith(BYTE_ORDER_MARK) ? [text] : [BYTE_ORDER_MARK, text];
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  link.download = `${name}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}

// Saves rows as a file for a spreadsheet.
import { unparse } from "papaparse";

export type Cell = string | number | undefined;

/** Text that a spreadsheet would run. It is written after an apostrophe. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;
/** Without it, Excel reads UTF-8 as the local code page. */
const BYTE_ORDER_MARK = "\uFEFF";

export function saveCsv(name: string, rows: Cell[][]) {
  const text = unparse(rows, { escapeFormulae: FORMULA });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, text, "\r\n"], { type: "text/csv" }));
  link.download = `${name}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}

// The one call that is used. The published types would bring in Node's globals.
declare module "papaparse" {
  export function unparse(rows: unknown[][]): string;
}

// Puts the report's code, style and icon inside its page, and their hashes in its policy.
// Usage: node inline.js TEMPLATE SITE, which writes SITE/report.html.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { argv } from "node:process";

const [template, site] = argv.slice(2);
const read = (name) => readFileSync(join(site, name), "utf8");
const hash = (text) => `sha256-${createHash("sha256").update(text).digest("base64")}`;

// esbuild has escaped whatever could end either element.
const [script, style] = [read("report.js"), read("report.css")];
const parts = {
  script: `<script>${script}</script>`,
  style: `<style>${style}</style>`,
  scriptHash: hash(script),
  styleHash: hash(style),
  icon: `data:image/svg+xml,${encodeURIComponent(read("icon.svg"))}`,
};
writeFileSync(
  join(site, "report.html"),
  readFileSync(template, "utf8").replace(/\{(\w+)\}/g, (_, name) => parts[name]),
);

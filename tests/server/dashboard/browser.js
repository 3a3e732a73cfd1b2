// A page in the system's headless Chromium or, if TEST_BROWSER is firefox-esr, its Firefox.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { env } from "node:process";

// Unlike import, require looks in NODE_PATH, which names the build's packages.
const playwright = createRequire(import.meta.url)("playwright-core");
// Playwright's usual Firefox driver needs a patched browser. This one speaks WebDriver BiDi.
const DRIVERS = { chromium: playwright.chromium, "firefox-esr": playwright._bidiFirefox };

/** Adds to `faults` each script error, breach of the policy, and request outside the URL `home`. */
export async function openBrowser(home, faults) {
  const program = env.TEST_BROWSER ?? "chromium";
  const executablePath = execFileSync("which", [program], { encoding: "utf8" }).trim();
  const browser = await DRIVERS[program].launch({ executablePath });
  const page = await browser.newPage();
  if (program !== "chromium") {
    // The driver waits for a load that never comes when only the fragment changes.
    const goto = page.goto.bind(page);
    const document = (url) => url.split("#")[0];
    page.goto = (url) =>
      url.includes("#") && document(url) === document(page.url())
        ? page.evaluate((url) => globalThis.location.assign(url), url)
        : goto(url);
  }
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  page.on("request", (request) => request.url().startsWith(home) || faults.push(request.url()));
  return { browser, page };
}

import { runViewer } from './viewer.js';
import type { ReportData } from './report-data.js';

const STYLE = `
:root { color-scheme: light dark; --line: #8884; --dim: #7b828c; --kept: #1a8f4a; --reverted: #b8790a; --failed: #d6333f; --accent: #2f6fed }
* { box-sizing: border-box }
body { margin: 0; height: 100vh; font: 14px/1.45 system-ui, sans-serif; display: grid; grid-template: auto auto minmax(0, 1fr) / minmax(320px, 34%) minmax(0, 1fr) }
header { grid-column: 1 / -1; padding: 10px 16px 0 }
h1 { margin: 0; font-size: 14px; overflow-wrap: anywhere }
h2 { margin: 0; font-size: 15px; overflow-wrap: anywhere }
p { margin: 2px 0; color: var(--dim) }
#omitted { color: var(--reverted) }
#chart { grid-column: 1 / -1; width: 100%; height: 120px; border-bottom: 1px solid var(--line); cursor: crosshair }
nav { display: flex; flex-direction: column; border-right: 1px solid var(--line) }
#filters { display: flex; gap: 6px; padding: 8px }
#filters * { flex: 1; min-width: 0; font: inherit; padding: 3px 6px }
#tree { overflow: auto; flex: 1 }
.row { display: flex; gap: 7px; padding: 2px 10px; cursor: pointer; white-space: nowrap; content-visibility: auto; contain-intrinsic-size: auto 24px }
.row:hover { background: #8882 }
.row.selected { background: #2f6fed33 }
.row .unit { flex: 1; overflow: hidden; text-overflow: ellipsis; color: var(--dim) }
.row .delta { font-variant-numeric: tabular-nums }
.row .fold { width: 10px; color: var(--dim) }
.kept { color: var(--kept) } .reverted { color: var(--reverted) } .failed { color: var(--failed) } .unchanged { color: var(--dim) }
main { overflow: auto; padding: 10px 16px }
pre { margin: 8px 0; font: 12px/1.5 ui-monospace, monospace }
pre div { white-space: pre-wrap; overflow-wrap: anywhere; padding: 0 6px }
.added { background: #2ea04326 } .removed { background: #f8514926 } .hunk { color: var(--dim); background: #8881; margin-top: 4px }
.value { cursor: pointer; color: var(--accent) }
.value.lit { background: #ffd33d; color: #000; border-radius: 2px }
summary { cursor: pointer; color: var(--dim) }`;

/** The data is JSON without a `<`, and the viewer only ever sets text, so nothing from the IR can become markup. */
export function renderPage(data: ReportData): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Pipeline history</title>
<style>${STYLE}</style>
<header><h1 id="title"></h1><p id="summary"></p><p id="omitted"></p></header>
<canvas id="chart" role="img" aria-label="The module's cost after each step"></canvas>
<nav>
<div id="filters"><input id="unit" type="search" placeholder="Function" aria-label="Function"><select id="pass" aria-label="Pass"></select><select id="outcome" aria-label="Outcome"></select></div>
<div id="tree" role="tree"></div>
</nav>
<main>
<h2 id="step"></h2><p id="reason"></p>
<p>&larr; &rarr; step back and forward &middot; &uarr; &darr; skip inner steps &middot; click a value to see its uses</p>
<details><summary id="event-count"></summary><pre id="events"></pre></details>
<pre id="diff"></pre>
</main>
<script id="data" type="application/json">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>
<script>
const __name = (named) => named; // Some compilers wrap functions in this.
(${runViewer})(JSON.parse(document.getElementById('data').textContent));
</script>
</html>
`;
}

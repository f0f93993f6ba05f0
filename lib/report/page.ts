import viewer from '#viewer';
import type { ReportData } from './report-data.js';

/** What a page takes besides its data. */
export const BYTES_OF_VIEWER = viewer.script.length + viewer.style.length;

/** The data is JSON without a `<`, and the viewer only ever sets text, so nothing from the IR can become markup. */
export function renderPage(data: ReportData): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Pipeline history</title>
<style>${viewer.style}</style>
<body>
<noscript>This page needs JavaScript.</noscript>
<script id="data" type="application/json">${toJson(data)}</script>
<script>${viewer.script}</script>
</body>
</html>
`;
}

/** A value as the page holds it. */
export function toJson(value: unknown): string {
  return JSON.stringify(value).replaceAll('<', '\\u003c');
}

import { runPipeline } from '../../lib/index.js';
import { HistoryReport } from '../../lib/report/index.js';
import { History } from '../../lib/report/viewer/history.js';

/** The run as the viewer of this page sees it. */
export const historyIn = (html) => new History(JSON.parse(/<script id="data"[^>]*>(.*)<\/script>/.exec(html)[1]));

export function record(program, pipeline, options = {}) {
  const report = new HistoryReport(program, options);
  const result = runPipeline(program, pipeline, { observers: [report] });
  const html = report.html();
  return { html, history: historyIn(html), result };
}

/** The texts before and after each edit of an attempt. */
export const textsOf = (history, { edits }) =>
  edits.map(({ before, after }) => [before, after].map((version) => history.linesOf(version).join('\n')));

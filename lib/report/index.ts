/**
 * The history page, which shows what a pipeline did.
 * @module rewind-ir/report
 */

export { HistoryReport, type ReportOptions } from './history-report.js';

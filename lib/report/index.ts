export { HistoryReport, type ReportOptions } from './history-report.js';

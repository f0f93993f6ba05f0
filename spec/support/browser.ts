import { chromium } from 'playwright-core';
import { output } from './tools.js';

export const CHROMIUM = process.env.CHROMIUM ?? 'chromium';

/** Runs `work` with a page of the system's Chromium, and fails on any script error or request to the network. */
export async function withPage(work) {
  const browser = await chromium.launch({ executablePath: output('which', [CHROMIUM]).trim() });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('request', (request) => request.url().startsWith('file:') || faults.push(request.url()));
    await work(page);
    if (faults.length > 0) throw new Error(faults.join('\n'));
  } finally {
    await browser.close();
  }
}

import { chromium } from 'playwright-core';
import { output } from './tools.js';

export const CHROMIUM = process.env.CHROMIUM ?? 'chromium';

const launch = () => chromium.launch({ executablePath: output('which', [CHROMIUM]).trim() });

/** Runs `work` with a page of the system's Chromium, and fails on any script error or request to the network. */
export async function withPage(work) {
  const browser = await launch();
  try {
    await watched(await newPage(browser), work);
  } finally {
    await browser.close();
  }
}

/** A `withPage` for the specs of the calling `describe`, which share one tab, since starting a browser is slow. */
export function sharedPage() {
  let browser, page;
  after(() => browser?.close());
  return async (work) => {
    browser ??= await launch();
    page ??= await newPage(browser);
    await page.goto('about:blank');
    await page.setViewportSize(VIEWPORT);
    await page.emulateMedia({ colorScheme: 'light' });
    await watched(page, work);
  };
}

const VIEWPORT = { width: 1280, height: 720 };
const newPage = (browser) => browser.newPage({ viewport: VIEWPORT });

async function watched(page, work) {
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('request', (request) => request.url().startsWith('file:') || faults.push(request.url()));
  try {
    await work(page);
  } finally {
    await page.removeAllListeners();
  }
  if (faults.length > 0) throw new Error(faults.join('\n'));
}

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { guardAgainstSignals, withCleanUpAtEnd } from './interrupt.js';

/**
 * Gives `work` a new private folder, and removes it afterwards, or when the process ends. Signals wait for synchronous
 * code while the folder exists, so keep it for one run of a tool, and run no pass meanwhile.
 */
export function withTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  return guardAgainstSignals(async (ending) => {
    const { folder, remove } = makeFolder();
    ending.addEventListener('abort', remove);
    try {
      return await work(folder);
    } finally {
      remove();
    }
  });
}

/** The same, for a folder that outlasts a signal which the program survives. */
export function withLastingFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const { folder, remove } = makeFolder();
  return withCleanUpAtEnd(remove, () => work(folder)).finally(remove);
}

function makeFolder(): { folder: string; remove: () => void } {
  const folder = mkdtempSync(join(tmpdir(), 'rewind-ir-'));
  // A process that was just killed may still add a file, hence the retries.
  return { folder, remove: () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }) };
}

// Writes a report of each entry's public API to docs/api/. With --check, fails if one differs or an export has no doc comment.
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const scratch = mkdtempSync(join(tmpdir(), 'rewind-ir-api-'));

for (const [path, { types }] of Object.entries(exports).filter(([, entry]) => entry.types)) {
  const name = `${path === '.' ? 'core' : path.slice(2)}.api.md`;
  const config = ExtractorConfig.prepare({
    packageJsonFullPath: resolve('package.json'),
    configObject: {
      projectFolder: resolve('.'),
      mainEntryPointFilePath: resolve(types),
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: { compilerOptions: { module: 'nodenext', lib: ['es2023', 'esnext.disposable'], types: [] } },
      },
      apiReport: { enabled: true, reportFileName: name, reportFolder: resolve('docs/api'), reportTempFolder: scratch },
      messages: {
        extractorMessageReporting: { default: { logLevel: 'none' } },
        tsdocMessageReporting: { default: { logLevel: 'none' } },
      },
    },
  });
  const { succeeded } = Extractor.invoke(config, { localBuild: !process.argv.includes('--check') });
  const faults = readFileSync(join(scratch, name), 'utf8').match(/@public \(undocumented\)\n.*|.*(: |<)any\b.*/g) ?? [];
  for (const fault of faults) console.error(`${name}: ${fault}`);
  if (!succeeded || faults.length > 0) process.exitCode = 1;
}
rmSync(scratch, { recursive: true });

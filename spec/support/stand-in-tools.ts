import { chmodSync, existsSync } from 'node:fs';

/** Makes scripts, in a `scratchFolder`, that stand in for a tool. */
export function standInTools(folder) {
  function script(name, text) {
    const path = folder.write(name, `#!/bin/sh\n${text}\n`);
    chmodSync(path, 0o755);
    return path;
  }

  /** The real tool, after `before` has seen the input in `$input`. Runs on an empty module are not counted. */
  function around(tool, before = '') {
    const path = script(
      `${tool}-wrapper`,
      `input=$(cat)\n[ -z "$input" ] || echo >> '${folder.path('runs')}'\n${before}\nprintf %s "$input" | ${tool} "$@"`,
    );
    return { path, runs: () => (existsSync(folder.path('runs')) ? folder.read('runs').length : 0) };
  }

  return { script, around };
}

import { spawnSync } from 'node:child_process';
import { projectPath } from '../tune/commands.js';

const NATIVE = ['-static', '-Wl,--gc-sections,--icf=all,-O2'];

/** For each target, Clang's best ordinary options for size, and what runs its programs. */
export const TARGETS = {
  m4: {
    machine: ['--target=thumbv7em-none-eabi', '-mcpu=cortex-m4', '-mfloat-abi=soft'],
    linking: NATIVE,
    emulator: ['qemu-arm', '-cpu', 'max'],
  },
  rv32: {
    machine: ['--target=riscv32-unknown-elf', '-march=rv32imc', '-mabi=ilp32'],
    linking: NATIVE,
    emulator: ['qemu-riscv32'],
  },
  a64: { machine: ['--target=aarch64-linux-gnu', '-fno-pic'], linking: NATIVE, emulator: ['qemu-aarch64'] },
  x64: { machine: ['--target=x86_64-linux-gnu', '-fno-pic'], linking: NATIVE, emulator: ['qemu-x86_64'] },
  wasm: { machine: ['--target=wasm32'], linking: ['-Wl,--strip-all,--compress-relocations,-O2'] },
};

/** Runs Clang's link through `rewind-ir link`, and returns what that reported. */
export function linkSmaller(flags, link, cwd) {
  const command = [projectPath('dist/cli/main.js'), 'link', ...flags, '--', 'clang-22', ...link];
  const { status, stderr } = spawnSync(process.execPath, command, { encoding: 'utf8', cwd });
  if (status !== 0) throw new Error(stderr);
  return stderr;
}

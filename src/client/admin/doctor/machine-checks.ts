import { findOnPath } from '../../../project/system/find-program.ts';
import { type Check, critical, ok } from './check.ts';

export const MACHINE_CHECKS: Check[] = [
  {
    name: 'Node',
    run() {
      const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
      // pawl needs a Node that can `require` an ES module.
      const fits = major > 22 || (major === 22 && minor >= 13) || (major === 20 && minor >= 19);
      return fits ? ok(process.version) : critical(`${process.version} is too old. Install 20.19, or 22.13 or later.`);
    },
  },
  {
    name: 'OS',
    run: () =>
      process.platform === 'linux' || process.platform === 'darwin'
        ? ok(`${process.platform} ${process.arch}`)
        : critical(`${process.platform} is not supported. Use Linux, macOS or WSL.`),
  },
  {
    name: 'Bun',
    run: ({ env }) => ok(findOnPath('bun', env) ?? 'not on PATH, so TypeScript executors run on Node'),
  },
];

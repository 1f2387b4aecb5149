import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { shellCommand } from '../../src/protocol/shell-command.ts';
import { eventually } from './eventually.ts';
import type { TestProject } from './project.ts';

/** Runs `pawl` in a pseudo-terminal, with its result going to record.json. The `script` of macOS takes other options. */
export const inTerminal = (project: TestProject, ...args: string[]) => openTerminal(project, args, '> record.json');

/** The same, with its result on the terminal too. */
export const onScreen = (project: TestProject, ...args: string[]) => openTerminal(project, args);

function openTerminal(project: TestProject, args: string[], redirection = '') {
  const command = `exec ${shellCommand('node', resolve('bin/pawl.js'), ...args)} ${redirection}`;
  const env = { ...project.env, TERM: 'xterm', SHELL: '/bin/sh' };
  const child = spawn('script', ['-qefc', command, '/dev/null'], { cwd: project.root, env });
  onTestFinished(() => void child.kill('SIGKILL'));
  let unread = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    unread += text;
  });
  return {
    exit: once(child, 'close').then(([code]) => code),
    async after(shown: RegExp, keys = '') {
      await eventually(() => expect(unread).toMatch(shown));
      unread = unread.replace(new RegExp(`^[^]*?${shown.source}`), '');
      child.stdin.write(keys);
    },
  };
}

import { join } from 'node:path';
import type { Project } from './project.ts';

export const databaseFile = (project: Project) => join(project.stateDir, 'temporal.db');

export const socketFolder = (project: Project) => join(project.stateDir, 'supervisor');

export const logFile = (project: Project, name: 'supervisor' | 'server' | 'worker' | 'practice') =>
  join(project.stateDir, 'logs', `${name}.log`);

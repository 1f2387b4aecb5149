import type { Project } from '../../../project/folder/project.ts';

/** One line of `pawl doctor`. Unless all is well, `detail` names the cause and the next step. */
export interface Finding {
  status: 'ok' | 'warning' | 'critical';
  name: string;
  detail: string;
}

export interface CheckContext {
  project: Project;
  /** The environment over the project's `.env`. */
  env: Record<string, string>;
  checkCdp: boolean;
}

export interface Check {
  name: string;
  /** A finding is listed under the check's name unless it has its own. An error is a critical finding. */
  run(context: CheckContext): Verdict | Verdict[] | Promise<Verdict | Verdict[]>;
}

export type Verdict = Omit<Finding, 'name'> & { name?: string };

export const ok = (detail: string): Verdict => ({ status: 'ok', detail });
export const warning = (detail: string): Verdict => ({ status: 'warning', detail });
export const critical = (detail: string): Verdict => ({ status: 'critical', detail });

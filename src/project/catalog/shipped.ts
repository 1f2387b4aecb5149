import { join } from 'node:path';
import type { Project } from '../folder/project.ts';

/** The folder in a project that `pawl init` copies the shipped workflows to, apart from the user's own. */
export const SHIPPED_FOLDER = 'definitions/shipped';

export const isShipped = ({ root }: Project, file: string) => file.startsWith(join(root, SHIPPED_FOLDER, '/'));

/** The shipped pipelines' profiles are YAML files among the definitions, but are no workflows. */
export const shippedProfiles = ({ root }: Project) => join(root, SHIPPED_FOLDER, 'profiles');

import { shellCommand } from './shell-command.ts';

/** What follows now that a person has settled an unknown key, for those who go on by typing. */
export function afterResolving({ outlook, retry }: { outlook: string[]; retry?: string }): string {
  const said = outlook.join(' ');
  return retry ? `${said} To go on: \`${shellCommand('pawl', 'retry', retry)}\`.` : said;
}

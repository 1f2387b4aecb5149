// The process that serves the practice sites. Its argument is the folder for their state.
import { startSites } from './start-sites.ts';

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Name the folder that holds the state of the sites.');
const { index } = await startSites(folder);
console.log(`The practice sites are ready at ${index}`);

/** For a person who must use a headless Chrome. */
export const adviceWithoutWindow = (cdpPort: number) =>
  'That Chrome has no window. To see the page in your everyday Chrome, ' +
  `open chrome://inspect, add 127.0.0.1:${cdpPort} under Configure, and click "inspect".`;

/**
 * Tells this process's time zone from another's. A schedule without `timezone` means the command's, while a worker keeps
 * the one that it started in. Asking `Intl` for the zone's name would take a command longer than its errand.
 */
export const zoneHint = () => `${process.env.TZ ?? ''} ${new Date().getTimezoneOffset()}`;

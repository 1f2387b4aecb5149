/** The zone's name as Temporal spells it; undefined if there is no such zone. */
export function canonicalZone(zone: string): string | undefined {
  // Intl also takes offsets, and abbreviations such as "PST", which Temporal refuses.
  if (!/^(utc|gmt|[a-z]+\/.+)$/i.test(zone)) return undefined;
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: zone }).resolvedOptions();
    // Intl answers "Asia/Calcutta" for "Asia/Kolkata", so a name that is well spelt stays.
    return timeZone.toLowerCase() !== zone.toLowerCase() && /^[A-Z][a-z]+\/[A-Z][a-z]/.test(zone) ? zone : timeZone;
  } catch {
    return undefined;
  }
}

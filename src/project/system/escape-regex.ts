/** A regex's source that matches this very text, under the `u` flag too. */
export const escapeRegex = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

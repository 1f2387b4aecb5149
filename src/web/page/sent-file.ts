import type { SentFile } from '../../client/console/question-files.ts';

/** A file that the user chose, as a request carries it. */
export function toSentFile(file: File, slot?: string): Promise<SentFile> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, slot, base64: String(reader.result).split(',')[1] ?? '' });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

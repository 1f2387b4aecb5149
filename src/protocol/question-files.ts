/** The files that go with a question. Paths are absolute. */
export interface QuestionFiles {
  /** The files to look at before answering. */
  shown: { path: string; label: string }[];
  /** Present if an answer can bring files. */
  upload?: Upload;
}

/** Types are media types, such as `application/pdf` or `image/*`; an empty list allows any. */
export interface Upload {
  /** Where the files are put. */
  folder: string;
  /** If given, the answer needs exactly these files. */
  slots?: { name: string; types: string[] }[];
  types?: string[];
  maxCount?: number;
  maxBytes?: number;
  maxTotalBytes?: number;
}

/** A file that comes with an answer. */
export interface AnswerFile {
  path: string;
  /** The slot that it fills, or its name once it is stored. Default: its own name. */
  name?: string;
}

export const isPlainFileName = (name: string) => /^[^/\\\0]+$/.test(name) && name !== '.' && name !== '..';

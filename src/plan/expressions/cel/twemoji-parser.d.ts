declare module 'twemoji-parser' {
  export function parse(text: string): { indices: [number, number] }[];
}

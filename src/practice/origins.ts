/** Where each site listens, such as `http://127.0.0.1:41000`. */
export type Origins = Record<'index' | 'huggingface' | 'x' | 'linkedin' | 'model', string>;

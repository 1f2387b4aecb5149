export interface Budget {
  usd?: number;
  tokens?: number;
  steps?: number;
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** Null when the price of a model is not known. */
  usd: number | null;
}

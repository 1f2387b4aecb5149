import type { Response, ResponseOutputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import type { Gatherer, Piece } from '../watch-stream.ts';

/** The last event of a response's stream has the whole response, so the others only show progress. */
export class ResponseGatherer implements Gatherer<ResponseStreamEvent> {
  readonly #items: ResponseOutputItem[] = [];
  #whole?: unknown;

  add(event: ResponseStreamEvent): Piece {
    switch (event.type) {
      case 'response.output_text.delta':
        return { text: event.delta };
      case 'response.reasoning_text.delta':
      case 'response.reasoning_summary_text.delta':
        return { thinking: event.delta };
      case 'response.output_item.added':
        return { calls: event.item.type === 'function_call' };
      case 'response.output_item.done':
        this.#items.push(event.item);
        return {};
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
        this.#whole = this.#filled(event.response);
        return {};
      case 'error':
        this.#whole = { error: event };
        return {};
      default:
        return {};
    }
  }

  whole(): unknown {
    return this.#whole;
  }

  /** Some endpoints do not repeat the items that they have sent. */
  #filled(response: Response): Response {
    return response.output?.length ? response : { ...response, output: this.#items };
  }
}

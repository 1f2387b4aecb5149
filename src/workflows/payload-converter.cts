// CommonJS, because the SDK loads a converter with `require`.
import common = require('@temporalio/common');

const encoder = new TextEncoder();
const decoder = new TextDecoder();
const metadata = { encoding: encoder.encode('json/plain') };

/** Writes the same bytes as the SDK's own, whose UTF-8 is done in JavaScript and is slow on large values. */
class NativeJsonConverter extends common.JsonPayloadConverter {
  override toPayload(value: unknown): common.Payload | undefined {
    const json = JSON.stringify(value);
    return json === undefined ? undefined : { metadata: { ...metadata }, data: encoder.encode(json) };
  }

  override fromPayload<T>({ data }: common.Payload): T {
    return JSON.parse(decoder.decode(data ?? undefined));
  }
}

export = {
  payloadConverter: new common.CompositePayloadConverter(
    new common.UndefinedPayloadConverter(),
    new common.BinaryPayloadConverter(),
    new NativeJsonConverter(),
  ),
};

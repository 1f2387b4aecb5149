import { createHash } from 'node:crypto';
import { crc32, deflateSync } from 'node:zlib';

const [WIDTH, HEIGHT] = [240, 126];
const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');
/** Eight bits a channel, RGB, no interlacing. */
const FORMAT = Buffer.from([8, 2, 0, 0, 0]);

/** A PNG of stripes, in colours of the paper's own. */
export function thumbnail(paperId: string): Buffer {
  const colours = createHash('sha256').update(paperId).digest();
  const rows = Array.from({ length: HEIGHT }, (_, y) => {
    const stripe = Math.floor(y / 21) * 3;
    return Buffer.concat([Buffer.alloc(1), Buffer.alloc(WIDTH * 3, colours.subarray(stripe, stripe + 3))]);
  });
  return Buffer.concat([
    SIGNATURE,
    chunk('IHDR', Buffer.concat([uint32(WIDTH), uint32(HEIGHT), FORMAT])),
    chunk('IDAT', deflateSync(Buffer.concat(rows))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

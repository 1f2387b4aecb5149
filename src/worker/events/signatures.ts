import { createHash, createHmac } from 'node:crypto';
import { Webhook, WebhookVerificationError } from 'standardwebhooks';
import { orUndefined } from '../../protocol/errors.ts';
import type { WebhookSetting } from '../../protocol/events.ts';
import { isSameSecret } from '../../protocol/is-same-secret.ts';

export interface Delivery {
  /** By their names in lower case. */
  headers: Record<string, string>;
  body: Buffer;
}

/** How one kind of sender shows that it knows the secret. */
interface Scheme {
  /** The header without which the body is not worth reading. */
  header: string;
  /** Why the delivery is not to be trusted; undefined if it is. */
  fault(delivery: Delivery, secret: string): string | undefined;
  /** What a repeat is known by, unless the definition has a `key`. */
  key(delivery: Delivery): string | undefined;
  /** Completes "The secret …", if it cannot serve. */
  flawIn?(secret: string): string | undefined;
}

const hmac = (body: Buffer, secret: string) => createHmac('sha256', secret).update(body).digest('hex');
const bodyKey = (body: Buffer) => createHash('sha256').update(body).digest('hex').slice(0, 32);

function unlessSame(given: string | undefined, wanted: string): string | undefined {
  return isSameSecret(given ?? '', wanted) ? undefined : 'It does not fit the secret.';
}

export const SCHEMES: Record<WebhookSetting['signature'], Scheme> = {
  bearer: {
    header: 'authorization',
    fault: ({ headers }, secret) => unlessSame(/^bearer +(.*)$/i.exec(headers.authorization ?? '')?.[1], secret),
    key: ({ headers }) => headers['idempotency-key'] || undefined,
  },
  standard: {
    header: 'webhook-signature',
    fault({ headers, body }, secret) {
      try {
        new Webhook(secret).verify(body, headers, { jsonParse: false });
        return undefined;
      } catch (error) {
        if (error instanceof WebhookVerificationError) return `${error.message}.`;
        throw error;
      }
    },
    key: ({ headers }) => headers['webhook-id'],
    flawIn: (secret) => (orUndefined(() => new Webhook(secret)) ? undefined : 'is not "whsec_" and then base64'),
  },
  github: {
    header: 'x-hub-signature-256',
    fault: ({ headers, body }, secret) => unlessSame(headers['x-hub-signature-256'], `sha256=${hmac(body, secret)}`),
    key: ({ headers, body }) => headers['x-github-delivery'] || bodyKey(body),
  },
  gitea: {
    header: 'x-gitea-signature',
    fault: ({ headers, body }, secret) => unlessSame(headers['x-gitea-signature'], hmac(body, secret)),
    // Gitea gives a replay a new delivery id.
    key: ({ body }) => bodyKey(body),
  },
};

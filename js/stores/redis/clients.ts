// The three client libraries, behind one shape.
import { ignore, within } from '../../deadline';
import { surviveErrors } from '../survive-errors';

/** A client or a cluster from `redis` or `ioredis`, or a client from `@upstash/redis`. */
export interface RedisClient {
  eval(...args: never[]): unknown;
}

export interface Link {
  run(script: string, keys: string[], args: string[]): Promise<unknown>;
  /** Makes each connection that does not answer in this time connect anew. */
  recover(timeoutMs: number): void;
}

interface Client {
  eval(...args: unknown[]): Promise<unknown>;
  ping(): Promise<unknown>;
  on(event: string, listener: () => void): unknown;
}

interface Ioredis extends Client {
  nodes?(): Ioredis[];
  status: string;
  stream?: { bytesRead: number; destroy(): void };
  commandQueue: { shift(): { command: { reject(error: Error): void } } | undefined };
}

interface NodeRedis extends Client {
  masters?: { client?: NodeRedis }[];
  isOpen: boolean;
  connect(): Promise<unknown>;
  destroy?(): void;
  disconnect(): Promise<void>;
}

const links = new WeakMap<object, Link>();

export function linkTo(client: RedisClient): Link {
  if (typeof client?.eval !== 'function') {
    throw new TypeError(
      'redisStore needs a client or a cluster from `redis` or `ioredis`, or a client from `@upstash/redis`. If connect() gave a promise, await it.',
    );
  }
  if (!links.has(client)) links.set(client, newLink(client as Client));
  return links.get(client)!;
}

function newLink(client: Client): Link {
  // Upstash speaks HTTP, so it has no connection to go silent.
  if ('createScript' in client)
    return { run: async (script, keys, args) => client.eval(script, keys, args), recover: ignore };
  surviveErrors(client);
  return 'defineCommand' in client
    ? ioredis(client as Client as Ioredis)
    : nodeRedis(client as NodeRedis);
}

function ioredis(client: Ioredis): Link {
  return {
    run: async (script, keys, args) => client.eval(script, keys.length, ...keys, ...args),
    recover: recovery({
      nodes: () => client.nodes?.() ?? [client],
      heard: (node) => node.stream?.bytesRead,
      reconnect(node) {
        // It would send these again, and the server may have run them: the app's own would run twice.
        for (let sent; node.status === 'ready' && (sent = node.commandQueue.shift());)
          sent.command.reject(new Error('The connection to Redis went silent, and was closed.'));
        node.stream?.destroy();
      },
    }),
  };
}

function nodeRedis(client: NodeRedis): Link {
  // While it is retrying by itself, a restart would only fail the commands that the app has queued.
  let isRetrying = false;
  client.on?.('reconnecting', () => (isRetrying = true));
  client.on?.('connect', () => (isRetrying = false));
  let answers = 0;
  return {
    async run(script, keys, args) {
      const result = await client.eval(script, { keys, arguments: args });
      answers++;
      return result;
    },
    recover: recovery({
      nodes: () => client.masters?.flatMap((master) => master.client ?? []) ?? [client],
      // It hides its socket, and in a cluster which node has answered.
      heard: (node) => (node === client ? answers : undefined),
      async reconnect(node) {
        if (!node.isOpen || isRetrying) return;
        await (node.destroy ?? node.disconnect).call(node);
        // A handshake that was under way must see that it is closed, or it would start again too.
        await new Promise((resolve) => setTimeout(resolve));
        await node.connect();
      },
    }),
  };
}

interface Connections<Node> {
  nodes(): Node[];
  /** A count that grows while answers arrive. */
  heard(node: Node): number | undefined;
  reconnect(node: Node): unknown;
}

/** Asks first, so that a slow server or another node's fault costs no healthy connection. */
function recovery<Node extends Client>({
  nodes,
  heard,
  reconnect,
}: Connections<Node>): Link['recover'] {
  /** The ping that each node has yet to answer. One is enough, and more would pile up. */
  const pings = new WeakMap<Node, Promise<unknown>>();
  let isChecking = false;

  async function check(node: Node, timeoutMs: number): Promise<void> {
    if (!pings.has(node))
      pings.set(
        node,
        node
          .ping()
          .catch(ignore)
          .finally(() => pings.delete(node)),
      );
    const before = heard(node);
    try {
      await within(timeoutMs, pings.get(node));
    } catch {
      // The ping may only be at the end of a long queue.
      if (heard(node) === before) Promise.resolve(reconnect(node)).catch(ignore);
    }
  }

  return (timeoutMs) => {
    if (isChecking) return;
    isChecking = true;
    void Promise.allSettled(nodes().map((node) => check(node, timeoutMs))).then(
      () => (isChecking = false),
    );
  };
}

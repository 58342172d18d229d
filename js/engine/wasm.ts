// The core as WebAssembly. An instance is thrown away after a trap, which may have left its memory
// in any state, so each object remembers the call that made it and repeats that in the next one.
import type { Binding } from './binding';
import { WasmInstance, type Answer, type MethodNumbers } from './wasm-instance';

/** Memory never shrinks, so an instance that one large body has grown past this is replaced too. */
const MOST_KEPT_BYTES = 32 << 20;
const ROOT = 0;

/** An object of the core. */
interface Handle {
  /** Which instance its methods are in. */
  generation: number;
  methods: MethodNumbers;
}

type Fold = (answer: unknown, ...row: unknown[]) => unknown;

export function wasmBinding(module: object): Binding {
  // A ledger is the one thing that cannot be made again, so each has an instance to itself.
  const ledger: Binding['ledger'] = (capacity) => host(module, Infinity).ledger(capacity);
  return { ...host(module, MOST_KEPT_BYTES), ledger };
}

function host(module: object, mostKeptBytes: number): Binding {
  let current: WasmInstance | undefined;
  let generation = 0;
  // Workers with an old compatibility date have none, and are left to the limit on memory.
  const registry =
    typeof FinalizationRegistry === 'undefined'
      ? undefined
      : new FinalizationRegistry<Handle>((handle) => {
          if (handle.generation === generation)
            for (const it of handle.methods.values()) current?.release(it);
        });

  function discard(): void {
    current = undefined;
    generation++;
  }

  function call(method: number, values: unknown[]): Answer {
    try {
      return (current ??= new WasmInstance(module)).call(method, values);
    } catch (cause) {
      discard();
      throw new Error(
        "hookvouch's WebAssembly ran out of memory, or has a bug. Please report it.",
        { cause },
      );
    }
  }

  function toObject(first: MethodNumbers, remake: () => Answer): object {
    const handle: Handle = { generation, methods: first };
    // Every method holds this, so the core's object lives as long as any of them.
    const owner = {
      call(name: string, values: unknown[]): Answer {
        if (handle.generation !== generation) {
          handle.methods = remake() as MethodNumbers;
          handle.generation = generation;
        }
        return call(handle.methods.get(name)!, values);
      },
    };
    registry?.register(owner, handle);
    const toMethod = (name: string) =>
      function (this: Fold, ...values: unknown[]): unknown {
        const answer = owner.call(name, values);
        if (answer instanceof Map) return toObject(answer, () => owner.call(name, values));
        if (current!.memoryBytes > mostKeptBytes) discard();
        if (typeof answer !== 'object') return answer;
        return answer.reduce<unknown>((soFar, row) => this(soFar, ...row), undefined);
      };
    return Object.fromEntries([...first.keys()].map((name) => [name, toMethod(name)]));
  }

  const root = (): Answer => call(ROOT, []);
  return toObject(root() as MethodNumbers, root) as Binding;
}

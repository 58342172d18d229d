// Bounds the bytes of all the bodies that one receiver holds.

/** One request's share of the budget. */
export interface Hold {
  /** Takes room for this many bytes in all, evicting a larger upload if it must. False: no room. */
  reserve(bytes: number): boolean;
  /** Called on eviction, to let go of the bytes. Only a hold that has one can be evicted. */
  onEvicted?: (() => void) | undefined;
  /** The signature has passed, so it can no longer be evicted. */
  keep(): void;
  release(): void;
}

export interface Budget {
  open(): Hold;
}

interface Room {
  free: number;
  /** The evictable holds, by rank. A fixed number of ranks finds a largest one with no sorting. */
  ranks: (Share[] | undefined)[];
}

export function createBudget(maxBufferedBytes: number): Budget {
  const room: Room = { free: maxBufferedBytes, ranks: [] };
  return { open: () => new Share(room) };
}

const RANKS_A_DOUBLING = 16;

/** Sizes within about 4% of each other share a rank. */
function rankOf(bytes: number): number {
  return Math.floor(Math.log2(bytes) * RANKS_A_DOUBLING);
}

class Share implements Hold {
  private readonly room: Room;
  private bytes = 0;
  private evict: (() => void) | undefined;
  private peers: Share[] | undefined;
  private place = 0;

  constructor(room: Room) {
    this.room = room;
  }

  get onEvicted(): (() => void) | undefined {
    return this.evict;
  }

  set onEvicted(evict: (() => void) | undefined) {
    this.evict = evict;
    this.rank();
  }

  reserve(bytes: number): boolean {
    const more = bytes - this.bytes;
    if (more > this.room.free && !this.evictLargerThan(bytes)) return false;
    this.room.free -= more;
    this.bytes = bytes;
    this.rank();
    return true;
  }

  keep(): void {
    this.onEvicted = undefined;
  }

  release(): void {
    this.keep();
    this.room.free += this.bytes;
    this.bytes = 0;
  }

  /** One is always enough, since it frees more than was asked for. */
  private evictLargerThan(bytes: number): boolean {
    const { ranks } = this.room;
    const highest = ranks.findLastIndex((shares) => shares !== undefined && shares.length > 0);
    if (highest <= rankOf(bytes)) return false;
    const largest = ranks[highest]![0]!;
    const evict = largest.evict!;
    largest.release();
    evict();
    return true;
  }

  private rank(): void {
    if (this.peers !== undefined) {
      const last = this.peers.pop()!;
      if (last !== this) this.peers[(last.place = this.place)] = last;
      this.peers = undefined;
    }
    if (this.evict === undefined || this.bytes === 0) return;
    this.peers = this.room.ranks[rankOf(this.bytes)] ??= [];
    this.place = this.peers.push(this) - 1;
  }
}

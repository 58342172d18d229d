// What every adapter gives the receiver, and the limits on reading it.
import type { Reply } from '../api';
import type { Failure } from '../engine/types';
import { COMPRESSED, tooLarge } from '../receiver/failures';

export interface Upload {
  body: unknown;
  headers: unknown;
  /** Whether the caller may write to the body's memory again, so that it must be copied. */
  isBorrowed?: boolean;
}

export interface Limits {
  maxBodyBytes: number;
  bodyTimeoutMs: number;
}

export type Reading = Upload | Failure;

/** Calls `read` at once, and never rejects. */
export type Receive = (read: (limits: Limits) => Reading | Promise<Reading>) => Promise<Reply>;

type HeaderText = string | null | undefined;

/** Why a body is not worth reading, as far as its headers tell. */
export function refuseUnread(
  length: HeaderText,
  encoding: HeaderText,
  { maxBodyBytes }: Limits,
): Failure | undefined {
  if (Number(length) > maxBodyBytes) return tooLarge(maxBodyBytes);
  return encoding && encoding.trim().toLowerCase() !== 'identity' ? COMPRESSED : undefined;
}

export function joinChunks(chunks: Uint8Array[]): Uint8Array {
  return chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
}

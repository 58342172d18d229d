/**
 * Tells an accounting service of a paid invoice, which can take far longer than a sender waits.
 * A rollback cannot undo this call, so it carries a key by which the service can spot a repeat.
 */
export async function bookInvoice(invoiceId: string, signal: AbortSignal): Promise<void> {
  const url = process.env.ACCOUNTING_URL;
  if (!url) return;
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'idempotency-key': invoiceId },
    body: JSON.stringify({ invoiceId }),
    signal,
  });
  if (!response.ok) throw new Error(`The accounting service answered ${response.status}.`);
}

// The requests with which a sender tests an endpoint, and forgeries of them.
import type { HandshakeDefinition } from '../../definition';
import type { Kit, Probe } from './kit';

export function handshakeName({ when: [first], method }: HandshakeDefinition): string {
  if (first === undefined) return `handshake, ${method ?? 'POST'}`;
  const { equals = '', ...part } = first;
  // A name says more than the field that holds it, but a number does not.
  const subject = /[a-z]/i.test(`${equals}`) ? equals : `${Object.values(part)[0]} ${equals}`;
  return `handshake, ${subject}`.trim();
}

function possible({ definition, account }: Kit): HandshakeDefinition[] {
  return (definition.handshakes ?? []).filter(({ token }) => !token || account.verifyToken);
}

export function untried(kit: Kit): HandshakeDefinition[] {
  return (kit.definition.handshakes ?? []).filter((each) => !possible(kit).includes(each));
}

export function handshakeProbes(kit: Kit): Probe[] {
  return possible(kit).map((handshake) => ({
    name: handshakeName(handshake),
    send: () => kit.shakeHands(handshake),
    fix: 'The sender tests an endpoint with this request. Answer it, and run no handler.',
    // Events reach an endpoint that refuses an unsigned POST, so a strict receiver still works.
    isOnlyWarning: () => handshake.unsigned === true && (handshake.method ?? 'POST') === 'POST',
  }));
}

export function forgedHandshakeProbes(kit: Kit): Probe[] {
  return possible(kit).flatMap((handshake) => [
    {
      name: 'handshake, forged',
      applies: !handshake.unsigned,
      send: () => kit.shakeHands(handshake, { secret: kit.strangerKey() }),
      fix: 'Check the signature before you answer a handshake. If the answer is an HMAC, anyone could have their own text signed.',
    },
    {
      name: 'handshake, wrong token',
      applies: handshake.token !== undefined,
      send: () => kit.shakeHands(handshake, { verifyToken: crypto.randomUUID() }),
      fix: 'Compare the token with the one that you chose before you answer, or anyone can subscribe your endpoint to their app.',
    },
  ]);
}

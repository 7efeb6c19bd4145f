/** What became of a request. */
import type { AnyReply, Status } from './replies';
import type { Name, Request } from './requests';

/**
 * - `success`: it took effect. A registration may still be `waiting` or `entered`.
 * - `refusal`: it changed nothing.
 * - `lapsed`: it took effect when it was sent before, but its places have ended or been passed on.
 * - `undecided`: it may have taken effect, or may yet. Send `request` again.
 */
export type Outcome = 'success' | 'refusal' | 'lapsed' | 'undecided';

interface AnyResult<R> {
  id: string;
  /** The reply's, except that a lapsed `all` or cart is `lapsed`. */
  status: Status | 'lapsed';
  /** If nothing came, it is made up, with the status `silence`. */
  reply: R;
  request: Request & { id: Name };
}

/** `ok` is true only for a success, whose reply `S` has more fields that are certain. */
export type Result<R = AnyReply, S = R> =
  | (AnyResult<S> & { ok: true; outcome: 'success' })
  | (AnyResult<R> & { ok: false; outcome: Exclude<Outcome, 'success'> });

const UNDECIDED_STATUSES = ['silence', 'busy', 'error'];
const ENDED_STATUSES = ['expired', 'cancelled'];
// Those whose caller wants to end up with places.
const TAKING_OPS =
  ['register', 'hold', 'confirm', 'extend', 'change', 'admit', 'set_order', 'confirm_order'];

function hasLapsed(op: string, status: string, reply: AnyReply): boolean {
  const lines = op === 'confirm_order' && 'lines' in reply ? reply.lines : {};
  if (Object.values(lines ?? {}).some(({ quantity }) => !quantity)) return true;
  if (op === 'redeem') return status !== 'redeemed' && status !== 'possible';
  return status === 'lapsed' || status === 'passed_on'
    || (TAKING_OPS.includes(op) && ENDED_STATUSES.includes(status));
}

function outcomeOf(op: string, status: string, reply: AnyReply): Outcome {
  if (UNDECIDED_STATUSES.includes(status)) return 'undecided';
  if ('message' in reply) return 'refusal';
  return hasLapsed(op, status, reply) ? 'lapsed' : 'success';
}

export function resultOf(request: Result['request'], reply: AnyReply): Result {
  const status = 'lapsed' in reply ? 'lapsed' : reply.status;
  const outcome = outcomeOf(request.op ?? 'register', status, reply);
  const fields = { id: String(request.id), status, reply, request } as const;
  return outcome === 'success'
    ? { ok: true, outcome, ...fields }
    : { ok: false, outcome, ...fields };
}

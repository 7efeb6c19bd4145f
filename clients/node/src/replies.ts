/** What the daemon sends. Times are RFC 3339. */
import type { State } from './requests';

export type Status =
  | State | 'ok' | 'free' | 'issued' | 'redeemed' | 'already_redeemed' | 'void'
  | 'invalid' | 'unknown_event' | 'id_conflict' | 'too_late' | 'unknown_registration'
  | 'unknown_code' | 'wrong_state' | 'too_many' | 'not_open' | 'closed' | 'user_limit'
  | 'code_taken' | 'in_use' | 'seat_taken' | 'leaves_lone_seat' | 'full' | 'busy' | 'error'
  // The client's own, for a reply that never came.
  | 'silence';

export interface Reply {
  id?: string | null;
  event?: string;
  status: Status;
  replayed?: true;
  message?: string;
  field?: string;
  state?: State;
  option?: string;
  available?: number | null;
  room?: number | null;
  opens_at?: string | null;
  max_per_user?: number | null;
}

export interface Registration {
  registration?: string;
  user?: string;
  quantity?: number;
  options?: string[];
  data?: unknown;
  expires_at?: string;
  position?: number;
  priority?: number;
  wants?: string[];
  codes?: string[];
  seats?: string[];
  redeemed?: number;
  redeemed_at?: string;
}

export interface RegistrationReply extends Reply, Registration {
  code?: string;
  registrations?: string[];
  most_together?: number;
}

export interface Option {
  capacity: number | null;
  reserved: number;
  reserved_until: string | null;
  opens_at: string | null;
  closes_at: string | null;
  max_per_user: number | null;
  confirmed: number;
  held: number;
  available: number | null;
  room: number | null;
}

export interface EventReply extends Reply {
  capacity?: number | null;
  options?: Record<string, Option>;
  closes_at?: string | null;
  changes_until?: string | null;
  hold_seconds?: number;
  waitlist?: boolean;
  waitlist_order?: 'strict' | 'fill';
  offer_seconds?: number;
  promote_until?: string | null;
  codes?: boolean;
  codes_expire_at?: string | null;
  entries_until?: string | null;
  draw?: 'auto' | 'manual';
  /** The setting, or in a refusal of `block_seats` those that are taken. */
  seats?: boolean | string[];
  no_lone_seats?: boolean;
  case_sensitive?: boolean;
  recount?: boolean;
  confirmed?: number;
  held?: number;
  waiting?: number;
  entered?: number;
  last_change?: number;
  cancelled?: true;
  entries_digest?: string;
  seed?: string;
  added?: number;
  duplicates?: number;
  case_duplicates?: number;
  voided?: number;
}

export interface EraseReply extends Reply {
  erased?: number;
}

/** A refusal has the fields of the step that was refused. */
export interface AllReply<StepReply = RegistrationReply | EventReply> extends RegistrationReply {
  steps?: StepReply[];
  step?: number;
  lapsed?: number[];
}

export type AnyReply = RegistrationReply | EventReply | EraseReply | AllReply;

export interface Notice extends Registration {
  type: 'expired' | 'promoted' | 'cancelled';
  event: string;
  status: State;
  registration: string;
  available: number | null;
  notice: string;
  at: string;
}

interface ChangeOfAnyType {
  event: string;
  number: number;
  cause: string;
  request?: string;
  at: string;
  available: number | null;
}

export interface RegistrationChange extends ChangeOfAnyType {
  type: 'registration';
  registration: string;
  status: State;
  was?: State;
  quantity: number;
  options: string[];
}

export type Change = RegistrationChange | (ChangeOfAnyType & { type: 'event' | 'code' });

// Made by ./dev generate from `headcount schema`. Do not edit.
/** What the daemon sends. Times are RFC 3339. */
import type { State } from './requests';

/** `T`, in which the fields `K` are certain. */
type With<T, K extends keyof T> = T & Required<Pick<T, K>>;
/** Lets the fields that only `T` has be read from a union of `T` and `Other`. */
type Lacking<T, Other> = { [K in Exclude<keyof T, keyof Other>]?: never };

/** 'silence' is the client's own, for a reply that never came. */
export type Status = 'ok' | 'confirmed' | 'held' | 'waiting' | 'cancelled' | 'expired' | 'entered'
  | 'free' | 'issued' | 'redeemed' | 'void' | 'passed_on' | 'possible' | 'already_redeemed'
  | 'invalid' | 'unknown_event' | 'id_conflict' | 'too_late' | 'unknown_registration'
  | 'unknown_code' | 'unknown_order' | 'wrong_state' | 'too_many' | 'not_open' | 'closed'
  | 'user_limit' | 'code_taken' | 'in_use' | 'seat_taken' | 'leaves_lone_seat' | 'full' | 'busy'
  | 'error' | 'silence';

export interface Reply {
  id?: string | null;
  event?: string;
  status: Status;
  replayed?: true;
  truncated?: true;
  message?: string;
  field?: string;
  state?: Status;
  option?: string;
  step?: number;
  available?: number | null;
  room?: number | null;
  opens_at?: string | null;
  max_per_user?: number | null;
}

export interface Registration {
  registration?: string;
  order?: string;
  line?: string;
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
  ticket?: string;
  registrations?: string[];
  most_together?: number;
}

export interface Option {
  available: number | null;
  room: number | null;
  confirmed: number;
  held: number;
  capacity: number | null;
  reserved: number;
  reserved_until: string | null;
  opens_at: string | null;
  closes_at: string | null;
  max_per_user: number | null;
}

export interface EventReply extends Reply {
  redeemed?: number;
  options?: Record<string, Option>;
  seats?: boolean | string[];
  confirmed?: number;
  held?: number;
  waiting?: number;
  entered?: number;
  on_shelf?: number | null;
  incoming?: number;
  short?: number;
  sale?: 'open' | 'not_open' | 'closed' | 'cancelled';
  created?: true;
  last_change?: number;
  cancelled?: true;
  entries_digest?: string;
  seed?: string;
  added?: number;
  duplicates?: number;
  case_duplicates?: number;
  voided?: number;
  removed?: number;
  erased?: number;
  archived?: number;
  capacity?: number | null;
  closes_at?: string | null;
  codes_expire_at?: string | null;
  hold_seconds?: number;
  offer_seconds?: number;
  waitlist?: boolean;
  waitlist_order?: 'strict' | 'fill';
  codes?: boolean;
  case_sensitive?: boolean;
  recount?: boolean;
  changes_until?: string | null;
  promote_until?: string | null;
  entries_until?: string | null;
  draw?: 'auto' | 'manual';
  no_lone_seats?: boolean;
  min_options?: number;
}

export interface AllReply<S = StepReply> extends RegistrationReply {
  steps?: S[];
  lapsed?: number[];
  refused_steps?: number[];
}

export interface OrderLine {
  quantity: number;
  redeemed: number;
  coupon?: true;
  parts: OrderPart[];
}

export interface OrderReply extends RegistrationReply {
  version?: number;
  lines?: Record<string, OrderLine>;
  refused_lines?: string[];
}

export interface Notice extends Registration {
  event: string;
  available: number | null;
  registration: string;
  quantity: number;
  type: 'expired' | 'promoted' | 'cancelled';
  status: State;
  notice: string;
  at: string;
}

export interface AnyChange {
  event: string;
  available: number | null;
  registration?: string;
  order?: string;
  line?: string;
  quantity?: number;
  options?: string[];
  type: 'registration' | 'event' | 'code';
  status?: State;
  at: string;
  number: number;
  cause: string;
  request?: string;
  was?: State;
  before?: string;
  sales?: boolean;
}

export type RegistrationSuccess = With<RegistrationReply, 'event' | 'status' | 'registration'
  | 'quantity'>;
export type EventSuccess = With<EventReply, 'event' | 'status' | 'available' | 'room' | 'redeemed'
  | 'options' | 'confirmed' | 'held' | 'waiting' | 'entered' | 'on_shelf' | 'incoming' | 'sale'
  | 'last_change' | 'capacity' | 'max_per_user' | 'opens_at' | 'closes_at' | 'codes_expire_at'
  | 'hold_seconds' | 'offer_seconds' | 'waitlist' | 'waitlist_order' | 'codes' | 'case_sensitive'
  | 'recount' | 'changes_until' | 'promote_until' | 'entries_until' | 'draw' | 'seats'
  | 'no_lone_seats' | 'min_options'>;
export type OrderSuccess = With<OrderReply, 'status' | 'order' | 'version' | 'lines'>;

export type AllSuccess<S = StepReply> = AllReply<S> & { steps: [S, ...S[]] };
export interface RegistrationStepReply
  extends AllReply<StepReply>, Lacking<EventReply, AllReply<never>> {}
export interface EventStepReply extends EventReply, Lacking<AllReply<never>, EventReply> {}
export type StepReply = RegistrationStepReply | EventStepReply;
export type OrderPart = RegistrationReply & { event: string; registration: string };
export type EraseReply = EventReply;
export type AnyReply = RegistrationReply | EventReply | AllReply | OrderReply;

export type RegistrationChange =
  With<AnyChange, 'registration' | 'status' | 'quantity' | 'options'> & { type: 'registration' };
export type Change = RegistrationChange | (AnyChange & { type: 'event' | 'code' });

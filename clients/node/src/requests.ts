/** The fields of each op, under the protocol's own names. */

export type Name = string | number;
export type Names = Name | readonly Name[];
export type Limit = number | 'unlimited';
/** A Date, RFC 3339 or Unix seconds (not milliseconds). 'never' clears a setting. */
export type Time = Date | string | number;
export type State = 'confirmed' | 'held' | 'waiting' | 'entered' | 'cancelled' | 'expired';
export type Rule = 'window' | 'line' | 'user_limit';
export type Override = Rule | readonly Rule[];

/** What any request may have, but no step. */
export interface Envelope {
  id?: Name;
  deadline?: Time;
}

export interface EventFields {
  event: Name;
}

export interface RegistrationFields extends EventFields {
  registration: Name;
  only_if?: { state?: State | readonly State[]; user?: Name };
}

export interface OptionSettings {
  capacity?: Limit;
  reserved?: number;
  reserved_until?: Time;
  opens_at?: Time;
  closes_at?: Time;
  max_per_user?: Limit;
}

export interface SetEventFields extends EventFields {
  capacity?: Limit;
  options?: Record<string, Limit | OptionSettings>;
  remove_options?: Names;
  max_per_user?: Limit;
  opens_at?: Time;
  closes_at?: Time;
  changes_until?: Time;
  hold_seconds?: number;
  waitlist?: boolean;
  waitlist_order?: 'strict' | 'fill';
  offer_seconds?: number;
  promote_until?: Time;
  codes?: boolean;
  codes_expire_at?: Time;
  entries_until?: Time;
  draw?: 'auto' | 'manual';
  seats?: boolean;
  no_lone_seats?: boolean;
  case_sensitive?: boolean;
  recount?: boolean;
}

export interface RegisterFields extends EventFields {
  user?: Name;
  quantity?: number;
  min_quantity?: number;
  options?: Names;
  data?: unknown;
  wait?: boolean;
  code?: Name;
  seats?: Names;
  together?: boolean;
  priority?: number;
  override?: Override;
}

export interface HoldFields extends RegisterFields {
  seconds?: number;
}

export interface ConfirmFields extends RegistrationFields {
  quantity?: number;
  late?: boolean;
  override?: Override;
}

export interface CancelFields extends RegistrationFields {
  keep?: number;
  codes?: Names;
  seats?: Names;
  reuse?: boolean;
}

export interface ChangeFields extends RegistrationFields {
  quantity?: number;
  options?: Names;
  user?: Name;
  data?: unknown;
  replace_codes?: Names;
  seats?: Names;
  together?: boolean;
  wait?: boolean;
  override?: Override;
}

export type RedeemFields =
  | (EventFields & { code: Name; user?: Name })
  | (RegistrationFields & { quantity?: number });

export type RestockFields =
  EventFields & { producer?: Name; only_free?: boolean; create?: boolean } &
  ({ quantity: number; options?: Names } | { on_hand: number });

export type AddSeatsFields =
  EventFields & { row: Name; option?: Name } & ({ labels: Names } | { from: number; to: number });

/** The ops that may also be steps. */
export interface StepFields {
  register: RegisterFields;
  hold: HoldFields;
  confirm: ConfirmFields;
  extend: RegistrationFields & { seconds?: number };
  release: RegistrationFields;
  cancel: CancelFields;
  change: ChangeFields;
  admit: RegistrationFields;
  redeem: RedeemFields;
  unredeem: Omit<RedeemFields, 'user'>;
  restock: RestockFields;
}

export interface Fields extends StepFields {
  set_event: SetEventFields;
  get_event: EventFields;
  get_registration: RegistrationFields;
  add_codes: EventFields & { codes: Names; expires_at?: Time };
  get_code: EventFields & { code: Name };
  void_codes: EventFields & { codes: Names };
  draw: EventFields & { seed: Name };
  add_seats: AddSeatsFields;
  block_seats: EventFields & { seats: Names; blocked?: boolean };
  cancel_event: EventFields;
  delete_event: EventFields & { force?: boolean };
  erase: EventFields & { user: Name; cancel?: boolean };
  all: { steps: readonly Step[] };
}

export type Op = keyof Fields;

/** What the method for an op takes. */
export type Arguments<O extends Op> = Fields[O] & Envelope;

type WithOp<Table> = { [O in keyof Table]: { op: O } & Table[O] }[keyof Table];
type Registering = { op?: undefined } & RegisterFields;

export type Step = WithOp<StepFields> | Registering;
export type Request = (WithOp<Fields> | Registering) & Envelope;

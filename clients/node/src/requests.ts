// Made by ./dev generate from `headcount schema`. Do not edit.
/** The fields of each op, under the protocol's own names. */

export type Name = string | number;
/** A Date, RFC 3339 or Unix seconds (not milliseconds). 'never' clears a setting. */
export type Time = Date | string | number;
export type Names = Name | readonly Name[];
export type Limit = number | 'unlimited';
export type State = 'confirmed' | 'held' | 'waiting' | 'cancelled' | 'expired' | 'entered';
export type States = State | readonly State[];
export type Rule = 'window' | 'line' | 'user_limit' | 'lone_seats';
export type Override = Rule | readonly Rule[];
export type OptionChanges = Record<string, Limit | OptionSettings>;
export type Lines = Record<string, Line>;
export type LineQuantities = Record<string, number>;

export interface OnlyIf {
  state?: States;
  user?: Name;
  quantity?: number;
  redeemed?: number;
  options?: Names;
  data?: unknown;
}

export interface EventOnlyIf {
  last_change?: number;
  capacity?: number;
}

export interface OrderOnlyIf {
  state?: States;
  quantity?: number;
  redeemed?: number;
  version?: number;
}

export interface OptionSettings {
  capacity?: Limit;
  reserved?: number;
  reserved_until?: Time;
  opens_at?: Time;
  closes_at?: Time;
  max_per_user?: Limit;
}

export interface Line {
  event?: Name;
  code?: Name;
  min_quantity?: number;
  data?: unknown;
  options?: Names;
  override?: Override;
  priority?: number;
  seats?: Names;
  together?: boolean;
  events?: Names;
  quantity?: number;
  coupon?: boolean;
}

export interface RegisterFields {
  event: Name;
  user?: Name;
  code?: Name;
  quantity?: number;
  min_quantity?: number;
  wait?: boolean;
  data?: unknown;
  options?: Names;
  override?: Override;
  priority?: number;
  seats?: Names;
  together?: boolean;
  dry_run?: boolean;
}

export interface HoldFields {
  event: Name;
  user?: Name;
  code?: Name;
  quantity?: number;
  min_quantity?: number;
  seconds?: number;
  wait?: boolean;
  data?: unknown;
  options?: Names;
  override?: Override;
  priority?: number;
  seats?: Names;
  together?: boolean;
  dry_run?: boolean;
}

export interface ConfirmFields {
  event: Name;
  registration: Name;
  quantity?: number;
  late?: boolean;
  only_if?: OnlyIf;
  override?: Override;
  dry_run?: boolean;
  revive?: boolean;
}

export interface ExtendFields {
  event: Name;
  registration: Name;
  seconds?: number;
  only_if?: OnlyIf;
  dry_run?: boolean;
}

export interface ReleaseFields {
  event: Name;
  registration: Name;
  only_if?: OnlyIf;
  dry_run?: boolean;
}

export interface CancelFields {
  event: Name;
  registration: Name;
  quantity?: number;
  keep?: number;
  codes?: Names;
  only_if?: OnlyIf;
  reuse?: boolean;
  seats?: Names;
  returned?: boolean;
  dry_run?: boolean;
}

export interface RedeemFields {
  event: Name;
  registration?: Name;
  user?: Name;
  code?: Name;
  quantity?: number;
  only_if?: OnlyIf;
  dry_run?: boolean;
  ticket?: Name;
}

export interface UnredeemFields {
  event: Name;
  registration?: Name;
  code?: Name;
  quantity?: number;
  only_if?: OnlyIf;
  dry_run?: boolean;
  ticket?: Name;
}

export interface ChangeFields {
  event: Name;
  registration: Name;
  user?: Name;
  quantity?: number;
  data?: unknown;
  options?: Names;
  wait?: boolean;
  only_if?: OnlyIf;
  override?: Override;
  replace_codes?: Names;
  seats?: Names;
  together?: boolean;
  add?: number;
  dry_run?: boolean;
  new_ticket?: boolean;
}

export interface AdmitFields {
  event: Name;
  registration: Name;
  only_if?: OnlyIf;
  dry_run?: boolean;
}

export interface RestockFields {
  event: Name;
  producer?: Name;
  quantity?: number;
  options?: Names;
  on_hand?: number;
  only_free?: boolean;
  create?: boolean;
  on_shelf?: number;
  skip_unchanged?: boolean;
  only_if?: EventOnlyIf;
  was_on_shelf?: number;
  incoming?: number;
  arrived?: number;
  dry_run?: boolean;
}

export interface GetRegistrationFields {
  event: Name;
  registration?: Name;
  only_if?: OnlyIf;
  dry_run?: boolean;
  ticket?: Name;
}

export interface GetCodeFields {
  event: Name;
  code: Name;
}

export interface GetEventFields {
  event: Name;
}

export interface SetEventFields {
  event: Name;
  options?: OptionChanges;
  create?: boolean;
  remove_options?: Names;
  only_if?: EventOnlyIf;
  capacity?: Limit;
  max_per_user?: Limit;
  opens_at?: Time;
  closes_at?: Time;
  codes_expire_at?: Time;
  hold_seconds?: number;
  offer_seconds?: number;
  waitlist?: boolean;
  waitlist_order?: 'strict' | 'fill';
  codes?: boolean;
  case_sensitive?: boolean;
  recount?: boolean;
  changes_until?: Time;
  promote_until?: Time;
  entries_until?: Time;
  draw?: 'auto' | 'manual';
  seats?: boolean;
  no_lone_seats?: boolean;
  min_options?: number;
}

export interface AddCodesFields {
  event: Name;
  codes: Names;
  expires_at?: Time;
}

export interface VoidCodesFields {
  event: Name;
  codes: Names;
}

export interface AddSeatsFields {
  event: Name;
  row?: Name;
  labels?: Names;
  from?: number;
  to?: number;
  option?: Name;
  after?: Name;
}

export interface BlockSeatsFields {
  event: Name;
  seats: Names;
  blocked?: boolean;
  dry_run?: boolean;
}

export interface RemoveSeatsFields {
  event: Name;
  seats: Names;
}

export interface DrawFields {
  event: Name;
  seed: Name;
}

export interface CancelEventFields {
  event: Name;
}

export interface DeleteEventFields {
  event: Name;
  force?: boolean;
}

export interface EraseFields {
  event: Name;
  user: Name;
  cancel?: boolean;
  withdraw?: boolean;
}

export interface ArchiveFields {
  event: Name;
  before: Time;
  sales?: boolean;
}

export interface AllFields {
  steps: readonly Step[];
  dry_run?: boolean;
}

export interface AnyFields {
  steps: readonly Step[];
  quantity?: number;
  dry_run?: boolean;
}

export interface SetOrderFields {
  order: Name;
  lines: Lines;
  user?: Name;
  seconds?: number;
  dry_run?: boolean;
  only_if?: OrderOnlyIf;
}

export interface GetOrderFields {
  order: Name;
  only_if?: OrderOnlyIf;
}

export interface ConfirmOrderFields {
  order: Name;
  version: number;
  late?: boolean;
  only_if?: OrderOnlyIf;
}

export interface ReleaseOrderFields {
  order: Name;
  only_if?: OrderOnlyIf;
}

export interface CancelOrderFields {
  order: Name;
  returned?: boolean;
  lines?: LineQuantities;
  only_if?: OrderOnlyIf;
}

export interface RedeemOrderFields {
  order: Name;
  lines?: LineQuantities;
  only_if?: OrderOnlyIf;
}

export interface StepFields {
  register: RegisterFields;
  hold: HoldFields;
  confirm: ConfirmFields;
  extend: ExtendFields;
  release: ReleaseFields;
  cancel: CancelFields;
  redeem: RedeemFields;
  unredeem: UnredeemFields;
  change: ChangeFields;
  admit: AdmitFields;
  restock: RestockFields;
  get_registration: GetRegistrationFields;
  block_seats: BlockSeatsFields;
  all: AllFields;
  any: AnyFields;
}

export interface Fields extends StepFields {
  get_code: GetCodeFields;
  get_event: GetEventFields;
  set_event: SetEventFields;
  add_codes: AddCodesFields;
  void_codes: VoidCodesFields;
  add_seats: AddSeatsFields;
  remove_seats: RemoveSeatsFields;
  draw: DrawFields;
  cancel_event: CancelEventFields;
  delete_event: DeleteEventFields;
  erase: EraseFields;
  archive: ArchiveFields;
  set_order: SetOrderFields;
  get_order: GetOrderFields;
  confirm_order: ConfirmOrderFields;
  release_order: ReleaseOrderFields;
  cancel_order: CancelOrderFields;
  redeem_order: RedeemOrderFields;
}

/** What any request may have, but no step. */
export interface Envelope {
  id?: Name;
  /** 'timeout' is the time at which the call gives up. */
  deadline?: Time;
}

export interface EventFields {
  event: Name;
}

export interface RegistrationFields extends EventFields {
  registration: Name;
  only_if?: OnlyIf;
}

export type Op = keyof Fields;

/** What the method for an op takes. */
export type Arguments<O extends Op> = Fields[O] & Envelope;

type WithOp<Table> = { [O in keyof Table]: { op: O } & Table[O] }[keyof Table];
type Registering = { op?: undefined } & RegisterFields;

export type Step = WithOp<StepFields> | Registering;
export type Request = (WithOp<Fields> | Registering) & Envelope;

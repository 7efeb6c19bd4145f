// What the server answers with. Times are milliseconds since 1970, and a flag is 0 or 1.

interface EventSummary {
  name: string;
  capacity: number | null;
  confirmed: number;
  held: number;
  waiting: number;
  entered: number;
  available: number | null;
  waitlist: number;
  cancelled: number;
  codes: number;
  seats: number;
  opens_at: number | null;
  closes_at: number | null;
  entries_until: number | null;
  codes_expire_at: number | null;
  lottery_stage: 'hashing' | 'closed' | 'ranking' | 'lining_up' | 'drawn' | null;
  sale: 'open' | 'not_open' | 'closed' | 'cancelled';
  on_shelf: number | null;
  incoming: number;
  short: number;
  is_goods: number;
  now: number;
}

interface EventOption {
  name: string;
  capacity: number | null;
  confirmed: number;
  held: number;
  available: number | null;
  reserved: number;
  reserved_until: number | null;
  opens_at: number | null;
  closes_at: number | null;
  max_per_user: number | null;
  seat_count: number;
}

interface EventDetails extends EventSummary {
  max_per_user: number | null;
  hold_seconds: number;
  offer_seconds: number;
  changes_until: number | null;
  promote_until: number | null;
  waitlist_order: string;
  draw: string;
  no_lone_seats: number;
  case_sensitive: number;
  recount: number;
  last_change: number;
  entries_digest: string | null;
  seed: string | null;
  room: number | null;
  redeemed: number;
  min_options: number;
  /** By the browser’s clock, where `now` is by the database’s. */
  read_at: number;
  options: EventOption[];
}

/** A list comes with one row more than a page has. That row's `from` starts the next page. */
interface Row {
  from?: number | string;
}

interface RegistrationRow extends Row {
  name: string;
  user: string | null;
  quantity: number;
  options: string | null;
  wants: string | null;
  status: string;
  created_at: number;
  redeemed: number;
  redeemed_at: number | null;
  was_passed_on: number;
}

/** In a list that spans events. */
interface FoundRegistration extends RegistrationRow {
  event: string;
  is_goods: number;
}

interface Registration extends FoundRegistration {
  data: string | null;
  priority: number | null;
  was_sold: number | null;
  was_erased: number | null;
  order: string | null;
  expires_at: number | null;
  seats: { name: string }[];
  codes: { name: string; is_used: number }[];
  ahead?: number;
}

interface CodeRow extends Row {
  code: string;
  status: string;
  registration: string | null;
  redeemed_at: number | null;
}

interface HallRun {
  name_start: string;
  option?: string;
  labels: string;
  seats: string;
}

interface Hall {
  rows: { name: string; runs: HallRun[] }[];
  is_partial: boolean;
}

interface Seat {
  name: string;
  option: string | null;
  status: string;
  registration: string | null;
  user: string | null;
}

interface Health {
  is_read_only: boolean;
  database_trouble?: string;
  queue: { name: string; daemon?: string; rejected?: number; trouble?: string; halt?: string };
}

/** An entry of the change feed. */
interface FeedEntry {
  at: string;
  type: string;
  cause: string;
  registration?: string;
  status?: string;
  was?: string;
  available: number | null;
}

/** What each path under api/ answers. */
interface Answers {
  status: Health;
  traffic: { samples: [time: number, answered: number, backlog: number][] };
  rejected: { entries: string[] };
  feed: { entries: string[]; searched: number };
  events: { events: EventSummary[]; next?: string };
  stock: Answers['events'];
  barcode: { rows: string[] };
  orders: { rows: (Row & { name: string })[] };
  event: { events: [EventDetails]; options: EventOption[] };
  sales: { bar_ms: number; only_latest?: number; bars: { bar: number; places: number }[] };
  supply: { rows: (Row & { producer: string | null; quantity: number; created_at: number })[] };
  codes: { rows: CodeRow[] };
  registrations: { rows: RegistrationRow[]; exact?: RegistrationRow[]; unsearched?: number };
  registration: Pick<Registration, 'seats' | 'codes' | 'ahead'> & { rows: [Registration] };
  line: { rows: RegistrationRow[]; ahead?: number };
  hall: Hall;
  seat: { rows: [Seat] };
  people: {
    rows: { name: string }[];
    registrations: FoundRegistration[];
    only_latest?: number;
  };
  person: { rows: FoundRegistration[]; passed_on?: FoundRegistration[] };
}

/** A request to the daemon. */
interface Change extends Record<string, unknown> {
  op: string;
  steps?: Change[];
  only_if?: Record<string, unknown>;
}

/** A reply of the daemon. */
interface Reply {
  version?: number;
  status: string;
  message?: string;
  field?: string;
  state?: string;
  option?: string;
  room?: number;
  seats?: string[];
  max_per_user?: number;
  registration?: string;
  ticket?: string;
  user?: string;
  quantity?: number;
  redeemed?: number;
  options?: string[];
  opens_at?: string;
  most_together?: number;
  step?: number;
  line?: string;
  added?: number;
  duplicates?: number;
  steps?: Reply[];
}

/** A part that was passed on has only its event, its registration and its status. */
interface OrderPart {
  event: string;
  registration: string;
  status: string;
  user?: string;
  quantity?: number;
  redeemed?: number;
}

/** The reply to get_order. */
interface Order extends Reply {
  order: string;
  version: number;
  expires_at?: string;
  lines: Record<string, { quantity: number; redeemed?: number; parts: OrderPart[] }>;
}

/** What the door says about a scan. */
interface Outcome {
  tone: 'good' | 'warn' | 'bad' | 'info' | 'plain';
  title: string;
  lines: string[];
  registration?: string | null;
  /** Staff must say whether the guest is this user. It is empty if there is none. */
  holder?: string;
  /** Staff must say which of these the guest has. */
  choices?: FoundRegistration[];
  undo?: { request: Change; outcome: Outcome };
}

/** A scan, a typed name or an undo, as the browser stores it. */
interface Scan {
  key: string;
  id: string;
  atMs: number;
  event: string;
  text: string;
  /** How many places, or null for all that are left. */
  asked: number | null;
  acceptsNames: boolean;
  /** The user that staff have accepted for the registration `text`. */
  holder?: string;
  undoes?: Outcome['undo'];
  /** The request that is being sent, and the outcome if it succeeds. */
  planned?: { request: Change; outcome: Outcome };
  refusals: number;
  outcome?: Outcome;
  isDismissed?: boolean;
  isUndone?: boolean;
}

/** One showing of a page. */
interface Page {
  params: URLSearchParams;
  /** It is aborted when the user leaves. */
  signal: AbortSignal;
}

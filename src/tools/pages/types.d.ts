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
  on_shelf: number | null;
  options: EventOption[];
}

/** A list comes with one row more than a page has. That row's `from` starts the next page. */
interface Row {
  from?: number;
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
}

interface Registration extends RegistrationRow {
  event: string;
  data: string | null;
  priority: number | null;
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
  queue: { name: string; daemon?: string; rejected?: number; trouble?: string };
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
    registrations: Answers['person']['rows'];
    only_latest?: number;
  };
  person: { rows: (RegistrationRow & { event: string })[]; is_partial: boolean };
}

/** A reply of the daemon. */
interface Reply {
  status: string;
  message?: string;
  field?: string;
  state?: string;
  option?: string;
  room?: number;
  seats?: string[];
  max_per_user?: number;
  registration?: string;
  user?: string;
  quantity?: number;
  redeemed?: number;
  redeemed_at?: string;
  added?: number;
  duplicates?: number;
  replayed?: boolean;
}

/** One showing of a page. */
interface Page {
  params: URLSearchParams;
  /** It is aborted when the user leaves. */
  signal: AbortSignal;
}

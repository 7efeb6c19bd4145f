/** What the actions of a cart give. */
import type { AnyReply, OrderLine, OrderReply, OrderSuccess } from './replies';
import { type Result, resultOf } from './result';

/** A cart that a client of 2.0 or 3.0 stored gets the reply of an `all`, until it is edited. */
export type CartResult = Result<OrderReply, OrderSuccess> & {
  /** By line, the places that it has now. It is empty unless the call took effect. */
  places: number[];
  /** The indexes of the lines that were refused. */
  refusedLines: number[];
};

type Outcome = Pick<Result, 'outcome'>;

export const isUndecided = ({ outcome }: Outcome) => outcome === 'undecided';
export const tookEffect = ({ outcome }: Outcome) => outcome === 'success' || outcome === 'lapsed';

export const cartResult = (result: Result, places: number[] = [], refusedLines: number[] = []) =>
  ({ ...result, places, refusedLines }) as CartResult;

export const placesOf = (line?: OrderLine) =>
  !line || line.parts.some(({ status }) => status === 'expired') ? 0 : line.quantity;

const marked = ({ request, reply, places }: CartResult, marks: object) =>
  cartResult(resultOf(request, { ...reply, ...marks } as AnyReply), places);

/** A call that should leave the buyer with every line has lapsed if one has no places. */
export function withLapsed(result: CartResult): CartResult {
  const lapsed = result.places.flatMap((places, index) => places ? [] : index + 1);
  return lapsed.length ? marked(result, { lapsed }) : result;
}

/** A duplicate of a refused `confirm` must not cause a refund if another attempt succeeded. */
export async function unlessSold(result: CartResult, readSale: () => Promise<CartResult>) {
  if (result.outcome !== 'refusal' || result.status === 'wrong_state') return result;
  const sale = await readSale();
  if (sale.places.some(Boolean)) return marked(sale, { replayed: true });
  return isUndecided(sale) ? sale : result;
}

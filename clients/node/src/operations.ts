// Made by ./dev generate from `headcount schema`. Do not edit.
/** A method for each op. It takes the op's fields, and `undefined` leaves one out. */
import type {
  AllReply, AllSuccess, EventReply, EventSuccess, OrderReply, OrderSuccess, RegistrationReply,
  RegistrationSuccess,
} from './replies';
import type { Arguments, Op, Request } from './requests';
import type { Result } from './result';

export abstract class Operations {
  /** Takes any request of the protocol. */
  abstract ask(request: Request): Promise<Result>;

  #ask<R>(op: Op, fields: object): Promise<R> {
    return this.ask({ ...fields, op } as Request) as Promise<R>;
  }

  /** Takes places. */
  register(fields: Arguments<'register'>): Promise<Result<RegistrationReply, RegistrationSuccess>> {
    return this.#ask('register', fields);
  }

  /** Takes places for a while. */
  hold(fields: Arguments<'hold'>): Promise<Result<RegistrationReply, RegistrationSuccess>> {
    return this.#ask('hold', fields);
  }

  /** Turns a hold into a sale. */
  confirm(fields: Arguments<'confirm'>): Promise<Result<RegistrationReply, RegistrationSuccess>> {
    return this.#ask('confirm', fields);
  }

  /** Gives a hold more time. */
  extend(fields: Arguments<'extend'>): Promise<Result<RegistrationReply, RegistrationSuccess>> {
    return this.#ask('extend', fields);
  }

  /** Abandons a checkout. */
  release(fields: Arguments<'release'>): Promise<Result<RegistrationReply, RegistrationSuccess>> {
    return this.#ask('release', fields);
  }

  /** Gives back some or all places. */
  cancel(fields: Arguments<'cancel'>): Promise<Result<RegistrationReply, RegistrationSuccess>> {
    return this.#ask('cancel', fields);
  }

  /** Checks a ticket in, or uses a code. */
  redeem(fields: Arguments<'redeem'>): Promise<Result<RegistrationReply>> {
    return this.#ask('redeem', fields);
  }

  /** Undoes a `redeem`. */
  unredeem(fields: Arguments<'unredeem'>): Promise<Result<RegistrationReply>> {
    return this.#ask('unredeem', fields);
  }

  /** Changes a registration in place. */
  change(fields: Arguments<'change'>): Promise<Result<RegistrationReply, RegistrationSuccess>> {
    return this.#ask('change', fields);
  }

  /** Promotes out of turn. */
  admit(fields: Arguments<'admit'>): Promise<Result<RegistrationReply, RegistrationSuccess>> {
    return this.#ask('admit', fields);
  }

  /** Records a delivery or a stock take. */
  restock(fields: Arguments<'restock'>): Promise<Result<EventReply, EventSuccess>> {
    return this.#ask('restock', fields);
  }

  /** Reads a registration. */
  getRegistration(fields: Arguments<'get_registration'>):
      Promise<Result<RegistrationReply, RegistrationSuccess>> {
    return this.#ask('get_registration', fields);
  }

  /** Reads a code. */
  getCode(fields: Arguments<'get_code'>): Promise<Result<RegistrationReply>> {
    return this.#ask('get_code', fields);
  }

  /** Reads settings and counts. */
  getEvent(fields: Arguments<'get_event'>): Promise<Result<EventReply, EventSuccess>> {
    return this.#ask('get_event', fields);
  }

  /** Creates or changes an event. */
  setEvent(fields: Arguments<'set_event'>): Promise<Result<EventReply, EventSuccess>> {
    return this.#ask('set_event', fields);
  }

  /** Fills a code pool. */
  addCodes(fields: Arguments<'add_codes'>): Promise<Result<EventReply, EventSuccess>> {
    return this.#ask('add_codes', fields);
  }

  /** Withdraws free codes. */
  voidCodes(fields: Arguments<'void_codes'>): Promise<Result<EventReply, EventSuccess>> {
    return this.#ask('void_codes', fields);
  }

  /** Adds adjacent seats. */
  addSeats(fields: Arguments<'add_seats'>): Promise<Result<EventReply, EventSuccess>> {
    return this.#ask('add_seats', fields);
  }

  /** Takes seats off sale. */
  blockSeats(fields: Arguments<'block_seats'>): Promise<Result<EventReply, EventSuccess>> {
    return this.#ask('block_seats', fields);
  }

  /** Takes seats out of the plan. */
  removeSeats(fields: Arguments<'remove_seats'>): Promise<Result<EventReply, EventSuccess>> {
    return this.#ask('remove_seats', fields);
  }

  /** Draws a lottery. */
  draw(fields: Arguments<'draw'>): Promise<Result<EventReply, EventSuccess>> {
    return this.#ask('draw', fields);
  }

  /** Closes an event for good. */
  cancelEvent(fields: Arguments<'cancel_event'>): Promise<Result<EventReply>> {
    return this.#ask('cancel_event', fields);
  }

  /** Removes an event. */
  deleteEvent(fields: Arguments<'delete_event'>): Promise<Result<EventReply>> {
    return this.#ask('delete_event', fields);
  }

  /** Removes a user and their data. */
  erase(fields: Arguments<'erase'>): Promise<Result<EventReply>> {
    return this.#ask('erase', fields);
  }

  /** Removes old registrations. */
  archive(fields: Arguments<'archive'>): Promise<Result<EventReply>> {
    return this.#ask('archive', fields);
  }

  /** Runs steps, all or nothing. */
  all(fields: Arguments<'all'>): Promise<Result<AllReply, AllSuccess>> {
    return this.#ask('all', fields);
  }

  /** Keeps the first step that fits, or splits a quantity among them. */
  any(fields: Arguments<'any'>): Promise<Result<AllReply, AllSuccess>> {
    return this.#ask('any', fields);
  }

  /** Makes or edits an order, and holds its lines. */
  setOrder(fields: Arguments<'set_order'>): Promise<Result<OrderReply, OrderSuccess>> {
    return this.#ask('set_order', fields);
  }

  /** Reads an order. */
  getOrder(fields: Arguments<'get_order'>): Promise<Result<OrderReply, OrderSuccess>> {
    return this.#ask('get_order', fields);
  }

  /** Turns all of an order into a sale. */
  confirmOrder(fields: Arguments<'confirm_order'>): Promise<Result<OrderReply, OrderSuccess>> {
    return this.#ask('confirm_order', fields);
  }

  /** Abandons an order's checkout. */
  releaseOrder(fields: Arguments<'release_order'>): Promise<Result<OrderReply, OrderSuccess>> {
    return this.#ask('release_order', fields);
  }

  /** Gives back some or all of an order. */
  cancelOrder(fields: Arguments<'cancel_order'>): Promise<Result<OrderReply, OrderSuccess>> {
    return this.#ask('cancel_order', fields);
  }

  /** Ships or checks in some or all of an order. */
  redeemOrder(fields: Arguments<'redeem_order'>): Promise<Result<OrderReply, OrderSuccess>> {
    return this.#ask('redeem_order', fields);
  }
}

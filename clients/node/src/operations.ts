/** A method for each op. It takes the op's fields, and `undefined` leaves one out. */
import type { AllReply, EraseReply, EventReply, RegistrationReply, Reply } from './replies';
import type { Arguments, Op, Request } from './requests';
import type { Result } from './result';

export abstract class Operations {
  /** Takes any request of the protocol. */
  abstract ask(request: Request): Promise<Result>;

  #ask<R>(op: Op, fields: object): Promise<Result<R>> {
    return this.ask({ ...fields, op } as Request) as Promise<Result<R>>;
  }

  /** Takes places. The registration's name is the result's `id`. */
  register(fields: Arguments<'register'>): Promise<Result<RegistrationReply>> {
    return this.#ask('register', fields);
  }

  /** Takes places for a while. The registration's name is the result's `id`. */
  hold(fields: Arguments<'hold'>): Promise<Result<RegistrationReply>> {
    return this.#ask('hold', fields);
  }

  /** Turns a hold into a sale. */
  confirm(fields: Arguments<'confirm'>): Promise<Result<RegistrationReply>> {
    return this.#ask('confirm', fields);
  }

  /** Gives a hold more time. */
  extend(fields: Arguments<'extend'>): Promise<Result<RegistrationReply>> {
    return this.#ask('extend', fields);
  }

  /** Abandons a checkout. It cannot undo a sale. */
  release(fields: Arguments<'release'>): Promise<Result<RegistrationReply>> {
    return this.#ask('release', fields);
  }

  /** Gives back some or all places. */
  cancel(fields: Arguments<'cancel'>): Promise<Result<RegistrationReply>> {
    return this.#ask('cancel', fields);
  }

  /** Changes a registration in place. */
  change(fields: Arguments<'change'>): Promise<Result<RegistrationReply>> {
    return this.#ask('change', fields);
  }

  /** Promotes a waiter or a lottery entry out of turn. */
  admit(fields: Arguments<'admit'>): Promise<Result<RegistrationReply>> {
    return this.#ask('admit', fields);
  }

  /** Uses a code, or checks a registration in. */
  redeem(fields: Arguments<'redeem'>): Promise<Result<RegistrationReply>> {
    return this.#ask('redeem', fields);
  }

  /** Undoes a check-in, or makes a redeemed code good again. */
  unredeem(fields: Arguments<'unredeem'>): Promise<Result<RegistrationReply>> {
    return this.#ask('unredeem', fields);
  }

  /** Records a delivery, a write-off or a stock take. */
  restock(fields: Arguments<'restock'>): Promise<Result<EventReply>> {
    return this.#ask('restock', fields);
  }

  /** Creates an event, or changes the settings that are named. */
  setEvent(fields: Arguments<'set_event'>): Promise<Result<EventReply>> {
    return this.#ask('set_event', fields);
  }

  /** Reads an event's settings and counts. */
  getEvent(fields: Arguments<'get_event'>): Promise<Result<EventReply>> {
    return this.#ask('get_event', fields);
  }

  /** Reads a registration. */
  getRegistration(fields: Arguments<'get_registration'>): Promise<Result<RegistrationReply>> {
    return this.#ask('get_registration', fields);
  }

  /** Adds up to 1,000 codes to a pool. */
  addCodes(fields: Arguments<'add_codes'>): Promise<Result<EventReply>> {
    return this.#ask('add_codes', fields);
  }

  /** Reads a code. */
  getCode(fields: Arguments<'get_code'>): Promise<Result<RegistrationReply>> {
    return this.#ask('get_code', fields);
  }

  /** Withdraws up to 1,000 free codes. */
  voidCodes(fields: Arguments<'void_codes'>): Promise<Result<EventReply>> {
    return this.#ask('void_codes', fields);
  }

  /** Draws a manual lottery. */
  draw(fields: Arguments<'draw'>): Promise<Result<EventReply>> {
    return this.#ask('draw', fields);
  }

  /** Adds one run of adjacent seats. */
  addSeats(fields: Arguments<'add_seats'>): Promise<Result<EventReply>> {
    return this.#ask('add_seats', fields);
  }

  /** Takes seats off sale, or puts them back. */
  blockSeats(fields: Arguments<'block_seats'>): Promise<Result<EventReply>> {
    return this.#ask('block_seats', fields);
  }

  /** Closes an event for good, and cancels its registrations. */
  cancelEvent(fields: Arguments<'cancel_event'>): Promise<Result<EventReply>> {
    return this.#ask('cancel_event', fields);
  }

  /** Removes an event and all its rows. */
  deleteEvent(fields: Arguments<'delete_event'>): Promise<Result<Reply>> {
    return this.#ask('delete_event', fields);
  }

  /** Removes a user and their data from an event. */
  erase(fields: Arguments<'erase'>): Promise<Result<EraseReply>> {
    return this.#ask('erase', fields);
  }

  /** Runs steps, all or nothing. */
  all(fields: Arguments<'all'>): Promise<Result<AllReply>> {
    return this.#ask('all', fields);
  }
}

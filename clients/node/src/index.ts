/** A client for headcount, which hands out limited things and never one too many. */
export type { Cart, StoredCart } from './cart';
export type { CartLine } from './cart-lines';
export type { CartResult } from './cart-results';
export { Client, type ClientOptions } from './client';
export type { Consumer, ConsumerOptions, FeedOptions, Gap } from './consumer';
export type { GroupConsumer, GroupOptions } from './consumer-group';
export { newId, userKey } from './names';
export type * from './replies';
export type * from './requests';
export type { Outcome, Result } from './result';
export { Sandbox } from './sandbox';

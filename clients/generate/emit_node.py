"""The Node.js client's ops and types."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from described import NOTICE, Field, Op, Protocol, TypeSpelling, camel_case, fill, pascal_case


def literals(values: Iterable[Any]) -> str:
    return " | ".join(json.dumps(value).replace('"', "'") for value in values)


SENT = TypeSpelling(
    {"string": "string", "integer": "number", "number": "number", "boolean": "boolean",
     "null": "null", "any": "unknown"},
    "readonly {}[]", "Record<string, {}>", literals, pascal_case)
RECEIVED = replace(SENT, array="{}[]",
                   named=lambda name: "S" if name == "reply" else pascal_case(name))

# By the schema's name for a reply: its type, and that of a success.
REPLY_TYPES = {
    "registration_reply": "RegistrationReply, RegistrationSuccess",
    "code_reply": "RegistrationReply",
    "event_reply": "EventReply, EventSuccess",
    "operation_reply": "EventReply",
    "steps_reply": "AllReply, AllSuccess",
    "order_reply": "OrderReply, OrderSuccess",
}

REQUESTS_HEAD = f"""// {NOTICE}
/** The fields of each op, under the protocol's own names. */

export type Name = string | number;
/** A Date, RFC 3339 or Unix seconds (not milliseconds). 'never' clears a setting. */
export type Time = Date | string | number;
"""

REQUESTS_TAIL = """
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
"""

REPLIES_HEAD = f"""// {NOTICE}
/** What the daemon sends. Times are RFC 3339. */
import type {{ State }} from './requests';

/** `T`, in which the fields `K` are certain. */
type With<T, K extends keyof T> = T & Required<Pick<T, K>>;
/** Lets the fields that only `T` has be read from a union of `T` and `Other`. */
type Lacking<T, Other> = {{ [K in Exclude<keyof T, keyof Other>]?: never }};

/** 'silence' is the client's own, for a reply that never came. */
"""

REPLIES_TAIL = """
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
"""

OPERATIONS_HEAD = f"""// {NOTICE}
/** A method for each op. It takes the op's fields, and `undefined` leaves one out. */
import type {{
  AllReply, AllSuccess, EventReply, EventSuccess, OrderReply, OrderSuccess, RegistrationReply,
  RegistrationSuccess,
}} from './replies';
import type {{ Arguments, Op, Request }} from './requests';
import type {{ Result }} from './result';

export abstract class Operations {{
  /** Takes any request of the protocol. */
  abstract ask(request: Request): Promise<Result>;

  #ask<R>(op: Op, fields: object): Promise<R> {{
    return this.ask({{ ...fields, op }} as Request) as Promise<R>;
  }}
"""


def union(start: str, type: str, end: str = ";") -> str:
    first, *rest = (type + end).split(" | ")
    return fill(start, [first, *(f"| {choice}" for choice in rest)], 2) + "\n"


def interface(head: str, fields: Iterable[Field], spelling: TypeSpelling) -> str:
    members = "".join(f"  {field.name}{'' if field.is_required else '?'}: "
                      f"{spelling.of(field.schema)};\n" for field in fields)
    return f"\nexport interface {head} {{\n{members}}}\n"


def table(head: str, ops: Iterable[Op]) -> str:
    members = [Field(op.name, {"$ref": f"{op.name}_fields"}, True) for op in ops]
    return interface(head, members, SENT)


def requests_module(protocol: Protocol) -> str:
    aliases = ("names", "limit", "state", "states", "rule", "override", "option_changes", "lines",
               "line_quantities")
    return "".join([
        REQUESTS_HEAD,
        *(union(f"export type {pascal_case(name)} = ", SENT.of(protocol.definitions[name]))
          for name in aliases),
        *(interface(pascal_case(name), protocol.fields(name), SENT)
          for name in ("only_if", "event_only_if", "order_only_if", "option_settings", "line")),
        *(interface(f"{pascal_case(op.name)}Fields", op.fields, SENT) for op in protocol.ops),
        table("StepFields", (op for op in protocol.ops if op.may_be_step)),
        table("Fields extends StepFields", (op for op in protocol.ops if not op.may_be_step)),
        REQUESTS_TAIL])


def replies_module(protocol: Protocol) -> str:
    def extension(head: str, definition: str, *bases: str) -> str:
        inherited = [field for base in bases for field in protocol.fields(base)]
        return interface(head, (field for field in protocol.fields(definition)
                                if field not in inherited), RECEIVED)

    def success(name: str) -> str:
        certain = literals(protocol.certain_in_success(f"{name.lower()}_reply"))
        return union(f"export type {name}Success = With<{name}Reply, ", certain, ">;")

    statuses = [*protocol.definitions["status"]["enum"], "silence"]
    return "".join([
        REPLIES_HEAD,
        union("export type Status = ", literals(statuses)),
        extension("Reply", "common_reply"),
        extension("Registration", "registration"),
        extension("RegistrationReply extends Reply, Registration", "registration_reply",
                  "common_reply", "registration"),
        extension("Option", "option"),
        extension("EventReply extends Reply", "event_reply", "common_reply"),
        extension("AllReply<S = StepReply> extends RegistrationReply", "steps_reply",
                  "registration_reply"),
        extension("OrderLine", "order_line"),
        extension("OrderReply extends RegistrationReply", "order_reply", "registration_reply"),
        extension("Notice extends Registration", "notice", "registration"),
        extension("AnyChange", "change"),
        "\n", success("Registration"), success("Event"), success("Order"), REPLIES_TAIL])


def method(op: Op) -> str:
    signature = fill("  ", [f"{camel_case(op.name)}(fields: Arguments<'{op.name}'>):",
                            f"Promise<Result<{REPLY_TYPES[op.reply]}>> {{"], 6)
    return (f"\n  /** {op.summary} */\n{signature}\n"
            f"    return this.#ask('{op.name}', fields);\n  }}\n")


def files(protocol: Protocol) -> dict[str, str]:
    return {"node/src/requests.ts": requests_module(protocol),
            "node/src/replies.ts": replies_module(protocol),
            "node/src/operations.ts": OPERATIONS_HEAD + "".join(map(method, protocol.ops)) + "}\n"}

/* Each op's own rules. They return the reply, or NULL if rows are wanted first. After NULL or a
 * refusal the caller undoes the journal. */
#pragma once

#include "rules/batch.h"

/* op_event.c */
Reply *op_set_event(Event *event, const Request *request);
Reply *op_restock(Event *event, const Request *request);
Reply *op_get_event(Event *event, const Request *request);

/* op_register.c */
Reply *op_register(Event *event, const Request *request); /* Also hold. */

/* Registers for one place that carries this very code, which is free. */
Reply *op_register_for_code(Event *event, const Request *request, Code *code);

/* op_registration.c */
Reply *op_confirm(Event *event, const Request *request);
Reply *op_extend(Event *event, const Request *request);
Reply *op_release(Event *event, const Request *request);
Reply *op_cancel(Event *event, const Request *request);

/* Reports the registration that the request names, or else the one that it made. */
Reply *op_get_registration(Event *event, const Request *request);

/* op_code.c */
Reply *op_add_codes(Event *event, const Request *request);
Reply *op_redeem(Event *event, const Request *request);
Reply *op_get_code(Event *event, const Request *request);

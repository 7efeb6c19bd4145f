#include "rules/ids/ids.h"

#include "rules/ids/carts.h"

bool ids_need(Context *context, Event *event, const char *id, bool looks_up)
{
    bool may_be_cart = requests_may_have(event, id, TABLE_CARTS);
    if (looks_up) {
        bool needs_cart = may_be_cart && carts_need(context, event, id);
        return requests_need_stored(context, event, id) || needs_cart;
    }
    requests_assume_new(event, id);
    if (may_be_cart && !carts_find(context, event, id))
        carts_assume_new(context, event, id);
    return false;
}

const RecordRow *ids_find_record(const Context *context, const Event *event, const char *id)
{
    const RecordRow *record = requests_find_record(event, id);
    return record ? record : carts_find(context, event, id);
}

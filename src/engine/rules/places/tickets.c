#include "rules/places/tickets.h"

#include <ctype.h>
#include <inttypes.h>
#include <nettle/hmac.h>
#include <nettle/memops.h>

#include "base/map.h"
#include "base/text.h"

/* Tickets are printed and kept, so nothing about how they are made may ever change. */
#define ALPHABET "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
#define CHARACTER_BITS 5
#define WORD_BITS 40
#define WORD_CHARACTERS (WORD_BITS / CHARACTER_BITS)
#define WORD_MASK ((INT64_C(1) << WORD_BITS) - 1)
#define TICKET_WORDS 4
#define TICKET_CHARACTERS (TICKET_WORDS * WORD_CHARACTERS)

typedef union {
    struct {
        int64_t seq, salt, proof[2];
    };
    int64_t words[TICKET_WORDS];
} Ticket;

typedef struct {
    Ticket ticket; /* Unmasked. */
    bool may_be_real;
    const Need *need;
    Registration *registration; /* NULL until the ticket has proved to be real. */
} TicketSlot;

typedef struct Tickets {
    Map by_text; /* TicketSlot. */
    Map by_seq;  /* Registration. */
} Tickets;

/* Two numbers of 63 bits, which only the holder of the secret can work out from the message. */
typedef struct {
    int64_t numbers[2];
} Signature;

static Signature sign(Span secret, const char *message)
{
    struct hmac_sha256_ctx hmac;
    uint8_t bytes[sizeof(Signature)];
    hmac_sha256_set_key(&hmac, secret.length, (const uint8_t *)secret.bytes);
    hmac_sha256_update(&hmac, strlen(message), (const uint8_t *)message);
    hmac_sha256_digest(&hmac, sizeof bytes, bytes);
    uint64_t halves[2] = {0};
    for (size_t i = 0; i < sizeof bytes; i++)
        halves[i / sizeof *halves] = halves[i / sizeof *halves] << 8 | bytes[i];
    return (Signature){{(int64_t)(halves[0] >> 1), (int64_t)(halves[1] >> 1)}};
}

static Signature sign_with_key(const Event *event, const char *message)
{
    const int64_t *key = event->row.ticket_key;
    return sign(span_of(arena_format(event->arena, "%" PRId64 " %" PRId64, key[0], key[1])),
                message);
}

/* The transaction's entropy serves all of its events, so `purpose` must tell its uses apart. */
static Signature draw(const Context *context, const char *purpose)
{
    return sign((Span){(const char *)context->entropy, sizeof context->entropy}, purpose);
}

static bool has_key(const Event *event)
{
    return event->row.ticket_key[0] || event->row.ticket_key[1];
}

void tickets_make_key(const Context *context, Event *event)
{
    if (has_key(event))
        return;
    Signature key = draw(context, arena_format(event->arena, "key\t%s", event->row.name));
    memcpy(event->row.ticket_key, key.numbers, sizeof key.numbers);
}

/* A count would not do: after a restore, a second transfer would get the ticket of the lost one. */
void tickets_renew(const Context *context, const Event *event, RegistrationRow *next)
{
    Signature salt = draw(context, arena_format(event->arena, "salt\t%s\t%" PRId64 "\t%" PRId64,
                                                event->row.name, next->seq, next->ticket_salt));
    next->ticket_salt = 1 + salt.numbers[0] % WORD_MASK;
}

static Ticket make(const Event *event, const RegistrationRow *row, int64_t salt)
{
    Signature proof = sign_with_key(
        event,
        arena_format(event->arena, "proof %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %s",
                     row->seq, salt, row->created_ms, row->fingerprint, row->name));
    return (Ticket){{row->seq, salt, {proof.numbers[0] & WORD_MASK, proof.numbers[1] & WORD_MASK}}};
}

/* Masks the claim, or unmasks it. */
static Ticket toggle_mask(const Event *event, Ticket ticket)
{
    Signature mask = sign_with_key(event, arena_format(event->arena, "mask %" PRId64 " %" PRId64,
                                                       ticket.proof[0], ticket.proof[1]));
    ticket.seq ^= mask.numbers[0] & WORD_MASK;
    ticket.salt ^= mask.numbers[1] & WORD_MASK;
    return ticket;
}

const char *tickets_text(const Context *context, Event *event, const RegistrationRow *row)
{
    tickets_make_key(context, event);
    Ticket ticket = toggle_mask(event, make(event, row, row->ticket_salt));
    char *text = ARENA_ARRAY(event->arena, char, TICKET_CHARACTERS + 1);
    for (int i = TICKET_CHARACTERS - 1; i >= 0; i--) {
        text[i] = ALPHABET[ticket.words[i / WORD_CHARACTERS] % (1 << CHARACTER_BITS)];
        ticket.words[i / WORD_CHARACTERS] >>= CHARACTER_BITS;
    }
    return text;
}

static bool parse(const char *text, Ticket *ticket)
{
    static const char CHARACTERS[] = ALPHABET;
    if (strlen(text) != (size_t)TICKET_CHARACTERS)
        return false;
    for (int i = 0; i < TICKET_CHARACTERS; i++) {
        const char *found = strchr(CHARACTERS, toupper((unsigned char)text[i]));
        if (!found)
            return false;
        int64_t *word = &ticket->words[i / WORD_CHARACTERS];
        *word = *word << CHARACTER_BITS | (found - CHARACTERS);
    }
    return true;
}

/* A ticket is shown only once its event's key and its registration are stored. */
static TicketSlot *slot_of(Event *event, const char *text)
{
    void **found = map_slot(&EVENT_PART(event, tickets)->by_text, event->arena, text);
    if (*found)
        return *found;
    TicketSlot *slot = *found = ARENA_NEW(event->arena, TicketSlot);
    if (has_key(event) && parse(text, &slot->ticket)) {
        slot->ticket = toggle_mask(event, slot->ticket);
        slot->may_be_real = slot->ticket.seq <= event->stored->last_seq;
    }
    return slot;
}

static void receive(Context *context, const Need *need, const void *row)
{
    Event *event = need->event;
    Registration *registration = registrations_receive(context, event, row);
    *map_number_slot(&event->tickets->by_seq, event->arena, registration->row.seq) = registration;
}

bool tickets_need(Context *context, Event *event, const char *text)
{
    TicketSlot *slot = slot_of(event, text);
    return slot->may_be_real &&
           need_once(context, &slot->need,
                     (Need){NEED_REGISTRATIONS, .event = event, .receive = receive,
                            .from = slot->ticket.seq, .to = slot->ticket.seq});
}

Registration *tickets_find(Event *event, const char *text)
{
    TicketSlot *slot = slot_of(event, text);
    if (slot->registration || !need_is_loaded(slot->need))
        return slot->registration;
    Registration *claimed =
        *map_number_slot(&event->tickets->by_seq, event->arena, slot->ticket.seq);
    if (!claimed)
        return NULL;
    Ticket real = make(event, &claimed->row, slot->ticket.salt);
    slot->registration = memeql_sec(&real, &slot->ticket, sizeof real) ? claimed : NULL;
    return slot->registration;
}

bool tickets_is_void(Event *event, const char *text)
{
    const TicketSlot *slot = slot_of(event, text);
    return slot->ticket.salt != slot->registration->row.ticket_salt;
}

#include "console/barcode.h"

#include <qrencode.h>

#include "console/questions.h"
#include "protocol/json.h"

static void add_rows(Buffer *out, const QRcode *code)
{
    const unsigned char *module = code->data;
    for (int row = 0; row < code->width; row++) {
        json_next(out);
        buffer_add_char(out, '"');
        for (int column = 0; column < code->width; column++)
            buffer_add_char(out, *module++ & 1 ? '#' : '.');
        buffer_add_char(out, '"');
    }
}

void barcode_answer(Console *console, Exchange *exchange)
{
    (void)console;
    Question question;
    if (!questions_read(exchange, &question))
        return;
    /* At level Q, a code can still be read with a quarter of it creased or smudged. */
    QRcode *code = QRcode_encodeString(question.name, 0, QR_ECLEVEL_Q, QR_MODE_8, true);
    if (!code) {
        http_tell(exchange, MHD_HTTP_BAD_REQUEST, "That cannot be made into a QR code.");
        return;
    }
    Buffer out = {0};
    buffer_add(&out, "{\"rows\":[");
    add_rows(&out, code);
    buffer_add(&out, "]}");
    http_answer(exchange, MHD_HTTP_OK, JSON_TYPE, (Span){out.bytes, out.length});
    buffer_free(&out);
    QRcode_free(code);
}

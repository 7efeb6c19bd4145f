#include "base/tls_errors.h"

/* Weak, because the client libraries choose whether there is an OpenSSL, and which. */
extern void ERR_clear_error(void) __attribute__((weak));

void tls_errors_forget(void)
{
    if (ERR_clear_error)
        ERR_clear_error();
}

/* OpenSSL keeps a list of errors for each thread, and neither Connector/C nor hiredis empties it.
 * While it holds one, every read that merely has to wait is taken for a lost connection, on all of
 * that thread's connections. So it is emptied before each call that may use TLS. */
#pragma once

void tls_errors_forget(void);

#include "queue/tls.h"

#include "base/memory.h"

#ifdef HEADCOUNT_REDIS_TLS

#include <hiredis_ssl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

static bool fail_on_file(const char *setting, const char *path, Problem *problem)
{
    char cause[256];
    ERR_error_string_n(ERR_get_error(), cause, sizeof cause);
    return problem_set(problem, "cannot use redis.%s, %s: %s", setting, path, cause);
}

static bool load_files(SSL_CTX *context, const TlsConfig *config, Problem *problem)
{
    if (!config->ca)
        SSL_CTX_set_default_verify_paths(context);
    else if (!SSL_CTX_load_verify_locations(context, config->ca, NULL))
        return fail_on_file("tls_ca", config->ca, problem);
    if (config->cert && !SSL_CTX_use_certificate_chain_file(context, config->cert))
        return fail_on_file("tls_cert", config->cert, problem);
    if (config->key && !SSL_CTX_use_PrivateKey_file(context, config->key, SSL_FILETYPE_PEM))
        return fail_on_file("tls_key", config->key, problem);
    return true;
}

/* hiredis's own contexts check who signed a certificate, but not whom it names. */
static SSL *new_session(const TlsConfig *config, const char *host, Problem *problem)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    REQUIRE(context && SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION));
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL *ssl = NULL;
    if (load_files(context, config, problem)) {
        ssl = SSL_new(context);
        REQUIRE(ssl);
        if (!X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host))
            REQUIRE(SSL_set1_host(ssl, host) && SSL_set_tlsext_host_name(ssl, host));
    }
    SSL_CTX_free(context);
    return ssl;
}

bool redis_start_tls(redisContext *redis, const TlsConfig *config, const char *host,
                     Problem *problem)
{
    SSL *ssl = new_session(config, host, problem);
    /* The connection owns the session only if this succeeds. */
    bool ok = ssl && redisInitiateSSL(redis, ssl) == REDIS_OK;
    if (ssl && !ok) {
        long verdict = SSL_get_verify_result(ssl);
        if (verdict != X509_V_OK)
            problem_set(problem, "TLS: bad certificate: %s",
                        X509_verify_cert_error_string(verdict));
        else if (SSL_want_read(ssl))
            problem_set(problem, "TLS: no answer to the handshake: is this port for TLS?");
        else
            problem_set(problem, "TLS: %s", redis->errstr);
        SSL_free(ssl);
    }
    /* An error left in the thread's list would be blamed on its next TLS call. */
    ERR_clear_error();
    return ok;
}

#else

bool redis_start_tls(redisContext *redis, const TlsConfig *config, const char *host,
                     Problem *problem)
{
    (void)redis, (void)config, (void)host, (void)problem;
    REQUIRE(!"the settings let TLS through");
    return false;
}

#endif

/* Any bytes, as a settings file and as an environment, give a cause or settings that can be shown
 * and used. */
#include "base/config_load.h"
#include "base/endpoint.h"
#include "base/memory.h"
#include "base/settings.h"
#include "target.h"

static void check_settings(Config *config)
{
    /* The input must not choose files to open. */
    config->redis.password_file = config->redis.sentinel_password_file = NULL;
    config->database.password_file = NULL;
    Problem problem;
    if (!config_complete(config, &problem))
        return;

    Buffer shown = {0};
    for (const Setting *setting = SETTINGS; setting->section; setting++)
        setting_show(setting, config, &shown);
    Span text = span_of(buffer_text(&shown));
    REQUIRE(text_is_utf8(text) && !text_has_control(text));
    buffer_free(&shown);

    Endpoints hosts;
    REQUIRE(endpoints_parse(config->redis.host, (int)config->redis.port, &hosts));
    REQUIRE(endpoints_parse(config->database.host, (int)config->database.port, &hosts));
    REQUIRE(config->database.connections >= 1 && config->database.connections <= MAX_CONNECTIONS);
    REQUIRE(*config->redis.prefix && strlen(config->redis.prefix) <= MAX_PREFIX_BYTES);
}

static void read_as_file(const uint8_t *data, size_t size)
{
    Config config;
    Problem problem;
    config_set_defaults(&config);
    FILE *file = fmemopen((void *)data, size, "r");
    REQUIRE(file);
    if (config_read_file(&config, file, "input", &problem))
        check_settings(&config);
    else
        REQUIRE(text_starts_with(problem.text, "input:"));
    fclose(file);
    config_free(&config);
}

static void read_as_environment(const uint8_t *data, size_t size)
{
    Config config;
    Problem problem;
    config_set_defaults(&config);
    char *lines = arena_copy(&config.arena, (const char *)data, size);
    char **environment = ARENA_ARRAY(&config.arena, char *, size + 2);
    for (size_t i = 0; lines; i++)
        environment[i] = strsep(&lines, "\n");
    if (config_read_environment(&config, environment, &problem))
        check_settings(&config);
    else
        REQUIRE(text_starts_with(problem.text, "HEADCOUNT_"));
    config_free(&config);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as_file(data, size);
    read_as_environment(data, size);
    return 0;
}

/* Any bytes give a cause or a list of valid codes, and that list survives export and import. */
#include "base/memory.h"
#include "files/codefile.h"
#include "files/table/cell.h"
#include "shared_suspects.h"
#include "target.h"

static bool parse(CodeFile *file, Span bytes, const char *column, Problem *problem)
{
    *file = (CodeFile){{shared_suspects(), .is_as_is = true}};
    return text_file_decode(&file->table.text, bytes, NULL, problem) &&
           codefile_parse(file, column, (List){0}, problem);
}

static void check_code(Span code)
{
    REQUIRE(code.length >= 1 && code.length <= 255);
    REQUIRE(text_is_utf8(code) && !text_has_control(code));
    REQUIRE(text_trim(code).length == code.length);
}

static void check_round_trip(const CodeFile *file)
{
    Buffer table = {0};
    Buffer expected = {0};
    buffer_add(&table, "event,code\n");
    const char *code = file->codes.bytes;
    for (size_t i = 0; i < file->count; i++, code += strlen(code) + 1) {
        check_code(span_of(code));
        buffer_add(&table, "pool,");
        cell_add(&table, code);
        buffer_add_char(&table, '\n');
        buffer_add_bytes(&expected, code, strlen(code) + 1);
    }
    REQUIRE(code == file->codes.bytes + file->codes.length);
    buffer_add(&table, "pool,last\n");
    buffer_add_bytes(&expected, "last", sizeof "last");

    CodeFile again;
    Problem problem;
    REQUIRE(parse(&again, (Span){table.bytes, table.length}, NULL, &problem));
    REQUIRE(again.codes.length == expected.length);
    REQUIRE(memcmp(again.codes.bytes, expected.bytes, expected.length) == 0);
    codefile_free(&again);
    buffer_free(&expected);
    buffer_free(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CodeFile file;
    Problem problem = {0};
    const char *column = size % 8 == 7 ? "Code" : NULL;
    if (parse(&file, (Span){(const char *)data, size}, column, &problem))
        check_round_trip(&file);
    else
        REQUIRE(*problem.text);
    codefile_free(&file);
    return 0;
}

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/memory.h"
#include "files/codefile.h"

#define FILE_OF(literal)             \
    {                                \
        literal, sizeof(literal) - 1 \
    }

typedef struct {
    Span bytes;
    const char *expected; /* The codes joined by |, or the start of the problem. */
    const char *doubt;    /* Part of the first doubt, or NULL for none. */
    const char *column;
    const char *encoding;
} Case;

static bool parse(CodeFile *file, const Case *one, Problem *problem)
{
    Suspects suspects;
    suspects_init(&suspects);
    *file = (CodeFile){{&suspects}};
    bool ok = text_file_decode(&file->table.text, one->bytes, one->encoding, problem) &&
              codefile_parse(file, one->column, (List){0}, problem);
    suspects_free(&suspects);
    return ok;
}

static void expect_codes(const Case *cases, size_t count)
{
    for (const Case *one = cases; one < cases + count; one++) {
        CodeFile file;
        Problem problem;
        if (!parse(&file, one, &problem))
            fail_msg("case %td: %s", one - cases, problem.text);
        char *code = file.codes.bytes;
        for (size_t i = 1; i < file.count; i++)
            code[strlen(code)] = '|';
        assert_string_equal(code, one->expected);
        const List doubts = file.table.doubts.kinds;
        const char *doubt = doubts.count ? ((const Doubt *)doubts.items[0])->text : "";
        if (one->doubt ? !strstr(doubt, one->doubt) : *doubt)
            fail_msg("case %td doubts: %s", one - cases, doubt);
        codefile_free(&file);
    }
}

static void expect_refusals(const Case *cases, size_t count)
{
    for (const Case *one = cases; one < cases + count; one++) {
        CodeFile file;
        Problem problem = {"it was accepted"};
        if (parse(&file, one, &problem) || !text_starts_with(problem.text, one->expected))
            fail_msg("case %td: %s", one - cases, problem.text);
        codefile_free(&file);
    }
}

static void reads_lists(void **state)
{
    (void)state;
    static const Case CASES[] = {
        {FILE_OF("007\n7\n1e5\n"), "007|7|1e5"},
        {FILE_OF("A1"), "A1"},
        {FILE_OF("A1\r\nB2\rC3\r\r\nD4\u2028E5\x1A"), "A1|B2|C3|D4|E5"},
        {FILE_OF("\n  A1 \t\n\n\tB2\n\u00A0C3\u200B\n \n"), "A1|B2|C3"},
        {FILE_OF("\"A,1\"\n \"B\"\"2\" \nC\"3\n"), "A,1|B\"2|C\"3"},
        {FILE_OF("A1,,\n,,\nB2,,\n"), "A1|B2"},
        {FILE_OF("AB 12\nCD 34\n"), "AB 12|CD 34"},
        {FILE_OF("COUPON-A\nB2\n"), "COUPON-A|B2"},
        {FILE_OF("DONKEY\nZEBRA\n"), "DONKEY|ZEBRA"},
        {FILE_OF("key_a\nkey_b\n"), "key_a|key_b"},
        {FILE_OF("{1F-2E}\n#5\n'x\n"), "{1F-2E}|#5|'x"},
        {FILE_OF("A1\nA1\na1\n"), "A1|A1|a1"},
    };
    expect_codes(CASES, COUNT_OF(CASES));
}

static void reads_tables(void **state)
{
    (void)state;
    static const Case CASES[] = {
        {FILE_OF("code\nA1\nCODE\n"), "A1|CODE"},
        {FILE_OF("n,Code,note\n1,A1,x;y;z\n2,B2\n"), "A1|B2"},
        {FILE_OF("price, net; CODE \n1,5;A,1\n;\n2,5;B2\n"), "A,1|B2"},
        {FILE_OF("\tn\tcode\n\t1\tA1\n\t\tB2\t\n"), "A1|B2"},
        {FILE_OF("\"code\";\"valid\nuntil\"\n\"A1\";\"two\nlines\"\nB2;5\" disk\n"), "A1|B2"},
        {FILE_OF("\"Spring\" coupons, 2030\nby Ann;;\n\ncode;n\nA1;1\n"), "A1"},
        {FILE_OF("sep=|\nn|code\n1|A,1\n"), "A,1"},
        {FILE_OF("code,Schl\u00DCssel\nx,A1\n"), "A1", NULL, " schl\u00FCssel"},
        {FILE_OF("code;note\nA1;<a href=\"x\">terms</a>\n"), "A1"},
        {FILE_OF("#,code\n#,A1\n---,B2\n"), "A1|B2"},
        {FILE_OF("code,Status\nA1,Issued\nB2,free\nC3,void\nD4,\n"), "B2|D4"},
        {FILE_OF("Licence key\nA1\n"), "A1", NULL, "licence key"},
    };
    expect_codes(CASES, COUNT_OF(CASES));
}

static void reads_every_encoding(void **state)
{
    (void)state;
    static const Case CASES[] = {
        {FILE_OF("\uFEFFcode\n\u00C41\n\uFEFF\u20AC2"), "\u00C41|\u20AC2"},
        {FILE_OF("\xFF\xFE\xC4\0\r\0\n\0\xAC\x20\x3D\xD8\x00\xDE"), "\u00C4|\u20AC\U0001F600"},
        {FILE_OF("\xFE\xFF\0\xC4\0\n\x20\xAC"), "\u00C4|\u20AC"},
        {FILE_OF("\xC4\0\n\0Z\0"), "\u00C4|Z", NULL, NULL, "UTF-16LE"},
        {FILE_OF("\uFEFF\u00C4"), "\u00C4", NULL, NULL, "windows-1252"},
        {FILE_OF("\xFF\xFE\0\0\xC4\0\0\0"), "\u00C4"},
        {FILE_OF("\xC4\xC0\n"), "\u0414\u0410", NULL, NULL, "windows-1251"},
        {FILE_OF("\xC3\xA9\n"), "\u00C3\u00A9", NULL, NULL, "latin1"},
        {FILE_OF("1A\n2A"), "1A|2A", NULL, NULL, "windows-1258"},
        {FILE_OF("1\xE0"), "1\u05D0", NULL, NULL, "windows-1255"},
    };
    expect_codes(CASES, COUNT_OF(CASES));
}

static void notes_what_it_doubts(void **state)
{
    (void)state;
    static const Case CASES[] = {
        {FILE_OF("A1\n4.2E+13\n"), "A1|4.2E+13", "line 2: \"4.2E+13\" looks like a value"},
        {FILE_OF("code;n\n4,2E+13;1\n"), "4,2E+13", "mangled"},
        {FILE_OF("#NAME?\n"), "#NAME?", "mangled"},
        {FILE_OF("1-Mar\n"), "1-Mar", "mangled"},
        {FILE_OF("12.0\n"), "12.0", "mangled"},
        {FILE_OF("#spring\nA1\nB2\n"), "#spring|A1|B2", "line 1: \"#spring\" would be a code"},
        {FILE_OF("Active,code,,n\nFALSE,A1,,1\n"), "A1", "\"Active\" has 1 false"},
        {FILE_OF("code,status\nA1,used\n"), "A1", "\"status\" has 1 used"},
        {FILE_OF("code,status\nA1,\nB2,sent\n"), "A1|B2", "has 1 sent, 1 empty"},
        {FILE_OF("A1\nB2;\n"), "A1|B2", "line 2: \"B2\" has a separator beside it"},
        {FILE_OF("A1\nB 2\nC3\n"), "A1|B 2|C3", "line 2: \"B 2\" looks like a title"},
        {FILE_OF("Spring 2030\nA1\nB2\n"), "Spring 2030|A1|B2", "line 1: \"Spring 2030\" looks"},
        {FILE_OF("B2,1\ncode,n\nA1,2\n"), "A1", "line 2: this is the header, but the line above"},
    };
    expect_codes(CASES, COUNT_OF(CASES));
}

static void has_no_doubt_about_what_is_harmless(void **state)
{
    (void)state;
    static const Case CASES[] = {
        {FILE_OF("=\"007\"\n'-x7\n''-x7\n=\"12.0\"\n=\"NULL\"\n"), "007|-x7|'-x7|12.0|NULL"},
        {FILE_OF("Coupons\ncode\nA1\n"), "A1"},
        {FILE_OF("LOT7\n\"\"\ncode\nA1\n"), "A1"},
        {FILE_OF("B2\ncode\nA1\n"), "A1", NULL, "code"},
        {FILE_OF("# spring, 2030\nA1\n"), "A1"},
        {FILE_OF("# batch 1\n#\nA1\n## batch 2\n#-----\n=====\n// old\nB2\n"), "A1|B2"},
        {FILE_OF("code,Active,note\nA1,TRUE,x\nB2,true,y\n"), "A1|B2"},
        {FILE_OF("code,n\nA1,1\ncode,n\nB2,2\n"), "A1|B2"},
        {FILE_OF("```csv\ncode\nA1\n```\n"), "A1"},
    };
    expect_codes(CASES, COUNT_OF(CASES));
}

static void refuses_what_is_ambiguous(void **state)
{
    (void)state;
    static const Case CASES[] = {
        {FILE_OF("A1\nB2;x\n"), "line 2: several columns"},
        {FILE_OF("key,note\nA1,x\n"), "line 1: several columns"},
        {FILE_OF("\ncode,Code\nA1,B2\n"), "line 2: more than one column is headed"},
        {FILE_OF("A1\nCODE\nB2\n"), "line 2: \"code\" is either a header"},
        {FILE_OF("Voucher\nA1\n"), "line 1: \"Voucher\" may be a heading"},
        {FILE_OF("promo_code\nA1\n"), "line 1: \"promo_code\" may be a heading"},
        {FILE_OF("code|note\nA1|x\n"), "line 1: \"code|note\" may be a heading"},
        {FILE_OF("code,n\nA1,1\nB2,2\nMade by Ann\n"), "line 4: \"Made by Ann\" looks like"},
        {FILE_OF("code,n\nA1,1\nTotal,1\n"), "line 3: \"Total\" looks like"},
        {FILE_OF("code\nA1\n"), "line 1: no column is headed \"key\"", NULL, "key"},
    };
    expect_refusals(CASES, COUNT_OF(CASES));
}

static void refuses_bad_rows(void **state)
{
    (void)state;
    static const Case CASES[] = {
        {FILE_OF("n,code\r\n\"1\r\n\",A1\r\n2,\r\n"), "line 4: the row has no code"},
        {FILE_OF("n,code\n1,5,A1\n"), "line 2: 3 cells, but the header has 2"},
        {FILE_OF("code\nA;1\n"), "line 2: 2 cells, but the header has 1"},
        {FILE_OF("code,n\nA1,\"x\nB2,y\n"), "line 2: a quote is never closed"},
        {FILE_OF("code,n\nA1,\"x\nB2,\"y\"\n"), "line 2: a quoted cell does not end"},
        {FILE_OF("A1\n\"B\n2\"\n"), "line 2: the code has a control"},
        {FILE_OF("A1\nB\x1B[2J\n"), "line 2: the code has a control"},
        {FILE_OF("A1\nB\uFFFD\n"), "line 2: the code has a letter that was lost"},
    };
    expect_refusals(CASES, COUNT_OF(CASES));
}

static void reads_text_that_only_resembles_another_kind_of_file(void **state)
{
    (void)state;
    static const Case CASES[] = {
        {FILE_OF("BZ0001\nBZ0002\n"), "BZ0001|BZ0002"},
        {FILE_OF("BZh91AY\nB2\n"), "BZh91AY|B2"},
        {FILE_OF("LZIP01\nLZIP02\n"), "LZIP01|LZIP02"},
        {FILE_OF("%PDF-1.4\nB2\n"), "%PDF-1.4|B2"},
        {FILE_OF("code,note\nA1,%PDF-1.4\nB2,x\n"), "A1|B2"},
        {FILE_OF("code,note\nA1,<a href=x>\nB2,<svg>\n"), "A1|B2"},
    };
    expect_codes(CASES, COUNT_OF(CASES));
}

static void refuses_other_kinds_of_file(void **state)
{
    (void)state;
    static const Case CASES[] = {
        {FILE_OF(""), "there are no codes"},
        {FILE_OF("code,n\n,\n"), "there are no codes"},
        {FILE_OF("\x1F\x8B\x08\0\0\0\0\0\0\3\x73\x34\xE4\2\0"),
         "line 1: a NUL byte: save a workbook"},
        {FILE_OF("\uFEFF<?xml version=\"1.0\"?>\n"), "line 1: this is JSON or markup"},
        {FILE_OF("\n<table><tr><td>A1</td></tr></table>"), "line 1: this is JSON or markup"},
        {FILE_OF("{\"code\":\"A1\"}\n{\"code\":\"B2\"}\n"), "line 1: this is JSON"},
        {FILE_OF("```json\n{\"code\":\"A1\"}\n```\n"), "line 1: this is JSON"},
        {FILE_OF("# codes\n\n[\"A1\"]\n"), "line 1: this is JSON"},
        {FILE_OF("BZ0001\nB\x81\n"), "line 2: not valid UTF-8"},
        {FILE_OF("A1\n"), "there is no encoding \"morse\"", NULL, NULL, "morse"},
        {FILE_OF("[\r\n\"A1\",\r\n\"B2\"\r\n]"), "line 1: this is JSON"},
        {FILE_OF("A12\0B34\0C56\0"), "line 1: a NUL byte"},
        {FILE_OF("A1\nB2\nC\0\n"), "line 3: a NUL byte"},
        {FILE_OF("\u00C41\n\xC4Z\n"), "line 2: not valid UTF-8"},
        {FILE_OF("A1\nB\x81\n"), "line 2: not valid UTF-8"},
        {FILE_OF("\xFF\xFEZ\0\n\0Z"), "line 2: not valid UTF-16LE"},
    };
    expect_refusals(CASES, COUNT_OF(CASES));
}

static void has_limits_on_codes_and_rows(void **state)
{
    (void)state;
    Buffer text = {0};
    while (text.length < 255)
        buffer_add_char(&text, 'X');
    expect_codes(&(Case){{text.bytes, text.length}, buffer_text(&text)}, 1);
    buffer_add_char(&text, 'X');
    expect_refusals(&(Case){{text.bytes, text.length}, "line 1: the code"}, 1);
    while (text.length <= MIB)
        buffer_add_char(&text, 'X');
    expect_refusals(&(Case){{text.bytes, text.length}, "line 1: the row is longer"}, 1);
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_lists),
        cmocka_unit_test(reads_tables),
        cmocka_unit_test(reads_every_encoding),
        cmocka_unit_test(notes_what_it_doubts),
        cmocka_unit_test(has_no_doubt_about_what_is_harmless),
        cmocka_unit_test(refuses_what_is_ambiguous),
        cmocka_unit_test(refuses_bad_rows),
        cmocka_unit_test(reads_text_that_only_resembles_another_kind_of_file),
        cmocka_unit_test(refuses_other_kinds_of_file),
        cmocka_unit_test(has_limits_on_codes_and_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

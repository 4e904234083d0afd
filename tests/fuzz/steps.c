/*
 * scopegen's steps, built under each set of naming rules and written in every format. A GraphDef
 * that was built must pass `scopegen check`.
 */
#include "fuzz.h"

#include "scopegen/check.h"
#include "scopegen/export/export.h"
#include "scopegen/steps/build.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_STEPS = 200,
};

static void show_problem(void *context, fm_severity severity, const fm_error *message)
{
    (void)context;
    expect_message(message);
    if (severity == FM_PROBLEM) {
        fprintf(stderr, "%s\n", message->text);
    }
}

static void check_graphdef(const fm_graph *graph, fm_reporter *reporter)
{
    char folder[] = "/tmp/feedmill-fuzz-XXXXXX";
    expect(mkdtemp(folder) != NULL);
    char path[sizeof folder + sizeof "/graph"];
    snprintf(path, sizeof path, "%s/graph", folder);
    const fm_destination destination = {.path = path, .reporter = reporter};
    const fm_input input = {
        .paths = (const char *const[]){path}, .path_count = 1, .reporter = reporter};
    fm_error error;
    const bool ok =
        fm_graph_write_graphdef(graph, &destination, &error) && fm_graphdef_check(&input, &error);
    unlink(path);
    rmdir(folder);
    if (!ok) {
        show_problem(NULL, FM_PROBLEM, &error);
    }
    expect(ok);
}

static void check_build(const fm_script *script, fm_naming_rules rules, fm_proto_syntax syntax)
{
    fm_graph graph = {.namer.rules = rules, .operations.syntax = syntax};
    fm_reporter reporter = {.message = show_problem};
    /* Pretty output is scanned, so it fails unless the records are valid JSON. */
    const fm_destination nowhere = {
        .path = "/dev/null", .pretty = syntax == FM_PROTO_NONE, .reporter = &reporter};
    fm_error error;
    if (!fm_graph_build(&graph, script, &reporter, &error)) {
        expect_message(&error);
        expect(error.line > 0);
    } else if (syntax == FM_PROTO_NONE) {
        expect(fm_graph_write_records(&graph, &nowhere, &error));
        expect(fm_graph_write_dot(&graph, &nowhere, &error));
    } else if (syntax == FM_PROTO_TEXT) {
        expect(fm_graph_write_graphdef(&graph, &nowhere, &error));
    } else {
        check_graphdef(&graph, &reporter);
    }
    fm_graph_free(&graph);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const fm_naming_rules rules[] = {FM_RULES_RUST, FM_RULES_PYTHON, FM_RULES_KERAS};
    static const fm_proto_syntax syntaxes[] = {FM_PROTO_NONE, FM_PROTO_JSON, FM_PROTO_TEXT};
    const int file = memfd_create("steps", 0);
    expect(file >= 0 && write(file, data, size) == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    const fm_input input = {(const char *[]){path}, 1, .reporter = &(fm_reporter){0}};
    fm_script script = {.most_steps = MOST_STEPS};
    fm_error error;
    if (fm_script_read(&script, &input, &error)) {
        for (size_t i = 0; i < FM_COUNT(syntaxes); i++) {
            check_build(&script, rules[(size + i) % FM_COUNT(rules)], syntaxes[i]);
        }
    } else {
        expect_message(&error);
    }
    fm_script_free(&script);
    close(file);
    return 0;
}

#include "scopegen/check.h"

#include "scopegen/graph.h"
#include "scopegen/graphdef.h"
#include "scopegen/names/op_name.h"
#include "text/spelling.h"
#include "json/value.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* Each unknown input is compared with every name; past this many, no spelling is offered. */
    MOST_COMPARISONS = 1000000,
    MOST_SHOWN_IN_CYCLE = 5,
};

static const char node_keys[] = "name op input device attr experimentalDebugInfo "
                                "experimental_debug_info experimentalType experimental_type";

typedef enum {
    UNSEEN,
    ON_PATH,
    DONE,
} search_state;

typedef struct {
    const fm_json *json;
    uint64_t line;
    size_t name;      /* in the table, or FM_NONE */
    size_t next_edge; /* the search for cycles moves this on to `edge_end` */
    size_t edge_end;
    size_t last_user; /* the last node to list this one as an input, plus one */
    size_t depth;     /* its place on the search's path */
    search_state state;
    bool closes_loop;
    bool is_internal; /* its op is one of the runtime's own, such as _Arg */
} checked_node;

typedef struct {
    const char *source;
    fm_reporter *reporter;
    uint64_t problems;
    size_t comparisons;
    checked_node *nodes;
    size_t count;
    fm_table names;
    size_t *owners; /* for each name, the first node that has it */
    size_t *path;
    size_t *edges; /* for each node in turn, the nodes that it needs */
    size_t edge_count;
    size_t edge_capacity;
    fm_buffer scratch;
} checker;

static fm_shown show_name(const checker *check, size_t index)
{
    const size_t name = check->nodes[index].name;
    return fm_show(name == FM_NONE ? fm_span_of("") : check->names.keys[name]);
}

static void report(checker *check, size_t index, const char *format, ...) FM_PRINTF(3, 4);

static void report(checker *check, size_t index, const char *format, ...)
{
    fm_error problem;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem.text, sizeof problem.text, format, arguments);
    va_end(arguments);
    const checked_node *node = &check->nodes[index];
    const bool has_name = node->name != FM_NONE;
    fm_report(check->reporter, FM_PROBLEM, check->source, node->line, ".node[%zu]%s%s%s: %s", index,
              has_name ? " '" : "", show_name(check, index).text, has_name ? "'" : "",
              problem.text);
    check->problems++;
}

static bool list_nodes(checker *check, const fm_graphdef *graphdef, fm_error *error)
{
    const char *counted = graphdef->text;
    uint64_t line = graphdef->line;
    FM_JSON_EACH_ELEMENT(json, graphdef->nodes) {
        line += fm_span_count(fm_span_between(counted, json->text), '\n');
        counted = json->text;
        checked_node *node = &check->nodes[check->count];
        *node = (checked_node){.json = json, .line = line, .name = FM_NONE};
        fm_span text;
        check->owners[check->names.count] = check->count++;
        if (!fm_graphdef_text(json, "name", &check->scratch, &text, error) ||
            (text.size > 0 && !fm_table_add(&check->names, text, &node->name, error)) ||
            !fm_graphdef_text(json, "op", &check->scratch, &text, error)) {
            return false;
        }
        node->closes_loop =
            fm_span_is(text, "NextIteration") || fm_span_is(text, "RefNextIteration");
        node->is_internal = fm_span_starts_with(text, "_");
    }
    return true;
}

static void check_keys(checker *check, size_t index)
{
    static const struct {
        const char *name;
        fm_json_type type;
    } typed[] = {{"name", FM_JSON_STRING},
                 {"op", FM_JSON_STRING},
                 {"device", FM_JSON_STRING},
                 {"input", FM_JSON_ARRAY},
                 {"attr", FM_JSON_OBJECT}};
    bool seen[FM_COUNT(typed)] = {false};
    fm_error problem;
    FM_JSON_EACH_KEY(key, check->nodes[index].json) {
        const fm_json *value = fm_json_value_of(key);
        size_t i = 0;
        while (i < FM_COUNT(typed) && !fm_json_is_text(key, typed[i].name)) {
            i++;
        }
        if (i == FM_COUNT(typed)) {
            if (!fm_graphdef_check_key(key, node_keys, &problem)) {
                report(check, index, "%s", problem.text);
            }
            continue;
        }
        if (seen[i]) {
            report(check, index, "the key '%s' is given twice; drop one", typed[i].name);
        } else if (value->type != typed[i].type && value->type != FM_JSON_NULL) {
            report(check, index, "'%s' must be a JSON %s, not %s", typed[i].name,
                   fm_json_type_name(typed[i].type), FM_SHOW(fm_json_text(value)));
        }
        seen[i] = true;
    }
}

static void check_name(checker *check, size_t index)
{
    const size_t name = check->nodes[index].name;
    fm_error problem;
    if (name == FM_NONE) {
        report(check, index, "invalid name: it is missing or empty; give one under 'name'");
        return;
    }
    if (!fm_op_name_is_loadable(check->names.keys[name], check->nodes[index].is_internal)) {
        fm_op_name_refuse(check->names.keys[name], &problem);
        report(check, index, "%s", problem.text);
    }
    const size_t owner = check->owners[name];
    if (owner != index) {
        report(check, index,
               "duplicate name: .node[%zu] on line %" PRIu64 " has it too; rename one", owner,
               check->nodes[owner].line);
    }
}

static void report_unknown(checker *check, size_t index, fm_span input, fm_span name)
{
    fm_spelling spelling = {.word = name};
    for (size_t i = 0; check->comparisons < MOST_COMPARISONS && i < check->names.count; i++) {
        fm_spelling_offer(&spelling, check->names.keys[i]);
    }
    check->comparisons += check->names.count;
    fm_error problem;
    fm_fail(&problem, "unknown input '%s'", FM_SHOW(input));
    fm_spelling_suggest(&spelling, &problem);
    report(check, index, "%s", problem.text);
}

/* A loop's back edge leaves a NextIteration, and is left out so that it makes no cycle. */
static bool check_input(checker *check, size_t index, fm_span input, fm_error *error)
{
    const bool is_control = fm_span_starts_with(input, "^");
    int32_t output = 0;
    const fm_span name = fm_split_output(fm_span_after(input, is_control), &output);
    if (is_control && output != FM_NO_OUTPUT) {
        report(check, index, "the control input '%s' names an output; write '^%s'", FM_SHOW(input),
               FM_SHOW(name));
    }
    const size_t number = fm_table_find(&check->names, name);
    if (number == FM_NONE) {
        report_unknown(check, index, input, name);
        return true;
    }
    checked_node *needed = &check->nodes[check->owners[number]];
    if (needed->closes_loop || needed->last_user == index + 1) {
        return true;
    }
    needed->last_user = index + 1;
    return FM_APPEND(check->edges, check->edge_count, check->edge_capacity, error,
                     check->owners[number]);
}

static bool check_inputs(checker *check, size_t index, const fm_json *inputs, fm_error *error)
{
    const fm_json *control = NULL;
    FM_JSON_EACH_ELEMENT(input, inputs) {
        if (input->type != FM_JSON_STRING) {
            report(check, index, "the input %s must be a string", FM_SHOW(fm_json_text(input)));
            continue;
        }
        const fm_span text = fm_json_string(input, &check->scratch);
        if (fm_span_starts_with(text, "^")) {
            control = control == NULL ? input : control;
        } else if (control != NULL) {
            report(check, index,
                   "the control input '%s' stands before the input '%s'; move it last",
                   FM_SHOW(fm_json_raw_string(control)), FM_SHOW(text));
            control = NULL;
        }
        if (!fm_buffer_check(&check->scratch, error) || !check_input(check, index, text, error)) {
            return false;
        }
    }
    return true;
}

static bool check_node(checker *check, size_t index, fm_error *error)
{
    const fm_json *json = check->nodes[index].json;
    fm_error problem;
    if (json->type != FM_JSON_OBJECT) {
        report(check, index, "a node is an object, not %s", FM_SHOW(fm_json_text(json)));
        return true;
    }
    check_keys(check, index);
    check_name(check, index);
    fm_span text;
    if (!fm_graphdef_text(json, "op", &check->scratch, &text, error)) {
        return false;
    }
    if (text.size == 0) {
        report(check, index, "the op is missing or empty; give one under 'op'");
    }
    if (!fm_graphdef_text(json, "device", &check->scratch, &text, error)) {
        return false;
    }
    if (!fm_op_device_check(text, &problem)) {
        report(check, index, "%s", problem.text);
    }
    const fm_json *inputs = fm_json_get_typed(json, "input", FM_JSON_ARRAY);
    return inputs == NULL || check_inputs(check, index, inputs, error);
}

/* The path's last node needs the one at `start`. Data flows against the path. */
static void report_cycle(checker *check, size_t start, size_t end)
{
    const size_t first = check->path[start];
    const size_t length = end - start;
    fm_error problem;
    fm_fail(&problem, "cycle of %zu node%s: %s", length, fm_plural(length),
            show_name(check, first).text);
    for (size_t i = 1; i < FM_MIN(length, (size_t)MOST_SHOWN_IN_CYCLE); i++) {
        fm_error_append(&problem, " -> %s", show_name(check, check->path[end - i]).text);
    }
    fm_error_append(&problem, "%s -> %s; only a NextIteration may close a loop",
                    length > MOST_SHOWN_IN_CYCLE ? " -> ..." : "", show_name(check, first).text);
    report(check, first, "%s", problem.text);
}

/* Depth first, without recursion, since a chain may be a million nodes long. */
static void find_cycles_from(checker *check, size_t root)
{
    size_t depth = 0;
    check->path[depth++] = root;
    check->nodes[root].state = ON_PATH;
    while (depth > 0) {
        checked_node *node = &check->nodes[check->path[depth - 1]];
        if (node->next_edge == node->edge_end) {
            node->state = DONE;
            depth--;
            continue;
        }
        const size_t index = check->edges[node->next_edge++];
        checked_node *needed = &check->nodes[index];
        if (needed->state == ON_PATH) {
            report_cycle(check, needed->depth, depth);
        } else if (needed->state == UNSEEN) {
            needed->state = ON_PATH;
            needed->depth = depth;
            check->path[depth++] = index;
        }
    }
}

static bool check_nodes(checker *check, fm_error *error)
{
    for (size_t i = 0; i < check->count; i++) {
        check->nodes[i].next_edge = check->edge_count;
        if (!check_node(check, i, error)) {
            return false;
        }
        check->nodes[i].edge_end = check->edge_count;
    }
    for (size_t i = 0; i < check->count; i++) {
        if (check->nodes[i].state == UNSEEN) {
            find_cycles_from(check, i);
        }
    }
    return true;
}

typedef struct {
    fm_reporter *reporter;
    uint64_t problems;
} tally;

static bool check_graph(void *context, const fm_graphdef *graphdef, fm_error *error)
{
    tally *all = context;
    const size_t count = graphdef->nodes->count;
    checker check = {.source = graphdef->source,
                     .reporter = all->reporter,
                     .nodes = fm_allocate(count, sizeof *check.nodes, error),
                     .owners = fm_allocate(count, sizeof *check.owners, error),
                     .path = fm_allocate(count, sizeof *check.path, error)};
    const bool ok = check.nodes != NULL && check.owners != NULL && check.path != NULL &&
                    list_nodes(&check, graphdef, error) && check_nodes(&check, error);
    all->problems += check.problems;
    free(check.nodes);
    free(check.owners);
    free(check.path);
    free(check.edges);
    fm_table_free(&check.names);
    fm_buffer_free(&check.scratch);
    return ok;
}

bool fm_graphdef_check(const fm_input *input, fm_error *error)
{
    tally all = {input->reporter, 0};
    return fm_graphdef_read(input, check_graph, &all, error) &&
           (all.problems == 0 ||
            fm_fail(error, "%" PRIu64 " problem%s", all.problems, fm_plural(all.problems)));
}

/* Which options were given, and which go together. */
#include "cli/cli.h"

static bool is_given(const fm_cli *cli, fm_span name)
{
    for (size_t i = 0; i < cli->given_count; i++) {
        if (fm_span_is(name, cli->given[i].option->name)) {
            return true;
        }
    }
    for (size_t i = 0; i < cli->whole->given_count; i++) {
        const fm_given_option *given = &cli->whole->given[i];
        if (given->scope >= FM_OF_CHAIN && fm_span_is(name, given->option->name)) {
            return true;
        }
    }
    return false;
}

bool fm_cli_given(const fm_cli *cli, const char *name)
{
    return is_given(cli, fm_span_of(name));
}

static bool find_given(const fm_cli *cli, const char *names, fm_span *name)
{
    for (fm_span rest = fm_span_of(names); fm_span_split(&rest, ' ', name);) {
        if (is_given(cli, *name)) {
            return true;
        }
    }
    return false;
}

bool fm_cli_needs(const fm_cli *cli, const char *name, const char *needed, fm_error *error)
{
    fm_span other;
    if (!fm_cli_given(cli, name) || find_given(cli, needed, &other)) {
        return true;
    }
    fm_fail_usage(error, "--%s needs", name);
    for (fm_span rest = fm_span_of(needed); fm_span_split(&rest, ' ', &other);) {
        fm_error_append(error, "%s --%s", other.data == needed ? "" : " or", FM_SHOW(other));
    }
    return false;
}

bool fm_cli_excludes(const fm_cli *cli, const char *name, const char *excluded, fm_error *error)
{
    fm_span other;
    return !fm_cli_given(cli, name) || !find_given(cli, excluded, &other) ||
           fm_fail_usage(error, "--%s cannot be used with --%s", name, FM_SHOW(other));
}

bool fm_cli_follows_rules(const fm_cli *cli, const fm_option_rule *rules, fm_error *error)
{
    for (const fm_option_rule *rule = rules; rule != NULL && rule->name != NULL; rule++) {
        if ((rule->needs != NULL && !fm_cli_needs(cli, rule->name, rule->needs, error)) ||
            (rule->excludes != NULL && !fm_cli_excludes(cli, rule->name, rule->excludes, error))) {
            if (rule->reason != NULL) {
                fm_error_append(error, "; %s", rule->reason);
            }
            return false;
        }
    }
    return true;
}

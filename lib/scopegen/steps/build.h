/*
 * Running a script's steps.
 *
 *     fm_script script = {0};
 *     fm_graph graph = {.namer.rules = FM_RULES_RUST, .operations.syntax = FM_PROTO_JSON};
 *     ok = fm_script_read(&script, &input, error) &&
 *          fm_graph_build(&graph, &script, &reporter, error) && write the graph;
 *     fm_graph_free(&graph);
 *     fm_script_free(&script);
 *
 * The graph borrows text from the script. After a failure it can only be freed.
 */
#ifndef FM_SCOPEGEN_STEPS_BUILD_H
#define FM_SCOPEGEN_STEPS_BUILD_H

#include "scopegen/graph.h"
#include "scopegen/steps/script.h"

bool fm_graph_build(fm_graph *graph, const fm_script *script, fm_reporter *reporter,
                    fm_error *error);

#endif

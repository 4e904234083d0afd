/*
 * From a survey to a schema. A path keeps the type that it was given if every value fits that.
 * Otherwise it gets the plain type that holds all its values exactly, and it is an error if none
 * does. Objects that share no key are stored as JSON, and so are a tool's arguments that vary.
 */
#ifndef FM_FORMAT_PARQUET_WRITE_INFERENCE_H
#define FM_FORMAT_PARQUET_WRITE_INFERENCE_H

#include "format/parquet/write/survey.h"

/* Fails if the survey has a conflict that no later record could mend. */
bool fm_parquet_check_survey(const fm_type_survey *survey, fm_error *error);

/*
 * Adds the nodes to an empty schema. The survey has a record. `is_from_inputs` says that the given
 * types are those of the inputs, and not of --types-from.
 */
bool fm_parquet_infer(fm_type_survey *survey, bool is_from_inputs, fm_parquet_schema *schema,
                      fm_error *error);

#endif

/*
 * The chunk command: consecutive records as batches or packed sequences, or as a set of files.
 */
#ifndef FM_CHUNK_CHUNK_H
#define FM_CHUNK_CHUNK_H

#include "flow/step.h"
#include "format/tensor/layout.h"
#include "random/random.h"
#include "text/option.h"

enum {
    FM_MOST_BUDGETS = 8,
    FM_MOST_PARTS = 1000000,
    FM_MOST_SPLITS = 1000,
};

typedef enum {
    FM_BALANCE_UNSAID,
    FM_BALANCE_AUTO,
    FM_BALANCE_ABSOLUTE,
    FM_BALANCE_RELATIVE,
} fm_balance_rule;

typedef enum {
    FM_DUPLICATES_UNSAID,
    FM_DUPLICATES_TOGETHER,
    FM_DUPLICATES_IGNORE,
} fm_duplicates_rule;

typedef enum {
    FM_OVERLONG_REFUSE,
    FM_OVERLONG_SPLIT,
    FM_OVERLONG_TRUNCATE,
    FM_OVERLONG_DROP,
} fm_overlong;

typedef struct {
    fm_texts fields; /* each FIELD=N */
    fm_texts pads;   /* each [FIELD=]JSON */
    bool fit;
    fm_overlong overlong;
    bool positions;
} fm_pack_settings;

typedef struct {
    const char *field; /* NULL unless the files are tensors */
    fm_tensor_layout layout;
    fm_dtype dtype;
} fm_tensor_settings;

/* Counts and sizes are 0 where the option was not given, unless it says otherwise. */
typedef struct {
    /* The step sets these in its own copy. */
    fm_reporter *reporter;
    uint64_t memory;
    const char *scratch_folder;

    uint64_t records;
    uint64_t max_bytes;
    fm_texts sums; /* each FIELD=MAX */
    fm_texts paddeds;
    bool drop_last;
    bool pad_last;
    uint64_t step;
    uint64_t window;

    fm_pack_settings pack;
    fm_tensor_settings tensor;

    uint64_t take;   /* UINT64_MAX for all */
    uint64_t expect; /* UINT64_MAX for any */
    bool allow_empty;
    bool force;

    uint64_t parts;
    const char *by;
    const char *split; /* NAME=WEIGHT,... */
    uint64_t folds;
    fm_texts groups;
    fm_texts strata;
    fm_balance_rule balance;
    fm_duplicates_rule duplicates;
    bool compound_group;
    bool stable;
    bool in_order;
    uint64_t gap;
    fm_random random;
} fm_chunk_job;

static inline bool fm_chunk_has_limit(const fm_chunk_job *job)
{
    return job->records != 0 || job->max_bytes != 0 || job->sums.count + job->paddeds.count != 0;
}

/* Whether records stay together if they share the value of any one --group field. */
static inline bool fm_chunk_links_groups(const fm_chunk_job *job)
{
    return job->groups.count > 1 && !job->compound_group;
}

/* Each copies the job, and is NULL if memory ran out. The last is for a chain's end. */
fm_chain_step *fm_chunk_batches(const fm_chunk_job *job);
fm_chain_step *fm_chunk_pack(const fm_chunk_job *job);
fm_chain_step *fm_chunk_files(const fm_chunk_job *job);

#endif

/*
 * The names that a model may use: those in each --classes file, and then TensorFlow.js's own.
 * A zeroed fm_keras_classes is ready to be read; free it after a failure too.
 */
#ifndef FM_DEEPMAP_VERBS_KERAS_CLASSES_H
#define FM_DEEPMAP_VERBS_KERAS_CLASSES_H

#include "deepmap/verbs/keras/tfjs.h"

typedef struct {
    fm_object_file *files;
    size_t file_count;
    fm_table given;        /* the files' names, in TensorFlow.js's spelling */
    fm_json_list defaults; /* by the number of such a name */
    fm_table built_in;
    fm_texts paths;
} fm_keras_classes;

extern const fm_option fm_keras_class_options[];

typedef struct {
    const fm_json *defaults; /* or NULL */
    bool is_built_in;
} fm_keras_class;

bool fm_keras_classes_read(fm_job *job, void *settings, fm_error *error);
void fm_keras_classes_free(void *settings);

/* The members of a verb whose settings are the classes. */
#define FM_KERAS_CLASSES                                                          \
    .settings_size = sizeof(fm_keras_classes), .options = fm_keras_class_options, \
    .prepare = fm_keras_classes_read, .release = fm_keras_classes_free

/*
 * Looks a string up as TensorFlow.js would in this role. The error offers the nearest name.
 * FM_TFJS_NOTHING is for a name outside any config, which counts as it is written too.
 */
bool fm_keras_classes_find(const fm_keras_classes *classes, fm_job *job, const fm_json *string,
                           fm_tfjs_role role, fm_keras_class *found, fm_error *error);

/* The same with no error and no short names. */
bool fm_keras_classes_have(const fm_keras_classes *classes, fm_job *job, const fm_json *string,
                           fm_keras_class *found);

/* Fails unless this is an object with a string for its class and a config that is not null. */
bool fm_keras_check_object(fm_job *job, const fm_json *object, fm_error *error);

/* The string as TensorFlow.js spells it, in job->scratch. */
fm_span fm_keras_camel(fm_job *job, const fm_json *string);

#endif

/*
 * Names that hold a number among other things, as users' templates make them:
 *
 *     mnist-epoch=02-val_loss=0.32.ckpt    Lightning
 *     gpt--val_loss=1.44-step=200-last     NeMo
 *     weights.03-0.12.keras                Keras
 *     cp-0003.weights.h5                   Keras
 *     0000200_adapters.safetensors         MLX
 */
#ifndef FM_MODELNAME_LAYOUTS_TEMPLATE_NAMES_H
#define FM_MODELNAME_LAYOUTS_TEMPLATE_NAMES_H

#include "modelname/layouts/names.h"

fm_name_reader fm_read_lightning_name;
fm_name_reader fm_read_template_name; /* any of the above */

/* The size of the number that a metric's text starts with: 3, -0.25, 1e-05, nan or inf. */
size_t fm_metric_size(fm_span text);

#endif

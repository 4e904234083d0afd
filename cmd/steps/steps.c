#include "steps/steps.h"

#include "format/parquet/parquet.h"

int fm_steps_main(const fm_command *first, int argc, char **argv)
{
    static const fm_command *const commands[] = {&fm_deepmap_command, &fm_chunk_command,
                                                 &fm_shuffle_command, NULL};
    fm_parquet_enable();
    return fm_chain_main(first, commands, argc, argv);
}

#include "steps/steps.h"

int main(int argc, char **argv)
{
    return fm_steps_main(&fm_chunk_command, argc, argv);
}

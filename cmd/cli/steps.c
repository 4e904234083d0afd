/* From the steps of a command line to the driver's chain. */
#include "cli/catalog.h"

bool fm_run_steps(fm_cli *whole, fm_error *error)
{
    fm_chain_step *steps[FM_MOST_STEPS];
    fm_chain chain = {steps, .input = whole->input, .destination = whole->destination,
                      .memory = fm_cli_memory(whole), .is_timed = whole->stats};
    const fm_provenance added = whole->provenance;
    if (added.source != NULL || added.number != NULL) {
        whole->steps[0] = steps[chain.count++] = fm_provenance_step(added);
        if (steps[0] == NULL) {
            return fm_fail_memory(error);
        }
    }
    size_t number = 0;
    for (fm_cli *cli = whole->first; cli != NULL; cli = cli->next) {
        if (!cli->command->add_steps(cli, error)) {
            return false;
        }
        if (cli->steps[0] == NULL) {
            return fm_fail_memory(error);
        }
        number += whole->first->next != NULL;
        for (size_t i = 0; i < FM_COUNT(cli->steps) && cli->steps[i] != NULL; i++) {
            cli->steps[i]->number = number;
            steps[chain.count++] = cli->steps[i];
        }
    }
    return fm_chain_run(&chain, error);
}

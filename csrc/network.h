/* The sizes of a stacked LSTM or BiLSTM. Reference: reference.network.Architecture. */
#ifndef DN_NETWORK_H
#define DN_NETWORK_H

#include <stddef.h>

typedef struct {
    size_t inputs;       /* channels in a step */
    size_t steps;        /* steps in a window */
    size_t layers;
    const size_t *units; /* per direction, for each layer */
    size_t directions;   /* 1 or 2 */
    size_t outputs;
} dn_network;

/* How many values a layer reads at each step; `layer == layers` is the head. */
static inline size_t dn_layer_inputs(const dn_network *net, size_t layer) {
    return layer ? net->directions * net->units[layer - 1] : net->inputs;
}

/* The step that a direction visits in its `turn`: the backward direction starts from the newest. */
static inline size_t dn_step_at(const dn_network *net, size_t direction, size_t turn) {
    return direction ? net->steps - 1 - turn : turn;
}

static inline size_t dn_most_units(const dn_network *net) {
    size_t most = 0;
    for (size_t layer = 0; layer < net->layers; layer++) most = net->units[layer] > most ? net->units[layer] : most;
    return most;
}

#endif

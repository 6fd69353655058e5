/* The LSTM cell, [LC] Eqs. (2)-(7). Reference: reference.lstm.lstm_step. Lanes are independent.
 *
 * It comes in two halves so that a loop over many cells overlaps their long chains of dependent operations.
 */

enum { FORGET, INPUT, CANDIDATE, OUTPUT, GATES };

/* What a step computes, which is all that its derivative needs. */
typedef struct {
    vec gate[GATES], cell, tanh_cell;
} cell_step;

/* Replace the pre-activations z = W [h, x] + b in `gate` by the gates' values. */
DN_INLINE void lstm_gates(cell_step *s) {
    s->gate[FORGET] = sigmoid(s->gate[FORGET]);     /* (2) */
    s->gate[INPUT] = sigmoid(s->gate[INPUT]);       /* (3) */
    s->gate[CANDIDATE] = vtanh(s->gate[CANDIDATE]); /* (4) */
    s->gate[OUTPUT] = sigmoid(s->gate[OUTPUT]);     /* (6) */
}

/* Advance the cell state, and return h. */
DN_INLINE vec lstm_state(cell_step *s, vec cell_prev) {
    s->cell = muladd(s->gate[FORGET], cell_prev, s->gate[INPUT] * s->gate[CANDIDATE]); /* (5) */
    s->tanh_cell = vtanh(s->cell);
    return s->gate[OUTPUT] * s->tanh_cell; /* (7) */
}

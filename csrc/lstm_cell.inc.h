/* The LSTM cell, [LC] Eqs. (2)-(7). Reference: reference.lstm.lstm_step. Lanes are independent. */

enum { FORGET, INPUT, CANDIDATE, OUTPUT, GATES };

/* What a step computes, and all that its derivative needs. */
typedef struct {
    vec f, i, c, o, cell_prev, tanh_cell;
} cell_step;

/* From the four pre-activations z = W [h, x] + b, advance `cell` and return h. */
DN_INLINE vec lstm_cell(vec z_f, vec z_i, vec z_c, vec z_o, vec *cell, cell_step *step) {
    const vec f = sigmoid(z_f);            /* (2) */
    const vec i = sigmoid(z_i);            /* (3) */
    const vec c = vtanh(z_c);              /* (4) */
    const vec cell_prev = *cell;
    const vec next = muladd(f, cell_prev, i * c); /* (5) */
    const vec o = sigmoid(z_o);            /* (6) */
    const vec tanh_cell = vtanh(next);
    *cell = next;
    if (step) *step = (cell_step){f, i, c, o, cell_prev, tanh_cell};
    return o * tanh_cell;                  /* (7) */
}

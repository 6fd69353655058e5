"""The values that [FV] prints, to stand beside ours. Nothing is computed from them."""

STATISTICS = ("maximum", "minimum", "mean", "skewness", "excess_kurtosis")
# Rows: density in pcf, funnel viscosity in s/qt, filtrate in mL.
TABLE_1 = ((148, 70, 83.8477, 2.6358, 6.4458), (78, 33, 46.0324, 1.7428, 5.5073), (75.5, 0.4, 9.2294, 3.5018, 14.8659))
TABLE_7 = ((87, 74, 79.9091, 0.1960, -1.5008), (48, 30, 40.5354, -0.2419, 1.0585), (9, 2.5, 5.01, 0.1200, -0.6400))
CHECKS, UNSEEN_CHECKS = 1260, 99
TRAINING_ROWS, TEST_ROWS, OUTLIERS = 1134, 126, 48

# Table 2 and Section 4.3
ITERATIONS, STRUCTURE_ITERATIONS = 100, 40
POPULATION = {"rbf-go": 30, "melm-go": 50}
GO_CONSTANTS = {"P1": 5, "P2": 0.001, "P3": 0.3}
CENTERS, HIDDEN = 28, (4, 6, 4)

# Tables 3 and 4, and the scores of Table 6, in the order of `metrics.SCORED_MEASURES`.
MEASURES = {
    "train": {
        "melm": (0.0483, 1.6583, 0.2064, 0.9213, 0.1053, 0.9497),
        "rbf": (0.0081, 0.8122, 0.1011, 0.9809, 0.0508, 0.9065),
        "melm-go": (0.0081, 0.6687, 0.0832, 0.9870, 0.0418, 0.9638),
        "rbf-go": (0.0055, 0.5919, 0.0737, 0.9898, 0.0369, 0.9682),
    },
    "test": {
        "melm": (-0.0083, 2.4417, 0.1221, 0.9875, 0.0612, 1.0),
        "rbf": (0.0024, 0.9690, 0.0485, 0.9961, 0.0242, 1.0),
        "melm-go": (-0.0059, 0.9753, 0.0488, 0.9968, 0.0244, 0.9921),
        "rbf-go": (-0.0072, 0.6396, 0.0320, 0.9994, 0.0160, 1.0),
    },
}
SCORES = {
    "train": {
        "melm": (1, 1, 1, 1, 1, 2),
        "rbf": (1, 2, 2, 2, 2, 1),
        "melm-go": (1, 3, 3, 3, 3, 3),
        "rbf-go": (1, 4, 4, 4, 4, 4),
    },
    "test": {
        "melm": (1, 1, 1, 1, 1, 4),
        "rbf": (4, 3, 3, 2, 3, 4),
        "melm-go": (3, 2, 2, 3, 2, 3),
        "rbf-go": (2, 4, 4, 4, 4, 4),
    },
}
TOTAL_SCORE = {"melm": 16, "rbf": 29, "melm-go": 31, "rbf-go": 43}
OFI = {"melm": 0.0965, "rbf": 0.0455, "melm-go": 0.0383, "rbf-go": 0.0327}  # Table 5
UNSEEN_RMSE, UNSEEN_R2 = 0.3227, 0.9624  # Section 5.6

"""The values that [LC] prints."""

# Table 1, by our channel: (the paper's unit, minimum, maximum, mean).
STATISTICS = {
    "standpipe_pressure": ("MPa", 10.02, 29.98, 20.00),
    "torque": ("kN·m", 0.0, 1.73, 0.86),
    "casing_pressure": ("MPa", 0.0, 8.77, 4.39),
    "hookload": ("kN", 0.0, 774.4, 387.2),
    "flow_in": ("L/min", 0.0, 49.03, 24.51),
    "density_in": ("g/cm³", 0.0, 2.52, 1.26),
    "hole_depth": ("m", 810.0, 5540.0, 3175.0),
    "overpull": ("kN", 210.8, 1000.0, 605.4),
    "Tripping in": ("h", 0.89, 2.98, 1.93),
    "choke_position": ("m", 13.23, 95.03, 54.13),
    "rotary_speed": ("rpm", 12.0, 70.0, 41.0),
    "block_position": ("m", 10.0, 30.0, 20.0),
    "pore_pressure": ("MPa", 8.65, 72.45, 40.55),
    "fracture_pressure": ("MPa", 13.58, 93.83, 53.71),
    "Drilling time": ("min/m", 0.94, 10.0, 5.47),
}
SPEARMAN = {"standpipe_pressure": 0.865, "torque": 0.657}
INPUTS = 7
BEST_FITNESS = 0.022

# Table 3: (RMSE, R²).
MEASURES = {
    "train": {"lstm": (0.365, 0.821), "bilstm": (0.315, 0.908), "woa": (0.254, 0.942), "iwoa": (0.206, 0.996)},
    "test": {"lstm": (0.448, 0.783), "bilstm": (0.412, 0.823), "woa": (0.271, 0.932), "iwoa": (0.225, 0.984)},
}
TOLERANCE = 0.2  # Figure 11 gives it no unit; we take m3
PERCENT_WITHIN = {"loss": 90.8, "gain": 88.3}
